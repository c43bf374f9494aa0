"""Seats, and what players do at them."""

import subprocess
import sys

import pytest

import exalted_mc as mc
from exalted_mc import presets
from exalted_mc.panes.defending import open_offers
from exalted_mc.table import guests
from tests.table.kit import Player, add_slow_odds, duel, settle

PARRY = mc.Charm(name="Iron Guard", type="reflexive", perfect="parry", motes=4)


def seated(battle, **options):
    table = mc.LiveTable(battle, **options)
    return table, Player(table, "Ana"), Player(table, "Ben")


def test_seats_follow_the_players_on_the_sheets_and_a_commander_brings_her_unit():
    assert mc.LiveTable(mc.Battle(mc.example("circle"))).seats == {
        "Ana": ("Kestrel Vane",),
        "Ben": ("Quiet Marten",),
        "Cho": ("Bridge Militia", "Mother Ember"),
        "Dev": ("Ilvane the Reader",),
    }


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"seats": {"Ana": ["Fren"]}}, "Did you mean 'Fern'"),
        ({"seats": {"Ana": ["Fern", "Ogre"]}}, "A seat is on one side"),
        ({"seats": {"Ana": "Fern", "Ben": ["Fern"]}}, "both Ana and Ben"),
        ({"seats": {" ": []}}, "a name"),
        ({"seats": ["Ana"]}, "Seats give each player"),
        ({"seats": {str(n): [] for n in range(25)}}, "at most 24"),
        ({"port": 70000}, "65,535"),
        ({"root": "http://127.0.0.1/?token=abc"}, "no \\? or #"),
        ({"secret": "heron"}, "20 or more"),
        ({"enemy_sheets": "ruogh"}, "Did you mean 'rough'"),
    ],
)
def test_a_mistake_is_named(keys, words):
    with pytest.raises(mc.ExaltedError, match=words):
        mc.LiveTable(duel(), **keys)


def test_a_table_loads_no_widget():
    code = "import sys, exalted_mc as mc; mc.LiveTable(mc.Battle(mc.example('circle'))).close(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"ipywidgets", "anywidget", "jupyter_server"}.isdisjoint(loaded)


def test_two_players_order_at_once_with_the_odds_in_view():
    table, ana, ben = seated(battle := duel())
    assert "Your turn: Fern" in ana.text("seat-status")
    assert "5 dice against DV 2" in ana.text("orders")  # Dexterity 2 + Melee 3, against half of that rounded down
    assert "Moss" not in ana.text("orders")
    add_slow_odds(table)
    assert "levels on average" in ana.text("orders")
    anas, bens = ana.call_for("Order for Fern", "Guard"), ben.call_for("Order for Moss", "Aim")
    assert (ana.send(*anas), ben.send(*bens)) == ("", "")
    assert dict(battle.plan.actions) == {"Fern": mc.Guard(), "Moss": mc.Aim("Ogre")}
    battle.undo()
    assert "by tactic" in ben.text("orders")


def test_a_tick_resolves_by_itself_only_if_she_lets_it_and_all_are_ready():
    table, ana, ben = seated(battle := duel())
    ana.use("Ready")
    assert "Waiting for Ben" in ana.text("seat-status")
    ben.use("Ready")
    assert (battle.tick, table.ready, table.connected) == (0, ["Ana", "Ben"], ["Ana", "Ben"])
    ana.use("Order for Fern", "Guard")
    table.auto_step = True
    settle(table)
    assert (battle.tick, table.ready) == (0, ["Ben"])
    ana.use("Ready")
    assert (battle.tick, table.ready) == (3, [])  # a Guard has Speed 3
    battle.undo()
    settle(table)
    assert battle.tick == 0


def test_a_stunt_is_asked_for_as_text_and_only_she_awards_it():
    table, ana, ben = seated(battle := duel(), auto_step=True)
    assert not [label for label in ana.labels() if label.startswith("Stunt 2")]
    ana.use("Stunt for Fern", "<b>off</b> the rail")
    ana.use("Stunt for Fern against Ogre", "behind the door")
    assert [node.text for _, node in ana.select("q")] == ["behind the door", "<b>off</b> the rail"]
    ana.use("Ready"), ben.use("Ready")
    attack, defence = table.stunts
    table.award(attack, 2)
    assert "7 dice against" in ana.text("orders")
    assert battle.tick == 0
    table.award(defence, 1)
    settle(table)
    plan = next(entry.plan for entry in battle.journal.frame.entry.back() if entry.state.tick == 1)
    assert (plan.action_of("Fern").stunt, plan.defence_of("Fern", "Ogre").stunt) == (2, 1)
    with pytest.raises(mc.ExaltedError, match="its tick is over"):
        table.award(attack, 3)


@pytest.mark.parametrize("enemy_sheets", ["all", "rough"])
def test_the_target_of_an_attack_is_offered_a_defence(enemy_sheets):
    battle = duel(fern={"charms": [PARRY], "personal_motes": 10, "first_tick": 3})
    _, ana, ben = seated(battle, enemy_sheets=enemy_sheets)
    assert "You are attacked" in ana.text("seat-status")
    assert ("to be hit" in ana.text("orders")) == (enemy_sheets == "all")
    assert "Ogre attacks" not in ben.text("orders")
    assert ana.use("Iron Guard") == ""
    battle.step()
    assert (battle["Fern"].motes, battle["Fern"].health) == (6, 30)
    assert "Motes 6 /10" in ana.text("cards")


@pytest.mark.parametrize("enemy_sheets", ["all", "rough", "seen"])
def test_a_player_always_sees_what_her_own_defence_costs(enemy_sheets):
    hers = {"charms": [PARRY, presets.excellency("melee", "first")], "personal_motes": 10, "willpower": 5}
    battle = duel(fern=hers | {"first_tick": 3})
    _, ana, _ = seated(battle, enemy_sheets=enemy_sheets)
    assert "4 motes" in ana.select("[aria-label='Iron Guard']")[0][1].text
    assert ana.use("Excellency of Fern against Ogre", "3") == ""
    assert "3 dice · 3 motes" in ana.text("orders")
    ana.use("More ways to defend")
    ana.use("Willpower for a success", True)
    ana.use("Defend")
    assert "3 motes and 1 Willpower" in ana.text("orders")
    assert "With 1 Willpower for a success" in ana.text("orders")
    battle.step()
    assert (battle["Fern"].motes, battle["Fern"].willpower) == (7, 4)


def test_a_defence_can_answer_a_pending_attack_but_not_its_damage():
    battle = duel(fern={"willpower": 5}, manual={"Wild"}, manual_kinds={"attack", "damage"})
    _, ana, _ = seated(battle)
    battle.step()
    ana.use("More ways to defend")
    assert {"Dv", "DV", "Stunt", "Soak", "Perfect defence"}.isdisjoint(ana.labels())
    ana.use("Willpower for a success", True)
    assert (ana.use("Defend"), battle.pending.difficulty) == ("", 3)  # 2, and the success
    battle.answer(9)
    assert battle.pending.kind == "damage"
    assert "More ways to defend" not in ana.labels()


def test_players_type_their_own_dice_in_any_order():
    table, ana, ben = seated(battle := duel(manual={"Town"}, manual_kinds={"attack"}))
    ben.use("Successes of Moss", "1")
    ben.leave()  # his phone sleeps
    battle.step()
    assert "Roll 5 dice for Fern" in ana.text("seat-status")
    assert "Successes" not in Player(table).labels()
    ana.use("Successes", "11")
    assert "from 0 to 10" in ana.text("rolls")
    ana.use("Successes", "2")
    log = mc.log(battle).query("kind == 'attack' and unit != 'Ogre'")
    assert (dict(zip(log.unit, log.successes, strict=True)), battle.tick) == ({"Fern": 2, "Moss": 1}, 4)


def test_a_player_is_told_when_his_roll_was_made_without_him():
    _, ana, _ = seated(battle := duel(manual={"Town"}, manual_kinds={"attack"}))
    ana.use("Successes of Fern", "4")
    assert ana.text("rolls") == ""
    with battle.journal.locked():  # as the Storyteller's own box answers before the table's thread looks
        battle.step()
        battle.answer(1)
    assert "not used, as that roll has already been made" in ana.text("rolls")


def test_a_player_is_told_when_a_correction_changes_the_pool_that_he_rolled():
    _, ana, ben = seated(battle := duel(manual={"Town"}))
    battle.step()
    battle.answer(6)
    dice = battle.pending.dice
    ana.use("Successes", "3")
    battle.correct("Fern", "attack", 7)
    assert (battle.pending.unit, battle.pending.dice) == ("Fern", dice + 1)
    assert f"The 3 typed for {dice} dice is not used" in ana.text("rolls")
    assert "typed for" not in ben.text("rolls")


def test_a_stale_or_doubled_order_is_refused_with_the_reason():
    _, ana, _ = seated(battle := duel())
    guard, old_stamp = ana.call_for("Order for Fern", "Guard"), ana.stamp
    assert ana.send(*guard, id="once") == ""
    battle.undo()
    assert "arrived twice" in ana.send(*guard, id="once")
    battle.advance()
    assert "moved on" in ana.send(*guard, stamp=old_stamp)
    assert not battle.plan.actions


@pytest.mark.parametrize(
    "call",
    [
        ("emc-orders", "kind", "Moss", 0, None, "Guard"),
        ("emc-orders", "kind", "Ogre", 0, None, "Inactive"),
        ("emc-orders", "kind", "Fern", 0, None, "Nonsense"),
        ("emc-orders", "form", "Fern", 0, None, "set", ["stunt"], 3),
        ("emc-orders", "form", "Fern", 0, None, "set", ["dice"], "50"),
        ("emc-orders", "form", "Fern", 0, None, "set", ["target"], {"a": 1}),
        ("emc-orders", "order", "Moss"),
        ("emc-orders", "meet", "Moss", "Ogre", None),
        ("emc-orders", "stunt", "Moss", None, {"words": "mine"}),
        ("emc-rolls", "correct", "key", "9"),
        ("emc-rolls", "answer", {"successes": "9"}),
        ("emc-map", "place", "Fern"),
        ("emc-map", "mode", "place"),
        ("emc-map", "drop", "Ogre", [5, 5], None),
        ("emc-map", "drop", "Fern", "far", None),
        ("emc-sides", "edit", "Fern"),
        ("emc-buttons", "step"),
        ("emc-timekeeper", "look", "x"),
        ("emc-log", ["undo"]),
    ],
    ids=str,
)
def test_a_seat_can_use_only_its_own_controls(call):
    table, ana, _ = seated(battle := duel(fern={"position": (0, 0)}, ogre={"position": (1, 0)}))
    before = battle.journal.frame
    assert ana.send(*call) in ("That is not one of your choices now.", "Drag one of your own tokens.")
    assert Player(table).send(*call)
    assert (battle.journal.frame is before, table.stunts) == (True, [])


def test_a_player_drags_his_own_token():
    _, ana, _ = seated(battle := duel(fern={"position": (0, 0)}, ogre={"position": (9, 0)}))
    assert ana.send("emc-map", "drop", "Fern", [3, 4], None) == ""
    assert battle.plan.free == (("Fern", mc.Move((3, 4))),)


def test_a_unit_that_splits_stays_with_its_player():
    units = [mc.Unit(name=side, side=side, magnitude=4, first_tick=0, tactic="hold") for side in ("Town", "Wild")]
    battle = mc.Battle(mc.Scenario(rules="streamlined", units=units), seed=1)
    ana = Player(mc.LiveTable(battle, {"Ana": ["Town"]}), "Ana")
    battle.order("Town", mc.Split("Left Wing"))
    battle.advance()
    assert "Order for Left Wing" in ana.labels()
    assert "Left Wing Ana" in ana.text("orders")


def test_revoking_a_link_or_a_seat_shuts_out_its_pages_and_no_other():
    table, ana, ben = seated(battle := duel())
    watcher, links, guard = Player(table), table.links, ana.call_for("Order for Fern", "Guard")
    table.revoke("Ana")
    ana.send(*guard)
    assert (ana.closed, ben.closed, watcher.closed, battle.plan.actions) == (guests.WRONG_KEY, None, None, ())
    assert Player(table, key=ana.guest.key).closed == guests.WRONG_KEY
    assert (Player(table, "Ana").closed, table.links["Ben"]) == (None, links["Ben"])
    table.seats = {"Ana": ["Fern"]}
    table.seats = {"Ana": ["Fern"], "Ben": ["Moss"]}
    table.revoke(None)
    settle(table)
    assert (ben.closed, watcher.closed) == (guests.WRONG_KEY,) * 2


def test_a_page_that_comes_back_shows_what_one_that_stayed_does():
    table, stayed, _ = seated(battle := mc.Battle(mc.example("circle"), seed=4))
    for _ in range(4):
        battle.advance()
        settle(table)
    assert Player(table, "Ana").panels == stayed.panels
    stayed.use("What can I do on my turn?")
    assert "Guard Speed 3" in stayed.text("guide")
    table.battle = duel()
    assert "Ogre" in stayed.text("sides")


def test_a_player_can_stay_put_before_her_first_turn():
    battle = duel(fern={"first_tick": 4, "position": (0, 0)}, ogre={"position": (90, 0), "tactic": "hold"})
    ana = Player(mc.LiveTable(battle), "Ana")
    assert "heading for Ogre" in ana.text("orders")
    ana.use("Order for Fern", "Move")
    assert ana.use("To", "stay here") == ""
    battle.run(max_ticks=4)
    assert battle.state["Fern"].position == (0, 0)


def test_a_player_whose_hero_comes_to_command_a_unit_gives_its_orders():
    ember = mc.Solo(name="Ember", side="Town", player="Ana", first_tick=0)
    units = [
        mc.Unit(name=name, side=side, magnitude=2, first_tick=6) for name, side in (("Folk", "Town"), ("Axes", "Wild"))
    ]
    battle = mc.Battle(mc.Scenario(units=units, solos=[ember]), seed=1)
    ana = Player(mc.LiveTable(battle), "Ana")
    battle.order("Ember", mc.JoinUnit("Folk"))
    battle.advance()
    assert "Your turn: Folk" in ana.text("seat-status")
    assert ana.use("Order for Folk", "Guard") == ""
    assert battle.plan.action_of("Folk") == mc.Guard()


def test_a_stunt_goes_to_the_attack_that_the_player_saw():
    """Fern's tactic knows of the secret Wraith, and prefers it. Ana sees her attack the ogre."""
    wraith = mc.Solo(name="Wraith", side="Wild", secret=True, first_tick=5)
    table, ana, _ = seated(battle := duel(wraith, fern={"target": "Wraith"}))
    ana.use("Stunt for Fern", "at the ogre's knees")
    table.award(table.stunts[0], 2)
    assert battle.plan.action_of("Fern") == mc.Attack("Ogre", stunt=2)
    assert "changed the orders" not in ana.text("overlay")


def test_a_player_is_told_when_a_stunt_goes_to_the_tactics_choice():
    table, ana, _ = seated(battle := duel())
    ana.use("Stunt for Fern", "off the rail")
    ana.use("Take back")
    table.award(table.stunts[0], 1)
    assert battle.plan.action_of("Fern").stunt == 1
    assert "The Storyteller changed the orders for Fern" in ana.text("overlay")


def test_asking_for_a_stunt_leaves_a_player_ready():
    table, ana, _ = seated(duel())
    ana.use("Ready")
    ana.use("Stunt for Fern", "off the rail")
    assert table.ready == ["Ana"]


def test_the_half_that_another_players_hero_leads_is_his_alone():
    leaders = {"commander": {"name": "Ketu", "player": "Ana"}, "characters": [{"name": "Oru", "player": "Ben"}]}
    units = [mc.Unit(name="Guard", side="Town", magnitude=4, first_tick=0, **leaders)]
    units.append(mc.Unit(name="Horde", side="Wild", magnitude=4, first_tick=9))
    _, ana, ben = seated(battle := mc.Battle(mc.Scenario(rules="streamlined", units=units), seed=1))
    battle.order("Guard", mc.Split("Sally", hero="Oru"))
    battle.advance()
    assert ("Order for Sally" in ana.labels(), "Order for Sally" in ben.labels()) == (False, True)
    assert "Sally Ben" in ben.text("orders")


def test_an_offer_drops_its_odds_once_her_defence_dice_are_rolled():
    _, ana, _ = seated(battle := duel(fern={"charms": [PARRY], "first_tick": 3}, manual={"Wild"}))
    battle.order("Moss", mc.Guard())
    battle.defend("Fern", against="Ogre", stunt=2)
    assert "to be hit" in ana.text("orders")
    battle.step()
    assert (battle.pending.kind, battle.pending.unit) == ("attack", "Ogre")
    assert "Iron Guard" in ana.text("orders")
    assert "to be hit" not in ana.text("orders")
    assert [offer.stake for offer in open_offers(battle)] == [None]


def test_a_unit_is_not_offered_the_willpower_of_a_hero_in_its_ranks():
    leaders = {"commander": {"name": "Rue"}, "characters": [{"name": "Ketu", "willpower": 7}]}
    units = [mc.Unit(name="Guard", side="Town", magnitude=4, first_tick=3, **leaders)]
    units.append(mc.Unit(name="Horde", side="Wild", magnitude=4, first_tick=0))
    table = mc.LiveTable(mc.Battle(mc.Scenario(rules="streamlined", units=units), seed=1), {"Ana": ["Guard"]})
    (ana := Player(table, "Ana")).use("More ways to defend")
    assert "Guard has nothing to spend on this defence" in ana.text("overlay")


def test_a_stunt_goes_to_the_attack_of_a_flurry_that_starts_with_a_dash():
    solos = [
        mc.Solo(name="Fern", side="Town", player="Ana", first_tick=0, position=(0, 0)),
        mc.Solo(name="Moss", side="Town", player="Ben", first_tick=5, position=(0, -50)),
        mc.Solo(name="Ogre", side="Wild", first_tick=5, position=(0, 6)),
    ]
    table, ana, _ = seated(battle := mc.Battle(mc.Scenario(rules="personal", solos=solos), seed=1))
    battle.order("Fern", mc.Flurry(mc.Dash("Moss"), mc.Action("Shout")))
    assert "heading for Ogre" not in ana.text("orders")
    battle.order("Fern", mc.Flurry(mc.Dash("Ogre"), mc.Attack("Ogre")))
    ana.use("Stunt for Fern", "over the table")
    table.award(table.stunts[0], 2)
    assert battle.plan.action_of("Fern") == mc.Flurry(mc.Dash("Ogre"), mc.Attack("Ogre", stunt=2))


def test_a_roll_typed_ahead_stays_with_the_attack_that_it_was_rolled_for():
    troll = mc.Solo(name="Troll", side="Wild", first_tick=5)
    _, ana, _ = seated(battle := duel(troll, fern={"target": "Ogre"}, manual=True))
    ana.use("Successes of Fern", "4")
    battle.edit("Fern", target="Troll")
    assert battle.plan.action_of("Fern") == mc.Attack("Ogre")


def test_a_hero_in_the_ranks_with_no_order_is_told_that_her_tactic_may_act():
    hero = {"name": "Tamsin", "player": "Ben"}
    units = [mc.Unit(name="Bows", side="Town", magnitude=3, first_tick=0, characters=[hero], position=(0, 0))]
    units.append(mc.Unit(name="Horde", side="Wild", magnitude=3, first_tick=9, position=(5000, 0)))
    table = mc.LiveTable(mc.Battle(mc.Scenario(rules="standard", units=units), seed=1), enemy_sheets="rough")
    assert "With no order, her tactic may still act." in Player(table, "Ben").text("orders")


def test_no_map_shows_an_attack_to_come_once_the_battle_is_over():
    battle = duel(fern={"position": (0, 0)}, ogre={"position": (1, 0)})
    battle.order("Fern", mc.Attack("Ogre"))
    _, ana, _ = seated(battle)
    assert len(ana.select(".emc-arrow[data-kind=attack]")) == 2
    battle.edit("Ogre", melee=4)
    battle.concede("Town")
    assert not ana.select(".emc-arrow[data-kind=attack]")


def test_a_roll_that_was_set_aside_stays_so_when_a_table_is_restored_in_mid_tick():
    table, ana, _ = seated(battle := duel(manual=True))
    ana.use("Successes of Fern", "4")
    battle.order("Fern", mc.Attack("Ogre", stunt=2))
    battle.step()
    settle(table)
    held = table.held
    table.close()
    (table := mc.LiveTable(battle)).held = held
    assert "5 dice: not used, as the pool is now 7 dice" in Player(table, "Ana").text("rolls")

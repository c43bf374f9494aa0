"""The Invite players dialog, the table's bar, and the Workbench's autosave."""

import json
import threading

import ipywidgets
import pytest
import segno

import exalted_mc as mc
from exalted_mc.table import address
from exalted_mc.table.live_table import table_of
from exalted_mc.views import handouts
from tests.table.kit import Player, duel, settle
from tests.widgets.using import screen_of, select, send, text, use

KNIGHT = mc.Solo(name="Hush Knight", side="Wild", secret=True, first_tick=0)


@pytest.fixture(autouse=True)
def closing_widgets():
    yield
    ipywidgets.Widget.close_all()


def invited(widget):
    use(widget, "Invite players")
    return table_of(widget.battle)


def test_she_seats_players_and_each_has_a_link_and_its_code():
    table = invited(stepper := mc.BattleStepper(duel(KNIGHT)))
    use(stepper, "Name of a new player", " <Cho> ")
    use(stepper, "Take Moss from Ben")
    assert text(stepper, "[aria-label='Give to Ana']") == "Give… Moss"  # on her side, and not secret
    use(stepper, "Give to <Cho>", "Moss")
    use(stepper, "Remove Ben")
    use(stepper, "Name of a new player", "Ana")
    assert "Ana has a seat already" in text(stepper, "dialog footer")
    assert table.seats == {"Ana": ("Fern",), "<Cho>": ("Moss",)}
    links = [*table.links.values(), table.spectator_link]
    assert [node.text for node in select(stepper, "dialog textarea")] == links
    codes = [segno.make_qr(link, error="l").svg_data_uri(light="#fff", border=3, omitsize=True) for link in links]
    assert [node["src"] for node in select(stepper, "dialog img")] == codes
    use(stepper, "Close the table")
    assert (table.closed, text(stepper, ".emc-presence")) == (True, "")
    assert invited(stepper).links["Ana"] != links[0]


def test_links_go_through_the_server_until_she_asks_for_a_tunnel(monkeypatch):
    monkeypatch.setenv(address.RELAYING_SERVER, "1")
    stepper = mc.BattleStepper(duel(seed=7))
    send(screen_of(stepper).table._bar, "root", "http://127.0.0.1/user/ab/")
    table = invited(stepper)
    seat = table.links["Ana"].removeprefix("http://127.0.0.1/user/ab/")
    assert (seat.startswith("table/"), table.port) == (True, None)
    assert "this computer only" in text(stepper, "dialog")
    assert "seed is short" in text(stepper, "dialog")
    use(stepper, "Your own tunnel")
    use(stepper, "Address of your tunnel", "table.invalid")
    assert "is not an address" in text(stepper, "dialog footer")
    use(stepper, "Address of your tunnel", "https://table.invalid/")
    now = table_of(stepper.battle)
    assert (table.closed, now.links["Ana"]) == (True, f"https://table.invalid/{seat}")
    assert f"127.0.0.1:{now.port}" in text(stepper, "dialog")


def test_a_stepper_shows_a_table_made_in_python_and_leaves_it_open():
    table = mc.LiveTable(battle := duel(KNIGHT, manual=True, manual_kinds={"attack"}), auto_step=True)
    stepper, ana, ben = mc.BattleStepper(battle), Player(table, "Ana"), Player(table, "Ben")
    ben.use("Order for Moss", "Guard")
    ben.use("Ready")
    assert text(stepper, ".emc-presence") == "Ana choosing Ben ready"
    use(stepper, "Successes of Ogre", "0")
    use(stepper, "Successes of Hush Knight", "0")
    ana.use("Ready")
    assert text(stepper, ".emc-presence") == "Ana rolling Ben ready"
    ana.use("Successes", "0")
    assert battle.tick == 3  # the rolls that she typed ahead followed Ana's
    stepper.close()
    assert not table.closed


def test_her_own_rows_mark_who_is_secret():
    assert text(mc.BattleStepper(duel(KNIGHT)), ".emc-unit-name") == "Fern Ana Moss Ben Ogre Hush Knight secret"


def test_a_seat_offers_no_order_once_the_battle_is_over():
    with mc.LiveTable(battle := duel(ogre={"health_levels": 1, "tactic": "hold"})) as table:
        ana = Player(table, "Ana")
        battle.run()
        assert battle.over and not ana.select("select", "emc-orders")


def test_the_players_view_has_no_secret():
    invited(stepper := mc.BattleStepper(duel(KNIGHT)))
    use(stepper, "Close")
    use(stepper, "Players' view")
    use(stepper, "Step")
    shown = text(screen_of(stepper).table.widget)
    assert ("Ogre attacks Fern" in shown, "Hush" in shown) == (True, False)


def autosave_of(bench):
    kept = []
    bench._storage.send = kept.append
    bench._autosave(threading.Event())
    return json.loads(json.dumps(kept[-1]))


def test_the_autosave_reopens_the_same_links_and_closes_the_earlier_table():
    first = mc.Workbench(mc.example("circle"))
    table = invited(first)
    use(first, "Revoke the link for Ben")
    settle(table)
    saved, second = autosave_of(first), mc.Workbench()
    second._restore("slot", saved["parts"], saved["table"])
    assert (table_of(second.battle).links, second.battle.seed) == (table.links, first.battle.seed)
    table._server._thread.join(20)
    assert table.closed


def test_a_unit_made_secret_under_armies_leaves_the_players_pages():
    table = invited(bench := mc.Workbench(battle := duel()))
    use(bench, "Close")
    battle.step()
    ana = Player(table, "Ana")
    bench.scenario = bench.scenario.replace(solos=[one.replace(secret=not one.player) for one in bench.scenario.solos])
    assert "Ogre" not in ana.text("sides")
    use(bench, "Reveal Ogre")
    settle(table)
    assert "Ogre" in ana.text("sides")


def test_a_secret_unit_is_revealed_by_one_button_commander_and_all():
    units = [
        mc.Unit(name="Watch", side="Town", magnitude=2),
        mc.Unit(name="Knives", side="Wild", magnitude=2, secret=True, commander={"name": "Brine"}),
    ]
    invited(stepper := mc.BattleStepper(mc.Battle(mc.Scenario(units=units))))
    assert text(stepper, ".emc-table-tools .emc-quiet") == "Reveal Knives"


def test_she_sees_a_roll_that_a_player_has_typed_ahead_until_it_is_used():
    stepper = mc.BattleStepper(duel(manual={"Town"}, manual_kinds={"attack"}))
    table = invited(stepper)
    Player(table, "Ana").use("Successes of Fern", "4")
    settle(table)
    assert "rolled 4 on 5 dice for Fern" in text(stepper, ".emc-presence")
    stepper.battle.step()
    settle(table)
    assert "rolled" not in text(stepper, ".emc-presence")


def with_a_stunt_waiting():
    stepper = mc.BattleStepper(duel())
    table = invited(stepper)
    use(stepper, "Close")
    Player(table, "Ana").use("Stunt for Fern", "Off the parapet")
    return stepper, table


def test_a_tick_is_not_played_over_a_stunt_that_waits_for_its_dice():
    stepper, _ = with_a_stunt_waiting()
    for button in ("Step", "Next decision", "Run to end"):
        use(stepper, button)
        assert (stepper.battle.tick, "Award it 0 to 3 dice first" in text(stepper, ".emc-banner")) == (0, True)
    use(stepper, "Award 0")
    use(stepper, "Step")
    assert stepper.battle.tick == 1


def test_a_unit_that_she_has_revealed_is_on_the_cards_though_the_armies_call_it_secret():
    battle = duel(KNIGHT)
    mc.LiveTable(battle).reveal("Hush Knight")
    for make in (handouts.unit_cards, handouts.report):
        made = make(battle, armies=battle.scenario)
        assert "Hush Knight" in made.value.html
        assert not [note for note in made.notes if "Hush Knight" in note]


def test_an_award_that_is_undone_can_be_made_again():
    stepper, table = with_a_stunt_waiting()
    for button in ("Award 3", "Undo", "Award 1"):
        use(stepper, button)
        settle(table)
    assert (table.battle.plan.action_of("Fern").stunt, table.stunts) == (1, [])


def test_a_players_roll_typed_ahead_outlasts_her_reload():
    battle = duel(manual={"Town"}, manual_kinds={"attack"})
    stepper, again = mc.BattleStepper(battle), mc.BattleStepper(battle.copy())
    Player(table := invited(stepper), "Ana").use("Successes of Fern", "4")
    settle(table)
    screen_of(again).table.restore(json.loads(json.dumps(screen_of(stepper).table.settings)))
    ana = Player(table := table_of(again.battle), "Ana")
    assert ana.select("[aria-label='Successes of Fern']")[0][1]["value"] == "4"
    again.battle.step()
    settle(table)
    assert [made.result.successes for made in again.battle.latest_rolls() if made.typed] == [4]


def test_dice_typed_for_one_battle_are_not_used_in_the_next():
    table = mc.LiveTable(duel(manual={"Town"}, manual_kinds={"attack"}))
    Player(table, "Ana").use("Successes of Fern", "4")
    table.battle = duel(manual={"Town"}, manual_kinds={"attack"})
    table.battle.step()
    settle(table)
    assert (table.battle.pending.unit, table.typed_ahead) == ("Fern", {"Ana": []})


def test_a_stunt_that_waits_outlasts_her_reload():
    stepper, table = with_a_stunt_waiting()
    settle(table)
    again = mc.BattleStepper(stepper.battle.copy())
    screen_of(again).table.restore(json.loads(json.dumps(screen_of(stepper).table.settings)))
    assert "Off the parapet" in text(again, ".emc-asked")
    use(again, "Award 2")
    assert again.battle.plan.action_of("Fern").stunt == 2


def test_a_player_is_told_when_dice_that_he_cannot_see_have_made_him_too_late():
    wolf = mc.Solo(name="Wolf", side="Pack", first_tick=5)
    battle = duel(wolf, fern={"position": (0, 0)}, manual={"Wild"}, manual_kinds={"attack"})
    battle.order("Ogre", mc.Attack("Wolf"))
    ana = Player(table := invited(mc.BattleStepper(battle)), "Ana")
    order, stunt = ana.call_for("Order for Fern", "Guard"), ana.call_for("Stunt for Fern", "Off the parapet")
    battle.step()
    assert (battle.pending.unit, "Dice are being rolled" in ana.text("seat-status")) == ("Ogre", True)
    assert ana.text("orders") == ""
    assert ana.send(*order)
    assert ana.send(*stunt)
    assert "too late" in ana.send("emc-map", "drop", "Fern", [5, 5], None)
    assert (battle.plan.action_of("Fern"), table.stunts) == (None, [])


def test_a_player_keeps_the_words_of_a_stunt_that_the_battle_passed_by():
    stepper, table = with_a_stunt_waiting()
    stepper.battle.step()
    assert "before your stunt for Fern had its dice: Off the parapet" in Player(table, "Ana").text("orders")
    assert "parapet" not in Player(table, "Ben").text("orders")


def test_in_the_next_battle_seats_follow_what_has_changed_on_the_sheets_and_keep_the_rest():
    stepper = mc.BattleStepper(old := duel(mc.Solo(name="Hound", side="Town")))
    table = invited(stepper)
    use(stepper, "Give to Ben", "Hound")
    fern, moss, *others = old.scenario.solos
    solos = [fern.replace(name="Bracken"), moss.replace(player="Cho"), *(one.replace(target=None) for one in others)]
    screen_of(stepper).follow(mc.Battle(old.scenario.replace(solos=solos)))
    assert table.seats == {"Ana": ("Bracken",), "Ben": ("Hound",), "Cho": ("Moss",)}


@pytest.mark.parametrize(("label", "typed"), [("Successes of Fern", "4"), ("Stunt for Fern", "Off the parapet")])
def test_saving_and_replacing_warn_of_what_a_save_does_not_hold(label, typed):
    bench = mc.Workbench(duel(manual={"Town"}, manual_kinds={"attack"}))
    table = invited(bench)
    use(bench, "Close")
    use(bench, "Save…")
    assert "does not hold" not in text(bench, "dialog")
    use(bench, "Close")
    Player(table, "Ana").use(label, typed)
    settle(table)
    use(bench, "Save…")
    assert "does not hold" in text(bench, "dialog")
    use(bench, "Close")
    use(bench, "Open…")
    use(bench, "An empty field")
    assert "does not hold" in text(bench, "dialog")


def test_taking_back_an_order_leaves_the_defence():
    battle = duel()
    battle.defend("Fern", against="Ogre", stunt=1)
    ana = Player(invited(mc.BattleStepper(battle)), "Ana")
    ana.use("Order for Fern", "Guard")
    ana.use("Take back")
    assert (battle.plan.action_of("Fern"), battle.plan.defence_of("Fern", "Ogre").stunt) == (None, 1)


def test_undoing_past_a_players_roll_puts_it_back_in_her_box():
    battle = duel(manual=True, manual_kinds={"attack"})
    ana = Player(table := invited(mc.BattleStepper(battle)), "Ana")
    ana.use("Successes of Fern", "4")
    battle.step()
    settle(table)
    assert battle.pending.unit != "Fern"
    while battle.pending or battle.journal.can_undo:
        battle.take_back()
        settle(table)
    assert ana.select("[aria-label='Successes of Fern']")[0][1]["value"] == "4"


def test_a_player_is_told_when_the_tick_closes_his_dialog():
    ana = Player(invited(mc.BattleStepper(battle := duel())), "Ana")
    ana.use("More ways to defend")
    battle.step()
    assert "your changes in it were not taken" in ana.text("overlay")


def test_a_players_name_in_another_letter_case_is_the_same_seat():
    table = invited(mc.BattleStepper(duel(mc.Solo(name="Hound", side="Town", player="ana"))))
    assert table.seats["Ana"] == ("Fern", "Hound")


def test_a_player_keeps_her_seat_when_only_the_other_spelling_of_her_name_is_left():
    scenario = duel(mc.Solo(name="Hound", side="Town", player="ana")).scenario
    table = invited(stepper := mc.BattleStepper(mc.Battle(scenario)))
    _, moss, ogre, hound = scenario.solos
    screen_of(stepper).follow(mc.Battle(scenario.replace(solos=[moss, ogre.replace(target=None), hound])))
    assert table.seats == {"Ana": ("Hound",), "Ben": ("Moss",)}


def test_a_character_moves_from_one_seat_to_another_in_one_step():
    table = invited(stepper := mc.BattleStepper(duel()))
    assert text(stepper, "[aria-label='Give to Ana']") == "Give… Moss, from Ben"
    use(stepper, "Give to Ana", "Moss")
    assert table.seats == {"Ana": ("Fern", "Moss"), "Ben": ()}
    for shown in (Player(table, "Ana").text("sides"), text(stepper, ".emc-unit"), text(stepper, ".emc-order")):
        assert ("Moss Ana" in shown, "Ben" in shown) == (True, False)


def test_a_players_filled_dialog_asks_before_it_closes():
    ana = Player(invited(mc.BattleStepper(duel(fern={"willpower": 5}))), "Ana")
    ana.use("More ways to defend")
    ana.use("Willpower for a success", True)
    ana.use("Close")
    assert "has not been applied" in ana.text("overlay")
    ana.use("Close")
    assert not ana.text("overlay")


def test_edits_between_two_ticks_share_a_heading_in_the_story():
    stepper = mc.BattleStepper(duel())
    stepper.battle.edit("Fern", health=5)
    stepper.battle.edit("Moss", health=4)
    assert text(stepper, ".emc-tick h4").count("Before tick 0") == 1


@pytest.mark.parametrize("overtake", [mc.Battle.step, lambda battle: battle.order("Fern", mc.Attack("Ogre", stunt=2))])
def test_both_are_told_of_a_players_refused_order_and_he_of_its_loss(overtake):
    battle = duel(fern={"willpower": 5}, manual={"Wild"}, manual_kinds={"attack"})
    table = invited(stepper := mc.BattleStepper(battle))
    ana = Player(table, "Ana")
    ana.use("More options")
    ana.use("Willpower for a success", True)
    ana.use("Channel a Virtue", "valor")
    assert "mending a refused order for Fern" in text(stepper, ".emc-presence")
    overtake(battle)
    assert "refused orders for Fern" in ana.text("overlay")
    assert "mending" not in text(stepper, ".emc-presence")


def test_a_seat_follows_a_renamed_combatant_and_she_is_told_when_it_loses_one():
    old = duel(mc.Solo(name="Hound", side="Town")).scenario
    table = invited(stepper := mc.BattleStepper(mc.Battle(old)))
    use(stepper, "Give to Ben", "Hound")
    solos = [one.replace(name="Mastiff") if one.name == "Hound" else one for one in old.solos]
    screen_of(stepper).follow(mc.Battle(old.replace(solos=solos)))
    assert table.seats["Ben"] == ("Moss", "Mastiff")
    for _ in range(2):  # the notice outlasts a battle that was never looked at
        screen_of(stepper).follow(duel())
        assert text(stepper, ".emc-notice span") == "The seats have changed. Ben now has Moss."


def test_a_waiting_stunt_comes_back_with_its_tick():
    table = invited(mc.BattleStepper(battle := duel()))
    battle.advance()
    Player(table, "Ana").use("Stunt for Fern", "Off the parapet")
    battle.undo()  # the order that asking gave
    battle.undo()
    assert not table.stunts
    battle.redo()
    assert [stunt.words for stunt in table.stunts] == ["Off the parapet"]


@pytest.mark.parametrize("overrule", [mc.Battle.take_back, lambda battle: battle.order("Fern", mc.Guard())])
def test_a_ready_player_is_asked_again_when_her_order_is_changed_or_undone(overrule):
    table = invited(mc.BattleStepper(battle := duel()))
    ana = Player(table, "Ana")
    ana.use("Ready")
    assert (table.ready, ana.text("overlay")) == (["Ana"], "")
    overrule(battle)
    assert (table.ready, "changed the orders for Fern" in ana.text("overlay")) == ([], True)


def test_an_order_set_aside_comes_back_in_its_own_battle_only():
    table = invited(mc.BattleStepper(duel(fern={"willpower": 5})))
    ana = Player(table, "Ana")
    ana.use("More options")
    ana.use("Willpower for a success", True)
    for kind in ("Aim", "Attack"):
        ana.use("Order for Fern", kind)
    assert table.battle.plan.action_of("Fern").willpower
    table.battle = duel(fern={"willpower": 5})
    for kind in ("Aim", "Attack"):
        ana.use("Order for Fern", kind)
    assert not table.battle.plan.action_of("Fern").willpower


def test_a_player_with_no_order_is_told_of_one_and_the_news_is_dated_once_its_tick_has_gone():
    table = invited(mc.BattleStepper(battle := duel()))
    ana = Player(table, "Ana")
    battle.order("Fern", mc.Inactive())
    assert ana.text("overlay").startswith("The Storyteller changed the orders for Fern.")
    battle.step()
    assert ana.text("overlay").startswith("On tick 0: The Storyteller changed")
    table.battle = duel()
    assert not ana.text("overlay")


def test_a_player_is_told_of_the_roll_and_the_stunt_that_another_battle_drops():
    table = invited(mc.BattleStepper(duel(manual={"Town"}, manual_kinds={"attack"})))
    ana = Player(table, "Ana")
    ana.use("Stunt for Fern", "Off the parapet")
    ana.use("Successes of Fern", "4")
    table.battle = duel()
    assert ("your roll was dropped" in ana.text("overlay"), "Off the parapet" in ana.text("orders")) == (True, True)


def test_a_player_sees_an_edit_of_her_motes():
    table = invited(mc.BattleStepper(battle := duel(fern={"personal_motes": 10})))
    battle.edit("Fern", motes=4)
    assert "edits Fern: motes 4" in Player(table, "Ana").text("log")


def test_a_roll_typed_for_a_pool_that_has_just_changed_is_listed_as_not_used():
    ana = Player(invited(mc.BattleStepper(duel(manual={"Town"}, manual_kinds={"attack"}))), "Ana")
    typed = ana.call_for("Successes of Fern", "4")
    ana.table.battle.order("Fern", mc.Attack("Ogre", stunt=2))
    ana.use("Dismiss")
    assert ana.send(*typed) == ""
    assert "5 dice: not used, as the pool is now 7 dice" in ana.text("rolls")

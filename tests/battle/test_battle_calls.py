"""Battle itself: joining, ending, real dice, undo, and the Storyteller's calls."""

import pytest

import exalted_mc as mc
from exalted_mc.battle.dice import seeded_faces
from exalted_mc.rules.common import dice
from tests.rules import chaos
from tests.rules.kit import (
    IDLE,
    act,
    answer,
    crowd,
    crowds,
    forbid,
    hurt,
    led,
    person,
    personal,
    refused,
    scenario,
    size,
    solo,
    standard,
    streamlined,
    tick,
    told,
    unit,
    until,
)

STRIKE = mc.Attack("Blue")


def seeded(seed=1, **keys):
    armies = [unit(name, 9, tactic="attack", morale="perfect") for name in ("Red", "Red 2", "Blue", "Blue 2")]
    return mc.Battle(scenario("streamlined", *armies), seed=seed, **keys)


def faces(battle, name):
    log = mc.log(battle)
    return list(log[(log.unit == name) & (log.kind == "attack")].faces)


def test_what_dice_score():
    assert [dice.score([face], 2).successes for face in range(1, 11)] == [0] * 6 + [1, 1, 1, 2]
    assert dice.score([10, 7], 1).successes == 2
    assert [dice.score(faces, 2).botch for faces in ([1, 6], [2, 6], [1, 7])] == [True, False, False]
    rolled = seeded_faces("any key", 5000)
    assert {*rolled} == {*range(1, 11)} and all(430 < rolled.count(face) < 570 for face in range(1, 11))


def test_the_first_tick_is_at_most_6_and_a_botch_is_6():
    battle = personal(*(solo(f"Red {n}", first_tick=None, awareness=2) for n in range(3)), solo("Blue", first_tick=9))
    assert battle.ready == []
    answer(battle, join=[8, 1, 3])
    assert [battle[name].next_tick for name in battle] == [0, 6, 5, 9]
    battle = personal(solo("Red", first_tick=None), solo("Blue", first_tick=None))
    battle.answer(botch=True)
    battle.answer(0)
    assert [battle[name].next_tick for name in battle] == [6, 0]


@pytest.mark.parametrize(("scored", "first"), [(1, 5), (6, 2)])
def test_a_latecomer_rolls_against_the_original_reaction_count(scored, first):
    battle = personal(solo("Red", first_tick=None), solo("Blue", first_tick=None, arrives=2))
    answer(battle, join=4)
    forbid(battle, "Red", STRIKE, "does not arrive until tick 2")
    tick(battle)
    assert (battle.over, battle["Blue"].status) == (False, "waiting")
    tick(battle, join=scored)
    battle.add(solo("Blue 2", first_tick=None))
    answer(battle, join=scored)
    assert (battle["Blue"].next_tick, battle["Blue 2"].next_tick) == (first, first)


def test_a_bystander_joins_when_attacked_or_when_the_storyteller_says():
    bystanders = [solo(name, bystander=True, first_tick=None) for name in ("Blue", "Blue 2")]
    battle = personal(solo("Red", first_tick=None), *bystanders)
    answer(battle, join=3)
    act(battle, "Red", STRIKE, attack=0, join=1)
    assert (battle["Blue"].status, battle["Blue"].next_tick, battle["Blue 2"].status) == ("fighting", 2, "standing by")
    battle.edit("Blue 2", bystander=False)
    assert battle["Blue 2"].sheet.arrives == battle.tick + 1
    tick(battle, join=0)
    assert (battle["Blue 2"].status, battle["Blue 2"].next_tick) == ("fighting", 5)


def test_other_edits_leave_a_bystander_standing_by():
    battle = personal(solo("Red"), solo("Blue"), solo("Blue 2", bystander=True))
    battle.edit("Blue 2", wits=4)
    battle.edit("Blue 2", bystander=True)
    until(battle, 2)
    assert battle["Blue 2"].status == "standing by"


def test_bystanders_do_not_keep_a_beaten_side_in_the_battle():
    battle = personal(solo("Red"), solo("Blue"), solo("Blue 2", bystander=True))
    hurt(battle, "Blue", 7)
    assert battle.winner == "Red"


def test_an_army_is_beaten_with_its_last_unit_and_the_storyteller_may_play_on():
    battle = standard(led("Red"), solo("Red Ash"), solo("Blue"), solo("Green"))
    battle.withdraw("Red")
    assert (battle.over, battle.winner, battle["Red captain"].status) == (False, None, "withdrawn")
    battle.concede("Green")
    assert (battle.winner, battle.result) == ("Blue", "Victory for Blue: Red has no unit left; Green concedes.")
    battle.run()
    assert battle.tick == 0
    battle.advance()
    assert battle.tick == 3


def test_a_run_stops_at_its_cap_undecided():
    battle = streamlined(unit("Red"), unit("Blue"))
    battle.run()
    assert (battle.tick, battle.over, battle.result[:9]) == (300, False, "Undecided")


def test_a_run_stops_on_the_tick_that_ends_the_battle():
    battle = mc.Battle(scenario("streamlined", unit("Red", 9, tactic="attack", first_tick=2), unit("Blue", 1)), seed=1)
    battle.run()
    assert (battle.tick, battle.winner) == (3, "Red")


def test_a_run_stops_when_a_sides_last_hope_turns_out_to_be_a_bystander():
    battle = personal(solo("Red", **IDLE), solo("Blue"), solo("Blue 2", bystander=True, arrives=2))
    battle.withdraw("Blue")
    battle.run()
    assert (battle.tick, battle.winner) == (2, "Red")


def test_step_resolves_one_tick_and_advance_goes_on_to_the_next_action():
    battle = personal(solo("Red", first_tick=4), solo("Blue", first_tick=9))
    battle.step()
    assert (battle.tick, battle.ready) == (1, [])
    battle.advance()
    assert (battle.tick, battle.ready) == (4, ["Red"])


def test_an_order_that_an_edit_has_spoilt_gives_way_to_the_tactic():
    battle = personal(solo("Red", tactic="attack"), solo("Red 2"), solo("Blue"), solo("Blue 2"))
    battle.order("Red", STRIKE)
    battle.order("Red 2", STRIKE)
    battle.withdraw("Blue")
    battle.edit("Red 2", next_tick=5)
    assert tick(battle, attack=0)["attack"].target == "Blue 2"
    first, second = told(battle, "void")
    assert "no longer stands. Blue is out of the battle" in first and "next acts on tick 5" in second


def test_an_order_replaces_the_last_and_none_takes_it_back():
    battle = personal(solo("Red"), solo("Red 2"), solo("Blue"))
    battle.order("Red", STRIKE)
    battle.order("Red", mc.Jump())
    battle.order("Red 2", STRIKE)
    battle.order("Red 2", None)
    tick(battle)
    assert (battle["Red"].next_tick, battle["Red 2"].next_tick) == (5, 3)


def test_nothing_changes_while_a_roll_is_pending_and_undo_takes_back_one_answer():
    battle = personal(solo("Red"), solo("Blue"))
    battle.order("Red", STRIKE)
    battle.step()
    for wrong in ({"successes": 15}, {"successes": -1}, {"successes": 1.5}, {"successes": 2, "botch": True}):
        with refused(battle, "from 0 to 14|botch has no"):
            battle.answer(**wrong)
    battle.answer(14)
    assert (battle.pending.kind, battle.pending.dice, battle.tick, battle["Red"].next_tick) == ("damage", 17, 0, 0)
    for call in (battle.step, battle.run, lambda: battle.order("Blue", mc.Guard()), lambda: battle.damage("Red", 1)):
        with refused(battle, "damage roll of Red is pending"):
            call()
    battle.undo()
    answer(battle, attack=5, damage=2)
    assert (battle.tick, battle["Blue"].health) == (1, 5)
    with refused(battle, "No roll is pending"):
        battle.answer(1)


@pytest.mark.parametrize(
    ("keys", "asked"),
    [
        ({"manual": {"Blue"}, "manual_kinds": {"attack"}}, [("Blue", "attack"), ("Blue 2", "attack")]),
        ({"manual": "Red 2"}, [("Red 2", "attack"), ("Red 2", "damage")]),
    ],
)
def test_only_some_roll_real_dice_and_a_blank_answer_rolls_the_programs(keys, asked):
    battle, automatic = seeded(**keys), seeded()
    battle.step()
    automatic.step()
    for expected in asked:
        assert (battle.pending.unit, battle.pending.kind) == expected
        battle.answer()
    assert chaos.story(battle) == chaos.story(automatic)


def test_putting_the_dice_away_finishes_the_tick():
    battle = seeded(manual=True)
    battle.step()
    battle.set_dice(manual=False)
    assert (battle.pending, battle.tick) == (None, 1)


def test_a_stunt_adds_dice_to_the_same_ones_and_moves_nobody_elses():
    plain, stunted = seeded(), seeded()
    stunted.order("Red", STRIKE.replace(stunt=2))
    plain.step()
    stunted.step()
    assert (faces(stunted, "Red")[0][:-2], faces(stunted, "Red 2")) == (faces(plain, "Red")[0], faces(plain, "Red 2"))
    other = seeded(2)
    other.step()
    assert len({*faces(plain, "Red"), *faces(plain, "Red 2"), *faces(other, "Red")}) == 3


def test_each_attack_of_a_flurry_and_each_of_the_storytellers_rolls_has_its_own_dice():
    battle = mc.Battle(scenario("personal", solo("Red", melee=20), solo("Blue", health_levels=100)), seed=1)
    battle.order("Red", mc.Flurry(STRIKE, STRIKE))
    battle.step()
    battle.damage("Blue", dice=12)
    battle.damage("Blue", dice=12)
    rolled = [faces[:12] for faces in mc.log(battle).faces if faces]
    assert len(rolled) == len(set(rolled)) == 6


def test_a_reroll_changes_only_that_roll_and_can_be_undone():
    battle = seeded()
    battle.advance()
    before, red, blue = chaos.story(battle), faces(battle, "Red"), faces(battle, "Blue")
    with refused(battle, "made no morale roll"):
        battle.reroll("Red", "morale")
    battle.reroll("Red", "attack")
    assert (battle.tick, faces(battle, "Blue")) == (6, blue) and faces(battle, "Red") != red
    battle.undo()
    assert chaos.story(battle) == before


def test_a_reroll_asks_again_for_a_typed_roll_and_keeps_the_other_answers():
    battle = personal(solo("Red", tactic="attack"), solo("Blue", tactic="attack"))
    tick(battle, attack=[0, 5], damage=2)
    battle.reroll("Red")
    assert answer(battle, attack=5, damage=3)["attack"].unit == "Red"
    assert (battle.tick, battle["Red"].health, battle["Blue"].health) == (1, 5, 4)


def test_undo_and_redo_go_one_call_at_a_time():
    battle = seeded()
    stories = [chaos.story(battle)]
    for call in (battle.step, lambda: battle.edit("Red", drill=2), battle.advance, battle.run):
        call()
        stories.append(chaos.story(battle))
    for call, expected in ((battle.undo, stories[-2::-1]), (battle.redo, stories[1:])):
        assert [call() or chaos.story(battle) for _ in expected] == expected
        with refused(battle, "nothing to"):
            call()
    battle.undo()
    battle.step()
    with refused(battle, "nothing to redo"):
        battle.redo()


def test_edits_to_a_unit():
    battle = standard(led("Red"), led("Blue"))
    hurt(battle, "Red", 2)
    battle.edit(
        "Red", **{"Close Attack": 2}, commander=person("Red captain", health_levels=10), next_tick=2, dv_penalty=3
    )
    assert (size(battle, "Red"), battle["Red"].numbers["DV"], battle["Red captain"].health) == ((3, 8), 2, 10)
    battle.edit("Red", magnitude=5, endurance=9)
    assert (size(battle, "Red"), battle["Red"].troops, battle["Red"].sheet.endurance) == ((5, 10), 500, 9)
    battle.edit("Red", troops=70, commander=person("Elm"))
    assert (battle["Red"].magnitude, battle["Red"].troops, battle["Red captain"].status) == (5, 70, "withdrawn")
    battle.edit("Red", magnitude=0)
    assert (battle.winner, battle["Elm"].status) == ("Blue", "standing by")
    battle.edit("Red", magnitude=2)
    assert (battle.over, size(battle, "Red"), battle.ready) == (False, (2, 7), ["Blue"])
    assert len(told(battle, "edit")) == 6


def test_edits_to_posts():
    battle = standard(led("Red", characters=[person("Elm"), person("Oak")]))
    battle.edit("Oak", role="relay")
    battle.edit("Red", commander=person("Elm"))
    sheet = battle["Red"].sheet
    assert (sheet.commander.name, [(one.name, one.role) for one in sheet.characters]) == ("Elm", [("Oak", "relay")])


def test_changing_sides_or_places_ends_an_engagement():
    battle = standard(led("Red", position=(0, 0), target="Blue"), led("Blue", position=(0, 9)), led("Blue 2"))
    act(battle, "Red", STRIKE, attack=0)
    battle.edit("Blue", position=(500, 0), facing=-90)
    assert (battle["Red"].engaged, battle["Blue"].position, battle["Blue"].facing) == ((), (500, 0), 270)
    battle.undo()
    battle.set_reach("Red", "Blue", within=False)
    assert battle["Red"].engaged == ()
    battle.undo()
    battle.edit("Blue", side="Red")
    assert (battle["Red"].engaged, battle["Blue captain"].side, battle["Red"].sheet.target) == ((), "Red", None)


def test_reach_can_be_taken_away_and_given_back():
    battle = personal(solo("Red"), solo("Blue"))
    battle.set_reach("Blue", "Red", within=False)
    forbid(battle, "Red", mc.Attack("Blue", ranged=True), "out of reach")
    battle.set_reach("Red", "Blue", within=True)
    assert act(battle, "Red", STRIKE, attack=0)["attack"].target == "Blue"


@pytest.mark.parametrize(
    ("verb", "args", "keys", "why"),
    [
        ("edit", ["Red"], {}, "Say what to change"),
        ("edit", ["Red"], {"name": "Rose"}, "Names never change"),
        ("edit", ["Red"], {"dril": 1}, "Did you mean 'drill'"),
        ("edit", ["Red"], {"might": 2, "drill": -1}, "at least 0"),
        ("edit", ["Red"], {"health": 8}, "from 1 to 7"),
        ("edit", ["Red"], {"health": 0}, "from 1 to 7"),
        ("edit", ["Red"], {"next_tick": 0}, "from 1 to 10,000"),
        ("edit", ["Red"], {"prone": 1}, "True or False"),
        ("edit", ["Red"], {"hull_health": 1}, "no hull"),
        ("edit", ["Red"], {"formation": "close", "drill": 1}, "needs Drill 2"),
        ("edit", ["Red"], {"side": "blue"}, "Write the side as 'Blue'"),
        ("edit", ["Red"], {"target": "Red captain"}, "same side"),
        ("edit", ["Red captain"], {"side": "Blue"}, "cannot change sides"),
        ("edit", ["Red captain"], {"position": (0, 0)}, "goes where Red goes"),
        ("edit", ["Blue gone"], {"melee": 1}, "Edit its health"),
        ("damage", ["Red", -1], {}, "levels must be"),
        ("damage", ["Red"], {"dice": 201}, "from 0 to 200"),
        ("damage", ["Red", 1], {"hull": True}, "no hull"),
        ("damage", ["Blue gone", 1], {}, "out of the battle"),
        ("check_morale", ["Blue"], {}, "never routs"),
        ("check_morale", ["Red", "flames"], {}, "Did you mean 'flame'"),
        ("add", [unit("RED", side="Red")], {}, "is taken"),
        ("add", [unit("Rose", side="red")], {}, "Write the side"),
        ("add", [unit("Red 2", target="Red")], {}, "same side"),
        ("add", [unit("Red 2", formation="close")], {}, "needs Drill 2"),
        ("add", [crowd("Red mob", 5)], {}, "already a crowd"),
        ("add", ["Red"], {}, "Add a Unit"),
        ("withdraw", ["Blue gone"], {}, "already out"),
        ("concede", ["Rde"], {}, "Did you mean 'Red'"),
        ("set_reach", ["Red", "Red"], {"within": False}, "two different"),
        ("defend", ["Red"], {"against": "Red captain"}, "same side"),
        ("defend", ["Red"], {"stunt": 4}, "at most 3"),
        ("defend", ["Blue gone"], {}, "out of the battle"),
        ("order", ["Red", "attack"], {}, "not an order"),
        ("order", ["Rde", None], {}, "Did you mean 'Red'"),
        ("reroll", ["Red", "atack"], {}, "Did you mean 'attack'"),
        ("run", [], {"max_ticks": 10_001}, "from 1 to 10,000"),
        ("set_dice", [], {"manual": {"Rde"}}, "Did you mean 'Red'"),
        ("set_dice", [], {"manual": True, "manual_kinds": 3}, "set of names"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(verb, args, keys, why):
    battle = standard(led("Red"), solo("Blue"), solo("Blue gone"), crowd("Red mob", 9))
    battle.withdraw("Blue gone")
    tick(battle)
    with refused(battle, why):
        getattr(battle, verb)(*args, **keys)


def test_a_new_side_of_units_is_an_army_and_a_crowd_can_be_added():
    battle = streamlined(unit("Red", **IDLE))
    assert not battle.over
    for one in (unit("Blue", **IDLE), solo("Blue Ash"), crowd("Red mob", 30)):
        battle.add(one)
    battle.withdraw("Blue")
    assert (battle.winner, crowds(battle)) == ("Red", {"Red mob": 30})
    with refused(battle := personal(solo("Red")), "no units"):
        battle.add(unit("Blue"))


def test_the_survivors_go_on_to_the_next_fight():
    red = led("Red", 2, characters=[person("Ivy", role="relay"), person("Elm"), person("Oak")], target="Blue", morale=3)
    battle = standard(red, led("Red 2", 4, morale=4), led("Blue", 1), weather=2)
    hurt(battle, "Red", 9, morale=1)
    hurt(battle, "Red 2", 7, morale=0)
    hurt(battle, "Blue", 7)
    after = battle.to_scenario()
    assert [(one.name, one.magnitude, one.troops, one.first_tick) for one in after.units] == [
        ("Red", 1, 5, None),
        ("Red 2", 2, 25, None),
    ]
    assert [one.name for one in after.units[0].characters] == ["Ivy", "Elm"]  # it has slots for two now
    assert ({one.name for one in after.solos}, after.weather) == ({"Oak", "Blue captain"}, 2)
    again = mc.Battle(after)
    assert (again["Red"].health, crowds(again)) == (7, {"Red 2 (fled)": 100})


def test_characters_of_one_name_are_told_apart():
    battle = standard(*(unit(name, commander=person("Captain"), characters=[person()]) for name in ("Red", "Blue")))
    hosts = [battle[name].host for name in ("Captain", "Captain 2", "Blue hero")]
    assert (hosts, list(battle)) == (["Red", "Blue", "Blue"], ["Red", "Blue"])


def test_limits():
    full = streamlined(*(unit(f"Red {n}", **IDLE) for n in range(199)), unit("Blue"))
    with refused(full, "at most 200"):
        full.add(unit("Blue 2"))
    forbid(full, "Blue", mc.Split(), "at most 200")
    battle = personal(solo("Red", dexterity=30, melee=30), solo("Blue"))
    storm = [mc.Effect(name=f"Gust {n}", dice=30) for n in range(5)]
    assert act(battle, "Red", STRIKE.replace(effects=storm), attack=0)["attack"].dice == 200
    battle = personal(solo("Red", first_tick=10_000))
    until(battle, 10_000)
    with refused(battle, "stops at 10,000"):
        battle.step()


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda: unit("Red", 21), "Unit 'Red', magnitude: must be at most 20"),
        (lambda: unit("Red", drill=31), "at most 30"),
        (lambda: unit("Red", drill=True), "must be a number"),
        (lambda: unit("Red", moral=3), "Did you mean 'morale'"),
        (lambda: unit("Red", morale="brave"), 'or "perfect"'),
        (lambda: unit("Red", None), "magnitude or a number of troops"),
        (lambda: unit("Red", None, troops=1), "is a solo"),
        (lambda: unit("Red", commander={"weapons": [{"name": "Axe", "speed": 0}]}), "weapons 'Axe', speed"),
        (lambda: unit("Red").replace(name="a\x00"), "control character"),
        (lambda: setattr(unit("Red"), "drill", 3), "never changes"),
        (lambda: person(soak=1, armor_soak=2), "part of soak"),
        (lambda: person(combos=[["Blur"]]), "not one of the Charms"),
        (lambda: mc.Attack("Blue", 2), "by keyword"),
        (lambda: mc.Flurry(STRIKE), "at least 2"),
        (lambda: mc.Blockade(["a", "b", "c", "d"]), "at most 3"),
        (lambda: scenario("standard", unit("Red"), solo("red", side="Red")), "two are named"),
        (lambda: scenario("standard", unit("Red"), unit("RED 2")), "differ only in letter case"),
        (lambda: scenario("standard", unit("Red", target="Bleu"), unit("Blue")), "Did you mean 'Blue'"),
        (lambda: scenario("standard", *(unit(f"Red {n}") for n in range(200)), solo("Blue")), "limit is 200"),
        (lambda: scenario("personal", unit("Red")), "no units"),
        (lambda: mc.Battle(mc.Scenario()), "nobody in it"),
        (lambda: mc.Battle("ford"), "needs a Scenario"),
        (lambda: mc.Battle(scenario("personal", solo("Red")), seed="x"), "seed must be"),
    ],
)
def test_what_is_written_wrongly_is_named(make, why):
    with pytest.raises(mc.ExaltedError, match=why):
        make()


def test_automatic_successes_save_a_botched_join():
    keen = mc.Charm(name="Keen", type="permanent", successes=1, applies_to="join")
    battle = personal(solo("Red", first_tick=None, charms=[keen]), solo("Blue", first_tick=None))
    battle.answer(botch=True)
    battle.answer(botch=True)
    assert ([battle[name].next_tick for name in battle], "with a botch" in told(battle)[1]) == ([0, 6], True)


def test_a_free_order_that_an_edit_has_spoilt_is_void():
    battle = streamlined(solo("Red"), unit("Red army"))
    battle.order("Red", mc.JoinUnit("Red army"))
    battle.withdraw("Red army")
    tick(battle)
    assert told(battle, "void") == ["The order to Red is void. Red army is out of the battle (withdrawn)."]


def test_editing_characters_and_sides_touches_nobody_else():
    red = led("Red", characters=[person("Elm", role="relay"), person("Oak")], target="Blue")
    battle = standard(red, led("Blue", target="Red"), led("Green", target="Red"))
    battle.edit("Red", characters=[person("Elm", role="relay", war=5)], bystander=False)
    assert (battle["Oak"].status, battle["Red"].numbers["Command"], battle["Red"].status) == (
        "withdrawn",
        8,
        "fighting",
    )
    battle.edit("Elm", role=None)
    battle.edit("Green", side="Red")
    battle.add(led("Blue 2", target="Red"))
    assert battle["Red"].numbers["Command"] == 6
    assert [one.target for one in battle.to_scenario().units] == ["Blue", "Red", None, "Red"]


def test_the_limit_counts_neither_the_fallen_nor_those_in_the_ranks():
    battle = standard(*(led(f"Red {n}", **IDLE) for n in range(199)), led("Blue", characters=[person()]))
    forbid(battle, "Blue", mc.Split(), "at most 200")
    battle.withdraw("Red 0")
    battle.add(unit("Blue 2"))
    assert battle["Blue 2"].status == "fighting"


def test_a_shrunken_unit_takes_no_more_relays_to_the_next_fight_than_it_has_slots_for():
    battle = standard(led("Red", 2, characters=[person()], relays=3))
    hurt(battle, "Red", 7, morale=1)
    assert battle.to_scenario().units[0].relays == 1


@pytest.mark.parametrize(("levels", "left"), [(20, 15), (30, 25), (3, 1)])
def test_an_edited_hull_keeps_its_damage(levels, left):
    battle = standard(led("Red", hull={"health_levels": 20}), solo("Blue"))
    battle.damage("Red", 5, hull=True)
    battle.edit("Red", hull={"soak": 8, "health_levels": levels})
    assert battle["Red"].hull_health == left


def test_an_edit_changes_only_what_it_names():
    battle = standard(led("Red", position=(0, 0), facing=90, characters=[person("Ivy", role="relay")]), solo("Blue"))
    battle.edit("Red captain", melee=4)
    battle.edit("Red", ammunition=9, facing=None, hull={"health_levels": 3})
    battle.edit("Blue", role="relay", hull=None)
    red = battle["Red"]
    assert (red.sheet.commander.melee, red.sheet.endurance, red.facing, red.hull_health) == (4, None, 0, 3)
    assert (battle["Blue"].host, battle["Blue"].hull_health) == (None, 0)

"""The tactics best, defend and ambush."""

import random

import pytest

import exalted_mc as mc
from exalted_mc import tactics
from exalted_mc.analysis.odds.preview import preview
from exalted_mc.engine.actions import ActionContext
from tests.benchmarks.tactics import mirrored
from tests.rules import kit
from tests.rules.kit import led, solo
from tests.rules.test_terrain import GATE, WALL, box

BEST = {"tactic": "best"}
SURE = {"weapons": [mc.Weapon(accuracy=20, damage=30)], "strength": 20}
WOODS = mc.Condition(name="Woods", area=box(-9, 20, 9, 30))


def battle(rules, *everyone, **keys):
    return mc.Battle(kit.scenario(rules, *everyone).replace(**keys), seed=1)


def choice(fight, name="Red"):
    return tactics.choose(ActionContext(fight.state, fight.state[name], fight.plan))


def steps(fight, ticks):
    for _ in range(ticks):
        fight.step()
    return fight


@pytest.mark.parametrize(
    "keys", [{"soak": 0}, {"strength": 6}, {"health_levels": [0, 0]}], ids=["softer", "deadlier", "frailer"]
)
def test_each_part_of_the_score_draws_the_attack(keys):
    enemies = solo("Blue a", soak=4), solo("Blue b", **{"soak": 4} | keys), solo("Blue c", soak=4)
    assert choice(battle("personal", solo("Red", **BEST), *enemies)).target == "Blue b"


def test_its_own_target_comes_first_and_a_hidden_enemy_never():
    enemies = solo("Blue a", soak=9), solo("Blue b", strength=9, hidden=True), solo("Blue c")
    assert choice(battle("personal", solo("Red", **BEST), *enemies)).target == "Blue c"
    assert choice(battle("personal", solo("Red", target="Blue a", **BEST), *enemies)).target == "Blue a"


def test_it_counts_conditions():
    everyone = solo("Red", **BEST), solo("Blue a"), solo("Blue b")
    assert choice(battle("personal", *everyone)).target == "Blue a"
    mud = mc.Condition(name="Mud", inside=["Blue b"], dv=-2)
    assert choice(battle("personal", *everyone, conditions=[mud])).target == "Blue b"


@pytest.mark.parametrize("rules", ["personal", "streamlined", "standard"])
def test_the_order_of_listing_changes_nothing(rules):
    scenario, key = mirrored(rules, 100), "solos" if rules == "personal" else "units"
    everyone = [one.replace(**BEST) for one in getattr(scenario, key)]
    ends = []
    for listed in (everyone, random.Random(1).sample(everyone, 8)):
        fight = steps(mc.Battle(scenario.replace(**{key: listed}), seed=3), 25)
        ends.append({one.name: (one.magnitude, one.health) for one in fight.state})
    assert ends[0] == ends[1]
    assert sorted(kit.told(fight, "damage"))


@pytest.mark.parametrize(("cover", "volleys_left"), [(0, 3), (20, 4)])
def test_it_wastes_no_volley(cover, volleys_left):
    archers = led("Red", ranged_attack=3, ranged_damage=3, position=(0, 0), **BEST)
    fight = steps(battle("standard", archers, kit.unit("Blue", cover=cover, position=(0, 90), **kit.IDLE)), 1)
    assert fight["Red"].ammunition == volleys_left
    assert (fight["Red"].position == (0, 0)) == (not cover)  # it closes instead


def test_it_calls_a_shot_only_where_the_commander_is_the_threat_and_the_softer_mark():
    champion = {"strength": 9, "war": 5, "melee": 5}
    red = led("Red", close_attack=3, **BEST)
    assert choice(battle("standard", red, led("Blue", captain=champion, armor=12))).called_shot
    feeble = {"strength": 1, "melee": 0, "dexterity": 1, "war": 1}
    assert not choice(battle("standard", red, led("Blue", captain=feeble, morale="perfect"))).called_shot


def test_it_rallies_only_when_that_is_likely_to_work():
    def with_charisma(dots):
        red = led("Red", 1, captain={"charisma": dots}, **BEST)
        return choice(battle("streamlined", red, led("Blue"), kit.crowd("Red folk", 100)))

    assert (with_charisma(5), with_charisma(1)) == (mc.Rally(), mc.Attack("Blue"))


def test_defend_stays_put_and_strikes_what_comes():
    red = solo("Red", tactic="defend", position=(0, 0), weapons=[kit.SWORD])
    fight = steps(battle("personal", red, solo("Blue", position=(0, 4), health_levels=50)), 6)
    assert (fight["Red"].position, kit.told(fight, "attack")) == ((0, 0), [])
    fight.edit("Blue", position=(0, 2))
    assert choice(fight) == mc.Attack("Blue")


def lurking(**keys):
    red = solo("Red", tactic="ambush", position=(0, 0), weapons=[kit.SWORD], **keys)
    return battle("personal", red, solo("Blue", position=(0, 30), health_levels=50))


def test_an_ambush_springs_when_an_enemy_is_near_and_stays_sprung():
    fight = lurking(spring_at=20)
    fight.order("Blue", mc.Move((0, 18)))  # 3 yards a tick
    red = steps(fight, 3).state["Red"]
    assert (red.position, red.sheet.hidden, red.sheet.tactic) == ((0, 0), True, "ambush")
    assert "Red" in steps(fight, 1).ready
    assert "Red lies in wait no longer." in kit.told(fight)
    fight.edit("Blue", position=(0, 90))
    assert steps(fight, 1)["Red"].position == (0, 3)


@pytest.mark.parametrize("on_a_map", [True, False])
def test_an_ambush_springs_on_its_tick(on_a_map):
    places = ((0, 0), (0, 2)) if on_a_map else (None, None)
    red = solo("Red", tactic="ambush", spring_on=7, spring_at=1, position=places[0])
    log = mc.log(steps(battle("personal", red, solo("Blue", position=places[1])), 9))
    assert log.query("kind == 'attack'").tick.tolist() == [7]


def test_an_ambush_does_not_wait_for_victims_who_will_never_move():
    red = solo("Red", tactic="ambush", spring_at=5, position=(0, 0), stealth=30, **SURE)
    fight = battle("personal", red, solo("Blue", position=(0, 30), first_tick=None))
    assert fight.state["Blue"].unaware
    fight.run(max_ticks=40)
    assert fight.winner == "Red"


@pytest.mark.parametrize("on_a_map", [True, False])
def test_raiders_kill_their_man_and_only_then_get_away(on_a_map):
    places = {"Red": (0, 25), "Blue guard": (12, 25), "Blue Orun": (0, 0)} if on_a_map else {}
    everyone = [
        solo("Red", position=places.get("Red"), **BEST | SURE),
        solo("Blue guard", position=places.get("Blue guard"), strength=9),
        solo("Blue Orun", position=places.get("Blue Orun"), weapons=[], strength=1),
    ]
    goal = mc.Goal(side="Red", defeat=["Blue Orun"], escape="Woods")
    fight = battle("personal", *everyone, goals=[goal], conditions=[WOODS])
    fight.run(max_ticks=40)
    assert fight.winner == "Red"
    assert [one.status for one in fight.state] == ["withdrawn", "fighting", "fallen"]


def test_a_raider_does_not_turn_back_for_a_sentry():
    red = solo("Red", position=(0, 0), weapons=[kit.SWORD], **BEST)
    everyone = red, solo("Blue sentry", position=(0, -4)), solo("Blue Orun", position=(0, 30))
    assert choice(battle("personal", *everyone)) == mc.Attack("Blue sentry")
    assert choice(battle("personal", *everyone, goals=[mc.Goal(side="Red", defeat=["Blue Orun"])])) == mc.Guard()


def test_it_picks_the_officer_whom_it_must_defeat_out_of_her_unit():
    everyone = led("Red", close_attack=3, **BEST), led("Blue a", captain={"strength": 9}), led("Blue b")
    fight = battle("standard", *everyone, goals=[mc.Goal(side="Red", defeat=["Blue b captain"])])
    assert choice(fight) == mc.Attack("Blue b captain")


def test_it_reaches_an_area_and_stays_there():
    everyone = solo("Red", position=(0, 0), weapons=[kit.SWORD], **BEST), solo("Blue", position=(0, -9))
    fight = battle("personal", *everyone, goals=[mc.Goal(side="Red", reach="Woods", hold_until=15)], conditions=[WOODS])
    fight.run(max_ticks=20)
    assert (fight.winner, fight.tick) == ("Red", 15)


@pytest.mark.parametrize("tactic", ["best", "attack", "nearest", "weakest", "strongest", "rally", "keep_away"])
@pytest.mark.parametrize("rules", ["streamlined", "standard"])
def test_it_breaks_the_gate_when_there_is_no_way_round_unless_it_must_hold(rules, tactic):
    red = led("Red", 5, close_damage=5, position=(-300, 200), tactic=tactic)
    everyone = red, led("Blue", position=(300, 0), **kit.IDLE)
    fight = steps(battle(rules, *everyone, conditions=[WALL, GATE]), 60)
    assert not fight.state.condition("Gate").blocks
    assert "Blue" in set(mc.log(fight).query("kind == 'attack'").target)
    holding = battle(rules, *everyone, conditions=[WALL, GATE], goals=[mc.Goal(side="Red", hold_until=99)])
    assert kit.told(steps(holding, 20), "attack") == []


@pytest.mark.parametrize(("half_length", "levels", "breaks"), [(9000, 5, True), (150, 50, False), (9000, 1000, False)])
def test_it_breaks_a_gate_or_goes_round_by_whichever_is_quicker(half_length, levels, breaks):
    wall = WALL.replace(area=box(-2, -half_length, 2, half_length))
    gate = GATE.replace(hull={"soak": 3, "health_levels": levels})
    everyone = led("Red", 5, close_damage=5, position=(-300, 0), **BEST), led("Blue", position=(300, 0), **kit.IDLE)
    log = mc.log(steps(battle("standard", *everyone, conditions=[wall, gate]), 12))
    assert ("Gate" in set(log.target)) == breaks


@pytest.mark.parametrize(("enemy", "shoots"), [("attack", False), ("hold", True)])
def test_it_keeps_its_volleys_while_the_enemy_is_still_coming(enemy, shoots):
    red = led("Red", 5, ranged_attack=5, ranged_damage=5, position=(0, 0), tactic="defend")
    fight = battle("standard", red, led("Blue", position=(0, 300), tactic=enemy))
    assert isinstance(choice(fight), mc.Attack) == shoots
    fight.edit("Blue", position=(0, 100))
    assert isinstance(choice(fight), mc.Attack)


def test_archers_walk_straight_into_range_and_leave_a_distant_gate_alone():
    everyone = led("Red", ranged_attack=3, position=(-500, 3000), **BEST), led("Blue", position=(50, 3000), **kit.IDLE)
    fight = steps(battle("standard", *everyone, conditions=[WALL, GATE]), 12)
    assert fight["Red"].position[1] == 3000
    assert kit.told(fight, "attack")


@pytest.mark.parametrize(
    ("tactic", "second", "warns"),
    [("attack", {"drill": 4}, True), ("attack", {}, False), ("best", {"drill": 4}, False)],
)
def test_a_forecast_says_when_the_listing_matters(tactic, second, warns):
    scenario = kit.scenario(
        "streamlined", kit.unit("Red", tactic=tactic), kit.unit("Blue a"), kit.unit("Blue b", **second)
    )
    said = str(mc.forecast(scenario, runs=1, max_ticks=2))
    assert ("The order of listing matters: it decides whom Red will attack" in said) == warns


@pytest.mark.parametrize(
    ("name", "rules"), [("crossing", "standard"), ("siege", "standard"), ("siege", "streamlined"), ("raid", "personal")]
)
def test_the_examples_with_goals_end_soon_and_either_side_can_win(name, rules):
    scenario, winners = mc.example(name).replace(rules=rules), set()
    for seed in range(12):
        fight = mc.Battle(scenario, seed=seed)
        fight.run(max_ticks=60)
        assert fight.over
        if len(winners := winners | {fight.winner} - {None}) == 2:
            break
    assert len(winners) == 2


def test_a_defence_does_not_turn_the_attack_that_it_answers_on_someone_else():
    red = led("Red", 5, ranged_attack=5, ranged_damage=5, position=(0, 0), tactic="defend")
    blues = [led(name, position=(x, 100), **kit.IDLE) for name, x in (("Blue a", -20), ("Blue b", 20))]
    fight = battle("standard", red, *blues)
    target = preview(fight.state, fight.plan, "Red").targets
    fight.defend(target[0], against="Red", perfect=True)
    assert preview(fight.state, fight.plan, "Red").targets == target
    fight.step()
    assert list(mc.log(fight).query("kind == 'attack'").target) == target

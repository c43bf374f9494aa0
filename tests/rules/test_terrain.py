"""Ground and walls. A person of kit.py moves 3 yards a tick, and a Relaxed unit 140."""

from math import dist

import pytest

import exalted_mc as mc
from exalted_mc import geometry
from tests.rules import kit
from tests.rules.kit import act, forbid, led, refused, solo, tick, told
from tests.rules.test_conditions import battle


def box(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north]]


RIVER = mc.Condition(name="River", kind="river", area=box(-20, -100_000, 20, 100_000))
FORD = mc.Condition(name="Ford", kind="ford", area=box(-20, 300, 20, 400))
WALL = mc.Condition(name="Wall", kind="wall", area=box(-2, -100_000, 2, 100_000))
GATE = mc.Condition(name="Gate", kind="gate", area=box(-2, -8, 2, 8), hull={"soak": 3, "health_levels": 5, "dv": 1})


def armies(rules, *conditions, red=(-100, 0), blue=(100, 0), **keys):
    return battle(rules, [led("Red", position=red, **keys), led("Blue", position=blue, **kit.IDLE)], *conditions)


def test_an_area_slows_only_the_yards_that_lie_in_it():
    marsh = mc.Condition(name="Marsh", speed=0.25, area=box(-80, -50, -60, 50))
    fight = armies("standard", marsh)
    act(fight, "Red", mc.Move((500, 0)))
    assert fight["Red"].position == (-20, 0)  # 20 yards to it, 20 through it that cost 80, and 40 beyond


def test_a_route_may_end_on_its_last_corner_inside_an_area():
    route = ((-30, 5), (5, 5), (5, 5))
    assert geometry.stretches(route, ((0, 0), (10, 0), (10, 10), (0, 10))) == ((30, 35),)


def test_speeds_multiply_and_only_a_speed_of_0_stops_anyone():
    for speeds, yards in (((0.5, 0.5), 35), ((0.001,), 1), ((0,), 0), ((2,), 280)):
        fight = armies("standard", *(mc.Condition(name=f"Mud {n}", speed=each) for n, each in enumerate(speeds)))
        act(fight, "Red", mc.Move((500, 0)))
        assert (fight["Red"].numbers["Move"], fight["Red"].position) == (yards, (yards - 100, 0))


def test_a_mover_takes_the_shortest_way_by_the_ford():
    fight = armies("streamlined", RIVER, FORD.replace(speed=1))
    act(fight, "Red", mc.Move((100, -60)))
    way = dist((-100, 0), (-20, 300)) + 40 + dist((20, 300), (100, -60))
    kit.until(fight, 5)
    assert dist(fight["Red"].position, (100, -60)) == pytest.approx(way - 5 * 140, abs=2)
    tick(fight)
    assert fight["Red"].position == (100, -60)


def test_two_who_close_on_each_other_meet_at_the_ford():
    everyone = [led(name, position=(x, 0), tactic="attack") for name, x in (("Red", -100), ("Blue", 100))]
    fight = battle("standard", everyone, RIVER, FORD)
    fight.set_dice(manual=False)
    while not told(fight, "attack"):
        fight.step()
        assert fight.tick < 20
    assert fight["Red"].position[0] < fight["Blue"].position[0]
    assert all(280 < fight[name].position[1] < 400 for name in fight)


def test_with_no_way_through_a_mover_stops_short_and_a_flier_goes_over():
    fight = armies("standard", RIVER)
    act(fight, "Red", mc.Move((100, 50)))
    kit.until(fight, 4)
    assert -40 < fight["Red"].position[0] < -20
    fight = battle("personal", [solo("Red", position=(-25, 0), flight=20), solo("Blue", **kit.IDLE)], RIVER)
    act(fight, "Red", mc.Move((30, 0), mode="fly"))
    kit.until(fight, 3)
    assert fight["Red"].position == (30, 0)


def test_nobody_fights_across_a_wall_but_a_shot_goes_over():
    fight = armies("standard", WALL, red=(-10, 0), blue=(10, 0), ranged_attack=1)
    forbid(fight, "Red", mc.Attack("Blue", ranged=False), "cannot reach Blue across Wall")
    assert kit.peek(fight, "Red", mc.Attack("Blue")).kind == "attack"
    fight.edit("Wall", sides=["Blue"])  # a postern that only Red can use
    fight.order("Red", mc.Attack("Blue", ranged=False))


def round_a_corner(dexterity):
    """The way is 5 yards to the end of a thin wall, half a yard past it and 5 back, and she fights from 2 yards off."""
    wall = mc.Condition(name="Wall", kind="wall", area=box(-0.01, -100, 0.01, 3.75))
    people = [solo("Red", position=(-3.25, 0), dexterity=dexterity), solo("Blue", position=(3.25, 0), **kit.IDLE)]
    return battle("personal", people, wall)


def test_a_close_attack_reaches_round_a_wall_as_far_as_a_move_would():
    forbid(round_a_corner(7), "Red", mc.Attack("Blue", ranged=False), "cannot reach Blue across Wall")
    fight = round_a_corner(9)
    act(fight, "Red", mc.Attack("Blue", ranged=False), attack=0)
    assert fight["Red"].position[0] > 0 and dist(fight["Red"].position, (3.25, 0)) < 2
    assert "Red moves 9 yards to reach Blue." in told(fight)  # a straight line would be 6


def test_a_move_elsewhere_is_named_as_what_keeps_her_from_closing():
    fight = round_a_corner(9)
    fight.order("Red", mc.Move((-20, 0)))
    forbid(fight, "Red", mc.Attack("Blue", ranged=False), "Red has a Move to another place")


def test_nobody_is_placed_or_sent_into_a_wall():
    with pytest.raises(mc.ExaltedError, match=r"Red cannot be at \(0, 0\), which is inside Wall"):
        armies("standard", WALL, red=(0, 0))
    fight = armies("standard", WALL)
    forbid(fight, "Red", mc.Move((1, 1)), "inside Wall")
    with refused(fight, "inside Wall"):
        fight.edit("Red", position=(1, 1))
    with refused(fight, "inside Wall"):
        fight.add(led("Red 2", position=(1, 1)))


def test_a_rising_tide_forces_out_whoever_is_in_the_ford():
    fight = armies("standard", RIVER, FORD.replace(to_tick=0), red=(15, 350))
    tick(fight)
    assert dist(fight["Red"].position, (20, 350)) < 1 and fight["Red"].position[0] > 20
    assert "Red is forced out of River." in told(fight)


@pytest.mark.parametrize("rules", ["standard", "streamlined"])
def test_a_shut_gate_is_attacked_and_once_broken_lets_them_through(rules):
    fight = armies(rules, WALL, GATE, red=(-20, 0))
    assert mc.Attack("Gate") in fight.legal_orders("Red")
    assert mc.attack_odds(fight, "Red", mc.Attack("Gate")).hit > 0.8
    assert act(fight, "Red", mc.Attack("Gate"), attack=6, damage=3)["attack"].difficulty == 1
    assert fight.conditions[1].hull.health_levels == 2 and not fight.state.engaged
    act(fight, "Red", mc.Move((60, 0)))
    assert fight["Red"].position[0] < -2
    fight.damage("Gate", 2)
    assert "Gate is broken, and blocks no more." in told(fight)
    tick(fight)
    assert fight["Red"].position == (60, 0)
    assert list(fight) == ["Red", "Blue"]


def test_a_gate_is_out_of_reach_from_afar_and_a_move_can_name_it():
    fight = armies("standard", WALL, GATE)
    forbid(fight, "Red", mc.Attack("Gate"), "not in contact")
    act(fight, "Red", mc.Move("Gate"))
    assert dist(fight["Red"].position, (-2, 0)) < 1

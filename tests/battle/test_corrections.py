"""Correcting a roll, taking back the smallest thing, and bringing back those who withdrew."""

import random

import pytest

import exalted_mc as mc
from exalted_mc.files import saves
from tests.rules import chaos
from tests.rules.kit import answer, led, personal, refused, solo, standard, streamlined, tick, told, unit

# Each attacks with 7 dice against DV 4, for raw damage 7 + successes over DV, and has 7 health levels.


def duel():
    return personal(solo("Red", tactic="attack"), solo("Blue", tactic="attack"))


def typed(battle):
    return [(made.roll.unit, made.roll.kind, made.result.successes) for made in battle.latest_rolls()]


def test_a_pending_ticks_roll_is_corrected_and_the_others_stand():
    battle = duel()
    battle.step()
    for successes in (5, 3, 6):
        battle.answer(successes)
    assert typed(battle) == [("Red", "attack", 5), ("Red", "damage", 3), ("Blue", "attack", 6)]
    battle.correct("Red", "damage", 1)
    assert (battle.pending.unit, battle.pending.kind, battle.pending.dice) == ("Blue", "damage", 9)
    battle.answer(2)
    assert (battle["Red"].health, battle["Blue"].health) == (5, 6)


def test_a_roll_whose_pool_changes_is_asked_for_again_and_later_orders_survive_the_wait():
    battle = duel()
    tick(battle, attack=[5, 6], damage=[3, 2])
    battle.skip_idle_ticks()
    battle.order("Blue", mc.Attack("Red", stunt=2))
    battle.correct("Red", "attack", 7)
    assert (battle.tick, battle.pending.unit, battle.pending.dice) == (0, "Red", 10)
    battle = saves.loads(saves.dumps(battle))
    battle.answer(4)
    assert (battle.tick, battle["Red"].health, battle["Blue"].health) == (4, 5, 3)
    assert battle.plan.action_of("Blue") == mc.Attack("Red", stunt=2)
    battle.undo()
    assert (battle.tick, battle["Blue"].health, bool(battle.plan.actions)) == (4, 4, True)


def test_the_last_tick_is_corrected_while_the_next_is_pending_and_edits_between_are_kept():
    battle = duel()
    tick(battle, attack=[5, 0], damage=1)
    battle.edit("Red", soak=3, weapons=[mc.Weapon(name="Axe", accuracy=2)])
    battle.skip_idle_ticks()
    battle.step()
    battle.answer(0)
    battle.correct("Red", "damage", 0)
    assert (battle["Blue"].health, battle["Red"].sheet.soak, battle["Red"].sheet.weapons[0].name) == (7, 3, "Axe")
    assert typed(battle) == [("Red", "attack", 0)] and battle.pending.unit == "Blue"


def test_a_correction_that_ends_the_battle_stops_it_there():
    battle = duel()
    tick(battle, attack=[5, 0], damage=1)
    battle.skip_idle_ticks()
    battle.correct("Red", "damage", 7)
    assert (battle.tick, battle.winner) == (1, "Red")


def test_a_roll_made_by_the_program_can_be_corrected_too():
    battle = mc.Battle(duel().scenario, seed=3)
    battle.step()
    others = [each for each in typed(battle) if each[0] == "Blue"]
    battle.set_dice(manual=True)
    battle.correct("Red", "attack", 0)
    assert typed(battle) == [("Red", "attack", 0), *others] and not battle.pending


def test_a_correction_that_cannot_be_made_says_why():
    battle = duel()
    tick(battle, attack=[5, 0], damage=1)
    for args, keys, why in (
        (("Blue", "damage", 1), {}, "made no damage roll"),
        (("Red", "attack", 15), {}, "from 0 to 14"),
        (("Red", "attack", None), {}, "from 0 to 14"),
        (("Red", "attack", 1), {"nth": 2}, "only 1 attack roll"),
        (("Red", "atack", 1), {}, "Did you mean 'attack'"),
    ):
        with refused(battle, why):
            battle.correct(*args, **keys)
    battle.damage("Blue", 1)
    with refused(battle, "undo that first"):
        battle.correct("Red", "damage", 7)


def test_one_of_two_attacks_is_rolled_again_and_orders_stand():
    battle = streamlined(unit("Red", tactic="attack"), unit("Blue"), solo("Blue hero"))
    tick(battle, attack=[0, 1])
    battle.order("Blue", mc.Aim("Red") if "Blue" in battle.ready else mc.Attack("Red"))
    battle.reroll("Red", "attack", nth=2)
    assert answer(battle, attack=2)["attack"].target == "Blue hero"
    assert typed(battle) == [("Red", "attack", 0), ("Red", "attack", 2)] and battle.plan.action_of("Blue")


def test_take_back_goes_roll_by_roll_and_order_by_order_and_redo_retraces_it():
    battle = duel()
    stories = [chaos.story(battle)]
    calls = [lambda: battle.order("Red", mc.Attack("Blue", stunt=1)), battle.step]
    for call in (*calls, *(lambda n=n: battle.answer(n) for n in (5, 1, 0))):
        call()
        stories.append(chaos.story(battle))
    for expected in stories[-2::-1]:
        battle = saves.loads(saves.dumps(battle))
        battle.take_back()
        assert chaos.story(battle) == expected
    for expected in stories[1:]:
        battle = saves.loads(saves.dumps(battle))
        battle.redo()
        assert chaos.story(battle) == expected
    battle.undo()
    assert chaos.story(battle) == stories[1]


def test_set_orders_replaces_all_that_a_combatant_had_but_its_defence():
    battle = duel()
    battle.order("Red", mc.Dash())
    battle.defend("Red", stunt=1)
    battle.set_orders("Red", [mc.Move()])
    assert (battle.plan.actions, battle.plan.free, len(battle.plan.defences)) == ((), (("Red", mc.Move()),), 1)
    with refused(battle, "same side"):
        battle.set_orders("Red", [mc.Guard(), mc.Aim("Red")])


def test_a_unit_comes_back_as_it_left():
    battle = standard(led("Red", 4, troops=222), led("Red rear"), led("Blue"))
    battle.damage("Red", 3)
    battle.withdraw("Red")
    tick(battle)
    battle.bring_back("Red")
    red = battle["Red"]
    assert (red.magnitude, red.health, red.troops, red.sheet.commander.name) == (4, 4, 222, "Red captain")
    battle.withdraw("Red captain")
    battle.bring_back("Red captain")
    assert battle["Red"].sheet.commander.name == "Red captain"
    with refused(battle, "has not withdrawn"):
        battle.bring_back("Blue")


def test_a_side_that_concedes_leaves_the_field_however_many_remain():
    battle = streamlined(unit("Red", tactic="attack"), unit("Blue"), unit("Green", 5))
    battle.order("Green", mc.Attack("Red"))
    battle.concede("Green")
    assert (battle["Green"].status, battle.over, battle.plan.actions) == ("withdrawn", False, ())
    assert tick(battle, attack=0)["attack"].target == "Blue" and not told(battle, "void")
    assert [one.magnitude for one in battle.to_scenario().units] == [3, 3, 5]


def test_the_wounds_of_a_units_leaders_can_be_edited():
    battle = streamlined(unit("Red"), solo("Blue"))
    battle.edit("Red", leader_wounds=6)
    battle.order("Blue", mc.Attack("Red"))
    tick(battle, attack=[4, 0], damage=1, morale=1)
    assert "Red loses 1 leader." in told(battle)


@pytest.mark.parametrize("seed", range(8))
def test_after_any_corrections_each_roll_is_what_was_last_typed_for_it(seed):
    battle, r, last = duel(), random.Random(seed), {"Red": 1, "Blue": 1}
    tick(battle, attack=[5, 5], damage=[1, 1])
    for _ in range(8):
        name = r.choice(list(last))
        last[name] = r.choice((1, 2))
        battle.correct(name, "damage", last[name])
        assert (battle["Blue"].health, battle["Red"].health) == (7 - last["Red"], 7 - last["Blue"])

"""A general rule holds for every roll, and for everyone whom it names."""

import pytest

import exalted_mc as mc
from exalted_mc.rules.standard import troops
from tests.rules import kit
from tests.rules.kit import IDLE, SWORD, act, charm, forbid, hurt, led, peek, person, solo, tick, unit, until

HERO, FOE = "Red hero", "Blue foe"
EDGE, LEAN = charm("Edge", "supplemental", dice=2), charm("Lean", dv=1)
COORDINATE = mc.Coordinate(FOE, [HERO, "Red friend"])


# Penalties


@pytest.mark.parametrize(
    ("order", "dice", "prone"),
    [
        (mc.Attack(FOE), 7, -1),
        (mc.Action("Climb", pool=8), 8 - 2, -1),
        (mc.Action("Recall", pool=8, physical=False), 8 - 2, 0),
        (mc.Dash(difficulty=1), 3 + 2, -1),
        (mc.Move(difficulty=1), 3 + 2, 0),
        (COORDINATE, 6 - 2, 0),
    ],
)
def test_wounds_take_dice_from_every_roll_and_lying_prone_a_success_from_physical_actions(order, dice, prone):
    battle = kit.personal(solo(HERO, athletics=2, wounds=2), solo("Red friend"), solo(FOE))
    battle.edit(HERO, prone=True)
    roll = peek(battle, HERO, order)
    assert (roll.dice, roll.bonus.total) == (dice - 1, prone)


def test_wounds_count_on_join_battle_and_against_surprise():
    battle = kit.personal(solo(HERO, first_tick=None, wounds=2, awareness=2), solo(FOE))
    assert kit.answer(battle, join=1)["join"].dice == 3 + 2 - 1
    battle.edit(FOE, hidden=True, wounds=4, stealth=2)
    rolls = act(battle, FOE, mc.Attack(HERO), stealth=0, awareness=1, attack=0)
    assert (rolls["stealth"].dice, rolls["awareness"].dice) == (3 + 2 - 2, 2 + 2 - 1)


@pytest.mark.parametrize(
    ("order", "dice"),
    [(mc.Attack("Blue"), 7), (mc.ChangeFormation("close"), 6), (mc.Rally(restore="endurance"), 6), (mc.Turn(180), 6)],
)
def test_exhaustion_takes_two_dice_from_every_action(order, dice):
    battle = kit.standard(led("Red"), unit("Blue"))
    battle.edit("Red", endurance=0)
    assert peek(battle, "Red", order).dice == dice - 2


@pytest.mark.parametrize(("focused", "dice", "dv"), [(False, 4, 3), (True, 6, 0)])
def test_coordinating_has_the_price_of_a_miscellaneous_action(focused, dice, dv):
    battle = kit.personal(solo(HERO), solo("Red friend"), solo(FOE))
    assert act(battle, HERO, COORDINATE.replace(focused=focused), coordinate=1)["coordinate"].dice == dice
    assert peek(battle, FOE, mc.Attack(HERO)).difficulty == dv


@pytest.mark.parametrize(
    ("order", "dice"), [(mc.Blockade([FOE]), 5), (mc.Flurry(mc.Jump(), mc.Blockade([FOE])), 5 - 3)]
)
def test_a_blockade_loses_dice_only_in_a_flurry(order, dice):
    battle = kit.personal(solo(HERO, athletics=2), solo(FOE))
    battle.order(FOE, mc.Move())
    assert [roll.dice for roll in act(battle, HERO, order, athletics=[0, 0])["athletics"]] == [3, dice]


@pytest.mark.parametrize(
    ("actions", "speed"),
    [
        ((mc.Attack(FOE), mc.Draw("Axe")), 5),
        ((mc.Attack(FOE), mc.Draw()), 5),
        ((mc.Draw("Axe"), mc.Attack(FOE, weapon="Knife")), 5),
        ((mc.Draw("Axe"), mc.Attack(FOE, weapon="Axe")), 4),
    ],
)
def test_only_drawing_the_weapon_that_then_strikes_goes_at_its_speed(actions, speed):
    weapons = [mc.Weapon(name="Knife", speed=3), mc.Weapon(name="Axe", speed=4, sheathed=True)]
    battle = kit.personal(solo(HERO, weapons=weapons), solo(FOE))
    act(battle, HERO, mc.Flurry(actions), attack=0)
    assert battle[HERO].next_tick == speed


# Commanders


def test_the_built_in_officer_rallies_if_she_is_the_better():
    red = led("Red", drill=5, captain={"war": 0, "charisma": 2})
    assert peek(kit.streamlined(red, unit("Blue"), kit.crowd("Red crowd", 500)), "Red", mc.Rally()).dice == 2 + 5


@pytest.mark.parametrize(("nature", "dv"), [("exalt", 4), ("mortal", 3)])
def test_a_relays_dv_is_rounded_by_the_commanders_nature(nature, dv):
    """Drill 2 − Magnitude 3 + her Charisma 5 and War 3 is 7."""
    relay = person("Red relay", role="relay", charisma=5, nature="mortal" if nature == "exalt" else "exalt")
    battle = kit.streamlined(led("Red", captain={"nature": nature}, characters=[relay]), unit("Blue"))
    assert battle["Red"].numbers["DV"] == dv


def test_a_called_shot_on_a_commander_meets_her_units_action_penalty():
    battle = kit.standard(led("Red"), led("Blue"))
    act(battle, "Red", mc.Sorcery())
    assert peek(battle, "Blue", mc.Attack("Red captain")).difficulty == 4 - 2
    assert peek(battle, "Blue", mc.Attack("Red", called_shot=True)).difficulty == 4 - 2


def test_a_called_shot_on_a_built_in_officer_wounds_her_and_her_fall_forces_a_check():
    battle = kit.standard(led("Red"), unit("Blue", drill=2, **IDLE))
    shot = mc.Attack("Blue", called_shot=True)
    roll = act(battle, "Red", shot, attack=6, damage=4)["attack"]
    assert (roll.difficulty, roll.bonus.total) == ((2 + 2 + 1) // 2, -2)
    until(battle, 4)
    assert act(battle, "Red", shot, attack=6, damage=3, morale=1)["attack"].difficulty == 0  # her wounds are −2
    assert kit.size(battle, "Blue") == (3, 7)


def test_a_standard_commanders_sheathed_sword_can_be_drawn():
    battle = kit.standard(led("Red", captain={"weapons": [SWORD.replace(sheathed=True)]}), unit("Blue"))
    forbid(battle, "Red", mc.Attack("Blue", weapon="Sword"), "Draw it first")
    act(battle, "Red", mc.Draw())
    until(battle, 5)
    assert peek(battle, "Red", mc.Attack("Blue", weapon="Sword")).dice == 7


def test_a_troopers_specialty_counts_in_both_ratings():
    trooper = troops.Trooper(shoots=True, specialty=2, weapon_accuracy=0, missile_accuracy=0)
    keys = troops.derived_keys(trooper, unit("Red"))
    assert (keys["close_attack"], keys["ranged_attack"]) == (3, 3)


# Charms


@pytest.mark.parametrize("in_unit", [False, True])
def test_a_terrestrial_keeps_her_free_reflexives_while_she_is_a_streamlined_solo(in_unit):
    sheet = {"nature": "terrestrial", "charms": [EDGE, LEAN]}
    battle = kit.streamlined(led(HERO, captain=sheet) if in_unit else solo(HERO, **sheet), unit("Blue", **IDLE))
    act(battle, HERO, mc.Attack("Blue", charms=["Edge"]), attack=0)
    if in_unit:
        with kit.refused(battle, "not in a Combo"):
            battle.defend(HERO, charms=["Lean"])
    else:
        battle.defend(HERO, charms=["Lean"])


def test_the_second_who_knows_a_charm_uses_it_when_the_first_has_used_another():
    aide = person(HERO, charms=[LEAN])
    battle = kit.streamlined(led("Red", captain={"charms": [EDGE, LEAN]}, characters=[aide]), unit("Blue"))
    act(battle, "Red", mc.Attack("Blue", charms=["Edge"]), attack=0)
    battle.defend("Red", charms=["Lean"])
    assert act(battle, "Blue", mc.Attack("Red"), attack=0)["attack"].difficulty == 2 + 1
    assert kit.told(battle, "charm")[-1] == f"{HERO} uses Lean."


def test_a_heros_charm_lasts_until_her_unit_is_next_due():
    aide = person(HERO, charms=[LEAN.replace(duration="action")])
    battle = kit.streamlined(led("Red", characters=[aide], first_tick=2), unit("Blue"))
    act(battle, HERO, mc.UseCharm("Lean"))
    assert battle["Red"].numbers["DV"] == 3
    tick(battle)
    assert battle["Red"].numbers["DV"] == 2


# Free attacks


def test_a_hero_who_steps_out_to_attack_takes_a_free_attack_each_time():
    hero = person(HERO, weapons=[SWORD.replace(speed=5)])
    battle = kit.streamlined(unit("Red", characters=[hero], **IDLE), unit("Blue", tactic="attack"))
    battle.edit(HERO, next_tick=0)
    for start in (0, 6, 12):
        until(battle, start)
        battle.order(HERO, mc.LeaveUnit())
        act(battle, HERO, mc.Attack("Blue"), attack=[0, 0])  # hers, and Blue's on her unit
        until(battle, start + 5)
        assert act(battle, HERO, mc.JoinUnit("Red"), attack=0)["attack"].target == HERO


def test_there_is_no_parting_attack_on_one_who_has_had_hers_or_has_not_attacked():
    for order, first_tick, rolls in ((mc.Attack("Blue"), 0, [0, 0]), (mc.Action("Look", speed=4), 99, [])):
        battle = kit.streamlined(unit("Red", **IDLE), solo(HERO), unit("Blue", first_tick=first_tick))
        act(battle, HERO, order, attack=rolls)
        until(battle, 4)
        act(battle, HERO, mc.JoinUnit("Red"))
        assert battle[HERO].host == "Red"


# Rallying back a rout


@pytest.mark.parametrize("merged", [False, True])
def test_a_unit_with_too_few_troops_can_rally_back_the_dot_that_it_routed(merged):
    reds = [led("Red", 2), unit("Red 2", 2)] if merged else [led("Red", 3, troops=40)]
    battle = kit.streamlined(*reds, unit("Blue", **IDLE))
    if merged:
        act(battle, "Red", mc.Merge("Red 2"))
        until(battle, 3)
    battle.check_morale("Red")
    kit.answer(battle, morale=0)
    assert battle["Red"].magnitude == 2
    act(battle, "Red", mc.Rally(dice=20), rally=25)
    assert (battle["Red"].magnitude, battle["Red"].troops) == (3, 50 if merged else 40)


def test_a_dot_lost_to_damage_is_not_rallied_back():
    battle = kit.streamlined(led("Red", 3, troops=40), unit("Blue", **IDLE))
    hurt(battle, "Red", 3, morale=1)
    act(battle, "Red", mc.Rally(dice=20))
    assert battle["Red"].magnitude == 2


# Joining battle


def ambush():
    hidden = solo(HERO, hidden=True, first_tick=None, tactic="attack")
    return kit.personal(hidden, solo(FOE, first_tick=None), solo("Blue other", first_tick=None))


def test_an_unnoticed_ambusher_acts_on_tick_0_and_her_victims_join_after():
    battle = ambush()
    assert kit.answer(battle, stealth=2, awareness=[2, 0], join=3)["join"].unit == HERO
    assert battle.ready == [HERO]
    assert tick(battle, attack=0, join=[1, 5])["attack"].difficulty == 0
    assert (battle[FOE].next_tick, battle.ready) == (2, ["Blue other"])


def test_one_who_notices_an_ambush_warns_the_rest():
    battle = ambush()
    kit.answer(battle, stealth=2, awareness=[0, 3], join=[1, 3, 2])
    assert [battle[name].next_tick for name in battle] == [2, 0, 1]
    assert peek(battle, FOE, mc.Attack(HERO)).kind == "attack"


@pytest.mark.parametrize(("scored", "rolls", "next_tick"), [(3, {"attack": 0}, 4), (1, {}, 2)])
def test_a_bystander_who_is_ordered_to_attack_joins_battle_first(scored, rolls, next_tick):
    battle = kit.personal(solo(HERO, bystander=True, first_tick=None), solo("Red friend"), solo(FOE, first_tick=None))
    kit.answer(battle, join=3)
    act(battle, HERO, mc.Attack(FOE), join=scored, **rolls)
    assert (battle[HERO].status, battle[HERO].next_tick) == ("fighting", next_tick)


@pytest.mark.parametrize(("motes", "dice", "left", "delay"), [(3, 3 + 2 + 4, 27, 2), (31, 3 + 2, 30, 1)])
def test_a_stunt_and_a_charm_that_she_can_pay_for_help_join_battle(motes, dice, left, delay):
    quick = charm("Quick", dice=4, successes=1, motes=motes, applies_to="join")
    hero = kit.exalt(HERO, quick, first_tick=None, join_stunt=2, join_charms=["Quick"])
    battle = kit.personal(hero, solo(FOE, first_tick=None))
    assert kit.answer(battle, join=[2, 1])["join"][0].dice == dice
    assert (battle[HERO].motes, battle[FOE].next_tick) == (left, delay)


def test_a_side_that_concedes_stops_though_two_others_fight_on():
    battle = kit.personal(solo(HERO, tactic="attack"), solo(FOE), solo("Green foe"))
    battle.concede("Red")
    tick(battle)
    assert (battle[HERO].status, battle.over) == ("withdrawn", False)


# Moving and facing


def facing_north(foe, **keys):
    return kit.standard(led("Red", position=(0, 0), facing=0, **keys), unit("Blue", position=foe, **IDLE))


def test_a_free_wheel_brings_round_a_foe_on_the_flank_but_not_one_straight_behind():
    battle = facing_north((0, -40))
    battle.order("Red", mc.Turn(90))
    forbid(battle, "Red", mc.Attack("Blue"), "must Turn first")
    assert peek(battle, "Red", mc.Turn(180)).kind == "command"
    battle = facing_north((35, -20))  # 120° off its front
    battle.order("Red", mc.Turn(90))
    act(battle, "Red", mc.Attack("Blue"), attack=0)


def test_a_units_own_advance_does_not_undo_its_turn():
    battle = facing_north((0, 2000), tactic="attack")
    act(battle, "Red", mc.Turn(38))
    assert (battle["Red"].facing, battle["Red"].position) == (38, (0, 140))
    assert "Red stands on guard." not in kit.latest(battle)


def test_a_unit_that_is_moved_back_goes_at_half_speed_and_stays_until_it_has_a_new_tactic():
    battle = facing_north((0, 2000), tactic="attack", formation="close", first_tick=2)
    act(battle, "Red", mc.Move((0, -60)))
    assert battle["Red"].position == (0, -40)
    assert "at 40 yards a tick" in kit.told(battle, "move")[0]
    until(battle, 8)
    assert battle["Red"].position == (0, -60)
    battle.edit("Red", tactic="nearest")
    tick(battle)
    assert battle["Red"].position == (0, 20)


@pytest.mark.parametrize(("to", "rolls", "end"), [((0, -9), {}, (0, -3)), ((0, 9), {"athletics": [0, 0]}, (0, 0))])
def test_a_blockade_stops_only_one_who_goes_toward_it(to, rolls, end):
    battle = kit.personal(solo(HERO, position=(0, 2)), solo(FOE, position=(0, 0)))
    battle.order(FOE, mc.Move(to))
    act(battle, HERO, mc.Blockade([FOE]), **rolls)
    assert battle[FOE].position == end


def test_an_attack_reaches_whoever_her_move_would():
    battle = kit.personal(solo(HERO, dexterity=4, position=(0, 0), tactic="attack"), solo(FOE, position=(0, 4)))
    tick(battle, attack=0)
    assert 2 <= battle[HERO].position[1] <= 4
    far = kit.personal(solo(HERO, dexterity=4, position=(0, 0)), solo(FOE, position=(0, 7)))
    forbid(far, HERO, mc.Attack(FOE, ranged=False), "Move closer")


def test_a_unit_reaches_as_far_as_its_charge_only_by_flurrying_the_two():
    battle = facing_north((0, 400))
    forbid(battle, "Red", mc.Attack("Blue"), "Move closer")
    assert act(battle, "Red", mc.Flurry(mc.Charge("Blue"), mc.Attack("Blue")), attack=0)["attack"].dice == 7 - 3
    assert battle["Red"].engaged == ("Blue",)


def test_a_fortified_unit_that_marches_keeps_four_volleys():
    battle = facing_north((0, 2000), fortified=True, ranged_attack=1)
    tick(battle)
    assert battle["Red"].ammunition == 7
    act(battle, "Red", mc.Move((0, 10)))
    assert battle["Red"].ammunition == 4


# Orders that would silently do nothing, and lines that would mislead


@pytest.mark.parametrize("order", [mc.Split(stunt=3), mc.Merge("Red 2", dice=1), mc.Action("Wait", willpower=True)])
def test_help_for_an_action_with_no_roll_is_refused(order):
    forbid(kit.streamlined(led("Red"), unit("Red 2"), unit("Blue")), "Red", order, "makes no roll")


def test_two_fatigue_rolls_make_one_line():
    battle = kit.standard(led("Red"), led("Blue"), fatigue=True)
    battle.order("Blue", mc.Attack("Red"))
    act(battle, "Red", mc.Attack("Blue"), attack=[0, 0], fatigue=[2, 2, 2, 0])
    assert kit.told(battle, "fatigue") == ["Blue does not tire.", "Red tires: Endurance 3."]


@pytest.mark.parametrize("rules", [kit.standard, kit.streamlined])
def test_a_spell_from_the_ranks_gives_a_hidden_unit_away(rules):
    moth = kit.person("Red moth", role="sorcerer")
    battle = rules(kit.led("Red", hidden=True, characters=[moth]), kit.led("Blue", **kit.IDLE))
    kit.act(battle, "Red moth", mc.Sorcery("Dazzle", target="Blue"))
    assert not battle["Red"].sheet.hidden


def test_a_shot_from_the_ranks_of_a_hidden_unit_may_surprise_and_gives_it_away():
    moth = kit.person("Red moth", role="sorcerer")
    battle = kit.standard(kit.led("Red", hidden=True, characters=[moth]), kit.led("Blue", **kit.IDLE))
    rolls = kit.act(battle, "Red moth", mc.Attack("Blue", ranged=True), stealth=1, awareness=1, attack=0)
    assert (rolls["attack"].difficulty, battle["Red"].sheet.hidden) == (0, False)


def test_two_units_that_merge_with_each_other_roll_command_once_each():
    battle = kit.standard(kit.led("Red"), kit.led("Red 2"), kit.led("Blue", **kit.IDLE))
    battle.order("Red 2", mc.Merge("Red"))
    rolls = kit.act(battle, "Red", mc.Merge("Red 2"), command=[3, 3])
    assert [roll.unit for roll in rolls["command"]] == ["Red", "Red 2"]
    assert (battle["Red"].magnitude, battle["Red 2"].status) == (4, "merged")

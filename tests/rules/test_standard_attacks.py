"""The standard rules' table of attack and defence, with rout, fatigue and special characters."""

import pytest

import exalted_mc as mc
from tests.rules.kit import (
    BOW,
    IDLE,
    SWORD,
    act,
    answer,
    cautions,
    forbid,
    hurt,
    led,
    peek,
    person,
    size,
    solo,
    standard,
    tick,
    told,
    unit,
    until,
)

MELEE, SHOT = mc.Attack("Blue", ranged=False), mc.Attack("Blue", ranged=True)


def test_join_is_wits_and_war_less_magnitude_and_a_solos_is_wits_and_awareness():
    battle = standard(
        led("Red", 2, first_tick=None), led("Red 2", 6, first_tick=None), solo("Blue", first_tick=None, awareness=2)
    )
    assert [roll.dice for roll in answer(battle, join=[4, 1])["join"]] == [4, 5]
    assert [battle[name].next_tick for name in battle] == [0, 4, 3]  # an empty pool scores 0, and cannot botch


@pytest.mark.parametrize(("war", "dice", "automatic"), [(5, 7, 4 + 2), (3, 7, 3 + 2), (1, 5, 1 + 2)])
def test_war_caps_abilities_and_ratings_but_not_might(war, dice, automatic):
    battle = standard(led("Red", captain={"war": war}, close_attack=4, might=2), led("Blue"))
    roll = peek(battle, "Red", MELEE)
    assert (roll.dice, roll.bonus.total) == (dice, automatic)
    assert ("wasted" in cautions(battle, "Red")) == (war < 4)


def test_an_attack_has_the_weapons_speed_and_costs_a_point_of_dv():
    battle = standard(led("Red"), led("Blue"))
    act(battle, "Red", MELEE, attack=0)
    assert (battle["Red"].next_tick, peek(battle, "Blue", mc.Attack("Red")).difficulty) == (4, 3)


def test_the_built_in_officer():
    battle = standard(unit("Red", drill=3, ranged_attack=1), led("Blue"))
    labels = ("Attack", "Damage", "DV", "Shot", "Shot damage", "Command", "Join")
    assert [battle["Red"].numbers[label] for label in labels] == [5, 5, 2, 4, 4, 5, 3]
    act(battle, "Red", MELEE, attack=0)
    assert (battle["Red"].next_tick, battle["Red"].health, battle["Red"].endurance) == (5, 7, 5)


def test_the_rest_of_a_standard_card():
    keys = {"might": 2, "close_attack": 1, "ranged_attack": 3, "close_damage": 2, "ranged_damage": 1, "armor": 2}
    battle = standard(led("Red", 4, {"essence": 3, "soak": 3}, hardness=1, cover=1, formation="skirmish", **keys))
    expected = {"Successes": 3, "Shot successes": 5, "Damage": 9, "Shot damage": 6, "Soak": 5, "Hardness": 1, "DV": 4}
    expected |= {"Ranged DV": 9, "Morale check": 0, "Rout difficulty": 3, "Command difficulty": 2, "Move": 200}
    assert expected.items() | {("Essence against Charms", 5)} <= battle["Red"].numbers.items()
    assert cautions(battle, "Red") == ""
    assert "bare fists" in cautions(standard(led("Red", captain={"weapons": [BOW]})), "Red")


def test_automatic_successes_count_though_the_dice_score_nothing():
    battle = standard(led("Red", might=5), led("Blue"))
    act(battle, "Red", MELEE, attack=0, damage=2)
    assert battle["Blue"].health == 5


@pytest.mark.parametrize(
    ("rating", "doubles_cap", "automatic", "parry"),
    [(1, False, 2, 5), (2, False, 3, 5), (2, True, 4, 6), (4, True, 6, 7)],
)
def test_close_formation_doubles_the_rating_before_the_cap(rating, doubles_cap, automatic, parry):
    red = led("Red", formation="close", close_attack=rating, ranged_attack=1)
    battle = standard(red, led("Blue"), close_doubles_cap=doubles_cap)
    assert (peek(battle, "Red", MELEE).bonus.total, peek(battle, "Red", SHOT).bonus.total) == (automatic, 1)
    assert peek(battle, "Blue", mc.Attack("Red")).difficulty == parry


@pytest.mark.parametrize(
    ("mine", "theirs", "order", "effective"),
    [
        ("relaxed", "relaxed", MELEE, 2),
        ("close", "close", MELEE, 2),
        ("relaxed", "skirmish", MELEE, 4),
        ("close", "skirmish", MELEE, 6),
        ("close", "skirmish", SHOT, 2),
        ("relaxed", "close", SHOT, 4),
    ],
)
def test_effective_magnitude_gives_successes_and_minimum_damage(mine, theirs, order, effective):
    battle = standard(led("Red", 2, formation=mine, ranged_attack=0), led("Blue", formation=theirs, armor=30))
    rolls = act(battle, "Red", order, attack=12, damage=0)
    assert (rolls["attack"].bonus.total, rolls["damage"].dice) == (effective - 3, effective)


def test_a_magnitude_that_is_doubled_says_so():
    battle = standard(led("Red", 2, ranged_attack=0), led("Blue", formation="close"))
    assert "2 counts as 4 against 3" in repr(tuple(peek(battle, "Red", SHOT).bonus))


@pytest.mark.parametrize(("mine", "theirs", "bonus"), [(8, 1, 3), (1, 8, -3), (3, 5, -2)])
def test_relative_magnitude_stops_at_three(mine, theirs, bonus):
    assert peek(standard(led("Red", mine), led("Blue", theirs)), "Red", MELEE).bonus.total == bonus


@pytest.mark.parametrize(
    ("captain", "keys", "dv"),
    [
        ({"dodge": 5, "war": 5, "essence": 3}, {}, 5),
        ({"dodge": 5, "war": 5, "essence": 3, "nature": "exalt"}, {}, 6),
        ({"dodge": 5, "war": 5, "essence": 2, "mobility": 3, "shield": 2}, {}, 5),  # the unit's replace her own
        ({"dodge": 5, "war": 5, "essence": 1, "dexterity": 4, "melee": 0}, {}, 4),
        ({"dodge": 5, "war": 5, "essence": 6}, {"mobility": 2}, 5),
        ({"dodge": 5, "war": 1, "essence": 4}, {}, 4),
        ({"war": 1}, {"close_attack": 4}, 3),
        ({}, {"close_attack": 3, "mobility": 3}, 5),
    ],
)
def test_dv_is_the_better_of_dodge_and_parry(captain, keys, dv):
    battle = standard(led("Red", ranged_attack=0), led("Blue", captain=captain, **keys))
    assert [peek(battle, "Red", order).difficulty for order in (MELEE, SHOT)] == [dv, dv]


@pytest.mark.parametrize(
    ("formation", "cover", "close", "ranged"),
    [("unordered", 2, 1, 2), ("relaxed", 2, 1, 4), ("relaxed", 0, 1, 2), ("close", 2, 2, 2), ("skirmish", 2, 2, 4 + 3)],
)
def test_shield_and_cover(formation, cover, close, ranged):
    battle = standard(led("Red", ranged_attack=0), led("Blue", formation=formation, shield=1, cover=cover))
    assert [peek(battle, "Red", order).difficulty - 4 for order in (MELEE, SHOT)] == [close, ranged]


@pytest.mark.parametrize(("order", "dice"), [(MELEE, 7 + 5 + 2 - 3), (SHOT, 5 + 1 + 2 - 3)])
def test_damage_and_soak(order, dice):
    red = led("Red", close_damage=5, ranged_damage=1, ranged_attack=0)
    battle = standard(red, led("Blue", captain={"soak": 1, "hardness": 30}, armor=2))
    assert act(battle, "Red", order, attack=6, damage=4)["damage"].dice == dice
    assert (size(battle, "Blue"), battle["Blue captain"].health, battle["Blue"].numbers["Attack"]) == ((3, 3), 7, 7)


def test_the_units_hardness():
    battle = standard(led("Red"), led("Blue", hardness=8))
    act(battle, "Red", MELEE, attack=5)
    assert battle["Blue"].health == 7


def test_health_is_a_copy_of_the_commanders_track():
    battle = standard(led("Red", captain={"health_levels": 9}, morale="perfect"))
    hurt(battle, "Red", 11)
    assert size(battle, "Red") == (2, 7)


@pytest.mark.parametrize(
    ("formation", "dawn", "difficulty"),
    [("relaxed", 0, 1), ("relaxed", 1, 2), ("unordered", 0, 3), ("skirmish", 0, 3), ("close", 0, 1), ("close", 1, 1)],
)
def test_the_rout_check(formation, dawn, difficulty):
    battle = standard(led("Red", 5, {"dawn_anima": bool(dawn)}), led("Blue", 5, formation=formation, morale=5))
    check = act(battle, "Red", MELEE, attack=5, damage=7, morale=0)["morale"]
    assert (check.dice, check.difficulty, size(battle, "Blue")) == (5 + 2 - 4, difficulty, (4 - difficulty, 7))


@pytest.mark.parametrize(
    ("trigger", "harder"),
    {
        None: 0,
        "volley": 0,
        "flame": 1,
        "spell": 1,
        "engaged": 0,
        "superior": 1,
        "overwhelming": 2,
        "disengaging": 1,
    }.items(),
)
def test_a_rout_check_called_by_the_storyteller_refills_health(trigger, harder):
    battle = standard(led("Red", 4, morale=4))
    hurt(battle, "Red", 3)
    battle.check_morale("Red", trigger)
    assert answer(battle, morale=0)["morale"].difficulty == 1 + harder
    assert size(battle, "Red") == (3 - harder, 7)


def test_close_formation_takes_two_from_a_hard_rout_check():
    battle = standard(led("Red", formation="close"))
    battle.check_morale("Red", harder=4)
    assert battle.pending.difficulty == 3


@pytest.mark.parametrize(("magnitude", "difficulty"), [(1, 1), (2, 1), (3, 2), (4, 2), (5, 3)])
def test_becoming_engaged_is_an_automatic_trigger_once(magnitude, difficulty):
    battle = standard(led("Red", magnitude), led("Blue", 2), rout_triggers="all")
    check = act(battle, "Red", MELEE, attack=0, morale=3)["morale"]
    assert (check.unit, check.difficulty) == ("Blue", difficulty)
    until(battle, 4)
    act(battle, "Red", MELEE, attack=0)
    rolls = act(battle, "Blue", mc.Action("Wait", speed=1))
    assert act(battle, "Blue", mc.Disengage(), disengage=5, morale=2)["morale"].difficulty == 2 and not rolls


def test_only_the_first_volley_since_its_last_action_is_a_trigger():
    archers = [led(f"Red {n}", ranged_attack=0) for n in range(4)]
    battle = standard(*archers, led("Blue", morale=4, first_tick=2), rout_triggers="all")
    for n, checks in enumerate(([1], [], [1], [])):
        rolls = act(battle, f"Red {n}", SHOT, attack=0, morale=checks)
        assert [roll.difficulty for roll in rolls.get("morale", ())] == checks


def test_flame_and_spells_are_harder_triggers():
    red = led("Red", captain={"weapons": [BOW.replace(tags=["flame"])]}, ranged_attack=0)
    battle = standard(red, solo("Red witch"), led("Blue", morale=5), rout_triggers="all")
    assert act(battle, "Red", mc.Flurry(SHOT, SHOT), attack=[0, 0], morale=2)["morale"].difficulty == 2
    assert act(battle, "Red witch", mc.Sorcery(target="Blue", circle=3), morale=4)["morale"].difficulty == 4


def test_a_spell_is_of_the_first_circle_unless_told():
    battle = standard(solo("Red witch"), led("Red"), led("Blue", morale=5), rout_triggers="all")
    assert act(battle, "Red witch", mc.Sorcery(target="Blue"), morale=2)["morale"].difficulty == 1 + 1


@pytest.mark.parametrize(
    ("morale", "order", "weather", "difficulty"),
    [(2, SHOT, 0, 3), (3, SHOT, 0, 2), (4, SHOT, 0, 2), (5, SHOT, 0, 1), ("perfect", SHOT, 0, 1), (2, MELEE, 1, 6)],
)
def test_both_units_roll_for_fatigue_hit_or_miss(morale, order, weather, difficulty):
    herald = person(role="relay", charisma=5)
    red, blue = (
        led("Red", fatigue=3, ranged_attack=0, morale=morale),
        led("Blue", fatigue=3, morale=morale, characters=[herald]),
    )
    battle = standard(red, blue, fatigue=True, weather=weather)
    rolls = act(battle, "Red", order, attack=0, fatigue=[difficulty, difficulty - 1])["fatigue"]
    assert [(roll.unit, roll.dice, roll.difficulty) for roll in rolls] == [
        ("Blue", 8, difficulty),
        ("Red", 6, difficulty),
    ]
    assert (battle["Blue"].endurance, battle["Red"].endurance) == (4, 3)


@pytest.mark.parametrize("keys", [{"morale": 5}, {"endurance": 0}, {"tireless": True}])
def test_who_makes_no_fatigue_roll(keys):
    battle = standard(led("Red", **keys), led("Blue"), fatigue=True)
    assert act(battle, "Red", MELEE, attack=0, fatigue=2)["fatigue"].unit == "Blue"


def test_fatigue_is_harder_after_a_charge_and_for_a_unit_already_engaged():
    battle = standard(led("Red"), led("Red bows", ranged_attack=0), led("Blue"), fatigue=True)
    act(battle, "Red", mc.Charge())
    until(battle, 3)
    rolls = act(battle, "Red", MELEE, attack=0, fatigue=[3, 3])["fatigue"]
    assert [(roll.unit, roll.difficulty) for roll in rolls] == [("Blue", 2), ("Red", 3)]
    roll = act(battle, "Red bows", SHOT, attack=0, fatigue=2)["fatigue"]
    assert (roll.unit, roll.difficulty) == ("Blue", 2)


def test_a_charge_in_the_same_flurry_tires_too():
    battle = standard(led("Red"), led("Blue", tireless=True), fatigue=True)
    assert act(battle, "Red", mc.Flurry(mc.Charge(), MELEE), attack=0, fatigue=3)["fatigue"].difficulty == 3


def test_exhaustion_takes_two_dice_from_actions_but_not_from_dv_or_rout_checks():
    battle = standard(led("Red", endurance=0), led("Blue"))
    assert [peek(battle, "Red", order).dice for order in (MELEE, mc.ChangeFormation("close"))] == [5, 4]
    assert [battle["Red"].numbers[label] for label in ("DV", "Morale check", "Attack", "Command")] == [4, 1, 5, 4]


@pytest.mark.parametrize(("keys", "volleys"), [({}, 4), ({"fortified": True}, 7), ({"ammunition": 1}, 1)])
def test_a_unit_shoots_until_its_ammunition_is_gone_and_then_closes(keys, volleys):
    battle = standard(led("Red", ranged_attack=0, tactic="attack", **keys), led("Blue"))
    for n in range(volleys):
        assert (tick(battle, attack=0)["attack"].dice, battle["Red"].engaged) == (6, ())
        until(battle, 6 * (n + 1))
    forbid(battle, "Red", SHOT, "no ammunition")
    assert (tick(battle, attack=0)["attack"].dice, battle["Red"].engaged) == (7, ("Blue",))


def test_shots_that_are_refused():
    battle = standard(led("Red"), led("Red 2", ranged_attack=0, ammunition=1), led("Blue"))
    forbid(battle, "Red", SHOT, "no ranged attack")
    forbid(battle, "Red", mc.Attack("Blue", weapon="Bow"), "no ranged attack")
    forbid(battle, "Red 2", mc.Flurry(SHOT, SHOT), "only 1 volley")


def test_even_a_miss_engages_both_until_one_is_gone():
    battle = standard(led("Red"), led("Blue", ranged_attack=0))
    act(battle, "Red", MELEE, attack=0)
    forbid(battle, "Blue", mc.Attack("Red", ranged=True), "is engaged")
    forbid(battle, "Blue", mc.Charge(), "is engaged")
    battle.withdraw("Red")
    assert battle["Blue"].engaged == ()


@pytest.mark.parametrize(("magnitude", "relays", "formation"), [(3, 2, "close"), (3, 1, "unordered"), (2, 0, "close")])
def test_too_few_relays_leave_a_unit_unordered_at_two_less_drill(magnitude, relays, formation):
    battle = standard(
        led("Red", magnitude, drill=4, formation="close", relays=relays, characters=[person(role="relay")])
    )
    cut_off = formation == "unordered"
    assert (battle["Red"].formation, battle["Red"].numbers["Morale check"]) == (formation, 6 - magnitude - 2 * cut_off)
    assert ("2 less Drill" in cautions(battle, "Red")) == cut_off


def test_a_unit_has_two_slots_for_each_dot_and_needs_its_formations_drill():
    with pytest.raises(mc.ExaltedError, match="two slots"):
        standard(led("Red", 1, characters=[person()], relays=2))
    with pytest.raises(mc.ExaltedError, match="needs Drill 2"):
        standard(led("Red", drill=1, formation="close"))
    battle = standard(unit("Red", 1, characters=[person(), person()]), unit("Red 2", 1, relays=1), solo("Red Ash"))
    assert (battle["Red"].formation, standard(unit("Red", drill=1))["Red"].formation) == ("unordered", "relaxed")
    forbid(battle, "Red Ash", mc.JoinUnit("Red", role="hero"), "no free slot")
    battle.order("Red Ash", mc.JoinUnit("Red 2", role="hero"))
    act(battle, "Red Ash", mc.JoinUnit("Red"))
    assert battle["Red"].sheet.commander.name == "Red Ash"


@pytest.mark.parametrize(
    ("role", "drill", "formation", "cost"),
    [("hero", 2, "relaxed", 2), ("relay", 5, "relaxed", 3), ("hero", 2, "unordered", 1), ("sorcerer", 2, "relaxed", 3)],
)
def test_a_called_shot_costs_successes_and_wounds_the_person(role, drill, formation, cost):
    battle = standard(led("Red"), led("Blue", drill=drill, formation=formation, characters=[person("Elm", role=role)]))
    assert act(battle, "Red", mc.Attack("Elm"), attack=8, damage=2)["attack"].bonus.total == -cost
    assert (battle["Elm"].health, battle["Blue"].health, battle["Red"].engaged) == (5, 7, ("Blue",))


def test_a_hero_takes_the_place_of_a_fallen_commander_and_then_the_officer_does():
    heroes = [person("Ivy", role="relay"), person("Elm", health_levels=10), person("Oak")]
    battle = standard(led("Red", characters=heroes))
    hurt(battle, "Red", 2)
    hurt(battle, "Red captain", 7)
    assert (battle["Red"].sheet.commander.name, battle["Red"].health) == ("Elm", 8)
    hurt(battle, "Oak", 7)
    assert hurt(battle, "Elm", 30, morale=1)["morale"].difficulty == 1
    assert (battle["Red"].sheet.commander, battle["Red"].health) == (None, 5)


def test_heroes_and_sorcerers_act_from_the_ranks():
    people = [person("Elm"), person("Ivy", role="sorcerer"), person("Oak", role="relay")]
    battle = standard(led("Red", might=3, characters=people), led("Blue", 2))
    forbid(battle, "Oak", MELEE, "is a relay in Red")
    forbid(battle, "Ivy", MELEE, "casts or shoots")
    forbid(battle, "Elm", mc.Sorcery(), "is a hero in Red")
    battle.order("Ivy", SHOT)
    rolls = act(battle, "Elm", MELEE, attack=[0, 0])["attack"]
    assert [(roll.unit, roll.dice, roll.bonus.total) for roll in rolls] == [("Elm", 7, -2), ("Ivy", 6, -2)]
    assert (battle["Elm"].next_tick, battle["Red"].next_tick, battle["Blue"].engaged) == (4, 3, ())


def test_a_solo_is_a_unit_of_magnitude_0():
    ash = solo("Red", war=1, stamina=3, resistance=2, essence=2, valor=3, fatigue=1)
    battle = standard(ash, led("Blue", 2, armor=30, tireless=True), fatigue=True)
    hurt(battle, "Red", 2)
    assert peek(battle, "Blue", mc.Attack("Red")).difficulty == 3 - 1
    rolls = act(battle, "Red", MELEE, attack=7, damage=0, fatigue=0)
    assert (rolls["attack"].dice, rolls["attack"].bonus.total, rolls["damage"].dice) == (5 - 1, -2, 2)
    assert (rolls["fatigue"].dice, rolls["fatigue"].difficulty) == (4, 2)
    assert (battle["Red"].endurance, battle["Red"].engaged, battle["Red"].formation) == (4, ("Blue",), None)


def test_a_unit_attacks_a_solo_with_its_size_and_never_for_free():
    battle = standard(led("Red", 2), solo("Blue", soak=20), rout_triggers="all")
    rolls = act(battle, "Red", MELEE, attack=3, damage=1)
    assert (rolls["attack"].bonus.total, rolls["damage"].dice, battle["Blue"].health) == (2, 2, 6)


def test_a_unit_thrusts_through_the_commanders_armor_only():
    red = led("Red", captain={"weapons": [SWORD.replace(tags=["thrust"])]})
    battle = standard(red, led("Blue", captain={"soak": 4, "armor_soak": 4}, armor=2, **IDLE))
    assert act(battle, "Red", mc.Thrust("Blue"), attack=5, damage=0)["damage"].dice == 8 - 2 - 2
    assert "attacks Blue" in told(battle, "attack")[0]


@pytest.mark.parametrize("drill", [0, 2, 5])
def test_the_built_in_officers_abilities_are_2_under_the_cap(drill):
    numbers = standard(unit("Red", 1, drill=drill, ranged_attack=0))["Red"].numbers
    skill = min(2, drill)
    assert [numbers[label] for label in ("Attack", "Shot", "Join")] == [3 + skill, 2 + skill, max(2, drill) + drill - 1]
    assert numbers["DV"] == (3 + skill) // 2


def test_a_unit_rolls_its_defensive_stunt():
    battle = standard(led("Red"), led("Blue"))
    battle.defend("Blue", stunt=3)
    assert act(battle, "Red", MELEE, defence=1, attack=0)["attack"].difficulty == 5


def test_a_flurry_may_spend_the_last_volleys():
    battle = standard(led("Red", ranged_attack=0, ammunition=2), led("Blue"))
    act(battle, "Red", mc.Flurry(SHOT, SHOT), attack=[0, 0])
    assert battle["Red"].ammunition == 0


def test_a_destroyed_unit_does_not_tire_and_a_charge_on_this_tick_does_not_yet_count():
    battle = standard(led("Blue", 1), led("Blue 2"), led("Red", 1), fatigue=True)
    battle.order("Blue 2", mc.Charge())
    assert [
        roll.difficulty for roll in act(battle, "Red", mc.Attack("Blue 2"), attack=0, fatigue=[2, 2])["fatigue"]
    ] == [2, 2]
    until(battle, 4)
    assert act(battle, "Red", MELEE, attack=5, damage=7, fatigue=0)["fatigue"].unit == "Red"
    assert told(battle, "fatigue")[-1] == "Red tires: Endurance 3."


def test_a_volley_is_a_trigger_again_once_the_unit_has_acted():
    battle = standard(
        led("Red", ranged_attack=0), led("Red 2", ranged_attack=0), led("Blue", first_tick=1), rout_triggers="all"
    )
    act(battle, "Red", SHOT, attack=0, morale=1)
    tick(battle)
    assert act(battle, "Red 2", SHOT, attack=0, morale=1)["morale"].unit == "Blue"


def test_a_sorcerer_doubles_her_units_magnitude_against_a_called_shot():
    battle = standard(led("Red", 5), led("Blue", 5, characters=[person("Ivy", role="sorcerer")]))
    assert peek(battle, "Red", mc.Attack("Ivy")).bonus.total == -5


def test_a_called_shot_needs_reach_to_her_unit():
    battle = standard(led("Red", position=(0, 0)), led("Blue", position=(0, 900)))
    forbid(battle, "Red", mc.Attack("Blue captain"), "900 yards")

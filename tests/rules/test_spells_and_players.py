"""Spells under every ruleset, what a character spends with no order, and players' characters."""

import pytest

import exalted_mc as mc
from tests.rules import chaos, kit
from tests.rules.kit import FIRST, IDLE, PARRY, POOLS, SECOND, act, exalt, forbid, led, purse, solo, tick, unit

HERO, FOE = "Red hero", "Blue foe"
RAIN = {"name": "Rain", "circle": 2, "motes": 12, "levels": 1, "damage": 5}
mass = pytest.mark.parametrize("rules", ["streamlined", "standard"])


# Spells


@pytest.mark.parametrize("rules", chaos.RULESETS)
def test_a_spell_on_two_targets_is_paid_once_and_meets_no_soak(rules):
    battle = getattr(kit, rules)(exalt(HERO, spells=[RAIN]), solo(FOE, soak=9), solo("Blue other"))
    rolls = act(battle, HERO, mc.Sorcery("Rain", targets=[FOE, "Blue other"], stunt=1), damage=[2, 0])["damage"]
    assert ([roll.dice for roll in rolls], battle[FOE].health, battle["Blue other"].health) == ([6, 6], 4, 6)
    assert (purse(battle, HERO), battle[HERO].anima) == ((2, 18, 3), 2)  # the stunt gives back 2
    assert (battle[HERO].next_tick, battle[HERO].numbers["DV"]) == (5, 4 - 2)


def test_a_spell_that_is_not_on_her_sheet_costs_only_its_circle():
    battle = kit.personal(exalt(HERO), solo(FOE))
    act(battle, HERO, mc.Sorcery("Bolt", target=FOE, circle=3, levels=2))
    assert (purse(battle, HERO), battle[FOE].health) == ((10, 20, 2), 5)


@pytest.mark.parametrize(
    ("sheet", "target", "why"),
    [
        ({"peripheral_motes": 1}, FOE, "11 motes left"),
        ({"willpower": 1}, FOE, "Willpower"),
        ({}, None, "needs a target"),
        ({}, HERO, "same side"),
    ],
)
def test_spells_that_are_refused(sheet, target, why):
    forbid(kit.personal(exalt(HERO, spells=[RAIN], **sheet), solo(FOE)), HERO, mc.Sorcery("Rain", target=target), why)


def test_a_spell_on_a_solo_vehicle_hits_the_hull():
    battle = kit.standard(led("Red"), solo(FOE, hull={"health_levels": 12}))
    act(battle, "Red", mc.Sorcery(target=FOE, levels=8))
    assert (battle[FOE].hull_health, battle[FOE].health) == (4, 7)


@mass
def test_a_sorcerer_casts_from_the_ranks_on_her_own_clock_and_a_hero_only_by_her_units_action(rules):
    inside = [kit.person(f"Red {role}", **POOLS, role=role, spells=[RAIN]) for role in ("sorcerer", "hero")]
    battle = getattr(kit, rules)(led("Red", characters=inside), unit("Blue"))
    cast = mc.Sorcery("Rain", target="Blue")
    forbid(battle, HERO, cast, "Give the order to Red")
    act(battle, "Red sorcerer", cast, damage=0)
    assert (battle["Red sorcerer"].motes, battle["Red sorcerer"].next_tick, battle["Red"].next_tick) == (18, 5, 3)
    act(battle, "Red", cast, damage=0)
    assert (battle[HERO].motes, battle["Red"].next_tick) == (18, 6)


# Spending


def spender(*charms, sheet=None, **spending):
    keys = {"spending": spending, "tactic": "attack"} | (sheet or {})
    return kit.personal(exalt(HERO, *charms, **keys), solo(FOE))


@pytest.mark.parametrize(
    ("known", "spending", "dice", "successes", "motes"),
    [
        (FIRST, {"attack_dice": 4}, 11, 0, 26),
        (FIRST, {"attack_dice": 9}, 13, 0, 24),
        (FIRST, {"attack_dice": 4, "reserve": 28}, 9, 0, 28),
        (FIRST, {"attack_dice": 4, "reserve": 30}, 7, 0, 30),
        (SECOND, {"attack_dice": 5}, 7, 2, 26),
        (FIRST.replace(ability="archery"), {"attack_dice": 4}, 7, 0, 30),
    ],
)
def test_she_buys_dice_up_to_her_cap_and_down_to_her_reserve(known, spending, dice, successes, motes):
    battle = spender(known, **spending)
    roll = tick(battle, attack=0)["attack"]
    assert (roll.dice, roll.bonus.total, battle[HERO].motes) == (dice, successes, motes)


def test_with_no_spending_or_with_an_order_she_spends_nothing():
    battle = kit.personal(exalt(HERO, FIRST, PARRY, tactic="attack"), solo(FOE, tactic="attack"))
    tick(battle, attack=[0, 0])
    assert battle[HERO].motes == 30
    assert act(spender(FIRST, attack_dice=4), HERO, mc.Attack(FOE), attack=0)["attack"].dice == 7


@pytest.mark.parametrize(("perfect_at", "motes"), [(3.2, 26), (3.3, 30), (None, 30)])
def test_she_is_perfect_against_an_attack_that_would_deal_enough(perfect_at, motes):
    """No dice and 5 successes beat DV 4 by 1, for 8 dice of damage: 3.2 levels on average."""
    battle = spender(PARRY, sheet=IDLE, perfect_at=perfect_at, reserve=30)
    act(battle, FOE, mc.Attack(HERO, dice=-7, successes=5), **{"damage": 0} if motes == 30 else {})
    assert battle[HERO].motes == motes


@pytest.mark.parametrize(
    ("combos", "attacks", "left"), [([], [0, 0], (8, 20, 5)), ([["First", "Parry"]], 0, (4, 20, 4))]
)
def test_she_needs_a_combo_to_buy_dice_and_defend_perfectly(combos, attacks, left):
    battle = spender(FIRST, PARRY, sheet={"combos": combos}, attack_dice=2, perfect_at=0)
    act(battle, FOE, mc.Attack(HERO), attack=attacks)
    assert purse(battle, HERO) == left


def test_she_casts_her_most_harmful_spell_while_she_can_afford_it():
    spark = {"name": "Spark", "motes": 1, "damage": 2}
    battle = spender(sheet={"spells": [spark, RAIN]}, spells=True, reserve=10)
    assert tick(battle, damage=0)["damage"].dice == 5
    kit.until(battle, 5)
    assert tick(battle, damage=0)["damage"].dice == 2
    assert purse(battle, HERO) == (0, 17, 2)


# Players' characters


def with_player(rules, magnitude=3, player="Ana", **keys):
    red = unit("Red", magnitude, characters=[kit.person(HERO, player=player)], **keys)
    return getattr(kit, rules)(red, unit("Blue", **IDLE))


@mass
def test_a_players_character_is_due_inside_a_unit_and_waits_with_it_if_she_passes(rules):
    assert with_player(rules, player=None).ready == ["Red"]
    battle = with_player(rules)
    assert battle.ready == ["Red", HERO]
    act(battle, "Red", mc.Action("Dig in"))
    battle.advance()
    assert (battle.tick, battle.ready) == (5, ["Red", HERO])


@mass
def test_a_turn_that_she_lets_pass_ends_the_penalty_of_her_last_action(rules):
    red = unit("Red", characters=[kit.person(HERO, player="Ana", role="sorcerer")])
    battle = getattr(kit, rules)(red, unit("Blue", **IDLE))
    rested = battle[HERO].numbers["DV"]
    battle.order("Red", mc.Action("Dig in", speed=9))
    act(battle, HERO, mc.Sorcery())
    assert battle[HERO].numbers["DV"] == rested - 2
    kit.until(battle, battle[HERO].next_tick + 1)
    assert (HERO in battle.ready, battle[HERO].numbers["DV"]) == (False, rested)


@mass
@pytest.mark.parametrize(("player", "status", "over"), [("Ana", "fighting", False), (None, "standing by", True)])
def test_she_fights_on_when_her_unit_breaks(rules, player, status, over):
    battle = with_player(rules, 1, player)
    kit.hurt(battle, "Red", 7)
    assert (battle[HERO].status, battle.over) == (status, over)
    kit.hurt(battle, HERO, 7)
    assert battle.winner == "Blue"


def test_a_side_that_concedes_is_beaten_though_she_stands():
    battle = with_player("standard")
    battle.concede("Red")
    assert battle.winner == "Blue"


@pytest.mark.parametrize(("player", "status"), [("Ana", "fighting"), (None, "standing by")])
def test_a_sunk_ships_characters_are_not_drowned(player, status):
    battle = with_player("streamlined", player=player, hull={"health_levels": 2})
    battle.damage("Red", 2, hull=True)
    assert (battle["Red"].status, battle[HERO].status, battle[HERO].health) == ("sunk", status, 7)

"""Players' characters on the battle screen: their rows, the dice that they buy, their defences and their spells."""

import json
from fractions import Fraction
from math import comb

import pytest

import exalted_mc as mc
from exalted_mc.analysis.odds.offers import defence_offers
from tests.widgets.using import screen_of, select, text, use

EXCELLENCY = mc.Charm(name="Sure Hand", type="reflexive", excellency="first", ability="melee")
PERFECT = mc.Charm(name="Door of Noon", type="reflexive", perfect="parry", motes=4)
SWORD = mc.Weapon(name="Sword", accuracy=0, damage=4, defense=0, speed=5)
OFFER = ".emc-defence"


def duel(first_ticks=(0, 2), manual=False, **keys):
    """Each attacks with 6 dice, and has DV 3."""
    alike = {"dexterity": 3, "melee": 3, "dodge": 0, "weapons": [SWORD], "health_levels": 30}
    hero = {"player": "Ana", "nature": "exalt", "personal_motes": 5, "peripheral_motes": 5, "willpower": 4}
    hero |= {"charms": [EXCELLENCY, PERFECT], "combos": [["Sure Hand", "Door of Noon"]]} | keys
    solos = [
        mc.Solo(name="Kestrel", side="Circle", first_tick=first_ticks[0], **alike, **hero),
        mc.Solo(name="Ash", side="Realm", first_tick=first_ticks[1], **alike),
    ]
    return mc.BattleStepper(mc.Battle(mc.Scenario(rules="personal", solos=solos), seed=1, manual=manual))


def to_beat(dv, dice):
    """A die shows a 10 one time in ten, and a 7, 8 or 9 three times."""
    ways = sum(
        comb(dice, tens) * comb(dice - tens, ones) * 3**ones * 6 ** (dice - tens - ones)
        for tens in range(dice + 1)
        for ones in range(dice - tens + 1)
        if 2 * tens + ones > dv
    )
    return Fraction(ways, 10**dice)


def readings(stepper):
    return json.loads(select(stepper, ".emc-buy input")[0]["data-readings"])


def pressed(stepper):
    return text(stepper, ".emc-choices [aria-pressed=true]")


def circle_until(name, rules="streamlined"):
    scenario = mc.example("circle").replace(rules=rules)
    battle = mc.Battle(scenario, seed=1)
    battle.edit(name, next_tick=0)
    return mc.BattleStepper(battle)


def test_the_slider_gives_the_price_and_odds_of_each_amount_up_to_her_cap():
    stepper = duel()
    assert len(readings(stepper)) == 1 + 3 + 3
    assert readings(stepper)[4].startswith(f"4 dice · 4 motes · {float(to_beat(3, 10)):.0%} to hit")
    use(stepper, "Excellency of Kestrel", "6")
    assert "12 dice against DV 3" in text(stepper, ".emc-odds")
    use(stepper, "Step")
    assert text(stepper, "[aria-label=Kestrel] :is(.emc-anima, .emc-motes, .emc-willpower)") == "glimmer 4 /10m WP 4 /4"


def test_the_slider_counts_surprise_in_its_levels_as_the_exact_odds_do():
    stepper = duel(hidden=True, stealth=5)
    odds = mc.attack_odds(stepper.battle, "Kestrel", mc.Attack("Ash"))
    assert odds.hit > to_beat(3, 6)
    assert readings(stepper)[0].endswith(f"{float(odds.levels.mean):.1f} levels")


def test_the_defence_slider_at_nothing_keeps_her_willpower_and_counts_it():
    stepper = duel(first_ticks=(2, 0))
    stepper.battle.defend("Kestrel", against="Ash", willpower=True)
    with_willpower = f"{float(to_beat(4, 6)):.0%} to be hit"
    assert readings(stepper)[0].startswith(f"0 dice · 1 Willpower · {with_willpower}")
    assert f"With 1 Willpower for a success: {with_willpower}" in text(stepper, OFFER)
    use(stepper, "Excellency of Kestrel against Ash", "2")
    use(stepper, "Excellency of Kestrel against Ash", "0")
    assert stepper.battle.plan.defence_of("Kestrel", "Ash").willpower
    use(stepper, "Spend nothing")
    assert not stepper.battle.plan.defence_of("Kestrel", "Ash").willpower


def test_the_slider_stops_at_what_she_can_pay_and_then_says_why():
    stepper = duel()
    stepper.battle.edit("Kestrel", motes=2)
    assert len(readings(stepper)) == 3
    stepper.battle.edit("Kestrel", motes=0)
    assert not select(stepper, ".emc-buy input")
    assert "she has 0 motes left" in text(stepper, ".emc-buy")


def test_each_attack_of_a_flurry_buys_from_what_the_other_leaves():
    stepper = duel()
    use(stepper, "Order for Kestrel", "Flurry")
    use(stepper, "Excellency of Kestrel part 1", "6")
    assert [slider["max"] for slider in select(stepper, ".emc-buy input")] == ["6", "4"]


def test_next_decision_stops_for_a_defence_and_says_what_is_at_stake():
    stepper = duel()
    use(stepper, "Leave Realm to its tactics", True)
    use(stepper, "Next decision")
    assert stepper.battle.ready == ["Ash"]
    assert f"{float(to_beat(2, 6)):.0%} to be hit for" in pressed(stepper)  # her own attack has cost her 1 DV
    use(stepper, "Door of Noon")
    assert pressed(stepper) == "Door of Noon perfect parry, 4 motes"
    use(stepper, "Step")
    assert (stepper.battle["Kestrel"].motes, stepper.battle["Kestrel"].health) == (6, 30)


@pytest.mark.parametrize("why", ["dry", "left to her tactic"])
def test_next_decision_does_not_stop_for_a_defence_that_she_cannot_choose(why):
    stepper = duel()
    use(stepper, "Leave Realm to its tactics", True)
    if why == "dry":
        stepper.battle.edit("Kestrel", motes=0)
    else:
        use(stepper, "Leave Circle to its tactics", True)
    use(stepper, "Next decision")
    assert stepper.battle.tick > 2


def test_an_offers_price_has_the_willpower_of_a_combo_and_without_one_there_is_no_offer():
    for combos, prices in (([["Sure Hand", "Door of Noon"]], ["4 motes and 1 Willpower"]), ([], [])):
        battle = duel(first_ticks=(0, 0), combos=combos).battle
        battle.order("Kestrel", mc.Attack("Ash", excellency=2))
        offers = defence_offers(battle.state, battle.plan)
        assert [option.price for offer in offers for option in offer.options] == prices


def test_what_her_spending_will_do_is_shown_and_can_be_declined():
    stepper = duel(first_ticks=(2, 0), spending={"perfect_at": 0.1})
    assert pressed(stepper) == "Door of Noon perfect parry, 4 motes, by her spending"
    assert "Kestrel will use Door of Noon" in text(stepper, ".emc-odds")
    use(stepper, "More ways to defend")
    use(stepper, "Stunt", "2")
    use(stepper, "Defend")
    assert pressed(stepper) == "Door of Noon perfect parry, 4 motes"
    use(stepper, "Spend nothing")
    use(stepper, "Step")
    assert stepper.battle["Kestrel"].motes == 10


def test_the_slider_allows_for_a_perfect_defence_that_a_larger_pool_would_draw():
    stepper = duel()
    stepper.battle.edit("Ash", charms=[PERFECT], spending={"perfect_at": 2})
    assert f"{float(to_beat(3, 6)):.0%} to hit" in readings(stepper)[0]
    assert readings(stepper)[6] == "6 dice · 6 motes · 0% to hit"


def test_dice_are_bought_on_a_defence_and_her_stunt_stays():
    stepper = duel(first_ticks=(2, 0))
    stepper.battle.defend("Kestrel", stunt=1)
    use(stepper, "Excellency of Kestrel against Ash", "3")
    assert "DV 3 + 4 defence dice" in text(stepper, ".emc-odds")


def test_with_real_dice_the_offer_stands_until_the_attack_is_rolled():
    stepper = duel(first_ticks=(2, 0), manual=True)
    use(stepper, "Step")
    assert stepper.battle.pending.kind == "attack"
    use(stepper, "Successes", "9")
    assert not select(stepper, OFFER)
    use(stepper, "Undo")
    use(stepper, "Door of Noon")
    assert (stepper.battle.pending, stepper.battle["Kestrel"].motes) == (None, 6)


def test_players_inside_a_unit_have_rows_and_tokens():
    stepper = circle_until("Ilvane the Reader")
    rows = [row["aria-label"] for row in select(stepper, ".emc-unit")]
    start = rows.index("Bridge Militia")
    assert rows[start : start + 3] == ["Bridge Militia", "Mother Ember", "Ilvane the Reader"]
    assert "Dev, in Bridge Militia" in text(stepper, '[aria-label="Orders of Ilvane the Reader"] h4')
    assert "Ilvane the Reader: tick 0" in text(stepper, ".emc-wheel")
    assert f"Mother Ember: tick {stepper.battle['Bridge Militia'].next_tick}" in text(stepper, ".emc-wheel")


@pytest.mark.parametrize("rules", ["streamlined", "standard"])
def test_a_spell_is_one_pick_and_keeps_its_stunt_and_targets_when_she_changes_her_mind(rules):
    stepper, row = circle_until("Ilvane the Reader", rules), '[aria-label="Orders of Ilvane the Reader"]'
    use(stepper, "Hail of Bright Needles")
    use(stepper, "Target", "Jade Company", within=row)
    use(stepper, "Cinnabar Company", True, within=row)
    use(stepper, "Stunt 2", within=row)
    use(stepper, "Lash of Cinders")
    wanted = mc.Sorcery("Lash of Cinders", target="Jade Company", targets=["Cinnabar Company"], stunt=2)
    assert stepper.battle.plan.action_of("Ilvane the Reader") == wanted
    assert "6 dice of damage each · costs 10 motes and 1 Willpower" in text(stepper, f"{row} .emc-odds")


def test_motes_are_charted_where_anyone_has_them():
    stepper = duel()
    use(stepper, "Excellency of Kestrel", "3")
    use(stepper, "Step")
    use(stepper, "Motes")
    [line] = screen_of(stepper).centre.motes.chart.figure["data"]
    assert (line["name"], line["x"], line["y"]) == ("Kestrel", [-0.5, 0, 0.5], [10, 7, 7])
    assert "Motes" not in text(mc.BattleStepper(mc.Battle(mc.example("ford"))), ".emc-views")


def test_edit_and_defend_have_essence_only_for_those_who_have_it():
    stepper = duel()
    use(stepper, "Edit Kestrel")
    for label, value in {"Motes left": "3", "Willpower left": "1", "Anima, in motes spent": "8"}.items():
        use(stepper, label, value)
    use(stepper, "Apply")
    hero = stepper.battle["Kestrel"]
    assert (hero.motes, hero.willpower, hero.anima, hero.sheet.willpower) == (3, 1, 8, 4)

    use(stepper, "Card of Kestrel")
    use(stepper, "Defend Kestrel")
    use(stepper, "Bought by Excellency", "4")
    assert "she has 3 motes left" in text(stepper, "dialog [data-key=excellency]")
    use(stepper, "Cancel")
    use(stepper, "Ash defends…")
    assert not any(word in text(stepper, "dialog") for word in ("Excellency", "Willpower", "Virtue", "motes"))


def test_an_order_that_she_can_no_longer_pay_for_says_so_before_the_tick():
    stepper = duel()
    use(stepper, "Excellency of Kestrel", "6")
    stepper.battle.edit("Kestrel", motes=2)
    assert "will not be carried out. Kestrel cannot pay 6 motes" in text(stepper, ".emc-order [role=alert]")


def test_an_offer_against_a_free_attack_says_that_it_is_one():
    scenario = mc.example("circle")
    units = [unit.replace(first_tick=0 if unit.name == "Jade Company" else 3) for unit in scenario.units]
    battle = mc.Battle(scenario.replace(units=units, solos=[one.replace(first_tick=3) for one in scenario.solos]))
    battle.order("Jade Company", mc.Attack("Bridge Militia"))
    assert [" ".join(each.stripped_strings) for each in select(mc.BattleStepper(battle), f"{OFFER} h4")] == [
        "Jade Company attacks Bridge Militia",
        "Jade Company attacks Kestrel Vane a free attack",
        "Jade Company attacks Quiet Marten a free attack",
    ]


def test_dice_are_offered_for_a_parry_that_starts_below_her_dodge():
    stepper = duel(first_ticks=(2, 0), dodge_dv=5)  # she parries at DV 3, and a die is worth half a success
    assert ["not used" in each for each in readings(stepper)] == [False, True, True, True, True, False, False]
    assert readings(stepper)[5].startswith("5 dice · 5 motes")


def test_an_excellency_that_cannot_help_is_named_and_has_no_slider():
    stepper = duel(first_ticks=(2, 0), dodge_dv=7)
    stepper.battle.defend("Kestrel", against="Ash", excellency=4, willpower=True)
    stepper.battle.edit("Ash", melee=5)
    assert not select(stepper, ".emc-buy input")
    assert "With an Excellency of 4 and 1 Willpower for a success: " in text(stepper, OFFER)
    assert "Sure Hand would make her no safer." in text(stepper, OFFER)


def test_an_attack_keeps_its_dice_and_options_into_a_flurry_and_out_again():
    stepper = duel()
    stepper.battle.order("Kestrel", attack := mc.Attack("Ash", excellency=3, willpower=True, stunt=2))
    use(stepper, "Order for Kestrel", "Flurry")
    assert stepper.battle.plan.action_of("Kestrel") == mc.Flurry(attack, mc.Attack("Ash"))
    use(stepper, "Order for Kestrel", "Attack")
    assert stepper.battle.plan.action_of("Kestrel") == attack


@pytest.mark.parametrize(("name", "offered"), [("Kestrel", False), ("Ash", True)])
def test_edit_offers_a_dv_penalty_only_to_one_whose_dv_has_not_just_refreshed(name, offered):
    use(stepper := duel(charms=[], combos=[]), f"Edit {name}")
    assert ("DV penalty" in text(stepper, "dialog")) == offered


@pytest.mark.parametrize(("dodge_dv", "used"), [(2, "Sure Hand"), (4, "Light Step")])
def test_of_two_excellencies_the_slider_names_and_buys_the_one_for_her_better_dv(dodge_dv, used):
    step = mc.Charm(name="Light Step", type="reflexive", excellency="first", ability="dodge")
    stepper = duel(first_ticks=(2, 0), dodge_dv=dodge_dv, charms=[EXCELLENCY, step], combos=[])
    assert text(stepper, f"{OFFER} .emc-buy span") == used
    use(stepper, "Excellency of Kestrel against Ash", "2")
    use(stepper, "Step")
    assert f"Kestrel uses {used}, for 2 motes" in text(stepper, ".emc-tick")


def test_an_attack_comes_back_with_its_options_after_a_change_of_mind():
    stepper = duel()
    stepper.battle.order("Kestrel", attack := mc.Attack("Ash", excellency=3, willpower=True))
    use(stepper, "Order for Kestrel", "Aim")
    use(stepper, "Order for Kestrel", "Attack")
    assert stepper.battle.plan.action_of("Kestrel") == attack


def test_with_real_dice_she_rolls_the_dice_that_she_buys_for_a_defence():
    use(stepper := duel(first_ticks=(2, 0)), "Dice", "Real dice for Circle")
    use(stepper, "Excellency of Kestrel against Ash", "3")
    use(stepper, "Step")
    assert (stepper.battle.pending.kind, stepper.battle.pending.dice) == ("defence", 3)


def test_a_damage_roll_whose_pool_a_correction_changes_is_named_as_it_is_asked_for_again():
    use(stepper := duel(manual=True), "Step")
    for successes in ("4", "3"):  # 1 over DV 3, so Strength 2 + Sword 4 + 1 dice of damage
        use(stepper, "Successes", successes)
    use(stepper, "Correct the attack roll of Kestrel", "5")
    assert stepper.battle.pending.dice == 8
    assert "The 3 typed for 7 dice is not used" in text(stepper, ".emc-pending")


def test_a_mistyped_roll_stops_nothing_once_the_program_rolls():
    use(stepper := duel(manual=True), "Successes of Kestrel", "55")
    use(stepper, "Dice", "The program rolls")
    use(stepper, "Step")
    assert stepper.battle.tick == 1


def test_a_correction_that_takes_the_battle_back_says_so():
    stepper = duel(first_ticks=(0, 9), manual=True)
    stepper.battle.edit("Ash", health=2)
    use(stepper, "Step")
    for successes in ("4", "1"):
        use(stepper, "Successes", successes)
    use(stepper, "Step")
    use(stepper, "Correct the damage roll of Kestrel", "2")
    assert "gone back from tick 2 to tick 1" in text(stepper)


def test_a_restored_roll_of_an_earlier_tick_is_not_said_to_be_waiting():
    stepper = duel(first_ticks=(1, 2), manual=True)
    for _ in range(2):
        use(stepper, "Step")
    screen_of(stepper).held = [[0, "Ash", "attack", 6, 12, "4"]]
    assert stepper.battle.pending
    assert text(stepper, ".emc-held small") == "attack, 6 dice: not used on tick 0"

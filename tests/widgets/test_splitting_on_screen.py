"""Splits and merges, as the battle screen offers and shows them."""

import random
import re

import pytest

import exalted_mc as mc
from exalted_mc.analysis.odds.preview import preview
from exalted_mc.battle.choices import Menu
from exalted_mc.views import cards
from tests.widgets.using import select, text, use


def armies(rules):
    def unit(name, **keys):
        leaders = {"commander": {"name": f"{name} captain"}, "characters": [{"name": f"{name} hero"}]}
        return mc.Unit(name=name, side="Town", magnitude=4, morale="perfect", first_tick=0, **leaders | keys)

    foe = mc.Unit(name="Horde", side="Wild", magnitude=3, first_tick=9)
    return mc.Battle(mc.Scenario(rules=rules, units=[unit("Red"), unit("Blue"), unit("Green"), foe]), seed=1)


@pytest.mark.parametrize("rules", ["streamlined", "standard"])
def test_of_two_splits_that_give_one_name_the_second_is_warned(rules):
    stepper = mc.BattleStepper(battle := armies(rules))
    battle.order("Red", mc.Split("Reserve"))
    battle.order("Blue", mc.Split("Reserve"))
    assert "void. The name 'Reserve' is taken" in text(stepper, "[aria-label='Orders of Red'] .emc-warn")
    assert not text(stepper, "[aria-label='Orders of Blue'] .emc-warn").strip()
    battle.step()
    assert (battle["Blue"].magnitude, battle["Red"].magnitude) == (3, 4)


@pytest.mark.parametrize("typed", ["3", "3/3", "2, 2, 2"])
def test_the_health_of_the_halves_says_how_to_write_it(typed):
    stepper = mc.BattleStepper(armies("streamlined"))
    row = "[aria-label='Orders of Red']"
    use(stepper, "Order for Red", "Split")
    use(stepper, "More options", within=row)
    use(stepper, "Health of each half", typed, within=row)
    assert "two numbers with a comma between" in text(stepper, row)
    assert "Stunt" not in text(stepper, row)  # it rolls nothing, refused or not
    for pair in ("3, 3", "3 3"):
        use(stepper, "Health of each half", typed, within=row)
        use(stepper, "Health of each half", pair, within=row)
        assert stepper.battle.plan.action_of("Red").health == (3, 3) and "two numbers" not in text(stepper, row)


def test_a_merge_offers_only_the_leaders_of_its_two_units():
    battle = armies("standard")
    battle.order("Red", mc.Merge("Blue", commander="Blue hero"))
    offered = select(mc.BattleStepper(battle), "[data-key=commander] option:not([value=''])")
    assert {each.text for each in offered} == {"Red captain", "Red hero", "Blue captain", "Blue hero"}


def test_a_new_commanders_card_shows_the_split_that_lowers_her_dv():
    battle = armies("standard")
    battle.order("Red", mc.Split("Reserve"))
    battle.order("Red hero", mc.Guard())
    battle.step()
    assert cards.face_of(battle.state, battle.state["Red hero"], "").tags == ("Split", "−1 DV")


def test_a_goal_says_when_a_merge_has_put_it_out_of_reach():
    goal = mc.Goal(side="Wild", defeat=["Blue"])
    battle = mc.Battle(armies("streamlined").scenario.replace(goals=[goal]), seed=1)
    stepper = mc.BattleStepper(battle)
    assert "cannot be defeated" not in text(stepper, ".emc-goals")
    battle.order("Red", mc.Merge("Blue"))
    assert "the goal to defeat Blue can then never be met" in preview(battle.state, battle.plan, "Red").rest
    battle.step()
    assert "Blue has merged into another unit, so it cannot be defeated" in text(stepper, ".emc-goals")


@pytest.mark.parametrize("rules", ["streamlined", "standard"])
@pytest.mark.parametrize(
    ("order", "warning"),
    [
        (mc.Merge("Blue", commander="Red hero"), "The Merge of Blue comes first"),
        (mc.Split(), "After the Merge of Blue, this order will be void"),
    ],
)
def test_a_row_warns_of_a_merge_that_comes_before_its_order(rules, order, warning):
    stepper = mc.BattleStepper(battle := armies(rules))
    battle.order("Red", order)
    assert not text(stepper, ".emc-order .emc-warn").strip()
    battle.order("Blue", mc.Merge("Red"))
    assert warning in text(stepper, "[aria-label='Orders of Red'] .emc-warn")
    assert not text(stepper, "[aria-label='Orders of Blue'] .emc-warn").strip()
    battle.step()
    assert (battle["Red"].status, battle["Blue"].sheet.commander.name) == ("merged", "Blue captain")


@pytest.mark.parametrize("rules", ["streamlined", "standard"])
def test_under_random_regrouping_an_order_is_void_only_if_its_row_warned(rules):
    rng, warnings = random.Random(1), 0
    for _ in range(40):
        battle, names = armies(rules), ["Red", "Blue", "Green"]
        for name in rng.sample(names, 3):
            regrouping = mc.Split | mc.Merge | mc.ChangeFormation
            battle.order(name, rng.choice([each for each in battle.legal_orders(name) if isinstance(each, regrouping)]))
        warned = {name for name in names if "void" in preview(battle.state, battle.plan, name).forestalled}
        battle.step()
        assert set(mc.log(battle).query("kind == 'void'").unit) == warned
        warnings += len(warned)
    assert warnings > 5


def test_a_row_says_that_a_friend_will_merge_with_its_unit():
    stepper = mc.BattleStepper(battle := armies("standard"))
    battle.order("Red", mc.Merge("Blue"))
    assert "Red is ordered to merge with it" in text(stepper, "[aria-label='Orders of Blue']")


def test_a_host_that_splits_down_to_its_stored_units_size_merges_with_it():
    battle = armies("streamlined")
    battle.edit("Blue", magnitude=3)
    battle.order("Blue", mc.Merge("Red"))
    battle.step()
    assert battle["Blue"].host == "Red"
    battle.edit("Red", next_tick=1)
    battle.order("Red", mc.Split("Reserve"))
    battle.step()
    assert (battle["Blue"].status, battle["Red"].magnitude) == ("merged", 4)


def test_a_refusal_follows_its_cause():
    stepper = mc.BattleStepper(battle := armies("streamlined"))
    row = "[aria-label='Orders of Red']"
    use(stepper, "Order for Red", "Split")
    battle.order("Red hero", mc.LeaveUnit())
    use(stepper, "More options", within=row)
    use(stepper, "Hero", "Red hero", within=row)
    assert "or is leaving it" in text(stepper, f"{row} .emc-warn")
    battle.order("Red hero", None)
    assert "is allowed now" in text(stepper, f"{row} .emc-warn")
    use(stepper, "Step")
    assert battle["Red hero"].host == "Red 2"


def test_a_hero_who_leaves_an_ambush_can_say_where_to_and_guards_for_her_whole_speed():
    keys = {"magnitude": 3, "first_tick": 0}
    hero = {"name": "Oro", "player": "Ana"}
    red = mc.Unit(name="Red", side="Town", tactic="ambush", characters=[hero], position=(0, 0), **keys)
    blue = mc.Unit(name="Blue", side="Town", position=(0, 50), tactic="hold", **keys)
    foe = mc.Unit(name="Horde", side="Wild", position=(9000, 0), tactic="hold", **keys)
    battle = mc.Battle(mc.Scenario(rules="streamlined", units=[red, blue, foe]), seed=1)
    battle.order("Oro", mc.LeaveUnit())
    assert mc.Move("Blue") in battle.legal_orders("Oro")
    battle.order("Oro", mc.Guard())
    battle.step()
    assert battle["Oro"].next_tick == 3


def test_a_merges_preview_counts_its_partners_split():
    battle = armies("streamlined")
    battle.order("Red", mc.Merge("Blue"))
    assert "Red: Magnitude 5" in preview(battle.state, battle.plan, "Red").rest
    battle.order("Blue", mc.Split())
    assert "Blue is stored inside Red" in preview(battle.state, battle.plan, "Red").rest
    battle.step()
    rows = [each["aria-label"] for each in select(mc.BattleStepper(battle), "article.emc-unit")]
    assert (rows[:2], battle["Blue"].host) == (["Red", "Blue"], "Red")
    offered = Menu(battle.state, battle.plan, "Horde").names(mc.Sorcery)
    assert {"Blue", "Blue captain"}.isdisjoint([*offered["target"], *offered["targets"]])
    assert "Red" in offered["targets"]


def test_a_menu_offers_only_the_specialties_that_its_roll_can_use():
    known = [{"name": "Swords", "ability": "melee"}, {"name": "Sieges", "ability": "war"}]
    stepper = mc.BattleStepper(battle := armies("standard"))
    battle.edit("Red captain", specialties=known)
    battle.edit("Red hero", specialties=[{"name": "Raids", "ability": "war"}])
    battle.order("Red", mc.Split(specialty="Sieges"))
    assert [each.text for each in select(stepper, "[data-key=specialty] option:not([value=''])")] == ["Sieges"]


@pytest.mark.parametrize(
    ("order", "leaders"),
    [(mc.Split("Reserve"), ["Red captain", "Red hero"]), (mc.Merge("Blue"), ["Red captain"])],
)
def test_a_row_names_who_will_lead_when_the_order_does_not(order, leaders):
    battle = armies("standard")
    battle.order("Red", order)
    assert re.findall(r"led by (\w+ \w+)", preview(battle.state, battle.plan, "Red").rest) == leaders


def test_a_unit_that_will_be_stored_has_no_heading_of_its_own():
    sizes = {"Red": 2, "Blue": 3}
    units = [mc.Unit(name=name, side="Town", magnitude=sizes[name], position=(0, 0), first_tick=0) for name in sizes]
    units.append(mc.Unit(name="Horde", side="Wild", magnitude=3, position=(5000, 0), first_tick=9))
    stepper = mc.BattleStepper(mc.Battle(mc.Scenario(units=units), seed=1))
    assert "heading for Horde" in text(stepper, "[aria-label='Orders of Red']")
    stepper.battle.order("Red", mc.Merge("Blue"))
    assert "heading" not in text(stepper, "[aria-label='Orders of Red']")


def test_an_order_that_has_lapsed_is_told_of_beside_a_refused_change_to_it():
    stepper, row = mc.BattleStepper(battle := armies("streamlined")), "[aria-label='Orders of Red']"
    battle.order("Red", mc.Split(hero="Red hero"))
    use(stepper, "Name", "Horde", within=row)
    battle.order("Red hero", mc.LeaveUnit())
    assert "is taken" in text(stepper, row) and "The order Split will not be carried out" in text(stepper, row)


def test_a_goal_says_when_its_quarry_is_stored():
    battle = mc.Battle(armies("streamlined").scenario.replace(goals=[mc.Goal(side="Wild", defeat=["Blue"])]), seed=1)
    battle.edit("Blue", magnitude=2)
    battle.order("Blue", mc.Merge("Red"))
    battle.step()
    assert "Blue is stored inside Red" in text(mc.BattleStepper(battle), ".emc-goals")

import random
from fractions import Fraction

import ipywidgets
import pytest
import traitlets

import exalted_mc as mc
from tests.rules import chaos
from tests.widgets.using import inside, select, text, use


def control(widget, label):
    return next(each for each in inside(widget) if getattr(each, "description", None) == label)


def amber(**keys):
    return mc.RallyCalculator(dice=23, projection=True, max_troops=100, **keys)


def test_ambers_rally_from_the_controls():
    calculator = mc.RallyCalculator()
    for label, value in {
        "Dice": 23,
        "Troops in the crowd": "100",
        "Projection": True,
        "Successes rolled": "13",
    }.items():
        control(calculator, label).value = value
    assert "90% to reach Magnitude 3" in text(calculator)
    assert round(float(calculator.odds[3]), 4) == 0.8972
    assert "● 1 for Magnitude 1 ●● 2 for Magnitude 2 ●●●●● 5 for Magnitude 3 ○○○○○ 5 lost" in text(calculator)
    calculator.projection = False
    assert "26% to reach Magnitude 3" in text(calculator)
    assert not control(calculator, "Projection").value


def test_the_dice_needed_for_a_confidence():
    calculator = mc.RallyCalculator(dice=3)
    use(calculator, "Aim for Magnitude 1")
    assert "roll 5 dice" in text(calculator)  # 1 − 0.6⁴ is 87%, and 1 − 0.6⁵ is 92%
    calculator.confidence = 0.4
    assert "To be 40% sure of it, roll 1 die" in text(calculator)
    calculator.auto_successes = 1
    assert "roll 0 dice" in text(calculator)


def test_the_pool_can_come_from_traits_or_a_linked_control():
    calculator, own = mc.RallyCalculator(), ipywidgets.IntSlider(7)
    traitlets.link((own, "value"), (calculator, "dice"))
    control(calculator, "Work out the pool from traits").value = True
    for label, value in {"Charisma": 5, "Performance or War": 5, "Stunt": 3, "Charm dice": 10}.items():
        control(calculator, label).value = value
    assert own.value == control(calculator, "Pool").value == 23
    own.value = 60
    assert control(calculator, "Dice").value == control(calculator, "Pool").value == 60
    assert not control(calculator, "Work out the pool from traits").value


def test_a_roll_is_what_its_faces_score():
    calculator = amber()
    control(calculator, "Roll").click()
    faces = [int(die.text) for die in select(calculator, ".emc-die")]
    assert len(faces) == 23
    assert calculator.successes == sum(face >= 7 for face in faces) + faces.count(10)


def test_wrong_text_is_kept_and_explained():
    calculator = amber()
    troops = control(calculator, "Troops in the crowd")
    troops.value = "lots"
    calculator.dice = 5
    assert (troops.value, calculator.max_troops) == ("lots", 100)
    assert "Troops in the crowd must be a whole number, not 'lots'." in text(calculator)
    troops.value = "1,200"
    assert calculator.max_troops == 1200
    assert "must be" not in text(calculator)
    calculator.successes = 11
    assert "5 dice cannot show 11 successes" in text(calculator)


def test_too_few_troops_are_named_as_the_cause():
    assert "Magnitude 4 needs more than the 100 troops at hand" in text(amber(magnitude=3))


def test_the_standard_rally_gains_one_dot_at_the_command_difficulty():
    calculator = mc.RallyCalculator(dice=2, magnitude=4, drill=2, rules="standard")
    two_or_more = 1 - Fraction(6, 10) ** 2 - 2 * Fraction(3, 10) * Fraction(6, 10)
    assert dict(calculator.odds) == {4: 1 - two_or_more, 5: two_or_more}
    assert "28% to reach Magnitude 5" in text(calculator)


@pytest.mark.parametrize(("key", "value"), [("dice", 201), ("dice", None), ("confidence", 90), ("rules", "personal")])
def test_a_wrong_value_is_refused(key, value):
    with pytest.raises(mc.ExaltedError, match=key):
        mc.RallyCalculator(**{key: value})
    calculator = amber()
    with pytest.raises(mc.ExaltedError, match=key):
        setattr(calculator, key, value)
    assert "90% to reach" in text(calculator)


def test_the_crowd_is_counted_on_top_of_the_ranks():
    calculator = amber()
    control(calculator, "Current Magnitude").value = 3
    assert "to reach Magnitude 4 That takes 8 successes: a chance of 89.7%" in text(calculator)
    assert (calculator.ranks, calculator.crowd, calculator.max_troops) == (None, 100, 225)
    control(calculator, "Troops in the ranks").value = "50"
    assert "more than the 150 troops at hand (50 in the ranks and 100 in the crowd)" in text(calculator)


def test_a_total_given_from_a_cell_stays_the_total():
    calculator = amber()
    calculator.magnitude = 2
    assert (calculator.crowd, calculator.max_troops) == (75, 100)
    calculator.crowd = 200
    calculator.magnitude = 3
    assert (calculator.crowd, calculator.max_troops) == (200, 325)
    calculator.max_troops = None
    assert calculator.crowd is None
    with pytest.raises(mc.ExaltedError, match="not both"):
        amber(crowd=5)


def routed(rules="streamlined"):
    """A unit of Magnitude 4 that is down to 3, with a hero in its ranks, a solo and a crowd."""
    chief = mc.Character(name="Chief", charisma=4, war=3)
    voice = mc.Charm(name="Voice", type="supplemental", dice=4, projection=True, applies_to="rally")
    hero = mc.Character(name="Hero", charisma=2, war=1, charms=[voice])
    guard = mc.Unit(name="Guard", side="Town", magnitude=4, drill=1, commander=chief, characters=[hero])
    scenario = mc.Scenario(
        rules=rules,
        units=[guard, mc.Unit(name="<b>Foe", side="Hills", magnitude=2)],
        solos=[mc.Solo(name="Crier", side="Town", nature="extra", charisma=2, performance=1)],
        crowds=[mc.Crowd(name="Folk", side="Town", troops=100)],
    )
    battle = mc.Battle(scenario, seed=1)
    battle.edit("Guard", magnitude=3)
    return battle


def test_a_unit_of_a_standard_battle_rallies_by_its_own_numbers():
    calculator = mc.RallyCalculator(dice=23, battle=routed("standard"))
    assert calculator.rules == "standard"
    use(calculator, "Who rallies", "Guard")
    assert "Dice 7 Charisma 4 + War 3" in text(calculator)
    fails = Fraction(6, 10) ** 7 + 7 * Fraction(3, 10) * Fraction(6, 10) ** 6  # difficulty is Magnitude 3 − Drill 1
    assert dict(calculator.odds) == {3: fails, 4: 1 - fails}
    calculator.battle.edit("Guard", endurance=0)
    use(calculator, "Restore", "endurance")
    assert "to win back Endurance" in text(calculator)
    use(calculator, "Who rallies", "<b>Foe")
    assert "<b>Foe cannot rally" in text(calculator)
    use(calculator, "Who rallies", "")
    assert control(calculator, "Dice").value == calculator.dice == 23


def test_a_hero_in_the_ranks_and_an_extra_rally_as_the_rules_have_them():
    calculator = mc.RallyCalculator(battle=routed(), unit="Hero")
    assert "after leaving Guard" in text(calculator)
    use(calculator, "Voice", True)
    use(calculator, "Stunt", "2")
    assert calculator.odds == mc.rally_odds(2 + 1 + 4 + 2, projection=True, max_troops=100)
    calculator.unit = "Crier"
    assert dict(calculator.odds) == {0: Fraction(216, 1000), 1: Fraction(784, 1000)}  # three dice, with no tens doubled
    calculator.unit = "Hero"
    use(calculator, "Start from these numbers")
    assert (calculator.unit, calculator.dice, calculator.projection, calculator.crowd) == (None, 9, True, 100)


def test_it_follows_the_battle():
    battle = routed()
    calculator = mc.RallyCalculator(battle=battle, unit="Guard")
    battle.edit("Chief", charisma=5)
    assert "Dice 8 Charisma 5 + War 3" in text(calculator)
    battle.withdraw("Guard")
    assert "Guard is not in the battle now" in text(calculator)
    battle.undo()
    assert "Dice 8" in text(calculator)
    with pytest.raises(mc.ExaltedError, match="Did you mean 'Guard'"):
        calculator.unit = "Gaurd"


def test_the_workbench_hands_it_the_open_battle():
    bench = mc.Workbench(routed("standard"))
    use(bench, "Rally", within="[role=tablist]")
    calculator = next(each for each in inside(bench) if isinstance(each, mc.RallyCalculator))
    assert calculator.rules == "standard"
    use(calculator, "Who rallies", "Guard")
    use(bench, "Battle", within="[role=tablist]")
    bench.battle.edit("Chief", charisma=5)
    use(bench, "Rally", within="[role=tablist]")
    assert "Dice 8 Charisma 5 + War 3" in text(calculator)


BOXES = {
    "Dice": ("dice", [0, 1, 23, 200], [-1, 201]),
    "Automatic successes": ("auto_successes", [-200, -1, 0, 3, 200], [999]),
    "Current Magnitude": ("magnitude", [0, 1, 3, 20], [-1, 21]),
    "Drill": ("drill", [0, 2, 30], [31]),
    "Troops in the ranks": ("ranks", ["", "0", "125", "20480000"], ["many", "-4"]),
    "Troops in the crowd": ("crowd", ["", "0", "100", "20480000"], ["1.5", "99999999999"]),
    "Successes rolled": ("successes", ["", "0", "13", "400"], ["401", "<b>"]),
    "Rules": ("rules", ["streamlined", "standard"], []),
    "Projection": ("projection", [True, False], []),
    "Confidence": ("confidence", [0.5, 0.99], []),
}


@pytest.mark.parametrize("seed", range(6))
def test_under_random_use_nothing_typed_is_lost_and_there_is_always_an_answer(seed):
    """Each box holds what was last typed in it: in use if it is right, and named with a reason if it is wrong."""
    r, typed = random.Random(seed), {}
    calculator = mc.RallyCalculator(battle=chaos.play(seed, rules=chaos.RULESETS[seed % 2], calls=25))
    for _ in range(50):
        match r.choice(("type", "type", "type", "choose", "order", "step")):
            case "type":
                label = r.choice(list(BOXES))
                typed[label] = control(calculator, label).value = r.choice(BOXES[label][1] + BOXES[label][2])
            case "choose":
                names = [option["value"] for option in select(calculator, "[aria-label='Who rallies'] option")]
                use(calculator, "Who rallies", r.choice([*names, "", "", ""]))
            case "order" if select(calculator, "[aria-label=Stunt]"):
                use(calculator, "Stunt", r.choice(("0", "3", "3", "9")))
            case "step" if not calculator.battle.pending:
                calculator.battle.step()
        assert text(calculator, ".emc-answer") and not select(calculator, ".emc-banner")
        for label, value in typed.items():
            key, _, wrong = BOXES[label]
            assert control(calculator, label).value == value
            if value not in wrong:
                assert str(getattr(calculator, key)) == (str(value) or "None")
            elif not calculator.unit:
                assert f"{label} must be" in text(calculator)
        if not calculator.unit and calculator.rules == "streamlined":
            keys = {
                key: getattr(calculator, key) for key in ("magnitude", "projection", "max_troops", "auto_successes")
            }
            assert calculator.odds == mc.rally_odds(calculator.dice, **keys)

"""Conditions, goals and break points, in the editor, on the battle screen and in what is handed round."""

import pytest
from bs4 import BeautifulSoup

import exalted_mc as mc
from exalted_mc.analysis.odds.preview import preview
from exalted_mc.views import handouts
from exalted_mc.widgets.workbench.armies import Armies
from tests.widgets.using import select, text, use

SQUARE = [[-50, -50], [50, -50], [50, 50], [-50, 50]]
KEYS = {"magnitude": 3, "drill": 2, "first_tick": 0}
SIEGE = mc.Scenario(
    units=[
        mc.Unit(name="Guard", side="Town", commander={"name": "Orun"}, **KEYS),
        mc.Unit(name="Rams", side="Horde", **KEYS),
        mc.Unit(name="Wolves", side="Horde", **KEYS),
    ],
    sides=[{"name": "Town", "colour": "red"}],
    conditions=[
        mc.Condition(name="Night", dice=-1, rally_dice=-2, sides=["Horde"]),
        mc.Condition(name="Walls", kind="wall", inside=["Guard"]),
        mc.Condition(name="Gate", kind="gate", inside=[], hull={"health_levels": 9}),
        mc.Condition(name="Fever", soak=-1, units=["Wolves"]),
    ],
    goals=[
        mc.Goal(side="Town", hold_until=40),
        mc.Goal(side="Town", defeat=["Rams", "Wolves"]),
        mc.Goal(side="Horde", defeat=["Orun"], reach="Walls", who=["Rams"]),
    ],
    break_at={"Horde": 0.5, "Town": 0.07},
)


@pytest.fixture
def armies():
    armies = Armies(SIEGE)
    yield armies
    armies.close()


@pytest.fixture
def stepper():
    stepper = mc.BattleStepper(mc.Battle(SIEGE, seed=1))
    yield stepper
    stepper.close()


def test_a_condition_starts_from_its_kind_and_shows_only_the_modifiers_in_use(armies):
    use(armies, "Add condition", "Ford")
    boxes = {node["aria-label"]: node["value"] for node in select(armies, "dialog input[type=number]")}
    assert boxes == {"From tick": "0", "Last tick": "", "DV": "-1", "Speed, times": "0.5"}
    use(armies, "Kind", "woods")
    use(armies, "Add modifier", "Rout difficulty")
    use(armies, "Rout difficulty", "2")
    for ticked in (True, False):
        use(armies, "Rams", ticked, within="dialog [data-key=inside]")
    use(armies, "Name", "rams")
    use(armies, "Add")
    assert "two are named" in text(armies, "dialog").lower()
    use(armies, "Name", "Thicket")
    use(armies, "Add")
    assert armies.scenario.conditions[-1] == mc.Condition(name="Thicket", kind="woods", rout_difficulty=2, inside=[])


def test_a_goal_and_a_break_point_are_typed_in(armies):
    use(armies, "Add goal…")
    use(armies, "Add")
    assert "asks for nothing" in text(armies, "dialog")
    use(armies, "Side", "Horde")
    use(armies, "Orun", True)
    use(armies, "Escape by", "withdrawing, anywhere")
    use(armies, "Add")
    assert armies.scenario.goals[-1] == mc.Goal(side="Horde", defeat=["Orun"], escape=True)
    use(armies, "Edit Horde")
    use(armies, "Breaks at % of strength", "25")
    use(armies, "Apply")
    assert armies.scenario.break_at == {"Horde": 0.25, "Town": 0.07}


def test_every_new_name_is_followed(armies):
    use(armies, "Name", "Watch", within=".emc-fields:has([data-key=side])")
    use(armies, "Name", "Orun the Bold", within="[aria-label=Commander]")
    use(armies, "Side", "City")
    for old, new in {"Walls": "Ramparts", "Horde": "Host", "City": "Port"}.items():
        use(armies, f"Edit {old}")
        use(armies, "Name", new)
        use(armies, "Apply")
    assert not select(armies, ".emc-banner, .emc-mistake")
    night, walls, *_ = armies.scenario.conditions
    assert (night.sides, walls.inside) == (("Host",), ("Watch",))
    assert armies.scenario.goals[2] == mc.Goal(side="Host", defeat=["Orun the Bold"], reach="Ramparts", who=["Rams"])
    assert armies.scenario.break_at == {"Host": 0.5, "Port": 0.07}


def test_a_look_follows_its_side_and_stays(armies):
    use(armies, "Edit Town")
    use(armies, "Name", "horde")
    assert "already a side" in text(armies, "dialog")
    use(armies, "Name", "Port")
    use(armies, "Apply")
    use(armies, "Weather", "1")
    assert [look.name for look in armies.scenario.sides] == ["Port"]


@pytest.mark.parametrize(
    ("clicks", "said"),
    [
        ([("Wolves",), ("Remove Wolves",)], ["Fever is dropped", "is now to defeat Rams."]),
        ([("Rams",), ("Side", "Town")], ["is now to defeat Wolves.", "get Rams to Walls, is dropped"]),
        ([("Remove Walls",)], ["get Rams to Walls, is dropped"]),
        ([("Remove Guard",)], ["Walls no longer names Guard", "tick 40, is dropped", "break point of Town is dropped"]),
    ],
)
def test_what_cannot_stay_is_named_and_comes_back_with_undo(armies, clicks, said):
    for click in clicks:
        use(armies, *click)
    for words in said:
        assert words in text(armies, ".emc-banner")
    use(armies, "Undo change")
    assert armies.scenario == SIEGE


def test_an_imported_commander_says_which_goal_goes_with_the_old_one(armies):
    armies._guard(armies._appoint)("Guard", mc.Character(name="Vesh"), "commander", ["A note."])
    assert "defeat Orun and get Rams to Walls, is dropped" in text(armies, ".emc-banner")


def test_the_screen_shows_progress_and_changes_conditions_undoably(stepper):
    battle = stepper.battle
    battle.edit("Wolves", magnitude=1)
    assert "Breaks at 50% of 6 dots · has 4" in text(stepper, "[aria-label='Goals of Horde']")
    assert "hold until tick 40 0/40" in text(stepper, "[aria-label='Goals of Town']")
    use(stepper, "Night is on", False)
    use(stepper, "Wolves in Walls")
    use(stepper, "Add condition", "House rule")
    use(stepper, "Add modifier", "Damage")
    use(stepper, "Damage", "3")
    use(stepper, "Add")
    use(stepper, "Edit Fever")
    use(stepper, "End it")
    use(stepper, "Edit Walls")
    use(stepper, "End it")
    assert "A goal leads to Walls" in text(stepper, "dialog")
    use(stepper, "Cover", "3")
    use(stepper, "Apply")
    night, walls, _, rule = battle.conditions
    assert (night.active, walls.inside, walls.cover, rule.damage) == (False, ("Guard", "Wolves"), 3, 3)
    assert text(stepper, "[aria-label=Wolves] .emc-places [aria-pressed=true]") == "Walls"
    for _ in range(5):
        use(stepper, "Undo")
    assert battle.conditions == SIEGE.conditions


def test_a_gate_is_a_target_that_does_not_defend(stepper):
    use(stepper, "Target", "Gate", within="[aria-label='Orders of Rams']")
    assert stepper.battle.plan.action_of("Rams") == mc.Attack("Gate")
    assert "Gate defends" not in text(stepper)
    use(stepper, "Step")
    assert "Rams attacks Gate" in text(stepper, ".emc-tick")


def test_a_spell_can_be_aimed_at_a_gate_and_a_move_at_an_area():
    witch = mc.Solo(name="Witch", side="Horde", first_tick=0, position=(0, 90), spells=[{"name": "Bolt", "damage": 20}])
    gate = SIEGE.conditions[2].replace(area=SQUARE)
    foe = mc.Solo(name="Foe", side="Town", position=(0, -90))
    battle = mc.Battle(mc.Scenario(solos=[witch, foe], conditions=[gate]), seed=1)
    stepper, row = mc.BattleStepper(battle), "[aria-label='Orders of Witch']"
    use(stepper, "Bolt", within=row)
    use(stepper, "Target", "Gate", within=row)
    assert "% to" in preview(battle.state, battle.plan, "Witch").rest
    use(stepper, "Another order for Witch", "Move")
    use(stepper, "To", "Gate", within=row)
    assert battle.plan.free[0].order == mc.Move("Gate")
    stepper.close()


def test_a_condition_that_would_have_ended_already_is_not_added(stepper):
    stepper.battle.run(max_ticks=2)
    before = stepper.battle.conditions
    for control in (("Add condition", "House rule"), ("Last tick", "1"), ("Add",)):
        use(stepper, *control)
    assert "has already passed" in text(stepper, "dialog") and stepper.battle.conditions == before


def test_the_explorer_and_the_rally_calculator_show_a_conditions_terms():
    explorer = mc.AttackExplorer(SIEGE, "Rams", "Guard")
    assert "Night 1" in text(explorer, ".emc-terms")
    assert "Walls 1" in text(explorer, ".emc-terms")
    calculator = mc.RallyCalculator(battle=mc.Battle(SIEGE, seed=1), unit="Rams")
    assert "Night 2" in text(calculator, ".emc-terms")
    explorer.close(), calculator.close()


def test_odds_that_set_the_map_aside_keep_the_ground_that_each_stands_on():
    units = [unit.replace(position=(300 * n, 0)) for n, unit in enumerate(SIEGE.units)]
    bare = mc.Scenario(units=units)
    marsh = bare.replace(conditions=[mc.Condition(name="Bog", kind="marsh", area=SQUARE)])
    explorer = mc.AttackExplorer(marsh, "Rams", "Guard")
    assert "Bog 1" in text(explorer, ".emc-terms")
    explorer.close()
    before, after = ({pair[:2]: pair.dv for pair in mc.matchups(each, progress=False).pairs} for each in (bare, marsh))
    assert after == {pair: dv - (pair[1] == "Guard") for pair, dv in before.items()}


def test_a_condition_named_for_a_rule_does_not_lead_to_it():
    explorer = mc.AttackExplorer(SIEGE.replace(conditions=[mc.Condition(name="Fatigue", dice=-1)], goals=[]))
    assert "Fatigue (condition) 1" in text(explorer, ".emc-terms")
    assert "Fatigue" not in text(explorer, "[data-rule]")
    explorer.close()


def test_the_report_the_cards_and_a_cells_output_give_goals_and_conditions():
    battle = mc.Battle(SIEGE, seed=1)
    pages = handouts.report(battle).value.html, handouts.unit_cards(SIEGE).value.html, SIEGE._repr_html_()
    for page in pages:
        shown = BeautifulSoup(page, "html.parser").select_one(".emc-purpose").get_text(" ")
        for words in ("hold until tick 40", "Breaks at 7%", "Attack dice −1, Rally dice −2; for Horde", "Guard in it"):
            assert words in shown

import json

import pytest

import exalted_mc as mc
from exalted_mc.panes import defending
from exalted_mc.panes.base import Dialog
from exalted_mc.widgets.stepper import dialogs
from exalted_mc.widgets.toolkit.base import BaseWidget
from tests.widgets.python_words import python_words
from tests.widgets.using import label_of, screen_of, select, send, text, use


class Showing(BaseWidget):
    def __init__(self, dialog):
        super().__init__("emc-test")
        self._open(dialog)
        self._draw_overlay()


def fill(dialog, entries, press=None):
    shown = dialog if isinstance(dialog, Showing) else Showing(dialog)
    for label, value in entries.items():
        use(shown, label, value)
    if press:
        use(shown, press)
    return shown


def labels(dialog):
    return {label_of(node) for node in select(Showing(dialog), ".emc-dialog-body :is(input, select)")}


def make(rules="streamlined", **options):
    legion = mc.Unit(name="Legion", side="Realm", magnitude=4, drill=3, morale="perfect", commander={"name": "Mara"})
    wolves = mc.Unit(name="Wolves", side="Wyld", magnitude=3, drill=1, first_tick=0)
    return mc.Battle(mc.Scenario(rules=rules, units=[legion, wolves]), seed=1, **options)


def test_apply_does_all_that_is_in_the_edit_dialog_as_one_step():
    battle, expected = make(), make()
    entries = {"Health": "3", "Might": "2", "Levels": "1", "Check Morale for": "a spell", "Wolves": True}
    shown = fill(dialogs.edit(battle, "Legion"), entries | {"Leaders' wounds, of 7": "5"}, "Apply")
    expected.edit("Legion", might=2, health=3, leader_wounds=5)
    expected.set_reach("Legion", "Wolves", within=False)
    expected.damage("Legion", 1)
    expected.check_morale("Legion", "spell")
    assert list(mc.log(battle).text) == list(mc.log(expected).text)
    assert (battle["Legion"].health, select(shown, "dialog")) == (2, [])
    battle.undo()
    assert not battle.journal.can_undo


def test_a_refused_value_stays_beside_its_control_and_nothing_is_half_applied():
    battle = make()
    shown = fill(dialogs.edit(battle, "Wolves"), {"Health": "9", "Levels": "1"}, "Apply")
    assert "from 1 to 3" in text(shown, "[data-key=health] .emc-mistake")
    assert not battle.journal.can_undo
    assert not python_words(shown)
    fill(shown, {"Health": "2"}, "Apply")
    assert battle["Wolves"].health == 1


def test_with_real_dice_damage_waits_for_its_roll_and_what_would_follow_is_refused():
    battle = make()
    battle.set_dice(manual=True)
    shown = fill(dialogs.edit(battle, "Legion"), {"Dice": "2", "Withdraw from the battle": True}, "Apply")
    assert "needs real dice" in text(shown, "[data-key=withdraw] .emc-mistake")
    fill(shown, {"Withdraw from the battle": False, "Might": "2"}, "Apply")
    assert (battle.pending.kind, battle.pending.dice, battle["Legion"].sheet.might) == ("damage", 2, 2)


def test_reach_is_shown_as_it_is_and_can_be_restored():
    battle = make()
    battle.set_reach("Legion", "Wolves", within=False)
    fill(dialogs.edit(battle, "Wolves"), {"Drill": "2"}, "Apply")
    assert battle.state.apart
    fill(dialogs.edit(battle, "Wolves"), {"Legion": False}, "Apply")
    assert not battle.state.apart


def test_only_what_was_rolled_can_be_rolled_again():
    battle, expected = make(), make()
    for each in (battle, expected):
        each.step()
    shown = Showing(dialogs.edit(battle, "Legion"))
    assert "attack" in text(shown, "[aria-label='Roll again']")
    assert "rally" not in text(shown, "[aria-label='Roll again']")
    fill(shown, {"Roll again": "all its rolls"}, "Apply")
    expected.reroll("Legion")
    assert list(mc.log(battle).text) == list(mc.log(expected).text)


def test_rolling_a_free_attack_again_leaves_the_ordinary_one():
    battle, hunters = mc.Battle(mc.example("fern"), seed=1), "Hunters on the Stair"

    def attacks():
        own = (made for made in battle.latest_rolls() if (made.roll.unit, made.roll.kind) == (hunters, "attack"))
        return {made.roll.target: made.result.faces for made in own}

    while len(before := attacks()) < 2:
        battle.advance()
    fill(dialogs.edit(battle, hunters), {"Roll again": "attack on Adamant Fern"}, "Apply")
    assert attacks()["Barbarians"] == before["Barbarians"]
    assert attacks()["Adamant Fern"] != before["Adamant Fern"]


def test_a_unit_that_withdrew_comes_back_as_it_left():
    battle = make()
    fill(dialogs.edit(battle, "Legion"), {"Levels": "1", "Withdraw from the battle": True}, "Apply")
    assert battle["Legion"].status == "withdrawn"
    fill(dialogs.edit(battle, "Legion"), {}, "Bring back")
    legion = battle["Legion"]
    assert (legion.magnitude, legion.health, legion.sheet.commander.name) == (4, make()["Legion"].health - 1, "Mara")


def test_options_that_cannot_matter_are_hidden():
    assert labels(dialogs.edit(make(), "Legion")).isdisjoint({"DV penalty", "To the hull", "Endurance", "Prone"})
    (standard := make("standard")).edit("Legion", next_tick=3)
    assert labels(dialogs.edit(standard, "Legion")) >= {"DV penalty", "Endurance"}
    assert "Ignore Charm timing and cost" not in labels(defending.dialog(make(), "Legion"))


def test_changing_whom_a_defence_is_against_replaces_it():
    battle = make()
    battle.defend("Legion", stunt=2)
    fill(defending.dialog(battle, "Legion"), {"Against": "Wolves", "Soak": "1"}, "Defend")
    assert [(each.against, each.stunt, each.soak) for each in battle.plan.defences] == [("Wolves", 2, 1)]


def test_a_new_side_is_made_only_on_purpose():
    battle = make()
    shown = fill(dialogs.storyteller_tools(battle, {}), {"Latecomer": "solo"})
    assert [option.text for option in select(shown, "[aria-label=Side] option")] == ["Realm", "Wyld", "A new side…"]
    fill(shown, {"Side": "A new side…", "Name": "Fern"}, "Apply")
    assert "Give the new side a name." in text(shown, "footer")
    fill(shown, {"Name of the new side": "Town", "Side that concedes": "Wyld"}, "Apply")
    assert (battle["Fern"].side, battle.state.conceded) == ("Town", {"Wyld"})
    battle.undo()
    assert not battle.journal.can_undo


@pytest.mark.parametrize(("troops", "is_told"), [("50", False), ("300", True)])
def test_a_latecomer_is_told_when_its_troops_and_magnitude_disagree(troops, is_told):
    shown = fill(dialogs.storyteller_tools(make(), {}), {"Latecomer": "unit", "Troops": troops})
    assert ("would make Magnitude 4" in text(shown, "dialog")) == is_told


def test_a_download_leaves_what_was_typed():
    got = []
    dialog = dialogs.storyteller_tools(make(), {"Report": lambda: got.append("report")})
    shown = fill(dialog, {"Latecomer": "unit", "Name": "Riders"}, "Report")
    assert got == ["report"]
    assert select(shown, "dialog [value=Riders]")


@pytest.mark.parametrize("example", ["duel", "fern", "sea-fight", "legion"])
def test_no_dialog_shows_a_python_word(example):
    battle = mc.Battle(mc.example(example), seed=1)
    name = next(iter(battle))
    tools = fill(dialogs.storyteller_tools(battle, {}), {"Latecomer": "solo"})
    for shown in (tools, Showing(dialogs.edit(battle, name)), Showing(defending.dialog(battle, name))):
        assert not python_words(shown)


def test_a_fault_leaves_the_dialog_open_with_what_was_typed(caplog, monkeypatch):
    battle = mc.Battle(mc.example("ford"), seed=1)
    name = battle.ready[0]
    shown = fill(dialogs.edit(battle, name), {"Drill": "4"})
    button = next(iter(shown._dialog.buttons))
    monkeypatch.setattr(battle, "_do", lambda *_, **__: 1 / 0)
    use(shown, button)
    assert "ZeroDivisionError" in text(shown, "dialog [role=alert]")
    monkeypatch.undo()
    use(shown, button)
    assert battle.state[name].unit.drill == 4
    caplog.clear()


def test_a_dialog_that_cannot_be_drawn_gives_way_to_the_fault(caplog):
    shown = BaseWidget("emc-test")
    shown._guard(lambda: shown._open(Dialog("Broken", lambda: 1 / 0, {})))()
    assert not select(shown, "dialog")
    assert "ZeroDivisionError" in text(shown, ".emc-fault")
    caplog.clear()


def test_one_press_of_esc_closes_a_dialog_only_if_nothing_has_been_entered():
    stepper = mc.BattleStepper(mc.Battle(mc.example("ford"), seed=1))

    def escape():
        send(screen_of(stepper)._overlay, *json.loads(select(stepper, "dialog")[0]["data-do"]))
        return text(stepper, "dialog footer")

    use(stepper, "Edit Ford Pikes")
    assert escape() == ""
    use(stepper, "Edit Ford Pikes")
    use(stepper, "Health", "1")
    assert "Close it again" in escape()
    assert select(stepper, "dialog [aria-label=Health]")[0]["value"] == "1"
    assert (escape(), stepper.battle["Ford Pikes"].health) == ("", 3)


def test_edit_says_at_once_that_a_roll_is_in_the_way():
    battle = mc.Battle(mc.example("ford"), seed=1, manual=True, manual_kinds={"attack"})
    battle.run()
    use(stepper := mc.BattleStepper(battle), "Edit Ford Pikes")
    assert "Nothing can be edited until the attack roll" in text(stepper, "dialog")


def besieged():
    gate = mc.Condition(name="Gate", kind="gate", inside=[], hull={"soak": 6, "health_levels": 12})
    battle = mc.Battle(make().scenario.replace(conditions=[gate]), seed=1)
    return battle, mc.BattleStepper(battle)


def test_an_open_edit_dialog_follows_the_battle_and_keeps_what_was_typed():
    battle = make()
    shown = fill(dialogs.edit(battle, "Legion"), {"Might": "2", "Next tick": "9"})
    battle.damage("Legion", 1)
    battle.edit("Legion", drill=4, next_tick=7)
    fill(shown, {"Leaders' wounds, of 7": "1"})
    assert select(shown, "[data-key=health] input")[0]["value"] == "3"
    fill(shown, {"Health": "4"}, "Apply")  # as it was when the dialog opened
    legion = battle["Legion"]
    assert (legion.health, legion.next_tick, legion.sheet.might, legion.sheet.drill) == (4, 9, 2, 4)


def test_an_edit_of_someone_who_has_left_meanwhile_is_refused():
    battle = make()
    shown = fill(dialogs.edit(battle, "Wolves"), {"Health": "1"})
    battle.withdraw("Wolves")
    fill(shown, {}, "Apply")
    assert "Wolves is out of the battle now (withdrawn)" in text(shown, "dialog")


def test_a_gate_keeps_the_damage_that_it_takes_while_it_is_being_edited():
    battle, stepper = besieged()
    send(screen_of(stepper)._conditions.widget, "condition", "Gate")
    send(screen_of(stepper)._overlay, "form", "set", ["hull", "soak"], "8")
    battle.damage("Gate", 1)
    use(stepper, "Apply")
    assert battle.state.condition("Gate").hull == mc.Hull(soak=8, health_levels=11)


def test_an_open_dialog_says_when_a_tick_has_passed_behind_it():
    battle, stepper = besieged()
    send(screen_of(stepper)._sides.widget, "defend", "Legion")
    battle.order("Wolves", mc.Guard())
    assert "has moved" not in text(stepper, "dialog")
    battle.step()
    assert "The battle has moved to tick 1." in text(stepper, "dialog")


def test_a_harder_check_needs_its_cause():
    battle = make()
    shown = fill(dialogs.edit(battle, "Wolves"), {"Harder by": "2"}, "Apply")
    assert "Choose what to check Morale for" in text(shown, "[data-key=harder_by] .emc-mistake")
    assert not battle.journal.can_undo
    fill(shown, {"Check Morale for": "a shock"}, "Apply")
    assert "morale" in {made.roll.kind for made in battle.latest_rolls()}

import json

import ipywidgets
import pytest

import exalted_mc as mc
from exalted_mc.files import saves
from tests.widgets.using import downloads, enter, screen_of, select, send, text, use


def armies(rules="streamlined", **keys):
    """Legion attacks with (Drill 2 + Might 2 + 2) and is due on tick 0; Wolves is due on tick 3."""
    return mc.Scenario(
        rules=rules,
        units=[
            mc.Unit(name="Legion", side="Realm", magnitude=3, drill=2, might=2, first_tick=0, **keys),
            mc.Unit(name="Wolves", side="Wyld", magnitude=3, drill=1, might=3, morale="perfect", first_tick=3),
            mc.Unit(name="Bears", side="Wyld", magnitude=2, drill=1, morale="perfect", first_tick=4),
        ],
    )


@pytest.fixture
def stepper():
    widget = mc.BattleStepper(mc.Battle(armies(), seed=1))
    yield widget
    widget.close()


def attacks(battle):
    return mc.log(battle).query("kind == 'attack'")


def test_step_is_one_tick_and_next_action_goes_on_to_whoever_is_due(stepper):
    use(stepper, "Step")
    assert text(stepper, ".emc-status") == "Tick 1 nobody acts"
    use(stepper, "Next decision")
    assert text(stepper, ".emc-status") == "Tick 3 Wolves acts"
    use(stepper, "Undo")
    assert stepper.battle.tick == 1
    use(stepper, "Redo")
    assert stepper.battle.tick == 3


def test_a_call_from_a_cell_shows_in_every_stepper_of_the_battle(stepper):
    other = mc.BattleStepper(stepper.battle)
    stepper.battle.damage("Wolves", 1)
    use(other, "Step")
    for each in (stepper, other):
        assert "Tick 1" in text(each, ".emc-status")
    other.close()
    stepper.battle.step()
    assert "Tick 2" in text(stepper, ".emc-status")


def test_a_target_and_a_stunt_are_the_whole_order(stepper):
    use(stepper, "Target", "Bears")
    plain = int(text(stepper, ".emc-odds").split()[0])
    use(stepper, "Stunt 2")
    use(stepper, "Step")
    assert attacks(stepper.battle)[["target", "dice"]].values.tolist() == [["Bears", plain + 2]]


def test_real_dice_take_a_target_and_two_numbers(stepper):
    use(stepper, "Dice", "Real dice")
    use(stepper, "Target", "Bears")
    enter(stepper, "Successes of Legion", "8")
    assert stepper.battle.pending.kind == "damage"
    use(stepper, "Successes", "1")
    assert (stepper.battle["Bears"].health, stepper.battle.tick) == (1, 3)
    use(stepper, "Undo")
    assert (stepper.battle["Bears"].health, stepper.battle.tick, stepper.battle.pending.kind) == (2, 0, "damage")


@pytest.mark.parametrize(
    ("kinds", "shown"),
    [
        (None, "Real dice, chores too"),
        ({"attack", "defence", "damage", "rally"}, "Real dice"),
        ({"attack", "damage", "rally"}, "Some real dice"),
    ],
)
def test_the_dice_menu_says_which_rolls_are_real(stepper, kinds, shown):
    stepper.battle.set_dice(manual=True, manual_kinds=kinds)
    assert text(stepper, "[aria-label=Dice] [selected]") == shown


def test_a_roll_typed_out_of_turn_waits_for_its_turn():
    scenario = armies()
    stepper = mc.BattleStepper(
        mc.Battle(scenario.replace(units=[unit.replace(first_tick=0) for unit in scenario.units[:2]]), manual=True)
    )
    enter(stepper, "Successes of Wolves", "1")
    assert stepper.battle.pending.unit == "Legion"
    use(stepper, "Successes", "0")
    assert attacks(stepper.battle).successes.tolist() == [0, 1]


@pytest.mark.parametrize("typed", ["many", "-1", "2.5", "999", "²"])
def test_a_mistyped_roll_says_so_and_changes_nothing(stepper, typed):
    use(stepper, "Dice", "Real dice")
    enter(stepper, "Successes of Legion", typed)
    assert "successes" in text(stepper, ".emc-order .emc-warn")
    assert select(stepper, "[name=successes]")[0]["value"] == typed
    assert (stepper.battle.tick, stepper.battle.pending) == (0, None)


def test_a_stale_click_does_not_answer_the_next_roll(stepper):
    use(stepper, "Dice", "Real dice")
    use(stepper, "Step")
    [button] = [node for node in select(stepper, ".emc-pending button") if node.text == "Roll for me"]
    use(stepper, "Successes", "8")
    send(screen_of(stepper)._rolls, *json.loads(button["data-do"]))
    assert stepper.battle.pending.kind == "damage"


def test_a_refused_order_stays_in_its_row_with_the_reason():
    stepper = mc.BattleStepper(mc.Battle(armies("standard").replace(units=armies().units[1:2] + armies().units[:1])))
    stepper.battle.edit("Wolves", next_tick=0)
    use(stepper, "More options")
    use(stepper, "Dice", "900", within=".emc-order")
    assert "100" in text(stepper, ".emc-order .emc-warn")
    use(stepper, "Step")
    assert stepper.battle.tick == 0
    assert "Wolves" in text(stepper, ".emc-banner")
    assert select(stepper, '.emc-order input[value="900"]')
    use(stepper, "Take back")
    use(stepper, "Step")
    assert stepper.battle.tick == 1


def test_passing_over_a_free_order_does_not_leave_it_given():
    stepper = mc.BattleStepper(mc.example("duel"))
    name = stepper.battle.ready[0]
    use(stepper, f"Order for {name}", "Move")
    use(stepper, f"Order for {name}", "Guard")
    assert stepper.battle.plan.free == ()
    use(stepper, f"Order for {name}", "Move")
    use(stepper, f"Order 2 for {name}", "Aim")
    assert [type(order) for _, order in (*stepper.battle.plan.free, *stepper.battle.plan.actions)] == [
        mc.Move,
        mc.Aim,
    ]


@pytest.mark.parametrize("example", ["amber", "legion", "duel", "field"])
def test_the_menu_offers_each_legal_kind_of_order_and_every_one_is_taken(example):
    stepper = mc.BattleStepper(mc.Battle(mc.example(example), seed=1))
    battle = stepper.battle
    name = battle.ready[0]
    offered = [option["value"] for option in select(stepper, f'[aria-label="Order for {name}"] option')]
    assert {*offered, "Flurry"} == {"Flurry", *(type(order).__name__ for order in battle.legal_orders(name))}
    assert offered[0] in ("Attack", "Guard")
    for kind in offered:
        use(stepper, f"Order for {name}", kind)
        assert [type(order).__name__ for _, order in (*battle.plan.free, *battle.plan.actions)] == [kind]
        assert not text(stepper, ".emc-order .emc-warn")


def test_the_flurry_composer():
    stepper = mc.BattleStepper(mc.Battle(mc.example("duel"), seed=1))
    name = stepper.battle.ready[0]
    use(stepper, f"Order for {name}", "Flurry")
    use(stepper, "Add an action")
    use(stepper, f"Order for {name} part 1", "Jump")
    use(stepper, "Stunt 1", within='[data-key="line part 3"]')
    [enemy] = set(stepper.battle) - {name}
    assert stepper.battle.plan.action_of(name) == mc.Flurry([mc.Jump(), mc.Attack(enemy), mc.Attack(enemy, stunt=1)])


def test_a_defender_answers_a_pending_attack(stepper):
    use(stepper, "Dice", "Real dice")
    use(stepper, "Step")
    before = stepper.battle.pending.difficulty
    use(stepper, "Wolves defends…")
    use(stepper, "DV", "3")
    use(stepper, "Defend")
    assert stepper.battle.pending.difficulty == before + 3
    assert not select(stepper, "dialog")


def test_an_edit_changes_only_what_was_changed_and_keeps_what_was_typed_when_refused(stepper):
    use(stepper, "Edit Wolves")
    use(stepper, "Drill", "4")
    use(stepper, "Health", "9")
    use(stepper, "Apply")
    assert "from 1 to 3" in text(stepper, "dialog footer")
    assert stepper.battle["Wolves"].sheet.drill == 1
    use(stepper, "Health", "2")
    use(stepper, "Apply")
    assert mc.log(stepper.battle).text.iloc[-1] == "The Storyteller edits Wolves: drill 4, health 2."


def test_the_storytellers_tools(stepper):
    battle = stepper.battle
    use(stepper, "Storyteller…")
    use(stepper, "Latecomer", "unit")
    use(stepper, "Apply")
    assert battle["Reinforcements"].side == "Realm"
    use(stepper, "Edit Bears")
    use(stepper, "Levels", "3")
    use(stepper, "Apply")
    assert battle["Bears"].status == "destroyed"
    use(stepper, "Edit Bears")
    use(stepper, "Bring back")
    assert battle["Bears"].magnitude == 1
    use(stepper, "Edit Legion")
    use(stepper, "Wolves", True)
    use(stepper, "Apply")
    with pytest.raises(mc.ExaltedError, match="out of reach"):
        battle.order("Legion", mc.Attack("Wolves"))
    use(stepper, "Storyteller…")
    use(stepper, "Side that concedes", "Realm")
    use(stepper, "Apply")
    assert battle.winner == "Wyld"


def test_looking_back_shows_the_past_and_leaves_the_battle_alone(stepper):
    stepper.battle.step()
    stepper.battle.withdraw("Bears")
    use(stepper, "Look back", "0")
    assert "withdrawn" not in text(stepper, ".emc-unit")
    use(stepper, "Back to now")
    assert "withdrawn" in text(stepper, ".emc-unit")
    assert stepper.battle.tick == 1


def test_play_takes_one_action_a_beat_however_many_views_beat(stepper):
    use(stepper, "Play")
    [beat] = select(stepper, "[data-after]")
    for _ in range(2):
        send(screen_of(stepper)._status, *json.loads(beat["data-do"]))
    assert stepper.battle.tick == 3
    use(stepper, "Pause")
    assert not select(stepper, "[data-after]")


def test_the_order_of_declaring():
    solos = [mc.Solo(name=name, side=name, wits=wits, first_tick=0) for name, wits in (("B", 3), ("A", 5), ("C", 1))]
    stepper = mc.BattleStepper(mc.Scenario(rules="personal", solos=solos))
    for how, expected in (("slowest first", "CBA"), ("quickest first", "ABC"), ("as listed", "BAC")):
        use(stepper, "Order of declaring", how)
        assert "".join(row["aria-label"][-1] for row in select(stepper, ".emc-order")) == expected


def test_the_paper_grid_marks_each_action():
    stepper = mc.BattleStepper(mc.Battle(armies("standard"), seed=1))  # a streamlined unit has no DV penalty
    use(stepper, "Grid")
    use(stepper, "Step")
    rows = [[cell.text for cell in row.select("td")] for row in select(stepper, ".emc-grid tr")[1:]]
    assert [rows[0], rows[3], rows[4]] == [["X", "", ""], ["−1", "X", ""], ["−1", "", "X"]]


def test_the_map_comes_with_the_first_position_and_follows_undo(stepper):
    assert "Map" not in text(stepper, "[aria-label=Show]")
    stepper.battle.edit("Legion", position=(0, 0))
    use(stepper, "Place Wolves")
    use(stepper, "Place")
    send(screen_of(stepper).centre.map.widget, "drop", "Wolves", [0, 500], None)
    assert select(stepper, '[aria-label="Wolves at 0, 500"]')
    use(stepper, "Move")
    send(screen_of(stepper).centre.map.widget, "drop", "Legion", [5, 490], "Wolves")
    assert stepper.battle.plan.free == (("Legion", mc.Move("Wolves")),)
    for _ in range(4):
        use(stepper, "Undo")
    assert "Map" not in text(stepper, "[aria-label=Show]")


def test_the_slower_odds_come_after_the_click(stepper):
    stepper.battle.edit("Legion", magnitude=9, might=9)
    use(stepper, "Who is winning")
    screen_of(stepper).job.join()
    assert "to cost them a dot" in text(stepper, ".emc-odds")
    assert "Realm 100%" in text(stepper, ".emc-chances")
    assert screen_of(stepper).centre.winning.chart.figure["data"][0]["y"][-1] == 1


def test_downloads(stepper):
    files = downloads(stepper)
    use(stepper, "Run to end")
    use(stepper, "Save")
    use(stepper, "Download the report")
    save, report = files.values()
    assert saves.loads(save).result == stepper.battle.result
    assert stepper.battle.result in report.decode()


def test_a_term_leads_to_its_rule(stepper):
    use(stepper, "Card of Legion")
    [link, *_] = [each for each in select(stepper, ".emc-unit a") if each.text == "Magnitude"]
    send(screen_of(stepper)._sides.widget, "rule", link["data-rule"])
    assert "Magnitude" in text(stepper, "dialog h3")


def test_users_text_stays_text():
    name = '<img src=x onerror="alert(1)"> & %{x} $y$'
    units = [unit.replace(name=f"{name}{unit.name}", side=name + unit.side, position=(0, 0)) for unit in armies().units]
    stepper = mc.BattleStepper(armies().replace(units=units))
    use(stepper, "Next decision")
    for label in ("Chart", "Who is winning", "Map", f"Card of {name}Legion"):
        use(stepper, label)
    use(stepper, f"Edit {name}Legion")
    assert not select(stepper, "img")
    assert name in text(stepper, ".emc-unit-name")
    assert "<img" not in screen_of(stepper).centre.chart.chart.json
    assert "%{x} $" not in screen_of(stepper).centre.chart.chart.json


def test_a_fault_shows_a_banner_and_loses_nothing(stepper, caplog, monkeypatch):
    monkeypatch.setattr(stepper.battle, "_do", lambda verb: 1 / 0)
    use(stepper, "Step")
    assert "ZeroDivisionError" in text(stepper, ".emc-fault")
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError]
    assert stepper.battle.tick == 0
    caplog.clear()


def test_play_makes_no_widgets_and_closing_leaves_none():
    live = ipywidgets.widgets.widget._instances
    before = set(live)
    stepper = mc.BattleStepper(mc.Battle(mc.example("field"), seed=1))
    made = set(live)
    for _ in range(8):
        use(stepper, "Next decision")
    use(stepper, "Storyteller…")
    assert set(live) == made
    stepper.close()
    assert set(live) == before


def test_anything_but_a_battle_is_refused():
    with pytest.raises(mc.ExaltedError, match="needs a Battle"):
        mc.BattleStepper("ford")

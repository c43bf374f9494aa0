"""The conditions on the battle screen, and the dialogs that add, change and end them."""

from collections.abc import Callable

from exalted_mc.battle import Battle
from exalted_mc.engine.state import need
from exalted_mc.model import Condition
from exalted_mc.panes.base import Dialog, MakePanel, Scene
from exalted_mc.views import battlefield, purpose
from exalted_mc.views.html import macros
from exalted_mc.widgets.condition_form import STARTS, ConditionForm, new_condition


class ConditionsPane:
    def __init__(self, panel: MakePanel, battle: Callable[[], Battle], open_dialog: Callable[[Dialog], None]) -> None:
        def edit(name: str) -> None:
            if condition := battle().state.condition(name):
                open_dialog(_edit(battle(), condition))

        def add(start: str) -> None:
            if start:
                open_dialog(_add(battle(), start))

        self.widget = panel(
            "emc-conditions",
            switch=lambda name, active: battle().edit(name, active=active),
            condition=edit,
            add_condition=add,
        )

    def draw(self, scene: Scene) -> None:
        chips = purpose.in_force(scene.past[-1].entry.state, tools=scene.live)
        self.widget.show_keyed({**chips, "add": macros("purpose").adder(STARTS) if scene.live else None})


def _form(battle: Battle, condition: Condition, apply: Callable[[Battle, Condition], None]) -> ConditionForm:
    """Each change is tried on a copy of the battle as it is typed, so that a refusal shows beside its control."""
    side_of = {one.name: one.side for one in battle.state if not one.gone}
    on_a_map = battlefield.has_map(battle.state)
    return ConditionForm(condition, side_of, lambda typed: apply(battle.copy(), typed), on_a_map=on_a_map)


def _add(battle: Battle, start: str) -> Dialog:
    def apply(battle: Battle, new: Condition) -> None:
        is_past = new.to_tick is not None and new.to_tick < battle.tick
        need(not is_past, f"It is now tick {battle.tick}, so a last tick of {new.to_tick} has already passed.")
        battle.add(new)

    typed = _form(battle, new_condition(start, battle.state.fresh_name), apply)
    return Dialog("Add a condition", typed.body, {"Add": lambda: apply(battle, typed.form.value())}, typed.handlers)


def _edit(battle: Battle, opened: Condition) -> Dialog:
    """It follows the condition, since a gate may be struck while it is open."""
    name = opened.name

    def as_it_stands() -> Condition:
        return battle.state.condition(name) or opened

    def caught_up() -> ConditionForm:
        typed.follow(as_it_stands())
        return typed

    def apply(battle: Battle, new: Condition) -> None:
        old = as_it_stands()
        if changes := {key: value for key, value in new if value != getattr(old, key)}:
            battle.edit(name, **changes)

    typed = _form(battle, opened, apply)
    buttons = {"Apply": lambda: apply(battle, caught_up().form.value()), "End it": lambda: battle.end_condition(name)}
    return Dialog(f"Edit {name}", lambda: caught_up().body(named=False), buttons, typed.handlers)

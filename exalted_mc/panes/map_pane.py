"""The map, and what a drag on it means."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from exalted_mc.analysis.odds.preview import preview
from exalted_mc.battle import Battle, shapes
from exalted_mc.battle.choices import orders_of
from exalted_mc.battle.history import Frame
from exalted_mc.engine import orders as o
from exalted_mc.engine.state import Place
from exalted_mc.errors import ExaltedError
from exalted_mc.panes.base import Handler, MakePanel, Scene
from exalted_mc.rules.common import movement
from exalted_mc.views import battlefield, ground
from exalted_mc.views.html import macros


class _Refusal(NamedTuple):
    name: str
    reason: str
    frame: Frame

    def stands(self, now: Frame) -> bool:
        """It is shown until the battle or its orders change. A seat's frame is made anew for each drawing."""
        return now.entry is self.frame.entry and now.plan == self.frame.plan


def _with_tactics(scene: Scene) -> o.Plan:
    """The plan as the rows show it: with what tactics will add, and without the orders that have become illegal."""
    battle, state, plan = scene.battle, scene.battle.state, scene.battle.plan
    due = [] if battle.over else [one.name for one in state.ready]
    acting = dict.fromkeys([*due, *(name for name, _ in (*plan.free, *plan.actions))])
    own = [name for name in acting if name in state.combatants and (scene.commands is None or name in scene.commands)]
    chosen = [o.Given(name, act.order) for name in own for act in preview(state, plan, name).acts]
    others = [given for given in (*plan.free, *plan.actions) if given.name not in own]
    return plan._replace(free=(), actions=(*others, *chosen))


class MapPane:
    title = "Map"

    def __init__(self, panel: MakePanel, battle: Callable[[], Battle]) -> None:
        self.mode, self._battle = "move", battle
        self._refusal: _Refusal | None = None
        self._chosen: str | None = None  # the area whose corners are on show
        self.widget = panel(
            "emc-map",
            mode=self._set_mode,
            dismiss=self._dismiss,
            drop=self._refusing_on_map(self._drop),
            turn=self._refusing_on_map(self._turn),
            place=self._refusing_on_map(self._place),
            choose=self._refusing_on_map(self._choose),
            add=self._refusing_on_map(self._add),
            reshape=self._refusing_on_map(self._reshape),
            erase=self._refusing_on_map(lambda name: self._battle().end_condition(name)),
        )

    def _set_mode(self, mode: str) -> None:
        self.mode, self._refusal, self._chosen = mode, None, None

    def _dismiss(self) -> None:
        self._refusal = None

    def _refusing_on_map(self, handler: Handler) -> Handler:
        """Show a refusal beside the token, where the user is looking, and not in the banner."""

        def handle(name: str, *args: Any) -> None:
            self._refusal = None
            try:
                handler(name, *args)
            except ExaltedError as error:
                self._refusal = _Refusal(name, str(error), self._battle().journal.frame)

        return handle

    def _orders(self, name: str) -> tuple[o.Order, ...]:
        return orders_of(self._battle().plan, name)

    def _orders_but(self, name: str, kind: type[o.Order]) -> list[o.Order]:
        return [order for order in self._orders(name) if not any(isinstance(part, kind) for part in o.parts(order))]

    def _drop(self, name: str, to: Place, onto: str | None) -> None:
        battle = self._battle()
        if self.mode == "place":
            battle.edit(name, position=to)
            return
        run = o.Charge if o.Charge in battle.state.ruleset.actions(battle.state[name]) else o.Dash
        move = (run if self.mode == "charge" else o.Move)(onto or to)
        battle.set_orders(name, [*self._orders_but(name, o.Move), move])
        if barrier := movement.barrier(battle.state, battle.state[name], move):
            warning = f"There is no way past {barrier}, so {name} will stop short."
            self._refusal = _Refusal(name, warning, battle.journal.frame)

    def _turn(self, name: str, degrees: int) -> None:
        """Each press turns it on from the Turn that it already has. Turning back to its facing leaves it none."""
        battle = self._battle()
        facing = round(battle.state[name].facing) % 360
        if self.mode == "place":
            battle.edit(name, facing=(facing + degrees) % 360)
            return
        turns = [order.facing for order in self._orders(name) if isinstance(order, o.Turn)]
        wanted = round((turns[-1] if turns else facing) + degrees) % 360
        others = self._orders_but(name, o.Turn)
        battle.set_orders(name, others if wanted == facing else [*others, o.Turn(wanted)])

    def _place(self, name: str) -> None:
        battle = self._battle()
        battle.edit(name, position=battlefield.free_place(battle.state, battle.state[name]))

    def _choose(self, name: str | None) -> None:
        self._chosen = name

    def _add(self, kind: str | None, centre: Place, yards: float) -> None:
        condition = shapes.new_ground(self._battle().state, kind, centre, yards)
        self._battle().add(condition)
        self._chosen = condition.name

    def _reshape(self, name: str, corners: Sequence[Place]) -> None:
        battle = self._battle()
        battle.edit(name, area=shapes.reshaped(battle.state, name, corners).area)

    def draw(self, scene: Scene) -> None:
        drawn, battle, state = macros("battlefield"), scene.battle, scene.past[-1].entry.state
        latest = next((page.entry.events for page in reversed(scene.past) if page.entry.events), ())
        modes = {"move": "Move", "charge": "Charge" if state.ruleset.mass else "Dash", "place": "Place"}
        storyteller = scene.commands is None
        if not storyteller:
            del modes["place"]
        draggable = scene.live and bool(storyteller or scene.commands)
        editing = scene.live and self.mode == "place"
        parts = {
            "ground": drawn.ground(id(battle) if storyteller else "", self.mode, draggable),
            "tools": drawn.tools(modes if draggable else {}, self.mode, shapes.KINDS if editing else ()),
            **ground.layers(state, battle.scenario.background, self._chosen if editing else None),
            **battlefield.layers(state, _with_tactics(scene) if scene.live else o.NO_PLAN, latest, scene.veiled),
        }
        if self._refusal and not self._refusal.stands(battle.journal.frame):
            self._refusal = None
        if storyteller and scene.live and (absent := [one.name for one in state if one.fighting and not one.position]):
            parts["absent"] = drawn.absent(absent)
        if scene.live and self._refusal:
            parts["refusal"] = drawn.refusal(self._refusal.name, self._refusal.reason)
        self.widget.show_keyed(parts)

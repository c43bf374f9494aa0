"""The map under Armies, on which a scenario's combatants are placed and its ground is drawn."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from exalted_mc import limits
from exalted_mc.battle import shapes
from exalted_mc.battle.setup import assemble
from exalted_mc.engine.orders import NO_PLAN
from exalted_mc.engine.state import Place
from exalted_mc.english import count
from exalted_mc.errors import ExaltedError, ScenarioError
from exalted_mc.files import backgrounds
from exalted_mc.model import Condition, Scenario, Solo, Unit
from exalted_mc.model.background import Background
from exalted_mc.views import battlefield, ground
from exalted_mc.views.html import macros
from exalted_mc.widgets.toolkit.base import box
from exalted_mc.widgets.toolkit.panel import Handler, MapPanel, Panel

Guard = Callable[[Mapping[str, Handler]], dict[str, Handler]]


class GroundMap:
    """It never changes the scenario itself, but hands each new one to `change`, which must call `draw`."""

    def __init__(self, guarded: Guard, scenario: Callable[[], Scenario], change: Callable[[Scenario], None]) -> None:
        self._scenario, self._change = scenario, change
        self._opened, self._is_open = 0, False  # a new number makes the browser fit the map afresh
        self._chosen: str | None = None
        self._refusal: tuple[str | None, str, Scenario] | None = None  # beside whom, why, and of which scenario
        self._deleted: tuple[str, Scenario] | None = None  # an area, and the scenario that its deletion left
        edits: dict[str, Handler] = {
            "drop": lambda name, to, _onto: self._set(name, position=to),
            "lift": lambda name: self._set(name, position=None),
            "turn": self._turn,
            "place": self._place,
            "choose": self._choose,
            "add": self._add,
            "reshape": self._reshape,
            "erase": self._erase,
        }
        self._opener = Panel(guarded({"open": self._open}))
        handlers = {verb: self._refusing(edit) for verb, edit in edits.items()}
        self._map = MapPanel(guarded(handlers | {"dismiss": self._dismiss}), "emc-map")
        self._picture = Panel(guarded({"upload": self._upload, "measure": self._measure, "clear": self._clear}))
        self.widget = box("emc-stack emc-preparing", self._opener, self._map, self._picture)

    def start(self, scenario: Scenario) -> None:
        """Turn to another scenario."""
        self._opened, self._chosen = self._opened + 1, None
        self._is_open = bool(scenario.background) or any(each.area for each in scenario.conditions)

    def _open(self, is_open: bool) -> None:
        self._is_open = is_open
        self.draw()

    def _dismiss(self) -> None:
        self._refusal = None
        self.draw()

    def _refusing(self, edit: Handler) -> Handler:
        """Show a refusal on the map, where the user is looking, and not in the banner."""

        def handle(name: str | None, *args: Any) -> None:
            self._refusal = None
            try:
                edit(name, *args)
            except ExaltedError as error:
                self._refusal = name, str(error), self._scenario()
                self.draw()

        return handle

    def _replace(self, **keys: Any) -> None:
        changed = self._scenario().replace(**keys)
        shapes.need_nobody_trapped(assemble(self._scenario()), assemble(changed))
        self._change(changed)

    # Combatants

    def _set(self, name: str, **keys: Any) -> None:
        def edited(sheets: Sequence[Unit | Solo]) -> list[Unit | Solo]:
            return [sheet.replace(**keys) if sheet.name == name else sheet for sheet in sheets]

        self._replace(units=edited(self._scenario().units), solos=edited(self._scenario().solos))

    def _turn(self, name: str, degrees: int) -> None:
        self._set(name, facing=round(assemble(self._scenario())[name].facing + degrees) % 360)

    def _place(self, name: str) -> None:
        state = assemble(self._scenario())
        if condition := state.condition(name):
            self._chosen = name
            self._put(shapes.laid_out(state, condition, *ground.field(state)))
        else:
            self._set(name, position=battlefield.starting_place(state, state[name]))

    # Areas

    def _put(self, condition: Condition) -> None:
        """Put it in place of the condition of its name, or else after the others."""
        by_name = {each.name: each for each in (*self._scenario().conditions, condition)}
        self._replace(conditions=list(by_name.values()))

    def _choose(self, name: str | None) -> None:
        self._chosen = name
        self.draw()

    def _add(self, kind: str | None, centre: Place, yards: float) -> None:
        condition = shapes.new_ground(assemble(self._scenario()), kind, centre, yards)
        self._chosen = condition.name
        self._put(condition)

    def _reshape(self, name: str, corners: Sequence[Place]) -> None:
        self._put(shapes.reshaped(assemble(self._scenario()), name, corners))

    def _erase(self, name: str) -> None:
        scenario = self._scenario()
        if any(name in (goal.reach, goal.escape) for goal in scenario.goals):
            raise ScenarioError(f"A goal leads to {name}, so it must stay. Change that goal first.")
        self._replace(conditions=[each for each in scenario.conditions if each.name != name])
        self._deleted = name, self._scenario()
        self.draw()

    # The picture

    def _upload(self, name: str, size: int, contents: bytes) -> None:
        backgrounds.check_size(size, name)
        image, scenario = backgrounds.shrunk(contents, name), self._scenario()
        if scenario.background:
            self._replace(background=scenario.background.replace(image=image))
        else:
            centre, yards = ground.field(assemble(scenario))
            self._opened += 1
            self._replace(background=Background(image=image, centre=centre, yards_across=yards))

    def _measure(self, key: str, typed: str) -> None:
        if background := self._scenario().background:
            east, north = background.centre
            now = {"across": background.yards_across, "east": east, "north": north, key: typed}
            self._replace(background=background.replace(yards_across=now["across"], centre=(now["east"], now["north"])))

    def _clear(self) -> None:
        self._replace(background=None)

    def draw(self) -> None:
        scenario, drawn = self._scenario(), macros("battlefield")
        placed = sum(bool(one.position) for one in (*scenario.units, *scenario.solos))
        areas = sum(bool(each.area) for each in scenario.conditions)
        detail = f"{placed} placed, {count(areas, 'area')}" if placed or areas else "not used"
        self._opener.show(macros("ground").opener(self._is_open, detail))
        self._map.layout.display = None if self._is_open else "none"
        if not self._is_open:
            self._picture.show()
            return
        breached = shapes.fords_through_walls(scenario.conditions)
        warnings = [f"{ford} lies across {wall}, and makes a gap in it." for ford, wall in breached]
        if self._deleted and self._deleted[1] is scenario:
            warnings.append(f"{self._deleted[0]} is deleted. Undo change, below, takes that back.")
        note = macros("common").note(" ".join(warnings), "warn") if warnings else None
        self._picture.show(note, macros("ground").picture(scenario.background, limits.FILE_BYTES))
        state = battlefield.as_prepared(assemble(scenario))
        parts = {
            "ground": drawn.ground(self._opened, "place", True),
            "tools": drawn.tools({}, "", shapes.KINDS),
            **ground.layers(state, scenario.background, self._chosen, preparing=True),
            **battlefield.layers(state, NO_PLAN),
        }
        absent = [one.name for one in (*scenario.units, *scenario.solos) if not one.position]
        if absent := absent + [each.name for each in scenario.conditions if each.kind and not each.area]:
            parts["absent"] = drawn.absent(absent, "Off the map:")
        if self._refusal and self._refusal[2] is scenario:
            parts["refusal"] = drawn.refusal(*self._refusal[:2])
        self._map.show_keyed(parts)

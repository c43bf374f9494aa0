"""The dialog of Keep the survivors: who goes on, in what state, and where to."""

from collections.abc import Callable
from functools import partial

from markupsafe import Markup

from exalted_mc import limits
from exalted_mc.battle import Battle
from exalted_mc.battle.recasting import left_behind
from exalted_mc.errors import ExaltedError
from exalted_mc.files import disk, saves, scenarios
from exalted_mc.files.notes import WithNotes, catching_warnings
from exalted_mc.model import Scenario
from exalted_mc.panes.base import Dialog, Handler
from exalted_mc.rules.common import victory
from exalted_mc.views.html import macros

HERE, FILE = "this field", "a file"


class KeepSurvivors:
    """Its one button is labelled `label`, and gives `keep` the next scenario."""

    def __init__(self, battle: Battle, label: str, keep: Callable[[WithNotes[Scenario]], None]) -> None:
        self._battle, state = battle, battle.state
        unbeaten = state.winners or [side for side in state.sides if not victory.beaten(state, side)]
        played = {one.side for one in state if not (one.is_unit or one.gone) and one.person.player}
        self._sides = {side: side in (unbeaten or state.sides) or side in played for side in state.sides}
        self._flags = {"rested": True, "fled_return": False}
        self._fields = {name: scenarios.example(name) for name in scenarios.examples()}
        self._chosen = HERE
        self._file_notes: list[str] = []
        handlers: dict[str, Handler] = {
            "side": self._sides.__setitem__,
            "flag": self._flags.__setitem__,
            "field": partial(setattr, self, "_chosen"),
            "upload": self._upload,
        }
        self.dialog = Dialog("Keep the survivors", self._body, {label: lambda: keep(self._next_battle())}, handlers)

    def _upload(self, name: str, size: int, contents: bytes) -> None:
        disk.check_size(size, name)
        read = catching_warnings(lambda: saves.loads(contents, name=name))
        self._fields[FILE] = read.value.scenario if isinstance(read.value, Battle) else read.value
        self._chosen, self._file_notes = FILE, read.notes

    def _next_battle(self) -> WithNotes[Scenario]:
        sides = [side for side, goes_on in self._sides.items() if goes_on]
        into = self._fields.get(self._chosen)
        made = catching_warnings(partial(self._battle.to_scenario, sides=sides, into=into, **self._flags))
        state = self._battle.state
        lost = [] if into else left_behind(state.conditions, state.goals, made.value)
        return WithNotes(made.value, notes=[*(self._file_notes if self._chosen == FILE else ()), *made.notes, *lost])

    def _body(self) -> Markup:
        try:
            made, trouble = self._next_battle(), ""
        except ExaltedError as error:
            made, trouble = None, str(error)
        fields = {HERE: "This field"}
        fields |= {
            key: f"{each.name} ({'your file' if key == FILE else 'example'})" for key, each in self._fields.items()
        }
        drawn = macros("survivors").dialog
        return Markup(drawn(self._sides, self._flags, fields, self._chosen, limits.FILE_BYTES, made, trouble))

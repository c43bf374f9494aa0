"""The dialog that brings in units and characters, showing first what it made of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any, Literal

from markupsafe import Markup

from exalted_mc import limits
from exalted_mc.errors import ExaltedError, FileError
from exalted_mc.files import disk, kinds, scenarios
from exalted_mc.files.importers import anathema, character, roster, sides, statblock
from exalted_mc.files.notes import WithNotes
from exalted_mc.model import Character, Crowd, Model, Scenario, Solo, Unit
from exalted_mc.model.base import Name
from exalted_mc.panes.base import Dialog
from exalted_mc.panes.form import Form
from exalted_mc.views.controls import worded
from exalted_mc.views.html import macros
from exalted_mc.widgets.toolkit.panel import Handler

AS_SOLO = "No unit: a solo"


class _Options(Model):
    side: Name
    """For whatever names no side of its own, and for a side taken from a scenario."""
    pasted_text_is: Literal["stat_blocks", "a_character", "spreadsheet_cells"] | None = worded(
        None, blank="units or a character"
    )
    take_the_side: str = ""
    joins: str = AS_SOLO
    post: Literal["commander", "hero", "sorcerer", "relay"] = worded("commander", "As its")


def _on_best(one: Unit | Solo) -> Unit | Solo:
    """Whoever is made in the app starts on "best", unless its source names a tactic."""
    return one if "tactic" in one.model_fields_set else one.replace(tactic="best")


def _all_placed(read: Character | Sequence[Unit | Solo | Crowd]) -> bool:
    return not isinstance(read, Character) and all(isinstance(one, Crowd) or one.position for one in read)


class Importer:
    def __init__(
        self,
        scenario: Scenario,
        side: str,
        add: Callable[[Sequence[Unit | Solo | Crowd], Sequence[str]], None],
        appoint: Callable[[str, Character, str, Sequence[str]], None],
        text: str = "",
    ) -> None:
        self._add, self._appoint = add, appoint
        self._commanders = {unit.name: unit.commander for unit in scenario.units}
        self._form = Form(_Options, {"side": side}, choices={"joins": [AS_SOLO, *self._commanders]})
        self.text = text  # pasted, and not yet added
        self._file: tuple[str, bytes] | None = None
        self._source: Scenario | None = None  # if the file is a scenario
        self._on_a_map = any(one.position for one in (*scenario.units, *scenario.solos))
        handlers: dict[str, Handler] = {
            "form": self._change,
            "paste": self._paste,
            "upload": self._upload,
            "preview": lambda: None,
        }
        self.dialog = Dialog("Import", self._body, {"Add to the armies": self._accept}, handlers)

    def _change(self, change: str, path: Sequence[Any], value: Any = None) -> None:
        self._form.change(change, path, value)
        if path[0] == "joins" and self._commanders.get(value):  # nobody is replaced by default
            self._form.data.setdefault("post", "hero")

    def _paste(self, text: str) -> None:
        self.text, self._file, self._source = text, None, None

    def _upload(self, name: str, size: int, contents: bytes) -> None:
        disk.check_size(size, name)
        source = scenarios.loads(contents, name=name) if kinds.kind_of(contents, name) is kinds.SCENARIO else None
        if source:
            offered = sides.of(source)
            self._form.choices = {**self._form.choices, "take_the_side": offered}
            self._form.data["take_the_side"] = offered[0]
        self._file, self._source = (name, contents), source

    def _read(self) -> WithNotes[Any] | None:
        options = self._form.value()
        if self._source:
            return sides.take(self._source, options.take_the_side, options.side)
        name, contents = self._file or ("The pasted text", self.text.encode())
        kinds.refuse_other_kinds(contents, name, "something to import", kinds.ROSTER, kinds.CHARACTER)
        if self._file:
            suffix = PurePath(name).suffix.lower()
            if suffix == ".ecg":
                return anathema.read(contents, name=name)
            if suffix == ".txt":
                return _read_text(disk.text(contents, name), options)
            return roster.read(contents, name, side=options.side)
        if not self.text.strip():
            return None
        if options.pasted_text_is == "spreadsheet_cells":
            return roster.read(self.text.encode(), side=options.side)
        return _read_text(self.text, options)

    def _read_with_cautions(self) -> WithNotes[Any] | None:
        reading, options = self._read(), self._form.value()
        if not reading:
            return None
        joins = isinstance(reading.value, Character) and options.joins != AS_SOLO
        if joins and options.post == "commander" and (old := self._commanders.get(options.joins)):
            leaving = old.name or "its commander"
            caution = f"She takes the place of {leaving}, who leaves {options.joins} and the battle."
        elif not joins and self._on_a_map and not _all_placed(reading.value):
            caution = "Newcomers start off the map. Press Place, at the foot of the map, for each."
        else:
            return reading
        return replace(reading, notes=[caution, *reading.notes])

    def _body(self) -> Markup:
        try:
            reading, trouble = self._read_with_cautions(), ""
        except ExaltedError as error:
            reading, trouble = None, str(error)
        leads = Markup()
        if reading and isinstance(reading.value, Character):
            leads = self._form.controls("joins", *(["post"] if self._form.accepted().joins != AS_SOLO else []))
        elif self._source:
            leads = self._form.controls("take_the_side")
        controls, source = self._form.controls("side", "pasted_text_is"), self._file and self._file[0]
        return Markup(
            macros("workbench").importing(controls, self.text, limits.FILE_BYTES, source, reading, trouble, leads)
        )

    def _accept(self) -> None:
        reading, options = self._read_with_cautions(), self._form.value()
        if not reading:
            raise FileError("Paste some text, or choose a file, first.")
        if not isinstance(person := reading.value, Character):
            self._add(reading.value if self._source else [*map(_on_best, reading.value)], reading.notes)
        elif options.joins == AS_SOLO:
            self._add(
                [Solo.parse({"name": "Hero", "tactic": "best", **person.plain(), "side": options.side})], reading.notes
            )
        else:
            self._appoint(options.joins, person, options.post, reading.notes)
        self.text = ""


def _read_text(text: str, options: _Options) -> WithNotes[Any]:
    if options.pasted_text_is == "a_character" or (options.pasted_text_is is None and character.is_character(text)):
        return character.read(text)
    return statblock.read_all(text, side=options.side)

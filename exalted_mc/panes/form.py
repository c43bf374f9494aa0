"""A model being typed in. A wrong value stays in view with its reason, and never holds back the right ones."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from secrets import token_hex
from typing import Any, Generic, TypeVar

from markupsafe import Markup
from pydantic import ValidationError

from exalted_mc.english import capital
from exalted_mc.errors import ExaltedError, ScenarioError
from exalted_mc.model import Model
from exalted_mc.model.base import cause_of, unique_name
from exalted_mc.views.controls import Control, tables_of, typed
from exalted_mc.views.forms import PRESETS, FormView, Path

M = TypeVar("M", bound=Model)
Data = dict[str, Any]
_BLANKS: dict[str, Data] = {
    "Charm": {"name": "Charm", "type": "supplemental"},
    "Effect": {"name": "Effect"},
    "Specialty": {"name": "Specialty", "ability": "melee"},
    "Spell": {"name": "Spell"},
}


class Form(Generic[M]):
    """Its controls send `do(*call, change, path, value)`, and the handler passes those last three to `change`.

    `data` is all that has been typed, right or wrong. `choices` limits some keys to known values, and `unused` hides
    keys that cannot matter. `check` refuses, with an ExaltedError, a value that the model alone would allow.
    """

    def __init__(
        self,
        model: type[M],
        data: Mapping[str, Any],
        call: tuple[Any, ...] = ("form",),
        choices: Mapping[str, Sequence[Any]] | None = None,
        *,
        unused: Collection[str] = (),
        check: Callable[[M], object] = lambda value: None,
    ) -> None:
        self.model, self.data, self.call = model, deepcopy(dict(data)), call
        self.choices, self.unused, self.check = choices or {}, unused, check
        self.last: Path = ()  # the control that was changed most recently
        self._accepted = deepcopy(self.data)  # the data without its mistakes
        self._source = deepcopy(self.data)  # the data before anything was typed
        self._focus: tuple[Path, str] | None = None

    def value(self) -> M:
        """All that has been typed. It raises a ScenarioError that names the control, while anything is wrong."""
        for path, cause in self.mistakes().items():
            place = ", ".join(control.label for control in self._controls_along(path))
            raise ScenarioError(f"{place}: {cause}" if place else cause)
        return self.model.parse(self.data)

    def accepted(self) -> M:
        """All that has been typed rightly. A control with a mistake counts as its last right value."""
        if self.data != self._accepted:
            self.mistakes()
        return self.model.parse(self._accepted)

    @property
    def left_out(self) -> bool:
        """Whether anything typed was wrong when the form was last read."""
        return self.data != self._accepted

    def mistakes(self) -> dict[Path, str]:
        """Accept whatever can be, and say what is wrong with the rest, by the control to show it beside."""
        faults = self._faults(self.data)
        if not faults:
            self._accepted = deepcopy(self.data)
            return {}
        if self._faults(self._accepted):  # it began wrong, so there are no right values to go back to
            return {self._control_at(place) or self.last: cause for place, cause in reversed(faults)}
        while True:  # accepting one change can make another right, as with soak and armor soak
            before, found = self._accepted, {}
            for path in list(_differences(before, self.data)):
                trial = _with_part(self._accepted, self.data, path)
                if faults := self._faults(trial):
                    place, cause = faults[0]
                    found[self._control_at(place if place[: len(path)] == path else path)] = cause
                else:
                    self._accepted = trial
            if self._accepted is before:
                return found

    def keep_mistakes_of(self, old: "Form[M]") -> None:
        """Take over what is wrongly typed in another form, under the keys on which the two otherwise agree."""
        accepted = old.accepted().plain()
        for key in {str(path[0]) for path in old.mistakes() if path}:
            if key in old.data and self.data.get(key) == accepted.get(key):
                self.data[key], self.last = deepcopy(old.data[key]), old.last

    def follow(self, source: Mapping[str, Any]) -> None:
        """What the form was filled from has changed. So does every value that has not been typed over."""
        old, self._source = self._source, deepcopy(dict(source))
        self.data, self._accepted = (_following(old, self._source, each) for each in (self.data, self._accepted))

    def _faults(self, data: Data) -> list[tuple[Path, str]]:
        try:
            self.check(self.model.model_validate(data))
        except ValidationError as error:
            return [(each["loc"], capital(cause_of(each))) for each in error.errors()]
        except ScenarioError as error:
            return [((), capital(error.cause or str(error)))]
        except ExaltedError as error:
            return [((), str(error))]
        return []

    def _controls_along(self, path: Sequence[str | int]) -> list[Control]:
        """The tables that a path goes through, and the control that it ends at."""
        tables, table = tables_of(self.model), self.model.__name__
        controls = []
        for step in path:
            if isinstance(step, str) and (control := tables.get(table, {}).get(step)):
                controls.append(control)
                table = control.table
        return controls

    def _control_at(self, place: Path) -> Path:
        """A place may go on past its control, to an item of a list or to pydantic's name for part of a union."""
        controls = self._controls_along(place)
        while place and not (controls and place[-1] == controls[-1].key):
            place = place[:-1]
        return place

    @property
    def drawing(self) -> FormView:
        view = FormView(tables_of(self.model), self.model.__name__, self.data, self.call, self.choices)
        # Nothing is marked as wrong until the user has touched the form.
        return view._replace(mistakes=self.mistakes() if self.last else {}, focus=self._focus, unused=self.unused)

    def controls(self, *keys: str) -> Markup:
        return self.drawing.controls(keys)

    def whole(self, skip: Iterable[str] = ()) -> Markup:
        """Every key but these, with the rarer ones folded away."""
        return self.drawing.whole(skip)

    def change(self, change: str, path: Sequence[Any], value: Any = None) -> None:
        """Do what a control asks: "set" a key, "add" or "remove" a table, "pick" a name, or make Morale "perfect".

        The path of a "pick" ends with the name, and that of a "remove" from a list ends with the row. To "combine" is
        to pick in one of several lists, and its path ends with a pair of the row and the name.
        """
        has_item = change in ("pick", "combine") or isinstance(path[-1], int)
        where, item = (tuple(path[:-1]), path[-1]) if has_item else (tuple(path), None)
        controls, table = self._controls_along(where), _table_at(self.data, where[:-1])
        if table is None or not controls or controls[-1].key != where[-1]:
            return  # the control outlived its row
        control = controls[-1]
        old = table.get(control.key) or []
        new: Any
        if change == "set":
            options = self.choices.get(control.key, control.options) if table is self.data else control.options
            new = typed(control, value, options)
            if where[-3:-2] == ("charms",) and control.key == "name":
                self._accept_charm_name(where, new)
        elif change == "perfect":
            new = "perfect" if value else None
        elif change == "pick":
            new = _picked(old, item, value)
        elif change == "combine":
            new = _combined(old, path[-1], value)
        elif change == "add":
            new = (
                [*old, _new_table(control, value, old)] if control.kind == "tables" else _new_table(control, value, [])
            )
        elif item is None:
            new = None
        else:
            new = [row for place, row in enumerate(old) if place != item]
            self._accept_removal(where, item)
        if new is None or (new == [] and change != "pick"):  # no ticks is too few, rather than a missing key
            table.pop(control.key, None)
        else:
            table[control.key] = new
        self.last = where
        replaces_control = change == "remove" or (change == "add" and control.kind == "table")
        self._focus = (where, token_hex(4)) if replaces_control else None

    def _accept_removal(self, where: Path, row: int) -> None:
        """Take the row out of the accepted data too, so that the rows after it still pair up with those typed."""
        trial = deepcopy(self._accepted)
        rows = (_table_at(trial, where[:-1]) or {}).get(str(where[-1]), [])
        if where[-1] == "charms" and row < len(rows):
            for data in (trial, self.data):
                _follow_charm(_table_at(data, where[:-1]), rows[row].get("name"), None)
        del rows[row : row + 1]
        if not self._faults(trial):
            self._accepted = trial

    def _accept_charm_name(self, where: Path, name: Any) -> None:
        """A Charm and the Combos that name it change together, since either change alone would be refused."""
        self.mistakes()
        trial = deepcopy(self._accepted)
        if name and (charm := _table_at(trial, where[:-1])):
            old, charm["name"] = charm.get("name"), name
            _follow_charm(_table_at(trial, where[:-3]), old, name)
            if not self._faults(trial):
                self._accepted = trial
                _follow_charm(_table_at(self.data, where[:-3]), old, name)


def _follow_charm(person: Data, old: str, new: str | None) -> None:
    """Give a Charm its new name in a character's lists of Charms or, with None, take it out of them."""

    def followed(names: Sequence[str]) -> list[str]:
        return [each for name in names if (each := new if name == old else name)]

    if "join_charms" in person:
        person["join_charms"] = followed(person["join_charms"])
    if "combos" in person:  # one that has lost all but one Charm is no Combo
        person["combos"] = [followed(combo) for combo in person["combos"] if new or old not in combo or len(combo) > 2]


def _picked(names: Sequence[str], name: Any, ticked: bool) -> list[str]:
    return [other for other in names if other != name] + ([name] if ticked else [])


def _combined(rows: Sequence[Sequence[str]], pair: Sequence[Any], ticked: bool) -> list[Sequence[str]]:
    """A pick past the last row starts another, and a row with nothing picked goes."""
    row, name = min(pair[0], len(rows)), pair[1]
    changed = [_picked(names, name, ticked) if place == row else names for place, names in enumerate([*rows, []])]
    return [names for names in changed if names]


def _new_table(control: Control, preset: str, others: Sequence[Data]) -> Data:
    """A preset or a blank, with a name that no other row has."""
    found = PRESETS.get(control.table, {}).get(preset)
    table = found.plain() if found else dict(_BLANKS.get(control.table, {}))
    if "name" in table:
        table["name"] = unique_name(table["name"], (str(other.get("name")) for other in others))
    return table


def _table_at(data: Any, path: Path) -> Any:
    """What is at the end of a path, or None if the path leads nowhere."""
    try:
        for step in path:
            data = data[step]
    except (KeyError, IndexError):
        return None
    return data


def _following(old: Any, new: Any, typed: Any) -> Any:
    """The new data, with whatever was typed over the old. Nothing is kept of a table that has gone."""
    if typed == old or (isinstance(old, dict) and new is None):
        return deepcopy(new)
    if not all(isinstance(each, dict) for each in (old, new, typed)):
        return typed
    values = {key: _following(old.get(key), new.get(key), typed.get(key)) for key in {**typed, **new}}
    return {key: value for key, value in values.items() if value is not None}


def _differences(old: Any, new: Any, path: Path = ()) -> Iterator[Path]:
    """The smallest parts in which two forms' data differ: single keys, and the next row added to a list."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**new, **old}:
            yield from _differences(old.get(key), new.get(key), (*path, key))
    elif _is_rows(old) and _is_rows(new) and len(old) <= len(new):
        for place, (old_row, new_row) in enumerate(zip(old, new, strict=False)):
            yield from _differences(old_row, new_row, (*path, place))
        if len(old) < len(new):
            yield (*path, len(old))
    else:
        yield path


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(row, dict) for row in value)


def _with_part(data: Data, source: Data, path: Path) -> Data:
    """A copy of the data, with one of its `_differences` taken from the source."""
    data = deepcopy(data)
    holder, part = _table_at(data, path[:-1]), deepcopy(_table_at(source, path))
    if isinstance(holder, list):
        holder.append(part)
    elif part is None:
        holder.pop(path[-1], None)
    else:
        holder[path[-1]] = part
    return data

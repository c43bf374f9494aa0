"""The Workbench's Armies tab: who is in the scenario, and the rules that they fight under."""

from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from traitlets import Instance, observe

from exalted_mc.battle.recasting import NOBODY, Recast, Renamed, recast, renamed_by
from exalted_mc.battle.setup import starting_state
from exalted_mc.english import listing
from exalted_mc.errors import ExaltedError, ScenarioError
from exalted_mc.model import Character, Crowd, Rulings, Scenario, Solo, Unit
from exalted_mc.model.base import unique_name
from exalted_mc.panes.form import Form
from exalted_mc.rules.common import headcount, starting
from exalted_mc.views import theme
from exalted_mc.views.html import macros
from exalted_mc.widgets.builder.editor import SheetEditor, Surroundings
from exalted_mc.widgets.builder.sheet_form import SheetForm
from exalted_mc.widgets.toolkit.base import BaseWidget
from exalted_mc.widgets.workbench.ground_map import GroundMap
from exalted_mc.widgets.workbench.import_dialog import Importer
from exalted_mc.widgets.workbench.purpose_editor import PurposeEditor

Member = Unit | Solo | Crowd
_SETTINGS = ("name", "rules", "weather", "description", "sides")
_TABLES = {"units": Unit, "solos": Solo, "crowds": Crowd}
_BLANKS: dict[str, tuple[type[Member], dict[str, Any]]] = {
    "unit": (Unit, {"magnitude": 3, "drill": 1, "tactic": "best"}),
    "solo": (Solo, {"tactic": "best"}),
    "crowd": (Crowd, {"troops": 100}),
}


def members(scenario: Scenario) -> list[Member]:
    return [*scenario.units, *scenario.solos, *scenario.crowds]


def with_members(scenario: Scenario, everyone: Sequence[Member], renamed: Renamed = NOBODY) -> Recast:
    """A named target follows a change of name, and lapses if it is no longer an enemy."""
    sides = {one.name: one.side for one in everyone}

    def retargeted(one: Member) -> Member:
        if isinstance(one, Crowd) or one.target is None:
            return one
        target = renamed.combatants.get(one.target, one.target)
        return one.replace(target=target if sides.get(target, one.side) != one.side else None)

    tables = {key: [retargeted(one) for one in everyone if isinstance(one, kind)] for key, kind in _TABLES.items()}
    return recast(scenario, renamed, **tables)


def _names(scenario: Scenario) -> list[str]:
    return [*(one.name for one in members(scenario)), *(each.name for each in scenario.conditions)]


def _detail(one: Member) -> str:
    if isinstance(one, Unit):
        return f"Magnitude {headcount.size(one)[0]} · Drill {one.drill}"
    return f"crowd of {one.troops:,}" if isinstance(one, Crowd) else f"solo · {one.nature}"


def _marks(one: Member) -> list[str]:
    return [key for key in ("secret", "hidden", "bystander") if getattr(one, key, False)]


class _Earlier(NamedTuple):
    """What Undo change goes back to."""

    scenario: Scenario
    chosen: str | None
    typed: dict[str, SheetForm]


class Armies(BaseWidget):
    scenario = Instance(Scenario)

    def __init__(self, scenario: Scenario) -> None:
        super().__init__("emc-armies")
        self._chosen: str | None = None
        self._typed: dict[str, SheetForm] = {}  # by name, for each member that has been shown
        self._earlier: deque[_Earlier] = deque(maxlen=100)
        self._own: Scenario | None = None  # the latest scenario that this tab made
        self._importer: Importer | None = None  # the latest, whose text outlasts a dialog closed by mistake
        self._settings = self._panel(form=self._edit_settings, rulings=self._edit_rulings)
        self._purpose = PurposeEditor(self._panel, lambda: self.scenario, self._recast, self._open)
        self._sides = self._panel("emc-columns", choose=self._choose)
        self._tools = self._panel(
            "emc-stack",
            add=self._add_blank,
            importer=self._import,
            clone=self._clone,
            remove=self._remove,
            undo=self._undo,
        )
        self._builder = SheetEditor(self._panel, self._member_edited)
        self._builder.add_class("emc-builder")
        self._map = GroundMap(self._guarded, lambda: self.scenario, self._change)
        self._lay_out(self._settings, self._map.widget, self._purpose.widget, self._sides, self._tools, self._builder)
        self.scenario = scenario

    @property
    def mistyped(self) -> list[str]:
        """Those whose forms hold a wrong value, which the scenario therefore lacks."""
        return [name for name, typed in self._typed.items() if typed.form.left_out]

    @property
    def _member(self) -> Member | None:
        return next((one for one in members(self.scenario) if one.name == self._chosen), None)

    def _change(self, scenario: Scenario, chosen: str | None = None, typed: SheetForm | None = None) -> None:
        """Make a change that can be undone. `typed` is the form of the member who is then chosen."""
        if scenario == self.scenario:
            self._draw()
            return
        self._earlier.append(_Earlier(self.scenario, self._chosen, dict(self._typed)))
        self._chosen = chosen or self._chosen
        if chosen and typed:
            self._typed[chosen] = typed
        self._own = scenario
        self.scenario = scenario

    def _recast(self, change: Recast, chosen: str | None = None, typed: SheetForm | None = None) -> None:
        if change.scenario.sides != self.scenario.sides:  # a side's look has followed its name
            self._form.data["sides"] = [look.plain() for look in change.scenario.sides]
        self._change(change.scenario, chosen, typed)
        if change.dropped:
            self._say("\n".join([*change.dropped, "Undo change takes that back."]))

    def _undo(self) -> None:
        if self._earlier:
            self._own, self._chosen, self._typed = self._earlier.pop()
            self._start_forms(self._own)
            self.scenario = self._own

    def _with_settings(self, settings: Scenario) -> Scenario:
        return self.scenario.replace(**{key: getattr(settings, key) for key in _SETTINGS})

    def _edit_settings(self, *change: Any) -> None:
        self._form.change(*change)
        # Rules that are refused do not stay in their menu, where they would pass for those in use.
        if refusal := self._form.mistakes().get(("rules",)):
            self._form.change("set", ["rules"], self.scenario.rules)
            self._draw()
            raise ScenarioError(refusal)
        self._change(self._with_settings(self._form.accepted()))

    def _edit_rulings(self, *change: Any) -> None:
        self._rulings.change(*change)
        self._change(self.scenario.replace(rulings=self._rulings.accepted()))

    def _choose(self, name: str) -> None:
        self._chosen = name
        self._draw()

    def _with_chosen(self, new: Member) -> Recast:
        everyone = [new if one.name == self._chosen else one for one in members(self.scenario)]
        if (old := self._member) and not isinstance(old, Crowd) and not isinstance(new, Crowd):
            return with_members(self.scenario, everyone, renamed_by(self.scenario, old, new))
        return with_members(self.scenario, everyone)

    def _member_edited(self) -> None:
        if typed := self._typed.get(self._chosen or ""):
            self._recast(self._with_chosen(typed.sheet), typed.sheet.name, typed)

    def _add(self, new: Sequence[Member], notes: Sequence[str] = ()) -> None:
        """A name that is taken gains a number, and a side is written as it already is."""
        everyone = members(self.scenario)
        for one in new:
            name = unique_name(one.name, [*_names(self.scenario), *(other.name for other in everyone)])
            side = next((other.side for other in everyone if other.side.casefold() == one.side.casefold()), one.side)
            everyone.append(one.replace(name=name, side=side))
        self._take_in(with_members(self.scenario, everyone), everyone[-1].name, notes)

    def _take_in(self, change: Recast, chosen: str, notes: Sequence[str]) -> None:
        self._change(change.scenario, chosen)
        if shown := [*change.dropped, *notes[:12], *["…"] * (len(notes) > 12)]:
            self._say("\n".join(["Added. Please check:", *shown]))

    def _side_for_newcomer(self) -> str:
        """The side of the chosen member, except that the second member is the first one's enemy."""
        sides = {one.side for one in members(self.scenario)}
        if len(members(self.scenario)) == 1:
            return "Enemies" if "Enemies" not in sides else "Heroes"
        return self._member.side if self._member else "Heroes"

    def _add_blank(self, kind: str) -> None:
        model, keys = _BLANKS[kind]
        self._add([model.parse({"name": f"New {kind}", "side": self._side_for_newcomer(), **keys})])

    def _clone(self) -> None:
        if member := self._member:
            clone = member.replace(name=unique_name(member.name, _names(self.scenario)))
            change = with_members(self.scenario, [*members(self.scenario), clone])
            self._recast(change, clone.name, self._typed[member.name].clone(clone))

    def _remove(self) -> None:
        self._recast(with_members(self.scenario, [one for one in members(self.scenario) if one is not self._member]))

    def _appoint(self, name: str, person: Character, post: str, notes: Sequence[str]) -> None:
        def joined(unit: Unit) -> Unit:
            if post == "commander":
                return unit.replace(commander=person)
            return unit.replace(characters=[*unit.characters, person.replace(role=post)])

        units = [joined(unit) if unit.name == name else unit for unit in self.scenario.units]
        self._take_in(recast(self.scenario, units=units), name, notes)

    def _import(self) -> None:
        text = self._importer.text if self._importer else ""
        self._importer = Importer(self.scenario, self._side_for_newcomer(), self._add, self._appoint, text)
        self._open(self._importer.dialog)

    @observe("scenario")
    def _follow(self, _change: object) -> None:
        scenario = self.scenario
        if scenario is not self._own:  # it was opened, or changed elsewhere, so the past here is not its past
            self._earlier.clear()
            self._typed, self._own = {}, None
            self._map.start(scenario)
            self._start_forms(scenario)
        names = {one.name for one in members(scenario)}
        self._typed = {name: typed for name, typed in self._typed.items() if name in names}
        self._draw()

    def _start_forms(self, scenario: Scenario) -> None:
        self._form = Form(Scenario, scenario.model_dump(mode="json", include=set(_SETTINGS)), check=self._with_settings)
        self._rulings = Form(Rulings, scenario.rulings.plain(), ("rulings",))

    def _draw(self) -> None:
        scenario, drawn, everyone = self.scenario, macros("workbench"), members(self.scenario)
        if not self._member:
            self._chosen = everyone[0].name if everyone else None
        main, rest = self._form.controls(*_SETTINGS[:2]), self._form.controls(*_SETTINGS[2:])
        self._settings.show(drawn.settings(main, rest, self._rulings.whole()))
        self._map.draw()
        self._purpose.draw()

        sides = tuple(dict.fromkeys(one.side for one in everyone))
        colours, lists = theme.palette(sides, scenario.sides), {}
        self._builder.layout.display = None if self._member else "none"
        if member := self._member:  # first, since drawing may load its form afresh
            self._draw_member(member, colours[member.side], sides)
        for side in sides:
            listed = [(one.name, _detail(one), _marks(one)) for one in everyone if one.side == side]
            lists[side] = macros("builder").side(side, colours[side], listed, self._chosen, self.mistyped)
        self._sides.show_keyed(lists)

        kinds = ["solo"] if scenario.rules == "personal" else list(_BLANKS)
        trouble = _trouble(scenario)
        self._tools.show(
            drawn.tools(kinds, self._chosen, bool(self._earlier)),
            macros("common").note(trouble, "warn") if trouble else None,
        )

    def _draw_member(self, member: Member, colour: str, sides: Sequence[str]) -> None:
        scenario = self.scenario
        if member.name not in self._typed:
            self._typed[member.name] = SheetForm(member, self._with_chosen)
        typed = self._typed[member.name]
        if typed.sheet != member:
            typed.catch_up(member)
        others = [one for one in members(scenario) if one is not member]
        enemies = [one.name for one in others if one.side != member.side and not isinstance(one, Crowd)]
        names = [name for name in _names(scenario) if name != member.name]
        self._builder.show(typed, Surroundings(scenario.rules, scenario.rulings, colour, sides, names, enemies))


def _trouble(scenario: Scenario) -> str:
    """Why it cannot be fought, or else which characters will gain a number because their names are taken."""
    try:
        state = starting_state(scenario)
    except ExaltedError as error:
        return str(error)
    numbered = [
        f"{person.name} of {unit.name} will be {name}"
        for unit in scenario.units
        for (_, person), name in zip(starting.posts(unit), state[unit.name].holds, strict=True)
        if person.name not in (None, name)
    ]
    return f"Names must differ in battle, so {listing(numbered)}." if numbered else ""

"""Copying a battle or a scenario without certain names. `secrecy` decides whose, and is the one to call."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import fields, replace
from functools import partial
from typing import Any, TypeVar, cast

from exalted_mc.battle import edits, recasting, sheets, veil
from exalted_mc.battle.battle import Battle
from exalted_mc.battle.dice import DiceSource
from exalted_mc.battle.history import Entry, Frame, Task
from exalted_mc.battle.journal import Journal
from exalted_mc.engine import story
from exalted_mc.engine.events import Event
from exalted_mc.engine.next_state import NextState
from exalted_mc.engine.orders import NAMING_KEYS, Flurry, Plan
from exalted_mc.engine.state import Combatant, State
from exalted_mc.model import Condition, Model, Scenario, Unit
from exalted_mc.model.looks import Side
from exalted_mc.rules.common import characters, starting

M = TypeVar("M", bound=Model)

# The keys of a model, at any depth, that refer to a combatant, a crowd or a side. Add any new one here.
REFERENCE_KEYS = frozenset({*NAMING_KEYS, "against", "side", "defeat", "who", "reach", "escape"}) - {"name"}
# The keys of a model that are the Storyteller's alone.
PRIVATE_KEYS = frozenset({"notes", "secret"})
# The keys of a sheet that say what it means to do, which its enemies do not see.
INTENT_KEYS = ("tactic", "target", "spring_at", "spring_on")
# Every field of a Combatant or a State is searched for names, except these. A new field is covered unasked.
NOT_SEARCHED = frozenset(
    {"sheet", "status", "post", "used", "lasting", "ruleset", "combatants", "crowds", "conditions"}
)


class Redactor:
    """Copies the parts of a battle without the unseen. If `veiled`, the side's enemies lose their numbers too."""

    def __init__(self, unseen: frozenset[str], side: str | None, all_names: set[str], veiled: bool = False) -> None:
        self.unseen, self.side, self.all_names, self.veiled = unseen, side, all_names, veiled
        self._seen_in_any_case = {name.casefold() for name in all_names - unseen}
        self._telltale_words = _folded(unseen) - _folded(all_names - unseen)
        # Most sheets and combatants do not change from tick to tick, so each is copied once. The original is kept
        # beside its copy so that its id is not used again.
        self._copies: dict[int, tuple[object, Any]] = {}
        self._told: dict[Entry, tuple[Entry, State]] = {}  # each entry's copy, and the state seen after it

    def refers_to_unseen(self, value: object) -> bool:
        if isinstance(value, str):
            return value in self.unseen
        if isinstance(value, tuple | frozenset):
            return any(map(self.refers_to_unseen, value))
        if isinstance(value, Side):
            return value.name.casefold() not in self._seen_in_any_case
        if isinstance(value, Flurry):
            return self.refers_to_unseen(value.actions)
        if isinstance(value, Model):
            return any(self.refers_to_unseen(item) for key, item in value if key in REFERENCE_KEYS)
        return False

    def without_unseen(self, value: Any, default: Any) -> Any:
        """A collection loses the items that refer to the unseen. Any other such value goes back to its default."""
        if not self.refers_to_unseen(value):
            return value
        if type(value) in (tuple, frozenset):
            return type(value)(item for item in value if not self.refers_to_unseen(item))
        return default

    def model(self, model: M) -> M:
        """Copy a model without its private keys or its references to the unseen, at any depth."""
        changes = {}
        for key, value in model:
            default = type(model).model_fields[key].default
            if key in PRIVATE_KEYS:
                changes[key] = default
            elif isinstance(value, Model):
                changes[key] = self.model(value) if self._can_stay(value) else default
            elif isinstance(value, tuple) and value and isinstance(value[0], Model):
                changes[key] = tuple(self.model(item) for item in value if self._can_stay(item))
            elif key in REFERENCE_KEYS:
                changes[key] = self.without_unseen(value, default)
        return model.model_copy(update=changes)

    def _can_stay(self, model: Model) -> bool:
        """A table cannot stay if one of its required keys refers to the unseen."""
        if isinstance(model, Side):
            return not self.refers_to_unseen(model)
        required = [key for key, field in type(model).model_fields.items() if field.is_required()]
        return not any(self.refers_to_unseen(getattr(model, key)) for key in required if key in REFERENCE_KEYS)

    def _is_enemy(self, side: str) -> bool:
        return self.side not in (None, side)

    def _names_enemy(self, state: State, name: str | None) -> bool:
        return name is not None and name in state.combatants and self._is_enemy(state[name].side)

    def _sheet(self, sheet: Any) -> Any:
        if id(sheet) not in self._copies:
            copy = self.model(sheet)
            if self._is_enemy(sheet.side):
                known = type(sheet).model_fields
                copy = copy.model_copy(update={key: known[key].default for key in INTENT_KEYS if key in known})
                copy = veil.sheet(copy) if self.veiled else copy
            self._copies[id(sheet)] = sheet, copy
        return self._copies[id(sheet)][1]

    def _sheets(self, sheets: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(self._sheet(sheet) for sheet in sheets if sheet.name not in self.unseen)

    def _conditions(self, conditions: Iterable[Condition]) -> tuple[Condition, ...]:
        narrowed = (each.narrowed(lambda name: name not in self.unseen) for each in conditions)
        return tuple(each for each in narrowed if each and each.name not in self.unseen)

    def scenario(self, scenario: Scenario) -> Scenario:
        changes: dict[str, Any] = {key: self._sheets(getattr(scenario, key)) for key in ("units", "solos", "crowds")}
        conditions = self._conditions(scenario.conditions)
        changes |= recasting.still_fitting(scenario, conditions, (*changes["units"], *changes["solos"]))
        for key in ("name", "description"):
            if self._gives_away(getattr(scenario, key)):
                changes[key] = Scenario.model_fields[key].default
        return self.model(scenario.model_copy(update=changes))

    def _gives_away(self, prose: str) -> bool:
        words = " ".join(prose.casefold().split())
        return any(re.search(rf"(?<!\w){re.escape(name)}s?(?!\w)", words) for name in self._telltale_words)

    def combatant(self, one: Combatant) -> Combatant:
        if id(one) not in self._copies:
            changes = {
                key: self.without_unseen(getattr(one, key), default)
                for key, default in Combatant._field_defaults.items()
                if key not in NOT_SEARCHED
            }
            if self._is_enemy(one.side):
                changes["heading"] = None
            copy = one._replace(sheet=self._sheet(one.sheet), **changes)
            self._copies[id(one)] = one, veil.combatant(copy) if self.veiled and self._is_enemy(one.side) else copy
        return cast(Combatant, self._copies[id(one)][1])

    def state(self, whole: State) -> State:
        stepped_out = NextState(whole)
        for one in whole:
            if one.host in self.unseen and one.name not in self.unseen:
                stepped_out.step_out(one.name, whole.outermost(one).status)
        seen = {one.name: self.combatant(one) for one in stepped_out.state if one.name not in self.unseen}
        changes = {
            field.name: self.without_unseen(getattr(whole, field.name), field.default)
            for field in fields(whole)
            if field.name not in NOT_SEARCHED
        }
        changes["conditions"] = self._conditions(whole.conditions)
        state = replace(whole, combatants=seen, crowds=self._sheets(whole.crowds), **changes)
        for name, one in seen.items():
            if one.holds != whole[name].holds:  # an unseen commander's health levels go with her
                seen[name] = one._replace(health=min(one.health, characters.full_health(state, one)))
        return state

    def _events(self, entry: Entry, before: State, after: State) -> Iterator[Event]:
        """An edit's line and a refusal's reason can quote anything, so those are written again."""
        for event in entry.events:
            if entry.task.verb == "edit" and event.kind == "edit":
                if event.unit not in self.unseen and (changes := _changes(before, after, event.unit)):
                    yield event._replace(text=story.edited(event.unit, changes, ()).text, others=())
            elif entry.task.verb == "edit_condition" and event.kind == "edit":
                old, new = before.condition(event.unit), after.condition(event.unit)
                if old and new and old != new:
                    yield event._replace(text=_condition_edited(old, new), others=())
            elif event.kind == "void":
                if event.unit not in self.unseen:
                    yield event._replace(text=story.void_without_reason(event.unit).text, others=(), rolls=())
            elif self.unseen.isdisjoint(event.about):
                told = veil.event(event, partial(self._names_enemy, after)) if self.veiled else event
                if told:
                    yield told

    def _task(self, task: Task) -> Task:
        """A task without its dice. One that holds a sheet or names the unseen becomes an edit with no details."""
        details = tuple(task.details.values())
        if self.refers_to_unseen(details) or not all(isinstance(value, str | int | None) for value in details):
            return Task("edit")
        return Task(task.verb, task.details)

    def history(self, latest: Entry) -> Entry:
        """Copy the entries that have not been copied yet."""
        fresh: list[Entry] = []
        while latest not in self._told and latest.parent:
            fresh.append(latest)
            latest = latest.parent
        if latest not in self._told:
            first = _with_armies(self.state(latest.state), frozenset(), known_sides=())
            self._told[latest] = Entry(first), first
        seen, before = self._told[latest]
        for entry in reversed(fresh):
            after, verb = self.state(entry.state), entry.task.verb
            after = _with_armies(after, before.armies, before.sides if verb == "add" else after.sides)
            events = tuple(self._events(entry, before, after))
            if verb in ("join", "tick") or events or _differ(before, after):
                seen = Entry(after, seen, events, self._task(entry.task))
            before = after
            self._told[entry] = seen, after
        return seen

    def _is_own(self, state: State, name: str | None) -> bool:
        return name is not None and name in state.combatants and state[name].side == self.side

    def _plan(self, plan: Plan, state: State) -> Plan:
        def own(declared: Iterable[Any]) -> tuple[Any, ...]:
            return tuple(it for it in declared if self._is_own(state, it.name) and not self.refers_to_unseen(it))

        return Plan(*map(own, plan))

    def battle(self, battle: Battle) -> Battle:
        journal = battle.journal.copy()
        whole = journal.frame
        entry = self.history(whole.entry)
        frame = Frame(entry, self._plan(whole.plan, entry.state))
        # A side sees a waiting roll of the tick that it makes or that is made against it, and no other.
        if whole.task and whole.pending and whole.task.verb in ("join", "tick"):
            parties = (whole.pending.unit, whole.pending.target)
            if any(self._is_own(entry.state, name) for name in parties) and not self.refers_to_unseen(parties):
                is_enemy = partial(self._names_enemy, entry.state)
                pending = veil.roll(whole.pending, is_enemy) if self.veiled else whole.pending
                is_ours = self._is_own(entry.state, whole.pending.unit)
                typed_before = tuple(each for each in whole.task.answers if is_ours and each.key == whole.key)
                frame = frame._replace(task=Task(whole.task.verb, answers=typed_before), pending=pending, key=whole.key)
        dice = DiceSource(0, self.without_unseen(journal.dice.manual, False), journal.dice.manual_kinds)
        if id(began := battle.scenario) not in self._copies:
            *_, first = whole.entry.back()
            units = tuple(self._without_unseen_characters(unit, first.state) for unit in began.units)
            self._copies[id(began)] = began, self.scenario(began.model_copy(update={"units": units}))
        return Battle.from_journal(self._copies[id(began)][1], Journal(dice, frame))

    def _without_unseen_characters(self, unit: Unit, first: State) -> Unit:
        """A character can be made secret in battle, where she may go by another name than on her unit's sheet."""
        seated = zip(starting.posts(unit), first[unit.name].holds, strict=True)
        kept = [(post, person) for (post, person), name in seated if name not in self.unseen]
        commander = next((person for post, person in kept if post == "commander"), None)
        others = tuple(person for post, person in kept if post != "commander")
        return unit.model_copy(update={"commander": commander, "characters": others})


def _with_armies(state: State, armies: frozenset[str], known_sides: Collection[str]) -> State:
    """Work out again which sides came to the battle with units, since an unseen unit must not count."""
    newcomers = {one.side for one in state if one.is_unit and one.side not in known_sides}
    return replace(state, armies=armies | newcomers)


def _folded(names: Iterable[str]) -> set[str]:
    return {name.casefold().removeprefix("the ") for name in names}


def _differ(before: State, after: State) -> bool:
    """Compare two states. An edit copies troops and position to the sheet, which alone is no difference."""
    if before.combatants.keys() != after.combatants.keys():
        return True
    if replace(before, combatants=after.combatants) != after:
        return True
    changed = [one for one in after if one is not before[one.name]]
    return any(one.standing() != before[one.name].standing() or _changes(before, after, one.name) for one in changed)


def _changes(before: State, after: State, name: str) -> list[str]:
    """What is different about one combatant, in the words of an edit."""
    old, new = _editable_values(before, before[name]), _editable_values(after, after[name])
    return [edits.change_in_words(key, value) for key, value in new.items() if value != old[key]]


def _condition_edited(old: Condition, new: Condition) -> str:
    only_switched = old.model_copy(update={"active": new.active}) == new
    return (story.condition_switched(new.name, new.active) if only_switched else story.condition_changed(new.name)).text


def _editable_values(state: State, one: Combatant) -> dict[str, object]:
    values = dict(sheets.sheet_of(state, one))
    for key in (*edits.COUNTS, *edits.FLAGS, *(() if one.is_unit else edits.ESSENCE)):
        values[key] = one.hull if key == "hull_health" else getattr(one, key)
    return values

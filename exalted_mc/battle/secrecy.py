"""A battle or a scenario as the players may see it. Everything that goes to them is made from `seen_by`."""

from collections.abc import Collection, Sequence
from typing import TypeVar, cast

from exalted_mc.battle import setup, sheets
from exalted_mc.battle.battle import Battle
from exalted_mc.battle.redactor import Redactor
from exalted_mc.engine import story
from exalted_mc.engine.state import State
from exalted_mc.errors import ExaltedError, brief, suggest
from exalted_mc.model import Model, Scenario
from exalted_mc.rules.common import crowds

Source = TypeVar("Source", bound=Scenario | Battle)
NO_SIDE = ""


def seen_by(
    source: Source, side: str | None = None, *, also_secret: Collection[str] = (), reveal_arrived: bool = False
) -> Source:
    """Return a battle or a scenario as one side may see it, or as all the players may if no side is given.

    The result has no secret combatant or crowd, nothing that refers to one, and no notes. A side also sees no hidden
    enemy, and no enemy's tactic or target. A battle has no seed and no undo, and only the side's own orders.
    Whoever is unseen now is left out of the battle's whole past.

    `also_secret` names more to treat as secret. `reveal_arrived` shows the secrets that have stood openly on the field.
    """
    states = _states(source)
    if side is not None and side not in states[-1].sides:
        raise ExaltedError(f"There is no side {brief(side)}. {suggest(side, states[-1].sides)}")
    redactor = Redactor(_unseen_names(states, side, also_secret, reveal_arrived), side, _all_names(states))
    seen = redactor.battle(source) if isinstance(source, Battle) else redactor.scenario(source)
    return cast(Source, seen)


class Onlooker:
    """`seen_by` for a battle that is being played: each look copies only what has happened since the last.

    The side need not be in the battle. To `NO_SIDE`, everyone is an enemy. `veiled` hides the enemy's numbers.
    """

    def __init__(self, side: str, veiled: bool = False) -> None:
        self._redactor = Redactor(frozenset(), side, set(), veiled)

    def look(self, battle: Battle, also_secret: Collection[str] = ()) -> Battle:
        states, last = _states(battle), self._redactor
        unseen, names = _unseen_names(states, last.side, also_secret, reveal_arrived=False), _all_names(states)
        if (unseen, names) != (last.unseen, last.all_names):
            self._redactor = Redactor(unseen, last.side, names, last.veiled)
        return self._redactor.battle(battle)


def secret_names(armies: Scenario | None) -> set[str]:
    """The combatants and crowds that a scenario marks secret."""
    if armies is None:
        return set()
    fighters = {one.name for one in (*armies.units, *armies.solos) if one.secret}
    return fighters | {crowd.name for crowd in armies.crowds if crowd.secret}


def marked_since(source: Source, armies: Scenario | None) -> set[str]:
    """Those made secret in the armies after a battle began. Of the rest, its own sheets say who has been revealed."""
    return secret_names(armies) - secret_names(source.scenario if isinstance(source, Battle) else source)


def what_was_left_out(source: Source, seen: Source) -> list[str]:
    """Tell the Storyteller what `seen` lacks, in a line for each kind of thing."""
    whole, shown = _states(source)[-1], _states(seen)[-1]
    shown_crowds = {crowd.name for crowd in shown.crowds}
    secret = [one.name for one in whole if one.listed and one.name not in shown.combatants]
    secret += [crowd.name for crowd in whole.crowds if crowd.name not in shown_crowds]
    noted = [one.name for one in shown if one.listed and _has_notes(sheets.sheet_of(whole, whole[one.name]))]
    noted += [crowd.name for crowd in whole.crowds if crowd.name in shown_crowds and crowd.notes]
    aimed = [one.name for one in shown if one.sheet.target != whole[one.name].sheet.target]
    secret += [each.name for each in whole.conditions if not shown.condition(each.name)]
    secret += [f"the goal of {goal.side} to {story.aim_of(goal)}" for goal in whole.goals if goal not in shown.goals]
    kinds = {"as secret": secret, "the notes of": noted, "the target, which is secret, of": aimed}
    lines = [f"Left out {kind}: {', '.join(names)}." for kind, names in kinds.items() if names]
    for key in ("name", "description"):
        if getattr(_scenario_of(source), key) != getattr(_scenario_of(seen), key):
            lines.append(f"Left out the scenario's {key}, which names a secret.")
    return lines


def _has_notes(value: object) -> bool:
    if isinstance(value, Model):
        return any(bool(item) if key == "notes" else _has_notes(item) for key, item in value)
    return isinstance(value, tuple) and any(map(_has_notes, value))


def _scenario_of(source: Scenario | Battle) -> Scenario:
    return source if isinstance(source, Scenario) else source.scenario


def _states(source: Scenario | Battle) -> list[State]:
    """Every state that it has been in, the earliest first."""
    if isinstance(source, Scenario):
        return [setup.assemble(source)]
    return [entry.state for entry in source.journal.frame.entry.back()][::-1]


def _all_names(states: Sequence[State]) -> set[str]:
    names: set[str] = set()
    for state in states:
        names.update(state.combatants, state.sides)
        names.update(name for crowd in state.crowds for name in (crowd.name, crowd.side))
    return names


def _unseen_names(
    states: Sequence[State], side: str | None, also_secret: Collection[str], reveal_arrived: bool
) -> frozenset[str]:
    """The combatants, crowds and conditions to leave out, and the sides that have nobody else."""
    now = states[-1]
    unseen = {one.name for one in now if one.sheet.secret or one.name in also_secret}
    if reveal_arrived:
        unseen -= {name for name in unseen if any(_in_the_open(state, name) for state in states)}
    if side is not None:
        unseen |= {one.name for one in now if one.side != side and now.is_hidden(one)}

    # A character who has never taken the field herself is part of the unit that she came with.
    first_host = {one.name: one.host for state in reversed(states) for one in state}
    unseen |= {one.name for one in now if not one.listed and first_host[one.name] in unseen}

    # Troops who have fled are named after their unit, so they are seen when it is, unless marked secret themselves.
    fled_from = {crowds.fled_from(one): one.name for one in now if one.is_unit}
    marked = {*also_secret, *(crowd.name for crowd in states[0].crowds if crowd.secret)}
    every_crowd = {crowd.name: crowd for state in states for crowd in state.crowds}
    for name, crowd in every_crowd.items():
        is_secret = fled_from[name] in unseen if name in fled_from else crowd.secret
        if is_secret or name in marked:
            unseen.add(name)

    members = {(one.name, one.side) for state in states for one in state}
    members |= {(crowd.name, crowd.side) for crowd in every_crowd.values()}
    seen_sides = {its_side for name, its_side in members if name not in unseen}
    unseen |= {its_side for _, its_side in members} - seen_sides

    # A condition that is meant only for the unseen would give them away.
    every_condition = {each.name: each for state in states for each in state.conditions}
    unseen |= {name for name, each in every_condition.items() if not each.narrowed(lambda one: one not in unseen)}
    return frozenset(unseen)


def _in_the_open(state: State, name: str) -> bool:
    one = state.combatants.get(name)
    return one is not None and state.outermost(one).fighting and not state.is_hidden(one)

"""Changing who is in a scenario, when its conditions, goals and break points name them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from exalted_mc.engine import story
from exalted_mc.english import listing
from exalted_mc.model import Condition, Goal, Scenario, Solo, Unit
from exalted_mc.model.conditions import check_goal, sides_by_name
from exalted_mc.model.scenario import Shares


class Renamed(NamedTuple):
    """New names by their old ones. A side may share its name with a unit, so each kind has its own."""

    combatants: Mapping[str, str] = {}
    sides: Mapping[str, str] = {}
    conditions: Mapping[str, str] = {}


class Recast(NamedTuple):
    scenario: Scenario
    dropped: list[str]  # a sentence for each thing that could not stay as it was


NOBODY = Renamed()


def recast(scenario: Scenario, renamed: Renamed = NOBODY, **changes: Any) -> Recast:
    """`scenario.replace(**changes)`, with whatever names someone following a new name, or letting go of a lost one."""
    sheets = [*changes.get("units", scenario.units), *changes.get("solos", scenario.solos)]
    side_of, dropped = sides_by_name(sheets), list[str]()
    sides = set(side_of.values())

    conditions = []
    for old in changes.get("conditions", scenario.conditions):
        condition = _renamed_condition(old, renamed)
        if kept := _fitting_condition(condition, side_of):
            conditions.append(kept)
        if kept != condition:
            dropped.append(_loss_of_condition(condition, kept))

    goals = []
    for old in changes.get("goals", scenario.goals):
        goal = _renamed_goal(old, renamed)
        fitting = list(_fitting_goals([_shortened(goal, side_of)], conditions, sheets))
        goals += fitting
        if fitting != [goal]:
            dropped.append(_loss_of_goal(goal, next(iter(fitting), None)))

    shares = {renamed.sides.get(side, side): share for side, share in scenario.break_at.items()}
    dropped += [f"The break point of {side} is dropped." for side in shares if side not in sides]
    shares = {side: share for side, share in shares.items() if side in sides}
    return Recast(scenario.replace(**changes | {"conditions": conditions, "goals": goals, "break_at": shares}), dropped)


def still_fitting(scenario: Scenario, conditions: Sequence[Condition], sheets: Sequence[Unit | Solo]) -> dict[str, Any]:
    """Those of these conditions, and of a scenario's goals and break points, that make sense with only these sheets.

    A goal stays whole or goes: half of it would be another goal.
    """
    side_of = sides_by_name(sheets)
    kept = tuple(fitting for each in conditions if (fitting := _fitting_condition(each, side_of)))
    shares = Shares({side: share for side, share in scenario.break_at.items() if side in side_of.values()})
    return {"conditions": kept, "goals": tuple(_fitting_goals(scenario.goals, kept, sheets)), "break_at": shares}


def left_behind(conditions: Sequence[Condition], goals: Sequence[Goal], scenario: Scenario) -> list[str]:
    """A sentence for each of these that a scenario of survivors lacks. A side that has gone needs no goal."""
    kept = {each.name for each in scenario.conditions}
    sides = {one.side for one in (*scenario.units, *scenario.solos)}
    lost_goals = [goal for goal in goals if goal.side in sides and goal not in scenario.goals]
    return [
        *(_loss_of_condition(each, None) for each in conditions if each.name not in kept),
        *(_loss_of_goal(goal, None) for goal in lost_goals),
    ]


def _fitting_condition(condition: Condition, side_of: Mapping[str, str]) -> Condition | None:
    return condition.narrowed(side_of.__contains__, set(side_of.values()).__contains__)


def _fitting_goals(
    goals: Sequence[Goal], conditions: Sequence[Condition], sheets: Sequence[Unit | Solo]
) -> Iterator[Goal]:
    side_of, on_a_map = sides_by_name(sheets), any(sheet.position for sheet in sheets)
    for goal in goals:
        with suppress(ValueError):
            check_goal(goal, conditions, side_of, on_a_map)
            yield goal


def _shortened(goal: Goal, side_of: Mapping[str, str]) -> Goal:
    """A goal without those who have gone or changed sides, as long as each of its lists still names someone."""
    defeat = tuple(name for name in goal.defeat if side_of.get(name, goal.side) != goal.side)
    who = tuple(name for name in goal.who if side_of.get(name) == goal.side)
    return goal.model_copy(update={"defeat": defeat or goal.defeat, "who": who or goal.who})


def _loss_of_goal(goal: Goal, kept: Goal | None) -> str:
    fate = f"is now to {story.aim_of(kept)}" if kept else "is dropped"
    return f"The goal of {goal.side}, to {story.aim_of(goal)}, {fate}."


def _loss_of_condition(condition: Condition, kept: Condition | None) -> str:
    if not kept:
        return f"{condition.name} is dropped, since it was only for {listing(condition.units or condition.sides)}."
    keys = ("sides", "units", "inside")
    lost = [name for key in keys for name in getattr(condition, key) or () if name not in getattr(kept, key)]
    return f"{condition.name} no longer names {listing(list(dict.fromkeys(lost)))}."


def _following(names: Sequence[str], renamed: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(renamed.get(name, name) for name in names))


def _renamed_condition(condition: Condition, renamed: Renamed) -> Condition:
    keys = {
        "sides": _following(condition.sides, renamed.sides),
        "units": _following(condition.units, renamed.combatants),
        "inside": condition.inside and _following(condition.inside, renamed.combatants),
    }
    return condition.model_copy(update=keys)


def _renamed_goal(goal: Goal, renamed: Renamed) -> Goal:
    keys = {
        "side": renamed.sides.get(goal.side, goal.side),
        **{key: _following(getattr(goal, key), renamed.combatants) for key in ("defeat", "who")},
        **{key: renamed.conditions.get(getattr(goal, key), getattr(goal, key)) for key in ("reach", "escape")},
    }
    return goal.model_copy(update=keys)


def renamed_by(scenario: Scenario, old: Unit | Solo, new: Unit | Solo) -> Renamed:
    """The names that change when a sheet is edited: its own, its characters', and that of a side that it was all of."""
    names = {old.name: new.name}
    if isinstance(old, Unit) and isinstance(new, Unit) and len(old.characters) == len(new.characters):
        pairs = zip((old.commander, *old.characters), (new.commander, *new.characters), strict=True)
        names |= {was.name: now.name for was, now in pairs if was and now and was.name and now.name}
    everyone: list[Unit | Solo] = [*scenario.units, *scenario.solos]
    others = [one for one in everyone if one.name != old.name]
    namesakes = sides_by_name(others)  # two units may each have a character of one name
    names = {was: now for was, now in names.items() if was == old.name or was not in namesakes}
    is_alone = all(one.side not in (old.side, new.side) for one in others)
    return Renamed(names, {old.side: new.side} if is_alone else {})


def with_side_renamed(scenario: Scenario, old: str, new: str) -> Recast:
    """Everyone on a side, its look, and all that names it, under another name."""
    changes = {
        key: [one.replace(side=new) if one.side == old else one for one in getattr(scenario, key)]
        for key in ("units", "solos", "crowds")
    }
    looks = [look.replace(name=new) if look.name.casefold() == old.casefold() else look for look in scenario.sides]
    return recast(scenario, Renamed(sides={old: new}), sides=looks, **changes)

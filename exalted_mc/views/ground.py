"""The ground on the map: its areas, and the picture beneath them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import dist
from typing import NamedTuple

from markupsafe import Markup

from exalted_mc import geometry, limits
from exalted_mc.engine.state import Place, State
from exalted_mc.english import count, whole_yards
from exalted_mc.model import Condition
from exalted_mc.model.background import Background
from exalted_mc.rules.common import conditions, reach, terrain
from exalted_mc.views import theme
from exalted_mc.views.html import macros

_BOTTOM_FIRST = ("hill", "marsh", "woods", "river", None, "wall", "ford", "gate")
_COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")


class Patch(NamedTuple):
    """All that an area shows, so that an unchanged one is not drawn again."""

    condition: Condition
    remark: str
    in_force: bool
    breakable: bool
    goals: tuple[tuple[str, str], ...]  # what a side means to do here, and its colour
    chosen: bool


def as_text(places: Iterable[Place]) -> str:
    return " ".join(f"{round(x, 2)},{round(y, 2)}" for x, y in places)


def way_to(state: State, here: Place, there: Place) -> str:
    """A place as someone at the table would point to it: "140 yards north-east, to The ford"."""
    point = _COMPASS[round(reach.bearing(here, there) / 45) % len(_COMPASS)]
    way = f"{whole_yards(dist(here, there))} {point}"
    areas = [each for each in _bottom_first(state) if geometry.contains(each.area, there)]
    return f"{way}, to {areas[-1].name}" if areas else way


def _bottom_first(state: State) -> list[Condition]:
    return sorted((each for each in state.conditions if each.area), key=lambda each: _BOTTOM_FIRST.index(each.kind))


def _remark(state: State, condition: Condition) -> str:
    if not condition.active:
        return "off"
    if not conditions.in_force(state, condition):
        return f"from tick {condition.from_tick}" if state.tick < condition.from_tick else "ended"
    if condition.hull:
        return f"{count(condition.hull.health_levels, 'level')} left"
    if condition.kind == "gate":
        return "shut" if condition.blocks else "open"
    return ""


def _goals(state: State, condition: Condition) -> tuple[tuple[str, str], ...]:
    found = [
        (f"{goal.side} must {verb} {condition.name}", theme.colour(state, goal.side))
        for goal in state.goals
        for verb, name in (("reach", goal.reach), ("escape by", goal.escape))
        if name == condition.name
    ]
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=256)
def _drawn(patch: Patch) -> Markup:
    return Markup(macros("ground").area(patch, as_text(patch.condition.area)))


@lru_cache(maxsize=4)
def _image(url: str) -> Markup:
    return Markup(macros("ground").image(url))


def _worth_seeing(state: State, areas: Sequence[Condition], preparing: bool) -> Iterator[Place]:
    """What the map fits besides the armies: the ground among them, and every goal, ford and gate.

    An area far larger than the field, as a river may be, is shown only where it comes nearest.
    """
    middle, span = field(state)
    for each in areas:
        needed = preparing or each.kind in ("ford", "gate") or each.hull or _goals(state, each)
        among_them = all(dist(middle, corner) <= 0.6 * span for corner in each.area)
        if among_them or (needed and dist(*_extent(each.area)) <= 1.5 * span):
            yield from _extent(each.area)
        elif needed and not geometry.contains(each.area, middle):
            yield geometry.nearest_outside(each.area, middle)


def _extent(places: Sequence[Place]) -> tuple[Place, Place]:
    xs, ys = zip(*places, strict=True)
    return (min(xs), min(ys)), (max(xs), max(ys))


def _usual_field(state: State) -> int:
    """The yards across an empty map."""
    return 400 if state.ruleset.mass else 30


def field(state: State) -> tuple[Place, int]:
    """The middle of the armies, and the yards across them with some room to spare."""
    low, high = _extent([one.position for one in state if one.position and not one.gone] or [(0, 0)])
    middle = round((low[0] + high[0]) / 2), round((low[1] + high[1]) / 2)
    return middle, min(limits.YARDS, max(_usual_field(state), round(1.25 * dist(low, high))))


def layers(
    state: State, background: Background | None, chosen: str | None = None, preparing: bool = False
) -> dict[str, Markup]:
    """The parts that lie under the tokens. The picture is a part to itself, so that it is sent only once."""
    areas = _bottom_first(state)
    in_force = [each for each in areas if conditions.in_force(state, each)]
    usual, breakable = _usual_field(state), terrain.breakable(state)
    seen = list(_worth_seeing(state, areas if preparing else in_force, preparing))
    if preparing:
        (x, y), half = (background.centre, background.yards_across / 2) if background else ((0, 0), usual / 2)
        if background or sum(bool(one.position) for one in state) < 2:
            seen += [(x - half, y), (x + half, y)]
    parts = {"image": _image(background.image)} if background else {}
    parts["terrain"] = macros("ground").terrain(as_text(seen), usual if preparing else 0, background)
    for each in areas:
        looks = _remark(state, each), each in in_force, each in breakable, _goals(state, each), each.name == chosen
        parts[f"area {each.name}"] = _drawn(Patch(each, *looks))
    return parts

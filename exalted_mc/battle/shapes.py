"""Drawing on the map: the shape that a new piece of ground starts with, and the shapes that are refused."""

from collections.abc import Sequence
from dataclasses import replace
from math import cos, dist, sin, tau

from exalted_mc import geometry, limits
from exalted_mc.engine.state import State, need
from exalted_mc.errors import OrderError
from exalted_mc.geometry import Area, Place
from exalted_mc.model import Condition, Hull, conditions
from exalted_mc.model.base import unique_name
from exalted_mc.rules.common import terrain

KINDS = (*conditions.KINDS, None)
GATE_HULL = Hull(soak=6, health_levels=12)
_CROSSES = {"ford": "river", "gate": "wall"}


def _box(half_width: float, half_height: float) -> Area:
    return tuple((x * half_width, y * half_height) for x, y in ((-1, 1), (1, 1), (1, -1), (-1, -1)))


def _patch(*radii: float) -> Area:
    return tuple((r * sin(tau * n / len(radii)), r * cos(tau * n / len(radii))) for n, r in enumerate(radii))


# Sizes are shares of the ground in view. A river runs far past it, so that nobody walks round its end.
_BENDS = ((0, 3), (0.03, 0.36), (-0.02, 0.12), (0.02, -0.12), (-0.03, -0.36), (0, -3))
_SHAPES: dict[str | None, Area] = {
    "river": (*((x + 0.04, y) for x, y in _BENDS), *((x - 0.04, y) for x, y in reversed(_BENDS))),
    "wall": _box(0.018, 0.3),
    "ford": _box(0.08, 0.05),
    "gate": _box(0.03, 0.05),
    "hill": _patch(0.11, 0.13, 0.16, 0.13, 0.11, 0.13, 0.16, 0.13),
    "woods": _patch(0.15, 0.12, 0.15, 0.13, 0.16, 0.12, 0.14),
    "marsh": _patch(0.09, 0.15, 0.16, 0.1, 0.14, 0.17),
    None: _box(0.11, 0.11),
}


def new_ground(state: State, kind: str | None, centre: Place, yards: float) -> Condition:
    """A new condition of this kind, laid out in a view. A gate starts shut."""
    taken = [*state.combatants, *(each.name for each in state.conditions), *(each.name for each in state.crowds)]
    name = unique_name((kind or "area").title(), taken)
    condition = Condition.parse({"name": name, "kind": kind, "hull": GATE_HULL if kind == "gate" else None})
    return laid_out(state, condition, centre, yards)


def laid_out(state: State, condition: Condition, centre: Place, yards: float) -> Condition:
    """Give a condition the usual shape of its kind, near the centre of a view, and where it traps nobody."""
    others, trapped = [each for each in state.conditions if each.name != condition.name], _trapped(state)
    for area in _starting_areas(condition.kind, others, centre, yards):
        drawn = condition.replace(area=area)
        if _trapped(replace(state, conditions=(*others, drawn))) <= trapped:
            return drawn
    raise OrderError(f"There is no room for {condition.name} here. Zoom in, or pan to open ground.")


def reshaped(state: State, name: str, corners: Sequence[Place]) -> Condition:
    """The condition of this name with these corners, or a refusal in the words of the map."""
    if not (condition := state.condition(name)):
        raise OrderError(f"{name} is no longer on the map.")
    need(len(corners) >= 3, f"{name} needs at least three corners.")
    need(len(corners) <= limits.CORNERS, f"{name} cannot have more than {limits.CORNERS} corners.")
    area = tuple((round(x, 2), round(y, 2)) for x, y in corners)
    need(geometry.is_simple(area), f"{name} would cross itself, so it stays as it was.")
    return condition.replace(area=area)


def need_nobody_trapped(before: State, after: State) -> None:
    """Refuse a change that puts anyone inside what blocks. One who was there already holds nothing up."""
    for name in sorted(_trapped(after)):
        if name not in _trapped(before) or before[name].position != after[name].position:
            one = after[name]
            assert one.position
            what = terrain.in_the_way(after, one, one.position, one.position)
            raise OrderError(f"That would leave {name} inside {what}, so nothing has changed.")


def _trapped(state: State) -> set[str]:
    return {one.name for one in state if not one.gone and terrain.is_barred(state, one, one.position, one.position)}


def _starting_areas(kind: str | None, others: Sequence[Condition], centre: Place, yards: float) -> list[Area]:
    """Areas to try, the best first, for a view that is centred here and is this many yards across."""
    crossed = [each.area for each in others if each.area and each.kind and each.kind == _CROSSES.get(kind or "")]
    taken = [each.area for each in others if each.area and (each.kind == kind or not crossed)]
    steps = [(0, 0), *((side * far, y) for y in (0, 0.3, -0.3) for far in (0.17, 0.34, 0) for side in (1, -1))]
    found = []
    for east, north in steps:
        here = centre[0] + east * yards, centre[1] + north * yards
        area = _crossing(crossed, here, 0.05 * yards) or tuple(
            (here[0] + x * yards, here[1] + y * yards) for x, y in _SHAPES[kind]
        )
        found.append(tuple((_tidy(x, yards), _tidy(y, yards)) for x, y in area))
    return sorted(filter(geometry.is_simple, found), key=lambda area: geometry.overlaps(area, taken))


def _tidy(value: float, yards_in_view: float) -> float:
    return float(max(-limits.YARDS, min(limits.YARDS, round(value, 0 if yards_in_view > 150 else 2))))


def _crossing(areas: Sequence[Area], here: Place, half_width: float) -> Area | None:
    """A strip right across the nearest of these areas, where that is nearest."""
    if not areas:
        return None
    area = min(areas, key=lambda area: dist(here, geometry.nearest_outside(area, here)))
    x, y = bank = geometry.nearest_outside(area, here)
    if not (gap := dist(here, bank)):
        return None
    inward = (-1 if geometry.contains(area, here) else 1) / gap
    east, north = (x - here[0]) * inward, (y - here[1]) * inward
    far = 10 * half_width
    wet = geometry.stretches((bank, (x + east * far, y + north * far)), area)
    if not wet or (width := min(wet)[1]) > 0.99 * far:  # it would run along it, and not across
        return None
    near, beyond = -0.3 * half_width, width + 0.3 * half_width
    corners = (near, -half_width), (beyond, -half_width), (beyond, half_width), (near, half_width)
    return tuple((x + east * along - north * aside, y + north * along + east * aside) for along, aside in corners)


def fords_through_walls(conditions: Sequence[Condition]) -> list[tuple[str, str]]:
    """A ford is a gap in all that it lies across, which in a wall is seldom meant."""
    fords, walls = ([each for each in conditions if each.kind == kind and each.area] for kind in ("ford", "wall"))
    return [(ford.name, wall.name) for ford in fords for wall in walls if geometry.overlaps(ford.area, [wall.area])]

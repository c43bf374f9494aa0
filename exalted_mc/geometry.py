"""Areas and routes, in yards. shapely and networkx are imported on first use, so other battles never load them."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from itertools import pairwise
from math import dist
from typing import TYPE_CHECKING, Any

from exalted_mc import limits

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

Place = tuple[float, float]
Area = tuple[Place, ...]
CLEARANCE = 0.25  # yards that a route keeps from an obstacle
_LOCK = threading.RLock()


@contextmanager
def _one_thread_at_a_time() -> Iterator[None]:
    """The cached shapes are shared, and Python crashes if two threads use a prepared shape at once."""
    with _LOCK:
        yield


@lru_cache(maxsize=1024)
def _polygon(area: Area) -> "BaseGeometry":
    import shapely

    polygon = shapely.Polygon(area)
    shapely.prepare(polygon)
    return polygon


def _rounded(point: Sequence[float]) -> Place:
    return round(float(point[0]), 2), round(float(point[1]), 2)


def length(route: Sequence[Place]) -> float:
    return sum(dist(here, there) for here, there in pairwise(route))


@_one_thread_at_a_time()
def is_simple(area: Area) -> bool:
    """Whether these corners enclose some ground, with edges that never cross."""
    return bool(_polygon(area).is_valid and _polygon(area).area)


@lru_cache(maxsize=65_536)
@_one_thread_at_a_time()
def contains(area: Area, place: Place) -> bool:
    import shapely

    return bool(shapely.intersects_xy(_polygon(area), *place))


@_one_thread_at_a_time()
def overlaps(area: Area, others: Sequence[Area]) -> bool:
    return any(_polygon(area).intersects(_polygon(other)) for other in others)


@lru_cache(maxsize=1024)
@_one_thread_at_a_time()
def middle(area: Area) -> Place:
    """A place that is well inside an area, whatever its shape."""
    return _rounded(_polygon(area).representative_point().coords[0])


@lru_cache(maxsize=4096)
def nearest_outside(area: Area, place: Place) -> Place:
    """The place just outside an area that is nearest to this one."""
    return _nearest_on_edge(_polygon(area), place)


@_one_thread_at_a_time()
def _nearest_on_edge(shape: "BaseGeometry", place: Place) -> Place:
    import shapely

    edge = shape.buffer(CLEARANCE, join_style="mitre").boundary
    return _rounded(shapely.shortest_line(edge, shapely.Point(place)).coords[0])


@lru_cache(maxsize=16_384)
@_one_thread_at_a_time()
def stretches(route: tuple[Place, ...], area: Area) -> tuple[tuple[float, float], ...]:
    """Where a route is inside an area, as pairs of yards from its start."""
    import shapely

    found, behind = [], 0.0
    for leg in map(shapely.LineString, pairwise(route)):
        if _polygon(area).intersects(leg):
            for part in shapely.get_parts(_polygon(area).intersection(leg)):
                along = [behind + leg.project(shapely.Point(point)) for point in part.coords]
                if along:  # a leg of no length touches the area, and yet has no part in it
                    found.append((min(along), max(along)))
        behind += leg.length
    return tuple(found)


class Obstacles:
    """Ground that cannot be entered: the `solid` areas less the `gaps`, and the `shut` ones, which nothing cuts."""

    @_one_thread_at_a_time()
    def __init__(self, solid: tuple[Area, ...], gaps: tuple[Area, ...], shut: tuple[Area, ...]) -> None:
        import shapely

        # A gap is grown a little, so that one drawn exactly from bank to bank leaves no sliver of river.
        holes = shapely.union_all([_polygon(area).buffer(CLEARANCE / 5, join_style="mitre") for area in gaps])
        cut = [_polygon(area).difference(holes) if gaps else _polygon(area) for area in solid]
        plugs = [_polygon(area).buffer(CLEARANCE / 4, join_style="mitre") for area in shut]
        self._shape = shapely.union_all(cut + plugs)
        shapely.prepare(self._shape)
        self.bars = lru_cache(maxsize=65_536)(self._bars)
        self.route = lru_cache(maxsize=16_384)(self._route)

    def contains(self, place: Place) -> bool:
        return self.bars(place, place)

    def nearest_free(self, place: Place) -> Place:
        return _nearest_on_edge(self._shape, place)

    @_one_thread_at_a_time()
    def _bars(self, here: Place, there: Place) -> bool:
        """Whether the straight line from here to there meets an obstacle."""
        import shapely

        line = shapely.Point(here) if here == there else shapely.linestrings((here, there))
        return bool(shapely.intersects(self._shape, line))

    @_one_thread_at_a_time()
    def _route(self, here: Place, there: Place) -> tuple[Place, ...] | None:
        """The corners to go round on the shortest way from here to there, or None if there is no way."""
        import networkx
        import numpy

        if not self.bars(here, there):
            return ()
        if not self._corners or self.contains(there):
            return None
        graph, between = self._graph
        totals = self._yards_in_sight(here)[:, None] + between + self._yards_in_sight(there)[None, :]
        first, last = numpy.unravel_index(totals.argmin(), totals.shape)
        if numpy.isinf(totals[first, last]):
            return None
        return tuple(self._corners[n] for n in networkx.shortest_path(graph, int(first), int(last), weight="weight"))

    @cached_property
    def _corners(self) -> list[Place]:
        import shapely

        outline = self._shape.buffer(CLEARANCE, join_style="mitre").simplify(CLEARANCE / 10)
        corners = {_rounded(point) for point in shapely.get_coordinates(outline)}
        return sorted(corner for corner in corners if max(map(abs, corner)) <= limits.YARDS)

    def _yards_in_sight(self, place: Place) -> Any:
        """The distance to each corner, which is infinite where an obstacle is in between."""
        import numpy
        import shapely

        lines = shapely.linestrings([(place, corner) for corner in self._corners])
        return numpy.where(shapely.intersects(self._shape, lines), numpy.inf, shapely.length(lines))

    @cached_property
    def _graph(self) -> tuple[Any, Any]:
        """The corners that are in sight of each other, and the shortest distance between every two."""
        import networkx

        graph: Any = networkx.empty_graph(len(self._corners))
        for n, corner in enumerate(self._corners):
            yards = self._yards_in_sight(corner)
            graph.add_weighted_edges_from((n, m, yards[m]) for m in range(n) if yards[m] < float("inf"))
        return graph, networkx.floyd_warshall_numpy(graph)


@lru_cache(maxsize=64)
def obstacles(solid: tuple[Area, ...], gaps: tuple[Area, ...], shut: tuple[Area, ...]) -> Obstacles:
    return Obstacles(solid, gaps, shut)

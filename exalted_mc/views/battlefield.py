"""What stands on the map, in yards. Only the browser knows the map's size and zoom, so map.js lays it all out."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from math import dist
from typing import NamedTuple

from markupsafe import Markup

from exalted_mc.engine import orders as o
from exalted_mc.engine.events import Event
from exalted_mc.engine.state import Combatant, Place, State
from exalted_mc.rules.common import characters, formations, movement, reach, terrain, weapons
from exalted_mc.rules.standard.numbers import formation
from exalted_mc.views import cards, clock, ground, theme
from exalted_mc.views.html import macros


class Ranks(NamedTuple):
    """The block of troops behind a unit's token."""

    magnitude: int
    formation: str

    @property
    def half_width(self) -> int:
        """In pixels."""
        return 18 + 4 * min(self.magnitude, 9)


class Piece(NamedTuple):
    """All that a token shows, so that an unchanged one is not drawn again."""

    token: clock.Token
    side_colour: str
    banner: str
    place: Place
    facing: int
    has_front: bool  # whether these rules care which way it faces
    turning_to: int | None
    ranks: Ranks | None
    heroes: tuple[clock.Token, ...]  # those inside it who have a look of their own
    health: int
    full_health: int
    due: bool
    engaged_with: tuple[str, ...]
    hidden: bool
    reach: float
    range: int
    walk: int  # yards a tick
    run: int
    veiled: bool = False  # its health and speed are not shown


class Arrow(NamedTuple):
    kind: str  # move, charge, aim, attack, or struck for an attack that has been resolved
    start: str
    end: str | Place
    via: tuple[Place, ...] = ()  # the corners that a mover goes round


def has_map(state: State) -> bool:
    return any(one.position for one in state) or any(each.area for each in state.conditions)


def as_prepared(state: State) -> State:
    """Before a battle nobody is due, and a latecomer is shown where it will arrive."""
    shown = {one.name: one._replace(next_tick=1, status="fighting") if one.listed else one for one in state}
    return replace(state, combatants=shown)


def _on_open_ground(state: State, one: Combatant, place: Place) -> Place:
    blocked = terrain.obstacles(state, one)
    return blocked.nearest_free(place) if blocked and blocked.contains(place) else place


def _beside(state: State, one: Combatant, friends: Sequence[Place]) -> Place:
    """The first clear place next to one of these, with no wall or river between or under its token."""
    gap = 3 * max(reach.radius(state, other) for other in state)
    taken = [other.position for other in state if other.position]
    for east, north in friends:
        for place in ((east, north - gap), (east + gap, north), (east - gap, north), (east, north + gap)):
            is_clear = all(dist(place, other) > gap / 2 for other in taken)
            rim = [(place[0] + x * gap / 3, place[1] + y * gap / 3) for x, y in ((0, 1), (1, 0), (0, -1), (-1, 0))]
            if is_clear and not any(terrain.is_barred(state, one, near, place) for near in ((east, north), *rim)):
                return place
    return _on_open_ground(state, one, (friends[0][0], friends[0][1] - gap))


def starting_place(state: State, one: Combatant) -> Place:
    """Somewhere to put a combatant before a battle: in line with its side, or else facing the other sides."""
    if friends := [other.position for other in state if other.side == one.side and other.position]:
        return _beside(state, one, sorted(friends, key=lambda place: place[1]))
    (x, y), yards = ground.field(state)
    if others := [other.position for other in state if other.position]:
        return _on_open_ground(state, one, (round(max(east for east, _ in others) + 0.75 * yards), y))
    return _on_open_ground(state, one, (x - round(0.375 * yards), y))


def free_place(state: State, one: Combatant) -> Place:
    """Somewhere clear to put a newcomer: beside a friend, with no wall between them, or else east of everyone."""
    placed = [(other.position, other.side) for other in state if other.position and not other.gone]
    places, gap = [place for place, _ in placed] or [(0, 0)], 3 * max(reach.radius(state, other) for other in state)
    for x, y in (place for place, side in placed if side == one.side):
        for spot in ((x, y - gap), (x, y + gap), (x - gap, y), (x + gap, y)):
            is_clear = all(dist(spot, place) > 0.9 * gap for place in places)
            if is_clear and not terrain.is_barred(state, one, (x, y), spot):
                return _on_open_ground(state, one, (round(spot[0]), round(spot[1])))
    return _on_open_ground(state, one, (round(max(x for x, _ in places) + gap), round(places[0][1])))


def _ranks(state: State, one: Combatant) -> Ranks | None:
    if not one.is_unit:
        return None
    shape = formation(state, one) if state.ruleset.uses("formation") else None
    return Ranks(one.magnitude, (shape or formations.drawn_up(one.unit)).name)


def _piece(state: State, sides: Sequence[str], one: Combatant, place: Place, orders: Sequence[o.Order]) -> Piece:
    bow = weapons.ranged_weapon(state, one) if weapons.can_shoot(state, one) else None
    turns = [order.facing for order in orders if isinstance(order, o.Turn)]
    heroes = [each for each in state.characters(one) if each.person.glyph or each.person.colour]
    return Piece(
        token=clock.token(state, sides, one),
        side_colour=theme.palette(tuple(sides), state.looks)[one.side],
        banner=theme.banner(state, one.side),
        place=place,
        facing=round(one.facing) % 360,
        has_front=o.Turn in state.ruleset.actions(one),
        turning_to=round(turns[-1]) % 360 if turns else None,
        ranks=_ranks(state, one),
        heroes=tuple(clock.token(state, sides, each) for each in heroes),
        health=one.health,
        full_health=characters.full_health(state, one),
        due=one.fighting and cards.acts_now(state, one),
        engaged_with=tuple(cards.in_melee_with(state, one)),
        hidden=one.sheet.hidden,
        reach=reach.radius(state, one),
        range=(bow.range or 0) if bow else 0,
        walk=movement.speed(state, one).total,
        run=movement.speed(state, one, dashing=True).total,
    )


@lru_cache(maxsize=1024)
def _drawn(piece: Piece) -> Markup:
    return Markup(macros("battlefield").piece(piece))


def _end(state: State, one: Combatant, to: str | Place) -> str | Place:
    """An arrow to a gate, or to any other area, ends at a place."""
    area, here = state.condition(to) if isinstance(to, str) else None, reach.place(state, one)
    return terrain.place_to_make_for(area, here) if area and area.area and here else to


def _ordered_arrows(state: State, one: Combatant, orders: Sequence[o.Order]) -> Iterator[Arrow]:
    """With no new Move, it is still following its last."""
    moves = [order for order in orders if isinstance(order, o.Move)]
    move = moves[-1] if moves else one.heading
    if move and move.to and move.to != one.position:
        still_running = one.does(o.Dash) is not None and not state.due(one)
        charging = still_running or (bool(moves) and isinstance(move, o.Dash))
        end = _end(state, one, move.to)
        there = reach.place(state, state[end]) if isinstance(end, str) and end in state.combatants else end
        via = terrain.route(state, one._replace(heading=move), there) if isinstance(there, tuple) else None
        yield Arrow("charge" if charging else "move", one.name, end, via or ())
    for order in orders:
        if isinstance(order, o.Aim | o.Coordinate):
            yield Arrow("aim", one.name, order.target)
        elif isinstance(order, o.Attack | o.Sorcery | o.UseCharm) and order.target:
            yield Arrow("attack", one.name, order.target)


def _between_tokens(state: State, arrows: Iterable[Arrow], placed: dict[str, Place]) -> list[Arrow]:
    """A character's arrows are her unit's. One with an end off the map is left out."""

    def token_of(name: str) -> str:
        return state.outermost(state[name]).name if name in state.combatants else name

    found = []
    for kind, start, aimed_at, via in arrows:
        end = _end(state, state[start], aimed_at) if start in state.combatants else aimed_at
        arrow = Arrow(kind, token_of(start), token_of(end) if isinstance(end, str) else end, via)
        ends_on_map = arrow.end in placed or not isinstance(arrow.end, str)
        if arrow.start in placed and ends_on_map and arrow.start != arrow.end:
            found.append(arrow)
    return list(dict.fromkeys(found))


def layers(state: State, plan: o.Plan, events: Iterable[Event] = (), veiled: Container[str] = ()) -> dict[str, Markup]:
    """The parts of a map, by keys that last. Each token is a part to itself. Attacks among `events` get arrows."""
    drawn, sides = macros("battlefield"), state.sides
    colours = theme.palette(tuple(sides), state.looks)
    placed = {one.name: one.position for one in state if one.position and one.status in ("fighting", "standing by")}
    orders: dict[str, list[o.Order]] = {name: [] for name in placed}
    for name, order in (*plan.free, *plan.actions):
        orders.setdefault(name, []).extend(o.parts(order))

    arrows = [Arrow("struck", event.unit, event.target) for event in events if event.kind == "attack" and event.target]
    for name, given in orders.items():
        arrows += _ordered_arrows(state, state[name], given)
    arrows = _between_tokens(state, arrows, placed)
    coloured = [(arrow, colours[state[arrow.start].side], ground.as_text(arrow.via)) for arrow in arrows]
    fighting = {name for name in placed if not cards.has_quit(state, state[name])}
    melees = sorted(sorted(pair) for pair in state.engaged if pair <= fighting)
    present = {state[name].side for name in placed}

    parts = {
        "melees": drawn.melees(melees),
        "arrows": drawn.arrows(coloured),
        "sketch": drawn.sketch(),
        "legend": drawn.legend([(side, colours[side], theme.banner(state, side)) for side in sides if side in present]),
        "scale": drawn.scale(),
    }
    for name, place in placed.items():
        parts[f"piece {name}"] = _drawn(
            _piece(state, sides, state[name], place, orders[name])._replace(veiled=name in veiled)
        )
    return parts

"""Moving: how fast, who may, and toward where. [movement]"""

from math import dist
from typing import NamedTuple

from exalted_mc import geometry
from exalted_mc.engine import memo, story
from exalted_mc.engine.actions import ActionContext, PlannedAction, Scores
from exalted_mc.engine.next_state import NextState
from exalted_mc.engine.orders import Blockade, Dash, Inactive, Move
from exalted_mc.engine.state import Combatant, Place, State, need, need_present
from exalted_mc.engine.terms import NOTHING, Sum, WorkedTerm, of
from exalted_mc.errors import OrderError
from exalted_mc.model import Condition
from exalted_mc.rules.common import characters, conditions, reach, terrain
from exalted_mc.rules.common.dice import flurry_penalty, prone, roll_by

ARRIVED = 0.05  # yards


class Destination(NamedTuple):
    to: Place | str
    stop: float = 0.0  # yards short of it


def speed(state: State, one: Combatant, dashing: bool = False, mode: str = "run") -> Sum:
    """Yards a tick, where she now stands."""
    return _slowed(_own_speed(state, one, dashing, mode), conditions.affecting(state, one))


def yards_along(state: State, one: Combatant, way: tuple[Place, ...], dashing: bool, mode: str = "run") -> float:
    """How far she gets along a way on this tick. An area slows her only for the yards that lie in it. [terrain]"""
    own = _own_speed(state, one, dashing, mode)
    if not state.conditions:
        return own.total
    everywhere = [each for each in conditions.affecting(state, one) if not each.area]
    return terrain.yards_covered(state, one, way, _slowed(own, everywhere).total)


def _slowed(yards: Sum, affecting: list[Condition]) -> Sum:
    """Each condition multiplies what is left. Only a speed of 0 stops her altogether. [conditions]"""
    for each in affecting:
        slowed = max(int(yards.total * each.speed), min(1, yards.total) if each.speed else 0)
        yards = yards.plus(each.name, slowed - yards.total, f"speed × {each.speed:g}")
    return yards


@memo.by_form
def _own_speed(state: State, one: Combatant, dashing: bool, mode: str) -> Sum:
    """Dexterity less penalties, and 6 more at a dash, times the ruleset's pace."""
    sheet = one.sheet
    base = of(Dexterity=sheet.dexterity).plus("Mobility", -sheet.mobility)
    base = base.plus("Wound penalty", -characters.wound_penalty(one))
    if mode == "fly":
        base = of(Flight=one.person.flight)
    elif mode == "run" and not one.prone:
        base = base.plus("Dash", 6).at_least(2) if dashing else base.at_least(1)
    elif dashing:
        base = of(Dexterity=sheet.dexterity)
    else:
        base = of(WorkedTerm("Crawl" if mode == "run" else mode.title(), max(1, base.total // 2), f"half of {base}"))
    pace = state.ruleset.pace(state, one)
    if pace.value == 1:
        return base
    working = f"{pace.value} times {base}" if len(base) == 1 else f"{pace.value} times the total of {base}"
    return of(WorkedTerm(pace.name, pace.value * base.total, working))


def is_held(state: State, one: Combatant) -> bool:
    """An enveloped unit is held for as long as its holder is the larger. [envelop]"""
    return one.held_by is not None and state[one.held_by].magnitude > one.magnitude


def free_to_move(state: State) -> list[Combatant]:
    """Those on the map or under a Move who are not stuck. Most who are stuck are engaged, which is quickly seen."""
    return [
        one
        for one in state.with_status("fighting")
        if one.name not in state.opponents and (one.position or one.heading) and not why_stuck(state, one)
    ]


def why_stuck(state: State, one: Combatant) -> str | None:
    if is_held(state, one):
        return f"{one.name} is enveloped by {one.held_by}, and cannot move."
    if one.name in state.opponents:
        return f"{one.name} is engaged, and cannot move away. Disengage first."
    if one.pinned and not state.due(one):
        return f"{one.name} has routed, and cannot move until it next acts."
    if one.does(Inactive) and not state.due(one):
        return f"{one.name} is inactive."
    return None


def move(context: ActionContext, order: Move) -> PlannedAction:
    """A Move is reflexive. A Dash is an action of Speed 3, at −2 DV. Treacherous ground calls for a roll."""
    state, actor, dashing = context.state, context.actor, isinstance(order, Dash)
    need(not actor.host, f"{actor.name} moves with {actor.host}.")
    if reason := why_stuck(state, actor):
        raise OrderError(reason)
    need(order.mode != "fly" or (not actor.is_unit and actor.person.flight), f"{actor.name} has no flight rate.")
    heading = _heading(state, actor, order)
    dice, bonus = athletics(state, actor, "dexterity") + context.penalty, prone(actor) if dashing else NOTHING
    footing = roll_by(state, actor, "athletics", dice, None, of(Ground=order.difficulty), bonus)
    yards = speed(state, actor, dashing, order.mode)
    there = reach.place(state, state[heading.to]) if isinstance(heading.to, str) else heading.to
    if there and (share := state.ruleset.march(state, actor, there, False)[1]) < 1:
        yards = yards.plus("Backward", int(yards.total * share) - yards.total, "at half speed")

    def resolve(after: NextState, scores: Scores) -> None:
        if order.difficulty and scores[0] < order.difficulty:
            after.set(actor.name, heading=Move())
            after.log(story.loses_footing(actor.name))
        else:
            after.set(actor.name, heading=heading)
            after.log(story.moves(actor, order, yards.total, barrier(state, actor, order)), Yards_a_tick=yards)

    rolls = (footing,) if order.difficulty else ()
    return PlannedAction(3, 2, resolve, rolls) if dashing else PlannedAction(0, 0, resolve, rolls)


def _heading(state: State, one: Combatant, order: Move) -> Move:
    """Refuse a Move that leads nowhere. One that names an area leads to its middle, or to its edge if it blocks."""
    area = state.condition(order.to) if isinstance(order.to, str) else None
    if isinstance(order.to, str) and not area:
        need_present(state[order.to])
        need(order.to != one.name, f"{one.name} cannot move toward itself.")
        return order
    need(order.to is None or one.position, f"{one.name} is not on the map. Give it a position first.")
    if area and one.position:
        need(area.area, f"{area.name} has no area on the map.")
        return order.model_copy(update={"to": terrain.place_to_make_for(area, one.position)})
    if isinstance(order.to, tuple):
        terrain.need_open_ground(state, one._replace(heading=order), order.to)
    return order


def athletics(state: State, one: Combatant, *attributes: str) -> Sum:
    """The best of these Attributes + Athletics."""
    person = characters.leader(state, one)
    best = max((characters.trait(person, key) for key in attributes), key=lambda term: term.value)
    return of(best, state.ruleset.ability(person, "athletics"))


def blockade_of(blocker: Combatant, name: str) -> Sum | None:
    """If she is blocking this combatant, the dice that she loses for doing it as part of a flurry."""
    for k, order in enumerate(blocker.doing, 1):
        if isinstance(order, Blockade) and name in order.targets:
            return flurry_penalty(k, len(blocker.doing))
    return None


def closing_yards(state: State, one: Combatant, target: Combatant, dashing: bool = False) -> int:
    """How far a combatant can move in order to attack: a person's move for the tick, or a unit's charge."""
    if not one.position or (one.is_unit and not dashing) or why_stuck(state, one):
        return 0
    if any(other.fighting and blockade_of(other, one.name) is not None for other in state if other.doing):
        return 0
    way = way_to(state, one, reach.place(state, target) or one.position)
    return int(yards_along(state, one, way, dashing)) if way else 0


def need_free_to_close(state: State, one: Combatant, target: Combatant) -> None:
    """She has one move a tick, so a Move to anywhere else keeps her from closing."""
    goal = state.outermost(target).name
    if one.heading and one.heading.to not in (None, goal):
        raise OrderError(f"{one.name} has a Move to another place, or to stay. To close on {goal}, move there instead.")


def way_to(state: State, one: Combatant, there: Place) -> tuple[Place, ...]:
    """Her own place, each corner that she must go round, and the end. It is empty if there is no way."""
    corners = terrain.route(state, one, there)
    return (one.position, *corners, there) if one.position and corners is not None else ()


def closing_place(state: State, one: Combatant, target: Combatant, yards: int) -> Place | None:
    """Where moving these yards toward a target takes a combatant, if that is what brings it into contact."""
    there = reach.place(state, target)
    if not yards or not there or reach.in_contact(state, one, target) or not (way := way_to(state, one, there)):
        return None
    here = way[-2]  # from the last corner she goes straight at it
    far, left = dist(here, there), yards - geometry.length(way[:-1])
    if left < 0 or far - left > reach.radius(state, one) + reach.radius(state, target):
        return None
    step = min(left, far - contact_distance(state, one, target))
    share = step / far if step > 0 else 0
    place = round(here[0] + (there[0] - here[0]) * share, 2), round(here[1] + (there[1] - here[1]) * share, 2)
    return None if terrain.is_barred(state, one, place, there) else place


def yards_to(state: State, one: Combatant, there: Place) -> float:
    return geometry.length(way_to(state, one, there))


def contact_distance(state: State, one: Combatant, other: Combatant) -> float:
    """Where one who closes on another stops: a little inside contact."""
    return 0.8 * (reach.radius(state, one) + reach.radius(state, other))


def barrier(state: State, one: Combatant, order: Move) -> str | None:
    """What will stop this Move short, if there is no way round. The order is legal, since a gate may yet open."""
    one = one._replace(heading=_heading(state, one, order))
    return barrier_before(state, one, ordered_destination(state, one))


def barrier_before(state: State, one: Combatant, going: Destination | None) -> str | None:
    there = going and (state[going.to].position if isinstance(going.to, str) else going.to)
    if not (one.position and there) or terrain.route(state, one, there) is not None:
        return None
    return terrain.in_the_way(state, one, one.position, there)


def ordered_destination(state: State, one: Combatant) -> Destination | None:
    """Where the Move that a combatant is following leads."""
    to = one.heading.to if one.heading else None
    if not isinstance(to, str):
        return Destination(to) if to else None
    other = state.outermost(state[to])
    if other.gone or other.name == one.name:
        return None
    return Destination(other.name, contact_distance(state, one, other))


def has_finished(state: State, one: Combatant) -> bool:
    """Whether the Move that a combatant is following is over. One to a place goes on holding it there."""
    to = one.heading.to if one.heading else None
    if isinstance(to, str):
        return state[to].gone or reach.in_contact(state, one, state[to])
    return not to or not one.position


def has_way_to_go(state: State, one: Combatant, destination: Destination | None) -> bool:
    if not destination or not one.position or why_stuck(state, one):
        return False
    there = state[destination.to].position if isinstance(destination.to, str) else destination.to
    if not there:
        return False
    if dist(one.position, there) - destination.stop >= ARRIVED:
        return True
    return terrain.is_barred(state, one, one.position, there) and is_closing(state, one, destination)


def is_closing(state: State, one: Combatant, destination: Destination) -> bool:
    """Whether she is going all the way to a place or into contact, and not only within range."""
    return not isinstance(destination.to, str) or destination.stop <= contact_distance(
        state, one, state[destination.to]
    )


def stop_holding(after: NextState, name: str) -> None:
    """A new tactic frees a combatant from the place where a Move has left it."""
    one = after[name]
    if (
        one.heading
        and isinstance(one.heading.to, tuple)
        and one.position
        and dist(one.heading.to, one.position) < ARRIVED
    ):
        after.set(name, heading=None)

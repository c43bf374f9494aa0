"""Who can reach whom. Without positions everyone is in reach, unless the Storyteller says otherwise."""

from functools import lru_cache
from math import atan2, ceil, degrees, dist

from exalted_mc.engine.state import Combatant, Place, State, need, need_present
from exalted_mc.errors import OrderError
from exalted_mc.model import Weapon
from exalted_mc.rules.common import characters, terrain


def place(state: State, one: Combatant) -> Place | None:
    return state.outermost(one).position if one.host else one.position


def counts_as(state: State, target: str | None) -> str | None:
    """A unit and its commander are one target, whichever of them an order names. [aim] [flurry]"""
    one = state.combatants.get(target or "")
    return characters.acting_as(state, one).name if one else target


def same_target(state: State, name: str | None, other: str | None) -> bool:
    return name == other or counts_as(state, name) == counts_as(state, other)


def distance(state: State, one: Combatant, other: Combatant) -> float:
    """Yards from centre to centre, or 0 if either is off the map."""
    here, there = one.position or place(state, one), other.position or place(state, other)
    return dist(here, there) if here and there else 0.0


@lru_cache(maxsize=4096)  # rounding is slow, and those in a melee stay where they are
def bearing(here: Place, there: Place) -> float:
    """Degrees clockwise from north."""
    return round(degrees(atan2(there[0] - here[0], there[1] - here[1])), 1) % 360


def radius(state: State, one: Combatant) -> float:
    """How far from its centre a combatant can fight. Two are in contact when these circles meet. [movement]"""
    body = state.outermost(one) if one.host else one
    return 10.0 + 5 * body.magnitude if state.ruleset.mass else 1.0


def is_barred(state: State, one: Combatant, other: Combatant) -> bool:
    """Nobody fights hand to hand across what blocks her. [terrain]"""
    return bool(state.conditions) and terrain.is_barred(state, one, place(state, one), place(state, other))


def in_contact(state: State, one: Combatant, other: Combatant, or_within: float = 0) -> bool:
    if one.name in state.opponents and state.outermost(other).name in state.opponents[one.name]:
        return True
    yards = distance(state, one, other)
    if yards <= or_within:
        return True
    return yards <= radius(state, one) + radius(state, other) and not is_barred(state, one, other)


def range_penalty(state: State, one: Combatant, other: Combatant, weapon: Weapon) -> int:
    """Successes lost: none up to the weapon's range, 1 up to twice that, and 2 up to three times. [shooting]"""
    return max(0, ceil(distance(state, one, other) / weapon.range) - 1) if weapon.range else 0


def why_out_of_reach(
    state: State, one: Combatant, other: Combatant, weapon: Weapon | None = None, closes: bool = False
) -> str | None:
    """`closes` is true if she will move into contact."""
    if state.apart and frozenset((state.outermost(one).name, state.outermost(other).name)) in state.apart:
        return f"The Storyteller has put {other.name} out of reach of {one.name}."
    if closes or in_contact(state, one, other):
        return None
    yards = distance(state, one, other)
    if not weapon or not weapon.range:
        here, there = place(state, one), place(state, other)
        if here and there and is_barred(state, one, other):
            between = terrain.in_the_way(state, one, here, there)
            remedy = f"{one.host or one.name} must first move round or through it, unless a ranged weapon is used."
            return f"{one.name} cannot reach {other.name} across {between}. {remedy}"
        remedy = f"Move {one.host} closer first." if one.host else "Move closer first."
        return f"{other.name} is {yards:,.0f} yards from {one.name}, and not in contact. {remedy}"
    if yards > (most := state.ruleset.longest_shot(one, weapon)):
        return f"{other.name} is {yards:,.0f} yards from {one.name}, whose longest shot is {most:,}."
    return None


def need_in_reach(
    state: State, one: Combatant, other: Combatant, weapon: Weapon | None = None, closes: bool = False
) -> None:
    if reason := why_out_of_reach(state, one, other, weapon, closes):
        raise OrderError(reason)


def friend(state: State, one: Combatant, name: str) -> Combatant:
    """Look up the subject of a friendly order, and refuse one who cannot be that."""
    other = state[name]
    need(other.side == one.side, f"{name} is not on the same side as {one.name}.")
    need_present(other)
    need_present(state.outermost(other))
    return other


def enemy(state: State, one: Combatant, name: str) -> Combatant:
    """Look up the target of a hostile order, and refuse one who cannot be that."""
    other = state[name]
    outer = state.outermost(other)
    if other.side == one.side:
        raise OrderError(f"{name} is on the same side as {one.name}.")
    need_present(other)
    need_present(outer)
    if other.host and (other.post == "stored" or other.host != outer.name):
        raise OrderError(f"{name} is stored inside {outer.name}, and cannot be attacked until it leaves.")
    if outer.sheet.hidden:
        raise OrderError(f"{name} is hidden from {one.name}. The Storyteller can edit hidden to false.")
    return other


def target(state: State, one: Combatant, name: str) -> Combatant:
    """Look up what an attack or a spell is aimed at: an enemy, or a gate or wall that can be broken."""
    return enemy(state, one, name) if name in state.combatants else terrain.as_target(state, one, name) or state[name]

"""Whom a combatant would rather attack. Nothing else in the game depends on the order of listing."""

from functools import partial

from exalted_mc.engine import memo
from exalted_mc.engine.orders import Aim
from exalted_mc.engine.state import Combatant, State
from exalted_mc.rules.common import reach
from exalted_mc.tactics import estimates, purpose

# These go down the list of enemies. All the rest weigh each enemy as "best" does, users' own among them.
_BY_LISTING = frozenset({"attack", "weakest", "strongest", "nearest", "keep_away", "rally", "coordinate", "hold"})


def weighs_enemies(one: Combatant) -> bool:
    return one.sheet.tactic not in _BY_LISTING


def in_sight(state: State, one: Combatant) -> list[Combatant]:
    """The enemies who can be attacked. Those who stand by are left alone, unless a goal asks for their defeat."""
    enemies = [state.combatants[name] for name in _in_the_fight(state, one.name, one.side)]
    if state.goals and weighs_enemies(one):
        idle = {each.name: each for each in purpose.quarry(state, one) if each.status == "standing by"}
        enemies += [each for each in idle.values() if not each.unaware and not each.sheet.hidden]
    return enemies


@memo.by_roster
def _in_the_fight(state: State, name: str, side: str) -> tuple[str, ...]:
    enemies = (other for other in _from_opposite_number(state, name, side) if not other.sheet.hidden)
    return tuple(other.name for other in enemies if other.fighting or (other.unaware and not other.gone))


def _named_target(state: State, one: Combatant) -> str | None:
    aim = one.does(Aim)
    return reach.counts_as(state, aim.target) if aim else one.sheet.target


def urgency(state: State, one: Combatant, enemies: list[Combatant]) -> dict[str, int]:
    """0 for its own target, 1 for those whom its side must defeat and the units that hold them, and 2 for the rest."""
    ranks = {state.outermost(each).name: 1 for each in purpose.quarry(state, one)}
    ranks[_named_target(state, one) or ""] = 0
    return {other.name: ranks.get(other.name, 2) for other in enemies}


def preferences(state: State, one: Combatant) -> list[Combatant]:
    """The enemies that it would attack, the first choice first. [tactics]"""
    if weighs_enemies(one):
        enemies = in_sight(state, one)
        ranks, scores = urgency(state, one, enemies), estimates.scores(state, one, enemies)
        return sorted(enemies, key=lambda other: (ranks[other.name], -scores[other.name], other.name))
    wanted = _named_target(state, one)
    named = [other for other in in_sight(state, one) if other.name == wanted] if wanted else []
    enemies = [state.combatants[name] for name in _worth_attacking(state, one.name, one.side, one.is_unit)]
    match one.sheet.tactic:
        case "weakest":
            enemies.sort(key=lambda other: (other.magnitude, other.health))
        case "strongest":
            enemies.sort(key=lambda other: (-other.magnitude, -other.health))
        case "nearest" | "keep_away":
            enemies.sort(key=partial(reach.distance, state, one))
    return named + enemies


@memo.by_roster
def _worth_attacking(state: State, name: str, side: str, is_unit: bool) -> tuple[str, ...]:
    """Units pass over solos while an enemy unit stands."""
    enemies = _in_the_fight(state, name, side)
    return (is_unit and tuple(each for each in enemies if state[each].is_unit)) or enemies


def _from_opposite_number(state: State, name: str, side: str) -> list[Combatant]:
    """The n-th combatant of a side starts from the n-th enemy listed, and wraps round.

    Secret latecomers are not counted, and come last, so that nobody's choice gives them away before they arrive.
    """
    enemies, friends, latecomers = [], [], []
    for other in state:
        sheet = other.sheet
        if not other.listed:
            continue
        if sheet.secret and sheet.arrives:
            if sheet.side != side:
                latecomers.append(other)
        elif sheet.side == side:
            friends.append(sheet.name)
        else:
            enemies.append(other)
    start = friends.index(name) % len(enemies) if enemies and name in friends else 0
    return enemies[start:] + enemies[:start] + latecomers

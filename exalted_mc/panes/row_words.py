"""What an order's row says in words: whose it is, what she will do, where she is going, and why she cannot attack."""

from collections.abc import Mapping

from exalted_mc import tactics
from exalted_mc.battle import legal
from exalted_mc.battle.choices import Menu, orders_of
from exalted_mc.engine import orders as o
from exalted_mc.engine.actions import PlannedAction
from exalted_mc.engine.state import Combatant, State
from exalted_mc.english import whole_yards
from exalted_mc.errors import ExaltedError
from exalted_mc.rules.common import characters, movement, reach
from exalted_mc.rules.common.declaring import with_order
from exalted_mc.views import controls, ground


def describe(order: o.Order) -> str:
    if isinstance(order, o.Flurry):
        return f"Flurry: {', '.join(map(describe, order.actions))}"
    if isinstance(order, o.Turn):
        return f"Turn to face {order.facing:.0f}°"
    if isinstance(order, o.Move) and order.to:
        return f"{order.title()} to {controls.spelt(order.to)}"
    words = " ".join([order.title(), *(controls.spelt(getattr(order, key)) for key in order.positional)]).strip()
    return f"{words} (called shot)" if isinstance(order, o.Attack) and order.called_shot else words


def why_lapsed(state: State, plan: o.Plan, name: str, order: o.Order) -> str:
    try:
        with_order(state, plan, name, order)
    except ExaltedError as error:
        return str(error)
    return ""


def why_no_attack(state: State, plan: o.Plan, one: Combatant) -> str:
    """Why the menu of someone who is due has no enemy to attack."""
    menu, given = Menu(state, plan, one.name), orders_of(plan, one.name)
    if state.in_ranks(one) and o.Attack not in state.ruleset.acts_inside.get(one.post or "", ()):
        is_leaving = any(isinstance(order, o.LeaveUnit) for order in given)
        return "" if is_leaving else "To attack with a weapon, she must leave her unit."
    enemies = legal.names_for(state, one)["target"]
    if not (enemies and state.due(one)) or any(order.plain()["target"] in enemies for order in menu.orders(o.Attack)):
        return ""
    nearest = min(enemies, key=lambda name: reach.distance(state, one, state[name]))
    return f"No enemy to attack. {why_lapsed(state, plan, one.name, o.Attack(nearest))}"


def who(state: State, one: Combatant, players: Mapping[str, str]) -> str:
    """The player whose turn this is, and the unit that she is in."""
    hero = characters.leading(state, one)
    player = players.get(one.name) or (players.get(hero.name, hero.person.player) if hero else None)
    return ", ".join(filter(None, (player, one.host and f"in {one.host}")))


def closing(state: State, one: Combatant, steps: list[PlannedAction]) -> str:
    """An attack that must close the gap is all of her move on this tick."""
    for strike in (step.strike for step in steps):
        if strike and strike.closes_to and one.position:
            return f"moving {whole_yards(movement.yards_to(state, one, strike.closes_to))} to strike"
    return ""


def merging(state: State, plan: o.Plan, name: str) -> str:
    """A Merge may take a unit off its own course. Another's needs no order from it, so its player might not know."""
    own = plan.action_of(name)
    if isinstance(own, o.Merge) and own.unit in state.combatants and state[own.unit].magnitude > state[name].magnitude:
        return f"going with {own.unit}"
    others = [other for other, order in plan.actions if isinstance(order, o.Merge) and order.unit == name]
    return f"{others[0]} is ordered to merge with it" if others else ""


def going(state: State, one: Combatant) -> str:
    """Where it will walk on this tick, by its tactic or by an earlier order."""
    if not (one.position and one.fighting):
        return ""
    goal = tactics.destination(state, one)
    if not (goal and movement.has_way_to_go(state, one, goal)):
        return ""
    where = f"for {goal.to}" if isinstance(goal.to, str) else ground.way_to(state, one.position, goal.to)
    barrier = movement.is_closing(state, one, goal) and movement.barrier_before(state, one, goal)
    return f"heading {where}, with no way past {barrier}" if barrier else f"heading {where}"


def sets_off_unasked(state: State, one: Combatant) -> bool:
    """Whether a tactic will walk a player's character somewhere before she has had a turn to say otherwise."""
    hero = characters.leading(state, one)
    return bool(hero and hero.person.player and one.acted < 0 and going(state, one))

"""Several actions on one tick. [flurry]"""

from exalted_mc.engine import orders as o
from exalted_mc.engine.actions import ActionContext, PlannedAction
from exalted_mc.engine.next_state import NextState
from exalted_mc.engine.state import Combatant, State, need
from exalted_mc.rules.common import reach, weapons
from exalted_mc.rules.common.dice import flurry_penalty

ALLOWED = (o.Attack, o.Action, o.Dash, o.Draw, o.Rise, o.Jump, o.Blockade, o.DefendOther, o.Coordinate)
ONLY_ONCE = (o.Jump, o.DefendOther, o.Dash, o.Coordinate)


def flurry(context: ActionContext, order: o.Flurry) -> PlannedAction:
    """Each action loses dice, and has its own DV penalty."""
    sheathed = {weapon.name for weapon in weapons.carried(context.state, context.actor) if weapon.sheathed}
    actor, n = context.actor, len(order.actions)
    _check_mixture(context.state, actor, order)
    parts: list[tuple[o.Order, PlannedAction]] = []
    for k, each in enumerate(order.actions, 1):
        need(isinstance(each, ALLOWED), f"{each.title()} cannot be part of a flurry.")
        need(not o.is_focused(each), "A focused action cannot be part of a flurry.")
        step = context._replace(penalty=context.penalty + flurry_penalty(k, n), in_flurry=True).prepare(each)
        parts += step.steps(each)
        context = _following(context, each, step)
    _check_rate([part for _, part in parts])
    action = PlannedAction(_speed(parts, sheathed), parts=tuple(parts))
    context.state.ruleset.check_flurry(actor, action.strikes)
    return action


def _check_mixture(state: State, actor: Combatant, order: o.Flurry) -> None:
    for kind in ONLY_ONCE:
        need(sum(isinstance(each, kind) for each in order.actions) < 2, f"A flurry may hold only one {kind.title()}.")
    targets = {reach.counts_as(state, each.target) for each in order.actions if isinstance(each, o.Attack)}
    need(not actor.is_unit or len(targets) < 2, "A unit's flurry must keep to one target.")


def _following(context: ActionContext, done: o.Order, action: PlannedAction) -> ActionContext:
    """The later actions of a flurry see what the earlier ones did."""
    if isinstance(done, o.Attack):
        return context._replace(struck=(*context.struck, done.target))
    if isinstance(done, o.Draw | o.Rise | o.Dash) and action.resolve:
        then = NextState(context.state)
        action.resolve(then, [roll.difficulty for roll in action.rolls])
        dashing = context.dashing or (isinstance(done, o.Dash) and not action.rolls)
        return context._replace(state=then.state, actor=then[context.actor.name], dashing=dashing)
    return context


def _check_rate(parts: list[PlannedAction]) -> None:
    """A weapon attacks at most Rate times. A Charm's extra attacks, which have no DV penalty, do not count."""
    swung = [part.strike.weapon for part in parts if part.strike and part.dv_penalty]
    for weapon in swung:
        swings = sum(other.name == weapon.name for other in swung)
        need(swings <= weapon.rate, f"{weapon.name} has Rate {weapon.rate}, so it cannot attack {swings} times.")


def _speed(parts: list[tuple[o.Order, PlannedAction]], sheathed: set[str]) -> int:
    """That of its slowest action. Drawing a weapon and then attacking with it takes only the weapon's Speed."""
    slowest = max(part.speed for _, part in parts)
    if not all(isinstance(order, o.Draw | o.Attack) for order, _ in parts):
        return slowest
    for k, (order, _) in enumerate(parts):
        if isinstance(order, o.Draw):
            swung = {part.strike.weapon.name for _, part in parts[k:] if part.strike}
            drawn = {order.weapon} if order.weapon else sheathed or swung
            if not drawn & swung:
                return slowest
    return max(part.speed for _, part in parts if part.strike)

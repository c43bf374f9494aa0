"""Declaring orders and defences: who may be given which, and when."""

from contextlib import suppress
from typing import Literal, get_args

from exalted_mc.engine import orders as o
from exalted_mc.engine import story
from exalted_mc.engine.actions import ActionContext, PlannedAction
from exalted_mc.engine.costs import Cost
from exalted_mc.engine.next_state import NextState
from exalted_mc.engine.orders import Defence, Given, Order, Plan
from exalted_mc.engine.state import Combatant, State, need, need_present
from exalted_mc.engine.terms import of
from exalted_mc.errors import OrderError
from exalted_mc.rules.common import buying, charms, costs, dv, essence, reach

FREE_ORDER = -2  # tells its stunt from the others of the tick
BROKEN_AIM = of(Broken_aim=-2)
DeclarationOrder = Literal["as listed", "slowest first", "quickest first", "by side", "in rotation"]
DECLARATION_ORDERS: tuple[DeclarationOrder, ...] = get_args(DeclarationOrder)


def declaration_order(state: State, how: DeclarationOrder) -> list[Combatant]:
    """Those who are due, in the order in which they say what they do. It changes no result. [simultaneous]"""
    due = state.ready
    if how in ("slowest first", "quickest first"):
        due.sort(key=lambda one: state.ruleset.join(state, one).total, reverse=how == "quickest first")
    elif how == "by side":
        due.sort(key=lambda one: state.sides.index(one.side))
    elif how == "in rotation" and due:
        first = state.tick % len(due)
        due = due[first:] + due[:first]
    return due


def need_turn(state: State, one: Combatant, order: Order) -> None:
    """Refuse an action by someone whose turn it is not. A Guard or an Aim can be aborted. [guard] [aim]"""
    if one.host:
        allowed = state.ruleset.acts_inside.get(one.post or "", ())
        inside = f"{one.name} is {'stored' if one.is_unit else f'a {one.post}'} in {one.host}"
        need(type(order) in allowed, f"{inside}. Give the order to {one.host}, or order Leave unit first.")
    if state.due(one) or one.status == "standing by" or isinstance(order, o.Inactive) or one.does(o.Inactive):
        return
    waits = f"{one.name} next acts on tick {one.next_tick}"
    need(one.does(o.Guard) or one.does(o.Aim), f"{waits}. Only a Guard or an Aim can be aborted before then.")
    need(not isinstance(order, o.Aim), f"{waits}, and cannot abort to an Aim.")
    need(not (one.does(o.Guard) and isinstance(order, o.Guard)), f"{one.name} is already on guard.")


def context_for(state: State, plan: Plan, name: str, order: Order) -> ActionContext:
    """Breaking off an Aim for anything but an attack on its target costs 2 dice. [aim]"""
    one = state[name]
    need_present(one)
    need_present(state.outermost(one))
    aim = one.does(o.Aim)
    if aim and not state.due(one):
        targets = (part.target for part in o.parts(order) if isinstance(part, o.Attack | o.UseCharm))
        if not reach.same_target(state, next(targets, None), aim.target):
            return ActionContext(state, one, plan, BROKEN_AIM)
    return ActionContext(state, one, plan)


def after_free_orders(state: State, plan: Plan, side: str, after: NextState | None = None) -> State:
    """The battle as one side sees it once its free orders are done. Its enemies see them only when the tick ends.

    With `after`, they are rolled and carried out there too. Without it, every roll is taken to succeed.
    """
    given = [(name, order) for name, order in plan.free if state[name].side == side]
    if not given:
        return state
    view = NextState(state, plan=plan)
    for name, order in given:
        try:
            need_present(view[name])
            action = ActionContext(view.state, view[name], plan).prepare(order)
        except OrderError as error:
            if after:
                after.log(story.void(view[name], order, error))
            continue
        scores = [after.roll(roll) if after else roll.difficulty for roll in action.rolls]
        if after:
            after.owed += costs.of_action(ActionContext(view.state, view[name], plan), order, action)
            if isinstance(order, o.Stunted) and action.rolls and scores[0] >= action.rolls[0].difficulty:
                essence.reward_stunt(after, state[name], order, FREE_ORDER)
        for each in (view, after) if after else (view,):
            if action.resolve:
                action.resolve(each, scores)
            if each[name].status == "standing by" and not isinstance(order, o.UseCharm):
                each.step_out(name, "fighting")
    return view.state


def _replaces(new: Order, old: Order) -> bool:
    """Whether a new free order takes the place of an earlier one to the same combatant."""
    if isinstance(new, o.UseCharm):
        return isinstance(old, o.UseCharm) and old.charm == new.charm
    if isinstance(new, o.JoinUnit | o.LeaveUnit):
        return isinstance(old, o.JoinUnit | o.LeaveUnit)
    return type(new) is type(old)


def foresee(state: State, plan: Plan, name: str, order: Order) -> tuple[ActionContext, PlannedAction]:
    """What an order would do if it were given now, whoever's turn it is."""
    plan = plan._replace(free=tuple(old for old in plan.free if old.name != name or not _replaces(order, old.order)))
    context = context_for(after_free_orders(state, plan, state[name].side), plan, name, order)
    return context, context.prepare(order)


def with_order(state: State, plan: Plan, name: str, order: Order) -> Plan:
    """Return the plan with one more order, which takes the place of any like it. An illegal one is refused."""
    context, action = foresee(state, plan, name, order)
    plan = context.plan
    others = tuple(given for given in plan.actions if given.name != name)
    if action.speed:
        need_turn(context.state, context.actor, order)
        plan = plan._replace(actions=(*others, Given(name, order)))
    else:
        plan = plan._replace(free=(*plan.free, Given(name, order)))
        if isinstance(order, o.JoinUnit):  # she acts with the unit or alone, never both
            plan = plan._replace(actions=others)
    _check_charms_and_costs(state, context.state, plan, name, order)
    return plan


def without_orders(plan: Plan, name: str) -> Plan:
    """Return the plan with none of this combatant's orders or defences."""
    return plan.without_orders(name)._replace(defences=tuple(each for each in plan.defences if each.name != name))


def with_defence(state: State, plan: Plan, defence: Defence) -> Plan:
    """Return the plan with one more defence, which takes the place of any against the same attacker."""
    one = state[defence.name]
    need_present(one)
    if defence.against is not None:
        need(state[defence.against].side != one.side, f"{defence.against} is on the same side as {one.name}.")
    kept = (old for old in plan.defences if (old.name, old.against) != (defence.name, defence.against))
    plan = plan._replace(defences=(*kept, defence))
    buying.check(one.name, dv.skills(state, one), defence)
    _check_charms_and_costs(state, state, plan, one.name, defence)
    return plan


def costs_of(state: State, plan: Plan, side: str) -> list[Cost]:
    """All that a side's declarations will cost on this tick, with each defence meeting one attack."""
    found: list[Cost] = []
    for name, declared in charms.declarations(plan):
        one = state[name]
        if one.side != side or not _may_cost(declared):
            continue
        found += costs.of_first_attack(state, plan, one, declared)
        if isinstance(declared, Defence):
            found += costs.of_declaring(state, plan, one, declared)
            found += costs.in_terms(*buying.bought(dv.skills(state, one), declared))
            continue
        with suppress(OrderError):  # it has lapsed, and will cost nothing
            context, action = foresee(state, plan, name, declared)
            found += costs.of_action(context._replace(plan=plan), declared, action)
    return found


def _may_cost(declared: Order | Defence) -> bool:
    parts = declared.actions if isinstance(declared, o.Flurry) else (declared,)
    bought = any(isinstance(part, o.Sorcery) or (isinstance(part, o.Helped) and part.buys) for part in parts)
    return bought or bool(charms.named_in(declared))


def _check_charms_and_costs(start: State, seen: State, plan: Plan, name: str, declared: Order | Defence) -> None:
    """`seen` is the battle after her side's free orders, and the plan already holds what she has declared."""
    if not _may_cost(declared):
        return
    one = seen[name]
    due = costs_of(start, plan, one.side)
    charms.check(seen, plan, one, declared, due)
    own = {user.name for user in charms.users(seen, one)}
    costs.check(seen, plan, [cost for cost in due if cost.payer in own])

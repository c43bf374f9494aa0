"""What a split or a merge will give, after those that its friends make first on the same tick."""

from collections.abc import Iterator
from contextlib import suppress

from exalted_mc.analysis.odds.alone import outcomes, passed, with_passing_rolls
from exalted_mc.analysis.wording import percent
from exalted_mc.engine import orders as o
from exalted_mc.engine.actions import ActionContext, PlannedAction
from exalted_mc.engine.next_state import NextState
from exalted_mc.english import count, listing
from exalted_mc.errors import OrderError
from exalted_mc.rules.common import split_merge
from exalted_mc.rules.common.characters import levels_left


def _after_friends(context: ActionContext) -> tuple[NextState, list[str]]:
    """Regrouping is done in the order of the units' names. Return the state by her turn, and what came before."""
    state, plan, actor = context.state, context.plan, context.actor
    after, earlier = NextState(state, plan=plan), []
    for name, theirs in sorted(plan.actions, key=lambda given: given.name):
        if name < actor.name and state[name].side == actor.side and isinstance(theirs, o.Split | o.Merge):
            with suppress(OrderError):
                with_passing_rolls(after, ActionContext(state, state[name], plan).prepare(theirs))
                earlier.append(f"the {theirs.title()} of {name}")
    return after, earlier


def forestalled(context: ActionContext, order: o.Order, action: PlannedAction) -> str:
    """Why this action will come to nothing, if it will."""
    after, earlier = _after_friends(context)
    if isinstance(order, o.Merge) and split_merge.already_merged(after, context.actor.name, order):
        return f"The Merge of {order.unit} comes first, so its choices count and this order's do not."
    try:
        with_passing_rolls(after, action)
    except OrderError as error:
        return f"After {listing(earlier)}, this order will be void. {error}" if earlier else ""
    return ""


def describe(context: ActionContext, order: o.Order, action: PlannedAction) -> Iterator[str]:
    """The units that it gives if nobody routs, and the chance that somebody does."""
    if forestalled(context, order, action):
        return
    context = context._replace(state=_after_friends(context)[0].state)
    before, after = context.state, passed(context, action).state
    changed = [one for one in after if one.is_unit and one != before.combatants.get(one.name)]
    for one in changed:
        if one.host:
            yield f"{one.name} is stored inside {one.host}"
        elif not one.gone:
            traits = f"Drill {one.unit.drill}, Might {one.unit.might}"
            led = "".join(f", led by {each.name}" for each in after.inside(one, "commander"))
            yield f"{one.name}: Magnitude {one.magnitude}, health {one.health}, {traits}{led}"
        elif any(one.name in goal.defeat for goal in before.goals):
            yield f"the goal to defeat {one.name} can then never be met"
    had = sum(levels_left(before, before[one.name]) for one in changed if one.name in before.combatants)
    yield f"{count(sum(levels_left(after, one) for one in changed), 'level')} in all, from {had}"
    if action.rolls:
        routs = outcomes(context, action, lambda after: any(event.kind == "rout" for event in after.events))
        yield f"{percent(routs[1])} of a rout"

"""One action resolved by itself, with nothing else of its tick."""

from collections.abc import Callable

from exalted_mc.analysis.odds.exact import Distribution
from exalted_mc.engine.actions import ActionContext, PlannedAction
from exalted_mc.engine.dice import Dice
from exalted_mc.engine.next_state import NextState
from exalted_mc.tactics.exact import weigh


def _resolved(after: NextState, action: PlannedAction, scored: list[int]) -> NextState:
    if action.resolve:
        action.resolve(after, scored)
    return after


def with_passing_rolls(after: NextState, action: PlannedAction) -> NextState:
    """Resolve the action with every roll only just passing."""
    return _resolved(after, action, [roll.difficulty for roll in action.rolls])


def passed(context: ActionContext, action: PlannedAction) -> NextState:
    return with_passing_rolls(NextState(context.state, plan=context.plan), action)


def outcomes(context: ActionContext, action: PlannedAction, measure: Callable[[NextState], int]) -> Distribution:
    """Return the odds of a measure of the state after the action."""

    def stage(dice: Dice) -> int:
        after = NextState(context.state, dice, context.plan)
        return int(measure(_resolved(after, action, [after.roll(roll) for roll in action.rolls])))

    return Distribution(weigh(stage))

"""When a battle is over, and why. [victory] [goals]"""

from typing import NamedTuple

from exalted_mc.engine import memo, story
from exalted_mc.engine.next_state import NextState
from exalted_mc.engine.state import Combatant, State
from exalted_mc.english import listing
from exalted_mc.model import Goal
from exalted_mc.rules.common import characters, goals

BY_FORCE = "beat the enemy"


class Verdict(NamedTuple):
    over: bool
    winner: str | None
    result: str


def _upholds(one: Combatant) -> bool:
    return one.is_unit or bool(one.person.player and not one.host)


def beaten(state: State, side: str) -> bool:
    """A side that began with units needs one left, or a player's character. Any other needs anyone."""
    if side in state.conceded or side in state.broken:
        return True
    return _is_down(state, side, side in state.armies) and not goals.is_escaping(state, side)


@memo.by_roster
def _is_down(state: State, side: str, is_army: bool) -> bool:
    members = [one for one in state if one.side == side and (not is_army or _upholds(one))]
    committed = [one for one in members if not (one.sheet.bystander and state.outermost(one).status == "standing by")]
    return all(one.gone for one in committed or members)


def _standing(state: State) -> list[str]:
    return [side for side in state.sides if not beaten(state, side)]


def _why_beaten(state: State, side: str) -> str:
    if side in state.conceded:
        return f"{side} concedes"
    if side in state.broken:
        return f"{side} breaks"
    return f"{side} has no unit left" if side in state.armies else f"{side} is down"


def verdict(state: State) -> Verdict:
    if state.winners:
        return _verdict_by_goal(state)
    sides, standing = state.sides, _standing(state)
    if len(standing) > 1 or (len(sides) < 2 and standing):
        return Verdict(False, None, f"Undecided at tick {state.tick}: {listing(standing)} still in the field.")
    reasons = "; ".join(_why_beaten(state, side) for side in sides if side not in standing)
    if standing:
        return Verdict(True, standing[0], f"Victory for {standing[0]}: {reasons}.")
    return Verdict(True, None, f"A draw: {reasons}.")


def _verdict_by_goal(state: State) -> Verdict:
    first, *others = state.winners
    if not others:
        return Verdict(True, first, f"Victory for {first}: it {_feat(state, first)}.")
    return Verdict(True, None, f"A draw: {'; '.join(f'{side} {_feat(state, side)}' for side in state.winners)}.")


def _feat(state: State, side: str) -> str:
    goal = next((goal for goal in state.met if goal.side == side), None)
    if goal:
        return f"meets its goal, to {story.aim_of(goal)}"
    return f"carries the field, as {listing([_why_beaten(state, other) for other in state.sides if other != side])}"


def how_it_was_won(state: State) -> str | None:
    """A few words by which a forecast can group a side's wins."""
    winner = verdict(state).winner
    if not winner:
        return None
    if goal := next((goal for goal in state.met if goal.side == winner), None):
        return story.aim_of(goal)
    return "break the enemy" if state.broken else BY_FORCE


def settle(after: NextState) -> None:
    """After a tick, or a call of the Storyteller's: who gets away, who breaks, and who has met a goal."""
    if not (after.state.goals or after.state.break_at) or verdict(after.start).over:
        return
    open_goals = [goal for goal in after.state.goals if not goals.has_lapsed(after.start, goal)]
    for goal in open_goals:
        _escape(after, goal)
    breaking = _break(after)
    _judge(after, [goal for goal in open_goals if _is_met(after.state, goal)])
    if not verdict(after.state).over:  # with a third side still fighting, the broken must get out of its way
        for side in breaking:
            after.withdraw_side(side)


def _escape(after: NextState, goal: Goal) -> None:
    for one in goals.runners(after.state, goal) if goals.may_escape(after.state, goal) else ():
        leaver = after.state.outermost(after[one.name])
        if goals.stands_in(after.state, leaver, goal.escape):
            characters.lose(after, leaver.name, "withdrawn")
            after.log(story.escapes(leaver.name, str(goal.escape)))


def _break(after: NextState) -> list[str]:
    state = after.state
    breaking = [side for side, share in state.break_at if not beaten(state, side) and goals.breaks(state, side, share)]
    for side in breaking:
        after.change(broken=after.state.broken | {side})
        after.log(story.breaks(side, dict(state.break_at)[side]))
    return breaking


def _is_met(state: State, goal: Goal) -> bool:
    if goal.side in state.conceded or not all(key.met for key in goals.progress(state, goal)):
        return False
    return goal.hold_until is None or bool(goal.escape) or not beaten(state, goal.side)


def _judge(after: NextState, met: list[Goal]) -> None:
    """A side that meets its goal as it is beaten draws with the side that beat it. To escape is not to be beaten."""
    if not met:
        return
    winners, standing = {goal.side for goal in met}, _standing(after.state)
    if len(standing) == 1 and not any(goal.escape for goal in met):
        winners.add(standing[0])
    after.change(met=tuple(met), winners=tuple(sorted(winners)))
    for goal in met:
        after.log(story.meets_goal(goal))

"""Lying in wait. [tactics]"""

from exalted_mc.engine import memo, story
from exalted_mc.engine.next_state import NextState
from exalted_mc.engine.orders import Guard
from exalted_mc.engine.state import Combatant, State
from exalted_mc.rules.common import reach, weapons


def lies_in_wait(state: State, one: Combatant) -> bool:
    """Until its tick comes, an enemy comes near, or it is found. With neither key, until an enemy is in its reach."""
    sheet = state.outermost(one).sheet
    if sheet.tactic != "ambush" or not sheet.hidden:
        return False
    if sheet.spring_on is not None and state.tick >= sheet.spring_on:
        return False
    if sheet.spring_on is not None and (sheet.spring_at is None or not reach.place(state, one)):
        return True
    seen = [other for other in state if other.side != one.side and not other.sheet.hidden]
    if any(other.unaware for other in seen) and not any(other.fighting for other in seen):
        return False  # they have not joined battle, so they will come no nearer
    bow = weapons.ranged_weapon(state, one) if weapons.prefers_to_shoot(state, one) else None
    coming = (other for other in seen if other.fighting)
    if sheet.spring_at is None:
        return not any(reach.in_contact(state, one, other, or_within=bow.range or 0 if bow else 0) for other in coming)
    return all(reach.distance(state, one, other) > sheet.spring_at for other in coming)


@memo.by_roster
def _in_ambush(state: State) -> tuple[str, ...]:
    return tuple(one.name for one in state if one.fighting and one.sheet.tactic == "ambush")


def spring(after: NextState) -> None:
    """An ambush that has been sprung stays sprung, and breaks off its Guard at once."""
    state = after.state
    for name in _in_ambush(state):
        if not lies_in_wait(state, one := state[name]):
            after.rewrite(one.name, tactic="best")
            if name in _in_ambush(after.start):  # not a hero who has only now left its ranks
                after.log(story.springs(name))
                if one.does(Guard):
                    after.set(name, next_tick=min(one.next_tick, state.tick))

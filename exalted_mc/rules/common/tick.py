"""One tick, phase by phase."""

from functools import partial
from operator import attrgetter
from typing import NamedTuple, Protocol

from exalted_mc.engine import orders as o
from exalted_mc.engine import story
from exalted_mc.engine.actions import ActionContext, PlannedAction, Scores, Strike
from exalted_mc.engine.costs import Cost
from exalted_mc.engine.dice import Rolls
from exalted_mc.engine.events import Line
from exalted_mc.engine.next_state import NextState, Phase, Queued
from exalted_mc.engine.ruleset import Acted
from exalted_mc.engine.state import Combatant, State
from exalted_mc.errors import OrderError
from exalted_mc.rules.common import (
    attack,
    charms,
    costs,
    damage,
    declaring,
    defence,
    dv,
    essence,
    join,
    marching,
    movement,
    reuse,
    terrain,
    victory,
)

GUARD = o.Guard()
_IN_TURN = attrgetter("phase", "key")


class Tactics(Protocol):
    """What a tick asks about a combatant who has no order. The `tactics` package answers."""

    def choose(self, context: ActionContext) -> o.Order | None: ...
    def interrupt(self, state: State, one: Combatant) -> o.Order | None: ...
    def after_tick(self, after: NextState) -> None: ...
    def react(self, after: NextState, context: ActionContext, strike: Strike) -> Strike: ...
    def destination(self, state: State, one: Combatant) -> movement.Destination | None: ...


class SideView(NamedTuple):
    """The battle as one side sees it after its free orders."""

    expected: State  # had they all succeeded, as was assumed when its actions were declared
    actual: State


class Turn(NamedTuple):
    """What one combatant does on a tick."""

    context: ActionContext
    order: o.Order
    action: PlannedAction


def resolve_tick(after: NextState, tactics: Tactics) -> None:
    """Every action is rolled against the start of the tick. Only then do the results land. [simultaneous]"""
    join.ordered_bystanders(after)  # [join]
    views = free_orders(after)  # [ticks]
    acted = roll_actions(after, views, tactics)  # [attack] [action-penalty]
    reflexive_charms(after)  # [charms] [motes]
    free_attacks(after, acted, tactics)  # [free-attack]
    damage.land(after)  # [damage] [losses] [morale]
    queued_results(after)  # [rout-triggers], [fatigue], [rally], then [split] [merge], then [stunts]
    join.roused_bystanders(after)  # [join] [surprise]
    move_everyone(after, tactics)  # [movement]
    after.change(tick=after.start.tick + 1)
    join.arrivals(after)  # [join]
    tactics.after_tick(after)  # [tactics]
    settle(after)  # [terrain] [goals]


def settle(after: NextState) -> None:
    """What follows from any change, whether by a tick or by the Storyteller."""
    terrain.clear_the_ground(after)
    victory.settle(after)


def free_orders(after: NextState) -> dict[str, SideView]:
    """Carry out the orders that take no action, and return how the battle then looks to each side that gave any."""
    start, plan = after.start, after.plan
    if not plan.free:
        return {}
    return {
        side: SideView(
            declaring.after_free_orders(start, plan, side), declaring.after_free_orders(start, plan, side, after)
        )
        for side in sorted({start[name].side for name, _ in plan.free})
    }


def roll_actions(after: NextState, views: dict[str, SideView], tactics: Tactics) -> Acted:
    """Everyone who acts on this tick takes her action and makes its rolls.

    All begin, and set aside what they will pay, before any rolls. So a defence is paid out of the same motes whoever
    is listed first.
    """
    start, plan, turns = after.start, after.plan, []
    for declared in plan.defences:
        after.owed += costs.of_declaring(start, plan, start[declared.name], declared)
    some_act_early = plan.actions or plan.free or defence.coordinating(start)
    ready = start.ready
    if not (ready or some_act_early):
        return []
    plain = SideView(start, start)
    for one in start if some_act_early else ready:
        turn, complaint = turn_of(views.get(one.side, plain), plan, one.name, tactics)
        bills = costs.of_steps(*turn) if turn else []
        if turn:
            turn = _noting_movement(turn, tactics) if after.keeps_log else turn
            _begin_action(after, turn)
            after.owed += [cost for bill in bills for cost in bill]
        turns.append((turn, bills, complaint))
    _wait_with_their_units(after, ready)
    for turn, bills, complaint in turns:
        if complaint:
            after.log(complaint)
        if turn:
            _roll_action(after, turn, bills, tactics)
    return [(turn.context, turn.action) for turn, _, _ in turns if turn]


def _wait_with_their_units(after: NextState, were_due: list[Combatant]) -> None:
    """A hero in the ranks who lets her turn pass refreshes her DV, and is next due when her unit is. [players]"""
    for was in were_due:
        one = after[was.name]
        if one.host and after.state.in_ranks(one) and after.state.due(one):
            _start_afresh(after, one.name, max(after[one.host].next_tick, after.state.tick + 1), 0, one.acted)
            charms.refresh(after, one)


def turn_of(view: SideView, plan: o.Plan, name: str, tactics: Tactics) -> tuple[Turn | None, Line | None]:
    """What a combatant does on this tick, if anything, and why its order came to nothing, if it did."""
    one, order = view.actual[name], plan.action_of(name)
    if not order:
        return _by_tactic(view.actual, plan, one, tactics), None
    try:
        turn = _as_ordered(view.expected, plan, name, order)
    except OrderError as error:  # a later order or an edit has made it illegal
        return _by_tactic(view.actual, plan, one, tactics), story.lapsed(one, order, error)
    if view.actual is view.expected:
        return turn, None
    try:
        return _as_ordered(view.actual, plan, name, order), None
    except OrderError as error:  # it rested on a free order that failed, and still costs its Speed
        wasted = Turn(ActionContext(view.actual, one, plan), o.Action("A void order"), PlannedAction(turn.action.speed))
        return wasted, story.void(one, order, error)


def _as_ordered(state: State, plan: o.Plan, name: str, order: o.Order) -> Turn:
    context = declaring.context_for(state, plan, name, order)
    declaring.need_turn(state, context.actor, order)
    action = context.prepare(order)
    costs.check(state, plan, costs.of_action(context, order, action))
    return Turn(context, order, action)


def _by_tactic(state: State, plan: o.Plan, one: Combatant, tactics: Tactics) -> Turn | None:
    due = state.due(one) and (one.fighting or state.in_ranks(one))
    known = plan
    if plan.defences:  # an attack is declared before it is met, so a tactic does not see how its enemies will defend
        known = plan._replace(defences=tuple(each for each in plan.defences if state[each.name].side == one.side))
    order = tactics.choose(ActionContext(state, one, known)) if due else tactics.interrupt(state, one)
    if not order:
        return None
    context = declaring.context_for(state, plan, one.name, order)
    try:
        return Turn(context, order, context.prepare(order))
    except OrderError:  # whoever is due must do something
        return Turn(context, GUARD, context.prepare(GUARD))


def _noting_movement(turn: Turn, tactics: Tactics) -> Turn:
    """A Guard is logged as standing still only if it does."""
    context, one = turn.context, turn.context.actor
    if not (isinstance(turn.order, o.Guard) and turn.action.resolve and one.position):
        return turn
    context = context._replace(
        moving=movement.has_way_to_go(context.state, one, tactics.destination(context.state, one))
    )
    return Turn(context, turn.order, context.prepare(turn.order))


def _begin_action(after: NextState, turn: Turn) -> None:
    """Move the actor's clock on by the Speed, refresh her DV, and end all that lasted until this action. [ticks]"""
    state, one = turn.context.state, turn.context.actor
    next_tick = state.tick + turn.action.speed
    if one.status == "standing by":
        after.step_out(one.name, "fighting")
        after.set(one.name, unaware=False)
    _start_afresh(after, one.name, next_tick, dv.action_penalty(state, one), state.tick)
    for member in state.inside(one, "commander", "relay"):  # they act with their unit
        _start_afresh(after, member.name, max(member.next_tick, next_tick), 0, after[member.name].acted)
    if one.heading:
        just_ordered = after.plan.action_of(one.name) or (one.name, one.heading) in after.plan.free
        if not just_ordered and movement.has_finished(state, one):
            after.set(one.name, heading=None)  # its tactic takes over again
    charms.refresh(after, one)


def _start_afresh(after: NextState, name: str, next_tick: int, penalty: int, acted: int) -> None:
    after.set(
        name, next_tick=next_tick, dv_penalty=penalty, acted=acted, doing=(), pinned=False, window=0, banked=False
    )


def _roll_action(after: NextState, turn: Turn, bills: list[list[Cost]], tactics: Tactics) -> None:
    """Pay for an action, or for each part of a flurry, and make its rolls. A kill ends the flurry."""
    context, name = turn.context, turn.context.actor.name
    steps = turn.action.steps(turn.order)
    dealt: dict[str, int] = {}
    paid: set[str] = set()
    for n, (order, step) in enumerate(steps):
        strike = step.strike
        if n and strike and damage.felled(context.state, strike, dealt.get(strike.target, 0)):
            after.log(story.ends_flurry(name, strike.target))
            for cost in (cost for bill in bills[n:] for cost in bill):
                after.owed.remove(cost)
            break
        for cost in bills[n]:
            after.owed.remove(cost)
            essence.pay(after, cost, quietly=cost.what in paid)
            paid.add(cost.what)
        actor = after[name]
        after.set(name, dv_penalty=actor.dv_penalty + step.dv_penalty, doing=(*actor.doing, order))
        if strike:
            succeeded, levels = attack.roll_attack(after, context, strike, tactics.react)
            dealt[strike.target] = dealt.get(strike.target, 0) + levels
        else:
            succeeded = _roll_step(after, Turn(context, order, step))
        if succeeded and isinstance(order, o.Stunted) and order.stunt:
            # The attacks of an extra action Charm repeat one order, and so share one stunt.
            essence.reward_stunt(after, step.hero or context.actor, order, n if isinstance(turn.order, o.Flurry) else 0)


def _roll_step(after: NextState, turn: Turn) -> bool:
    """Roll anything but an attack, and carry it out now or queue it for its phase. Return whether it succeeded."""
    step = turn.action
    scores = [after.roll(roll) for roll in step.rolls]
    if step.resolve and step.phase is Phase.AT_ONCE:
        step.resolve(after, scores)
    elif step.resolve:
        finish = partial(_finish, after, turn, scores, after.take_rolls())
        after.queue.append(Queued(step.phase, (turn.context.actor.name,), finish))
    return scores[0] >= step.rolls[0].difficulty if scores else isinstance(turn.order, o.Sorcery)


def _finish(after: NextState, turn: Turn, scores: Scores, rolls: Rolls) -> None:
    """An order that has become impossible by its phase is void, and has still cost its Speed."""
    after.attach_rolls(rolls)
    try:
        if turn.action.resolve:
            turn.action.resolve(after, scores)
    except OrderError as error:
        after.log(story.void(turn.context.actor, turn.order, error))
    after.take_rolls()  # if it logged nothing, they must not show under someone else's line


def reflexive_charms(after: NextState) -> None:
    """Pay for the free orders and the defences. An instant defence is logged only when it is paid for an attack."""
    owed, after.owed = after.owed, []
    for cost in owed:
        charm, person = cost.charm, after[cost.payer].person
        priced = charm and essence.charged(person, cost._replace(motes=charm.motes, willpower=charm.willpower)).price
        essence.pay(after, cost, quietly=bool(priced))


def free_attacks(after: NextState, acted: Acted, tactics: Tactics) -> None:
    for context, strike in after.state.ruleset.free_attacks(after, acted):
        attack.roll_attack(after, context, strike, tactics.react)


def queued_results(after: NextState) -> None:
    """Rout checks, then fatigue, then rallies, then regrouping, then the rewards of stunts."""
    for queued in sorted(after.queue, key=_IN_TURN):
        queued.run()
    after.queue.clear()  # they refer back to `after`, which would otherwise wait for the garbage collector


def move_everyone(after: NextState, tactics: Tactics) -> None:
    state = after.state
    if not (free := movement.free_to_move(state)):
        return

    def steps() -> marching.Steps:
        going = {one.name: tactics.destination(state, one) for one in free}
        names = [name for name in sorted(going) if going[name] or after[name].heading]
        return marching.steps(after, {name: going[name] for name in names})

    for name, position, facing in reuse.steps(after, free, steps):
        after.set(name, position=position, facing=facing)
        after.moved.add(name)
        state.ruleset.after_move(after, name)

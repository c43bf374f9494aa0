"""The actions that every ruleset has, and changing units."""

from exalted_mc.engine import orders as o
from exalted_mc.engine import story
from exalted_mc.engine.actions import ActionContext, PlannedAction, Scores
from exalted_mc.engine.events import Line
from exalted_mc.engine.next_state import NextState
from exalted_mc.engine.ruleset import Actions
from exalted_mc.engine.state import Combatant, Post, State, need
from exalted_mc.engine.terms import NOTHING, of
from exalted_mc.rules.common import attack, characters, charms, essence, movement, reach, sorcery
from exalted_mc.rules.common.buying import Skill
from exalted_mc.rules.common.dice import action_roll, need_no_help, prone, watchful


def unrolled(speed: int, dv_penalty: int, line: Line) -> PlannedAction:
    """An action that only takes its time and DV, and is logged."""
    return PlannedAction(speed, dv_penalty, lambda after, _: after.log(line))


def guard(context: ActionContext, order: o.Guard) -> PlannedAction:
    """Speed 3, at full DV. Staying on guard with no order is not worth a line of the log. [guard]"""
    name = context.actor.name
    if context.actor.does(o.Guard) and not context.plan.action_of(name):
        return PlannedAction(3)
    return unrolled(3, 0, story.guards(name, context.moving))


def aim(context: ActionContext, order: o.Aim) -> PlannedAction:
    """Speed 3, at −1 DV. Aiming again keeps the three dice, and lowers DV no further. [aim]"""
    name, earlier = context.actor.name, context.actor.does(o.Aim)
    reach.enemy(context.state, context.actor, order.target)
    again = earlier is not None and reach.same_target(context.state, earlier.target, order.target)

    def resolve(after: NextState, _: Scores) -> None:
        after.set(name, banked=again)
        after.log(story.aims(name, order.target, again))

    return PlannedAction(3, 0 if earlier else 1, resolve)


def inactive(context: ActionContext, order: o.Inactive) -> PlannedAction:
    def resolve(after: NextState, _: Scores) -> None:
        after.set(context.actor.name, dv_penalty=0)
        after.log(story.is_inactive(context.actor.name))

    return PlannedAction(order.ticks, 0, resolve)


def miscellaneous(context: ActionContext, order: o.Action) -> PlannedAction:
    """Staying watchful costs 2 dice, or a flurry's penalty in their place. Focusing costs all DV. [miscellaneous]"""
    name, dv_penalty = context.actor.name, 0 if order.focused else abs(order.dv)
    if not order.pool:
        need_no_help(order, "An action with no pool")
        return unrolled(order.speed, dv_penalty, story.acts(name, order.label))
    dice = of(Pool=order.pool) + watchful(context, order.focused)
    skill = Skill(characters.leading(context.state, context.actor), None)
    bonus = prone(context.actor) if order.physical else NOTHING
    roll = action_roll(context, order, "action", skill, dice, None, of(Difficulty=order.difficulty), bonus)

    def resolve(after: NextState, scores: Scores) -> None:
        after.log(story.attempts(name, order.label, scores[0], scores[0] >= order.difficulty))

    return PlannedAction(order.speed, dv_penalty, resolve, (roll,))


def use_charm(context: ActionContext, order: o.UseCharm) -> PlannedAction:
    """A simple Charm is the action, and attacks if it has a target. Any other takes no action. [charms]"""
    charm = charms.find(context.state, context.plan, context.actor, order.charm).charm
    need(not charm.excellency, f"{charm.name} is an Excellency. Buy its dice on an order or a defence.")
    need(order.target or not order.buys, f"{charm.name} makes no roll, so nothing can be bought for it.")
    if charm.type != "simple":
        need(order.target is None, f"Only a simple Charm has a target. Put {charm.name} in an Attack's charms.")
        need(not order.charms, f"Only a simple Charm carries others. Give {charm.name} an order of its own.")
        return PlannedAction(0)
    if order.target is None:
        return PlannedAction(charm.speed, charm.dv_penalty)
    blow = o.Attack(order.target, **{key: getattr(order, key) for key in o.Rolled.model_fields})
    first, *rest = [step for _, step in attack.attack(context._replace(granted=(charm,)), blow).steps(blow)]
    steps = [first._replace(dv_penalty=charm.dv_penalty), *rest]
    return PlannedAction(charm.speed, parts=tuple((order, step) for step in steps))


def _need_own_action(state: State, one: Combatant) -> None:
    need(one.is_unit or one.person.nature != "extra", f"{one.name} is an extra, and cannot change units.")
    ready = state.due(one) or one.status == "standing by"
    need(ready, f"{one.name} can change units only on her own action, at tick {one.next_tick}.")


def join_unit(context: ActionContext, order: o.JoinUnit) -> PlannedAction:
    """Free, on her own action. She commands a unit that has no commander, and is otherwise a hero. [changing-units]"""
    state, actor = context.state, context.actor
    _need_own_action(state, actor)
    unit = reach.friend(state, actor, order.unit)
    need(unit.is_unit and unit.fighting, f"{unit.name} is not a unit on the field.")
    reach.need_in_reach(state, actor, unit)
    need(not state.engaged_with(actor), f"{actor.name} is engaged. Disengage first.")
    led = bool(state.inside(unit, "commander"))
    post: Post = order.role or ("hero" if led else "commander")
    need((actor.host, actor.post) != (unit.name, post), f"{actor.name} is already a {post} of {unit.name}.")
    if actor.host != unit.name and (led or post != "commander"):
        need(state.ruleset.free_slots(state, unit) > 0, f"{unit.name} has no free slot for a special character.")

    def resolve(after: NextState, _: Scores) -> None:
        characters.appoint(after, actor.name, unit.name, post)
        essence.reveal_if_bright(after, actor.name)
        after.log(story.joins_unit(actor.name, unit.name, post))

    return PlannedAction(0, 0, resolve)


def leave_unit(context: ActionContext, order: o.LeaveUnit) -> PlannedAction:
    """Free. A stored unit may leave at any time, and a character on her own action. [changing-units]"""
    actor = context.actor
    need(actor.host, f"{actor.name} is not inside a unit.")
    if not actor.is_unit:
        _need_own_action(context.state, actor)

    def resolve(after: NextState, _: Scores) -> None:
        with characters.keeping_damage(after, after[actor.name].host):
            after.step_out(actor.name, "fighting")
        after.set(actor.name, stepped_out=after.state.tick)
        after.log(story.leaves_unit(actor.name, actor.host))

    return PlannedAction(0, 0, resolve)


EVERYONES: Actions = {
    o.Attack: attack.attack,
    o.Guard: guard,
    o.Aim: aim,
    o.Move: movement.move,
    o.Dash: movement.move,
    o.Charge: movement.move,
    o.UseCharm: use_charm,
    o.Sorcery: sorcery.cast,
    o.Inactive: inactive,
    o.Action: miscellaneous,
}
CHANGING_UNITS: Actions = {o.JoinUnit: join_unit, o.LeaveUnit: leave_unit}

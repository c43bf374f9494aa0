"""What an attack meets in every ruleset: the defender's stunts and Charms, guardians, onslaught and surprise."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from exalted_mc.engine import memo
from exalted_mc.engine.actions import ActionContext, Strike, Threat
from exalted_mc.engine.costs import Cost
from exalted_mc.engine.dice import Roll
from exalted_mc.engine.orders import NO_PLAN, Attack, Coordinate, Defence, DefendOther, Plan, UseCharm
from exalted_mc.engine.state import Combatant, State
from exalted_mc.engine.terms import NOTHING, Sum, of
from exalted_mc.model import Charm, Effect, Weapon
from exalted_mc.rules.common import charms, conditions, costs, dv, join, reach
from exalted_mc.rules.common.dice import roll_by

UNEXPECTED = of(Unexpected=0)
MOST_GUARDIANS = 5


class Response(NamedTuple):
    """How one defender meets one attack."""

    defender: Combatant
    dv: Sum
    dice: Sum = NOTHING  # she rolls these, and adds the successes to her DV
    soak: Sum = NOTHING  # added to her own
    perfect: str | None = None
    costs: tuple[Cost, ...] = ()


class Guardian(NamedTuple):
    who: Combatant
    parry: Sum


def defended(context: ActionContext, order: Attack, bare: Callable[[ActionContext], Strike]) -> Strike:
    """Add to a ruleset's bare strike all that its target has against it, and what is left if she cannot pay."""
    strike = _defended(context, order, bare(context))
    if strike.costs or (strike.surprised and strike.surprised.costs):
        unaided = context._replace(plan=_without_payments(context.state, context.plan))
        unpaid = _defended(unaided, order, bare(unaided))
        surprised = strike.surprised and strike.surprised._replace(unpaid=unpaid.surprised)
        return strike._replace(unpaid=unpaid._replace(surprise=None), surprised=surprised)
    return strike


def _without_payments(state: State, plan: Plan) -> Plan:
    """The plan with nothing in it that is paid for attack by attack."""

    def is_free(name: str, charm: str) -> bool:
        used = UseCharm(charm)
        return not any(cost.price for cost in costs.of_first_attack(state, plan, state[name], used))

    free = (
        given for given in plan.free if not isinstance(given.order, UseCharm) or is_free(given.name, given.order.charm)
    )
    unbought = {"excellency": 0, "willpower": False, "channel": None}
    defences = (
        each.model_copy(update=unbought | {"charms": tuple(name for name in each.charms if is_free(each.name, name))})
        for each in plan.defences
    )
    return plan._replace(free=tuple(free), defences=tuple(defences))


def _defended(context: ActionContext, order: Attack, strike: Strike, surprised: bool = False) -> Strike:
    state, attacker = context.state, context.actor
    target = state[strike.target]
    guardian = None if surprised else guardian_of(context, order, state[order.target], strike.weapon)
    struck_guardian = guardian is not None and guardian.who is target
    unseen = surprised or order.unexpected or state.outermost(target).unaware
    unexpected = unseen or state.ruleset.from_behind(state, attacker, target)
    defenceless = UNEXPECTED if unexpected else dv.helpless(state, target)
    helpless = unexpected or dv.is_inactive(state, target)

    # A guardian who is struck in her ward's place has only her parry.
    base = guardian.parry if guardian and struck_guardian else strike.roll.against
    met = _respond(context, target, defenceless or base, helpless, no_dv=bool(defenceless))
    met = met if defenceless else _under_pressure(context, order, met)
    guarded = guardian if not struck_guardian and not unseen else None
    if guarded:
        met = _behind_guardian(met, _respond(context, guarded.who, guarded.parry, for_ward=True))

    surprise = None if defenceless else _surprise(context, target)
    return strike._replace(
        roll=replace(strike.roll, against=met.dv if met.dice else met.dv.at_least(0)),
        soak=strike.soak + met.soak,
        perfect=met.perfect,
        stunt=roll_by(state, met.defender, "defence", met.dice, attacker.name) if met.dice else None,
        costs=tuple(cost for cost in met.costs if cost.price or (cost.charm and cost.charm.excellency) or cost.virtue),
        unexpected=unexpected and not met.dv.total,
        helpless=helpless,
        surprise=surprise,
        surprised=_defended(context, order, strike, surprised=True) if surprise else None,
        guardian=guarded.who.name if guarded else None,
    )


def _respond(
    context: ActionContext,
    defender: Combatant,
    base: Sum,
    helpless: bool = False,
    no_dv: bool = False,
    for_ward: bool = False,
) -> Response:
    """Her running Charms, and any defence that she has declared against this attacker. [stunts] [charms]

    One who is focused has no DV. One who is helpless has no DV, and cannot use a Charm in answer either.
    """
    state, plan = context.state, context.plan
    declared = plan.defence_of(defender.name, context.actor.name)
    effects = charms.on_defence(state, plan, defender, declared)
    if not effects and not declared:
        return Response(defender, base)
    owners = {charm: owner for owner, charm in charms.defending(state, plan, defender, declared)}
    instant = {charm: owner for charm, owner in owners.items() if charms.is_instant_defence(charm) and charm in effects}

    perfects = [
        each for each in effects if each.perfect and _perfect_works(state, each, owners, declared, helpless, for_ward)
    ]
    if declared and declared.perfect and not (for_ward and declared.perfect == "dodge"):
        return Response(defender, _unrolled(base), perfect="defence" if declared.perfect is True else declared.perfect)
    if perfects:  # nothing else is needed, so she pays only for the cheapest
        paid = {each: costs.of_charm(instant[each], each, declared) for each in instant if each in perfects}
        free = [each for each in perfects if each not in paid]
        if free:
            return Response(defender, _unrolled(base), perfect=max(each.perfect or "" for each in free))
        charm = min(paid, key=lambda each: (paid[each].willpower, paid[each].motes, each.perfect != "parry"))
        return Response(defender, _unrolled(base), perfect=charm.perfect, costs=(paid[charm],))

    if helpless and not (declared and declared.allow):
        effects = [each for each in effects if each.when_helpless or each not in instant]
    raising = [each for each in effects if each.when_helpless or not no_dv]
    rolling = [each for each in raising if _helps_defence_roll(each, declared)]
    total = _unrolled(base) + charms.terms(raising, "dv") + charms.terms(rolling, "successes")
    dice = Sum(term for term in base if isinstance(term, dv.RolledTerm)) + charms.terms(rolling, "dice")
    soak = NOTHING if for_ward else charms.terms(effects, "soak")
    useful = [
        charm for charm in instant if (charm.soak and charm in effects) or (charm in raising and not charm.perfect)
    ]
    paying = (*costs.in_terms(base), *(costs.of_charm(instant[charm], charm, declared) for charm in useful))
    if not declared:
        return Response(defender, total, dice, soak, costs=paying)
    soak = soak.plus("Bonus soak", declared.soak)
    if no_dv:
        return Response(defender, total, dice, soak, costs=paying)
    total = total.plus("Bonus DV", declared.dv)
    if state.ruleset.fixed_dv(defender):
        return Response(defender, total.plus("Stunt", declared.stunt), dice, soak, costs=paying)
    return Response(defender, total, NOTHING.plus("Stunt", declared.stunt) + dice, soak, costs=paying)


def _unrolled(base: Sum) -> Sum:
    return Sum(term for term in base if not isinstance(term, dv.RolledTerm))


def _helps_defence_roll(effect: Effect, declared: Defence | None) -> bool:
    """Dice and successes count on a defence if she declares them for it, or if their Charm is for defences."""
    if not isinstance(effect, Charm):
        return True
    return effect.applies_to == "defence" or bool(declared and effect.name in declared.charms)


def _perfect_works(
    state: State,
    effect: Effect,
    owners: dict[Charm, Combatant],
    declared: Defence | None,
    helpless: bool,
    for_ward: bool,
) -> bool:
    """Someone surprised or inactive has only the defences that say so. A lasting one covers its user alone.

    [surprise] [defend-other]
    """
    if helpless and not (effect.when_helpless or (declared and declared.allow)):
        return False
    if not for_ward:
        return True
    if effect.perfect == "dodge":
        return False
    if not isinstance(effect, Charm) or charms.is_instant_defence(effect):
        return True
    used_again = declared is not None and effect.name in declared.charms
    return used_again and charms.lasts(state, owners[effect], effect)


def _under_pressure(context: ActionContext, order: Attack, met: Response) -> Response:
    """Each earlier attack of a flurry lowers the DV, and so does a coordinated group. [flurry] [coordination]"""
    earlier = sum(reach.same_target(context.state, each, order.target) for each in context.struck)
    total = met.dv.plus("Onslaught", -earlier)
    return met._replace(dv=total.plus("Coordination", -_coordination(context.state, context.actor, order.target)))


def threat(context: ActionContext, order: Attack) -> Threat:
    """An unblockable attack meets only Dodge, and an undodgeable one only Parry. [dv]"""
    effects = charms.on_roll(context, order, "attack")
    return Threat(
        context.actor.name,
        order.unblockable or any(effect.unblockable for effect in effects),
        order.undodgeable or any(effect.undodgeable for effect in effects),
    )


@memo.by_roster
def coordinating(state: State) -> tuple[str, ...]:
    """Those who have coordinated any group, for this tick or a later one."""
    return tuple(one.name for one in state if one.window)


def coordinators(state: State, member: Combatant) -> list[tuple[Combatant, Coordinate]]:
    """Those who have coordinated a group with this member in it, for this tick or a later one."""
    orders = ((state[name], state[name].does(Coordinate)) for name in coordinating(state))
    return [(one, order) for one, order in orders if order and member.name in order.group]


def _coordination(state: State, attacker: Combatant, target: str) -> int:
    windows = (one.window for one, order in coordinators(state, attacker) if order.target == target and state.due(one))
    return max(windows, default=0)


def within_guard(state: State, guardian: Combatant, ward: Combatant) -> bool:
    if reach.distance(state, guardian, ward) <= guardian.person.dexterity:
        return True
    return state.ruleset.mass and reach.in_contact(state, guardian, ward)


def guardian_of(context: ActionContext, blow: Attack, ward: Combatant, weapon: Weapon) -> Guardian | None:
    """Of those defending the ward, the one with the best Parry DV, at +1 for each of the others. [defend-other]"""
    if ward.is_unit:
        return None
    state, guardians = context.state, []
    for one in state:
        order = one.does(DefendOther)
        on_watch = one.fighting or (one.host and one.next_tick >= state.tick)
        if order and order.ward == ward.name and on_watch and within_guard(state, one, ward):
            only_parry = threat(context, blow)._replace(undodgeable=True)
            guardians.append(Guardian(one, dv.personal_dv(state, context.plan, one, weapon, only_parry)))
    if not guardians:
        return None
    best = max(guardians, key=lambda each: (dv.average(each.parry), each.who.name))
    return best._replace(parry=best.parry.plus("Other guardians", min(len(guardians), MOST_GUARDIANS) - 1))


def _behind_guardian(ward: Response, guardian: Response) -> Response:
    """An attack must get past the guardian's parry, and then the ward's own DV. [defend-other]"""
    working = f"{guardian.defender.name}: {guardian.dv}"
    both = ward._replace(dv=ward.dv.at_least(0).plus("Guardian", max(0, guardian.dv.total), working))
    if guardian.perfect and not (ward.perfect and not ward.costs):
        return both._replace(perfect=guardian.perfect, costs=guardian.costs)
    if ward.perfect:
        return both
    # Both defences are rolled as one, by whichever of them has more dice in it.
    roller = guardian.defender if guardian.dice.total > ward.dice.total else ward.defender
    return both._replace(defender=roller, dice=guardian.dice + ward.dice, costs=guardian.costs + ward.costs)


def _surprise(context: ActionContext, target: Combatant) -> tuple[Roll, Roll] | None:
    """A hidden attacker's first blow may catch its target unawares. [surprise]"""
    state, attacker = context.state, context.actor
    if not state.is_hidden(attacker) or context.struck:
        return None
    return join.stealth_roll(state, attacker, target.name), join.awareness_roll(state, target, attacker.name)


def figures(state: State, one: Combatant, base: Sum, soak: Sum) -> dict[str, Sum]:
    """DV and soak as a card shows them, with the Charms that are running."""
    running = charms.on_defence(state, NO_PLAN, one, None)
    base, soak = base + conditions.terms(state, one, "dv"), soak + conditions.terms(state, one, "soak")
    return {
        "DV": dv.helpless(state, one) or (base + charms.terms(running, "dv")).at_least(0),
        "Soak": soak + charms.terms(running, "soak"),
    }

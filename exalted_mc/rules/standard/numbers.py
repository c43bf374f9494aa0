"""A standard unit's numbers: its commander's, capped by War, with the troops' ratings on top."""

from exalted_mc.engine.actions import ActionContext, Protection, Strike, Threat
from exalted_mc.engine.orders import Attack, Envelop, Plan
from exalted_mc.engine.state import Combatant, State, need
from exalted_mc.engine.terms import NOTHING, Sum, Term, WorkedTerm, of
from exalted_mc.model import Character, Weapon
from exalted_mc.rules import personal
from exalted_mc.rules.common import attack, characters, conditions, damage, defence, dv, reach, weapons
from exalted_mc.rules.common.formations import CLOSE, SKIRMISH, SOLO_PACE, UNORDERED, Formation, drawn_up
from exalted_mc.rules.standard import officers

MOST_SIZE_BONUS = 3


class CappedTerm(WorkedTerm):
    """An Ability or a rating that War has cut down."""


def capped(term: Term, war: int) -> Term:
    return term if term.value <= war else CappedTerm(term.name, war, f"{term.value}, capped by War")


def ability(person: Character, key: str) -> Term:
    """Every Ability is capped at War. [ratings]"""
    return capped(characters.trait(person, key), person.war)


def formation(state: State, one: Combatant) -> Formation | None:
    """A unit with too few relays is Unordered. A solo has no formation. [formations]"""
    if not one.is_unit:
        return None
    return UNORDERED if officers.too_few_relays(state, one) else drawn_up(one.unit)


def pace(state: State, one: Combatant) -> Term:
    shape = formation(state, one)
    return shape.pace if shape else SOLO_PACE


def join(state: State, one: Combatant) -> Sum:
    """Wits + War − Magnitude. A solo rolls as in personal combat. [join]"""
    if not one.is_unit:
        return personal.join(state, one)
    commander = characters.leader(state, one)
    return of(Wits=commander.wits, War=commander.war, Magnitude=-one.magnitude)


def health(state: State, unit: Combatant) -> int:
    """Each dot has as many health levels as the commander. [losses]"""
    return characters.health_levels(characters.leader(state, unit))


def rout_check(state: State, unit: Combatant) -> tuple[Sum, Sum]:
    """Morale + Drill − Magnitude, at difficulty 1 as its formation changes that. [morale]"""
    shape = formation(state, unit) or UNORDERED
    dice = of(Term("Morale", int(unit.unit.morale)), officers.drill(state, unit), Magnitude=-unit.magnitude)
    return dice, of(Difficulty=1).plus(shape.name.title(), shape.rout)


# Attacking


def rating(state: State, unit: Combatant, ranged: bool) -> Term:
    """The troops' attack rating, capped at War. Close formation doubles the close rating first. [ratings]"""
    war = characters.leader(state, unit).war
    if ranged:
        return capped(Term("Ranged rating", unit.unit.ranged_attack or 0), war)
    close = unit.unit.close_attack
    if formation(state, unit) is not CLOSE:
        return capped(Term("Close rating", close), war)
    cap = 2 * war if state.rulings.close_doubles_cap else war
    if 2 * close > cap:
        return CappedTerm("Close rating", cap, f"{close} doubled, capped by War")
    return WorkedTerm("Close rating", 2 * close, f"{close} doubled")


def automatic_successes(state: State, one: Combatant, ranged: bool) -> Sum:
    return of(rating(state, one, ranged), Might=one.unit.might) if one.is_unit else NOTHING


def effective_magnitude(state: State, attacker: Combatant, target: Combatant, ranged: bool) -> int:
    """The attacker counts double shooting at Close ranks, and double or triple on skirmishers. [formations]"""
    shape = formation(state, target)
    if ranged:
        return attacker.magnitude * (2 if shape is CLOSE else 1)
    if shape is SKIRMISH:
        return attacker.magnitude * (3 if formation(state, attacker) is CLOSE else 2)
    return attacker.magnitude


def relative_magnitude(attacker: Combatant, effective: int, target: Combatant) -> Sum:
    """A success for each dot that the attacker is larger, or one lost for each smaller. [relative-magnitude]"""
    edge, working = effective - target.magnitude, f"{effective} against {target.magnitude}"
    if effective != attacker.magnitude:
        working = f"{attacker.magnitude} counts as {working}"
    if abs(edge) > MOST_SIZE_BONUS:
        edge = MOST_SIZE_BONUS if edge > 0 else -MOST_SIZE_BONUS
        working += f", at most {MOST_SIZE_BONUS}"
    return NOTHING.plus("Relative Magnitude", edge, working)


def called_shot(state: State, person: Combatant) -> int:
    """The successes that it costs to strike someone inside a unit. [special-characters]"""
    unit = state.outermost(person)
    traits = officers.drill(state, unit).value, unit.magnitude * (2 if person.post == "sorcerer" else 1)
    screen = min(traits) if formation(state, unit) is UNORDERED else max(traits)
    return (screen + 1) // 2


def raw_damage(state: State, one: Combatant, weapon: Weapon) -> Sum:
    """The commander's, plus the troops' damage rating. [damage]"""
    own = damage.weapon_damage(characters.leader(state, one), weapon)
    if not one.is_unit:
        return own
    if weapon.range:
        return own.plus("Ranged damage", one.unit.ranged_damage)
    return own.plus("Close damage", one.unit.close_damage)


def strike(context: ActionContext, order: Attack, target: Combatant, weapon: Weapon) -> Strike:
    """The commander's own attack, with automatic successes for her troops and their numbers. [attack]"""
    if order.hull:
        return personal.strike(context, order, target, weapon)
    state, actor, ranged = context.state, context.actor, bool(weapon.range)
    if envelops := isinstance(order, Envelop):
        need(state.rulings.envelop, "Enveloping is switched off. Set envelop = true in the rulings to allow it.")
        need(not (ranged or target.host or order.called_shot), "A unit envelops a whole unit or solo, hand to hand.")
        need(actor.magnitude > target.magnitude, f"{actor.name} can only envelop a smaller unit than itself.")
    body, threat = state.outermost(target), defence.threat(context, order)
    effective = effective_magnitude(state, actor, body, ranged)
    bonus = automatic_successes(state, actor, ranged) + relative_magnitude(actor, effective, body)
    bonus = bonus.plus("Range", -reach.range_penalty(state, actor, target, weapon))
    if target.host or order.called_shot:
        bonus = bonus.plus("Called shot", -called_shot(state, target))
    if target.is_unit and order.called_shot:
        officer = characters.officer_in(target)
        against = dv.personal_dv(state, context.plan, officer, weapon, threat)
        protected = damage.protection(state, officer, weapon)._replace(track="leaders")
    elif target.is_unit:
        against, protected = unit_dv(state, context.plan, target, ranged, threat), protection(state, target, weapon)
    else:
        against = dv.personal_dv(state, context.plan, target, weapon, threat)
        protected = damage.protection(state, target, weapon)
    dice = attack.attack_dice(state, characters.leader(state, actor), weapon)
    roll = attack.attack_roll(context, order, target, attack.weapon_skill(state, actor, weapon), dice, against, bonus)
    raw = raw_damage(state, actor, weapon) + attack.extra_damage(context, order)
    minimum = Term("effective Magnitude", effective) if actor.is_unit else damage.personal_minimum(state, actor, weapon)
    return Strike(roll, weapon, raw, *protected, minimum, massed=actor.is_unit, harmless=envelops)


# Defending


def unit_dv(state: State, plan: Plan, unit: Combatant, ranged: bool, threat: Threat = dv.ANYONE) -> Sum:
    """The commander's Dodge, or her Parry + half the close rating, with the unit's shelter. [dv]"""
    commander, close = characters.leader(state, unit), rating(state, unit, ranged=False).value
    dodging = NOTHING.plus("Mobility", -unit.unit.mobility)
    parrying = NOTHING.plus("Close rating", close // 2, f"half of {close}")
    best = dv.best(state, plan, unit, commander, weapons.close_weapons(commander), threat, dodging, parrying)
    return (best + shelter(state, unit, ranged)).plus("Action penalty", -dv.action_penalty(state, unit))


def shelter(state: State, unit: Combatant, ranged: bool) -> Sum:
    """Its shields, or its cover against missiles if that is better, as its formation doubles them. [shelter]"""
    troops, shape = unit.unit, formation(state, unit) or UNORDERED
    own = Term("Cover", troops.cover) if ranged and troops.cover > troops.shield else Term("Shield", troops.shield)
    name, value = conditions.shelter(state, unit, own, ranged)
    times = shape.shelter_ranged if ranged else shape.shelter_close
    terms = NOTHING.plus(name, value * times, f"{value} doubled by {shape.name.title()}" if times > 1 else "")
    return terms.plus("Skirmish", shape.dv_ranged) if ranged else terms


def protection(state: State, unit: Combatant, weapon: Weapon) -> Protection:
    """The commander's soak + the troops' armor, and the troops' hardness. [soak]"""
    soak = damage.soak(state, characters.leader(state, unit), weapon).plus("Armor", unit.unit.armor)
    return Protection(soak, unit.unit.hardness)

"""Dodge and Parry, and what raises and lowers them."""

from collections.abc import Sequence

from exalted_mc.engine.actions import Threat
from exalted_mc.engine.costs import BoughtTerm
from exalted_mc.engine.orders import Aim, Dash, Defence, Inactive, Plan, is_focused
from exalted_mc.engine.state import Combatant, State
from exalted_mc.engine.terms import NOTHING, Sum, Term, of
from exalted_mc.model import Character, Weapon
from exalted_mc.rules.common import buying, characters, charms, conditions, weapons
from exalted_mc.rules.common.buying import Skill

ANYONE = Threat()


class RolledTerm(BoughtTerm):
    """Dice bought for a DV. They are taken out of it and rolled, and it is their successes that count."""


def dodge(state: State, person: Character, specialty: Sum = NOTHING) -> Sum:
    """Half of Dexterity + Dodge, and Essence if that is 2 or more. [dv]"""
    pool = of(Term("Dexterity", person.dexterity), state.ruleset.ability(person, "dodge"))
    pool = pool.plus("Essence", person.essence if person.essence >= 2 else 0)
    return _halved("Dodge DV", person, pool, specialty, person.dodge_dv)


def parry(state: State, person: Character, weapon: Weapon, specialty: Sum = NOTHING) -> Sum:
    """Half of Dexterity + the weapon's Ability + its Defense. [dv]"""
    pool = of(Term("Dexterity", person.dexterity), state.ruleset.ability(person, weapon.ability))
    return _halved("Parry DV", person, pool.plus("Defense", weapon.defense), specialty, person.parry_dv)


def _halved(name: str, person: Character, pool: Sum, specialty: Sum, given: int | None) -> Sum:
    """A specialty joins the pool before it is halved. A DV given on the sheet gains half of it. [specialties]"""
    if given is None:
        return of(characters.halved(name, person, pool + specialty))
    return of(Term(name, given)).plus("Specialty", specialty.total // 2, f"half of {specialty}")


def bought_for(state: State, one: Combatant, skill: Skill, declared: Defence | None) -> Sum:
    """Bought successes add to a DV as they are, and bought dice are rolled. [excellencies]

    A defence uses one Excellency, the one whose cap and timing were checked, so it raises only that Ability's DV.
    """
    if not declared or not declared.buys:
        return NOTHING
    charm = buying.excellency_for(skills(state, one), declared.charms)
    if charm and charm.ability not in skill.abilities:
        declared = declared.model_copy(update={"excellency": 0})
    dice, successes = buying.bought(skill, declared)
    return successes + tuple(RolledTerm(term.cost, term.value) for term in dice if isinstance(term, BoughtTerm))


def average(dv: Sum) -> float:
    """A die averages half a success."""
    return sum([term.value / 2 if isinstance(term, RolledTerm) else term.value for term in dv])


def skills(state: State, one: Combatant) -> Skill:
    """The Abilities that a combatant can defend with."""
    hero = characters.leading(state, one)
    if state.ruleset.fixed_dv(one):
        return Skill(hero, "charisma", ("performance", "war"))
    parries = [weapon.ability for weapon in weapons.close_weapons(characters.leader(state, one))]
    return Skill(hero, "dexterity", tuple(dict.fromkeys([*parries, "dodge"])))


def best(
    state: State,
    plan: Plan,
    one: Combatant,
    person: Character,
    ready: Sequence[Weapon],
    threat: Threat,
    dodging: Sum = NOTHING,
    parrying: Sum = NOTHING,
) -> Sum:
    """The best of her Dodge and her Parry with each ready weapon, as far as the attack allows them. [dv]

    `dodging` and `parrying` are what the ruleset adds to each.
    """
    declared = plan.defence_of(one.name, threat.attacker) if plan.defences else None
    effects = charms.on_defence(state, plan, one, declared)
    hero, specialty = characters.leading(state, one), declared.specialty if declared else None
    options = []
    if not threat.undodgeable:
        skill = Skill(hero, "dexterity", ("dodge",))
        dodged = dodge(state, person, buying.specialty_dice(skill, specialty))
        options.append(dodged + dodging + charms.terms(effects, "dodge_dv") + bought_for(state, one, skill, declared))
    for weapon in ready if not threat.unblockable and may_parry(state, one, declared) else ():
        skill = Skill(hero, "dexterity", (weapon.ability,))
        parried = parry(state, person, weapon, buying.specialty_dice(skill, specialty))
        options.append(parried + parrying + charms.terms(effects, "parry_dv") + bought_for(state, one, skill, declared))
    return max(options, key=average, default=of(No_defence=0))


def may_parry(state: State, one: Combatant, declared: Defence | None) -> bool:
    """Nobody parries while dashing, without a stunt or a Charm. [movement]"""
    if state.due(one) or not one.does(Dash):
        return True
    return bool(declared and (declared.stunt or declared.charms or declared.effects or declared.excellency))


def _able_to_parry(person: Character, blow: Weapon) -> list[Weapon]:
    """Bare hands parry only bashing blows at close range. [weapons]"""
    ready = weapons.close_weapons(person)
    if person.parry_dv is None and (blow.range or blow.damage_type != "bashing"):
        return [weapon for weapon in ready if "natural" not in weapon.tags]
    return ready


def action_penalty(state: State, one: Combatant) -> int:
    """DV refreshes at the start of the tick on which one acts, except at the end of an Aim. [action-penalty]"""
    one = characters.acting_as(state, one)
    if state.ruleset.fixed_dv(one) or (state.due(one) and not one.does(Aim)):
        return 0
    return one.dv_penalty


def personal_dv(state: State, plan: Plan, one: Combatant, blow: Weapon, threat: Threat = ANYONE) -> Sum:
    """Her best DV against this weapon, with her shield, and her action and wound penalties. [dv]"""
    person = one.person
    dodging = NOTHING.plus("Mobility", -person.mobility if person.dodge_dv is None else 0)
    total = best(state, plan, one, person, _able_to_parry(person, blow), threat, dodging)
    shelter = conditions.shelter(state, one, Term("Shield", person.shield), bool(blow.range))
    total = total.plus(*shelter).plus("Action penalty", -action_penalty(state, one))
    return total.plus("Wound penalty", -characters.wound_penalty(one))


def is_inactive(state: State, one: Combatant) -> bool:
    return one.does(Inactive) is not None and not state.due(one)


def helpless(state: State, one: Combatant) -> Sum | None:
    """DV 0, for someone who is inactive or has given an action her full attention. [miscellaneous]"""
    if state.due(one):
        return None
    if one.does(Inactive):
        return of(Inactive=0)
    return of(Focused=0) if any(map(is_focused, one.doing)) and not state.ruleset.fixed_dv(one) else None

"""Streamlined mass combat: a unit is its Magnitude, Might, Drill and Morale."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from exalted_mc.engine import orders as o
from exalted_mc.engine import story
from exalted_mc.engine.actions import ActionContext, PlannedAction, Protection, Scores, Strike, Threat
from exalted_mc.engine.dice import Roll
from exalted_mc.engine.next_state import NextState, Phase
from exalted_mc.engine.ruleset import Acted
from exalted_mc.engine.state import Combatant, State, need, need_present
from exalted_mc.engine.terms import NOTHING, Sum, Term, highest, of
from exalted_mc.model import Character, Crowd, Unit, Weapon
from exalted_mc.model.combatants import Troop
from exalted_mc.rules import personal
from exalted_mc.rules.common import (
    actions,
    attack,
    buying,
    characters,
    charms,
    conditions,
    crowds,
    damage,
    defence,
    dv,
    formations,
    morale,
    reach,
    split_merge,
    starting,
    weapons,
)
from exalted_mc.rules.common.dice import action_roll, need_no_help
from exalted_mc.rules.common.join import join_roll

ATTACK_SPEED = 6
RALLY_SPEED = 4

# A unit's numbers


def wits_and_war(state: State, unit: Combatant) -> Sum:
    """The commander's or the built-in officer's, whichever pair is better. [commanders]"""
    best = max(characters.leader(state, unit), characters.officer(unit.unit.drill), key=lambda one: one.wits + one.war)
    return of(Wits=best.wits, War=best.war)


def join(state: State, one: Combatant) -> Sum:
    """Wits + War. A solo may roll Wits + Awareness instead. [join]"""
    if one.is_unit:
        return wits_and_war(state, one)
    return highest(personal.join(state, one), of(Wits=one.person.wits, War=one.person.war))


def unit_dv(state: State, unit: Combatant, declared: o.Defence | None = None) -> Sum:
    """Half of Drill + Might − Magnitude + the best oratory of its commander, relays and built-in officer. [dv]"""
    body = of(Drill=unit.unit.drill, Might=unit.unit.might, Magnitude=-unit.magnitude)
    skill = dv.skills(state, unit)
    body += buying.specialty_dice(skill, declared.specialty if declared else None)
    speakers, officer = characters.leader_and_relays(state, unit), characters.officer(unit.unit.drill)
    commander = speakers[0]  # her nature says which way her relays round
    halves = [characters.halved("DV", commander, body + characters.oratory(one)) for one in speakers]
    halves.append(characters.halved("DV", officer, body + characters.oratory(officer)))
    return of(max(halves, key=lambda term: term.value)).at_least(0) + dv.bought_for(state, unit, skill, declared)


def cover(state: State, unit: Combatant, weapon: Weapon) -> Sum:
    """A unit's shields count for nothing here, but the cover of a wall or a wood does. [conditions]"""
    return NOTHING.plus(*conditions.shelter(state, unit, Term("Cover", 0), bool(weapon.range)))


def protection(unit: Combatant) -> Protection:
    """Soak is Drill + Might, and hardness is Might. [soak]"""
    return Protection(of(Drill=unit.unit.drill, Might=unit.unit.might), unit.unit.might)


def health(state: State, unit: Combatant) -> int:
    """As many health levels as its Magnitude. [losses]"""
    return unit.magnitude


def morale_check(state: State, unit: Combatant) -> tuple[Sum, Sum]:
    """Morale dice, at difficulty 1. [morale]"""
    dice = of(Morale=int(unit.unit.morale))
    if state.rulings.morale_pool == "with_drill":
        dice += of(Drill=unit.unit.drill, Magnitude=-unit.magnitude)
    return dice, of(Difficulty=1)


def pace(state: State, one: Combatant) -> Term:
    return formations.drawn_up(one.unit).pace if one.is_unit else formations.SOLO_PACE


# Attacks


def attack_dice(state: State, unit: Combatant) -> Sum:
    """Magnitude + Might + Wits + War. [attack]"""
    return of(Magnitude=unit.magnitude, Might=unit.unit.might) + wits_and_war(state, unit)


def longest_shot(one: Combatant, weapon: Weapon) -> int:
    """A unit's attack takes no range penalty, so it stops where the penalties would begin."""
    if one.is_unit and "artillery" not in weapon.tags:
        return weapon.range or 0
    return personal.longest_shot(one, weapon)


def massed(weapon: Weapon) -> Weapon:
    """A unit's attack is lethal and takes six ticks, whatever its commander holds."""
    return Weapon.model_construct(name="Massed attack", speed=ATTACK_SPEED, rate=1, range=weapon.range)


def strike(context: ActionContext, order: o.Attack, target: Combatant, weapon: Weapon) -> Strike:
    if order.hull:
        return personal.strike(context, order, target, weapon)
    if context.actor.is_unit:
        return unit_strike(context, order, target, massed(weapon))
    return solo_strike(context, order, target, weapon)


def unit_strike(context: ActionContext, order: o.Attack, target: Combatant, weapon: Weapon) -> Strike:
    """On another unit, or focused on a solo. Raw damage is Magnitude + stunt, with a minimum of Magnitude. [damage]"""
    state, unit = context.state, context.actor
    need(not target.host, f"Only a solo can pick out {target.name} from the ranks of {target.host}.")
    need(not order.called_shot, f"Only a solo can pick out the leaders of {target.name}.")
    if target.is_unit:
        against, protected = unit_dv(state, target, context.plan.defence_of(target.name, unit.name)), protection(target)
        against += cover(state, target, weapon)
    else:
        against = dv.personal_dv(state, context.plan, target, weapon, defence.threat(context, order))
        protected = damage.protection(state, target, weapon)
    skill = buying.Skill(characters.leading(state, unit), "wits", ("war",))
    roll = attack.attack_roll(context, order, target, skill, attack_dice(state, unit), against)
    raw = of(Magnitude=unit.magnitude).plus("Stunt", order.stunt) + attack.extra_damage(context, order)
    return Strike(roll, weapon, raw, *protected, Term("Magnitude", unit.magnitude), massed=True)


def solo_strike(context: ActionContext, order: o.Attack, target: Combatant, weapon: Weapon) -> Strike:
    """A solo cannot cut down a unit, so she goes for its named characters, or else its built-in leaders. [leaders]"""
    state = context.state
    if target.is_unit and not state.characters(target):
        against = of(Drill=target.unit.drill, Might=target.unit.might, Magnitude=target.magnitude)
        against += cover(state, target, weapon)
        return personal.blow(context, order, target, weapon, against, Protection(protection(target).soak, 0, "leaders"))
    if target.is_unit:
        target = state.characters(target)[0]
    against = dv.personal_dv(state, context.plan, target, weapon, defence.threat(context, order))
    against = against.plus("Magnitude", state.outermost(target).magnitude)
    return personal.blow(context, order, target, weapon, against, damage.protection(state, target, weapon))


def after_kill(after: NextState, fallen: Combatant, dawn: bool, times_over: int) -> None:
    """The death of any named character forces her unit to check Morale. [leaders]"""
    morale.check_after_fall(after, fallen, morale.dawn_anima(dawn) + morale.overkill(times_over))


# Free attacks on solos


def free_attack_dice(unit: Combatant) -> Sum:
    return of(Drill=unit.unit.drill, Might=unit.unit.might, Base=2)


def free_strike(context: ActionContext, solo: Combatant) -> Strike | None:
    """Drill + Might + 2 dice, for raw damage of 5 + Might, on a solo who is seen and in range. [free-attack]"""
    state, unit, order = context.state, context.actor, o.Attack(solo.name)
    weapon = massed(weapons.weapon_for(state, unit, order, solo))
    if not solo.fighting or solo.sheet.hidden or reach.why_out_of_reach(state, unit, solo, weapon):
        return None

    def bare(seen: ActionContext) -> Strike:
        against = dv.personal_dv(state, seen.plan, solo, weapon, Threat(unit.name))
        roll = Roll(unit.name, "attack", free_attack_dice(unit), solo.name, against)
        raw, protected = of(Base=5, Might=unit.unit.might), damage.protection(state, solo, weapon)
        return Strike(roll, weapon, raw, *protected, Term("a free attack's", 1), free=True)

    return attack.completed(ActionContext(state, unit, context.plan), order, bare)


def attacks_on_solos(state: State, plan: o.Plan, acted: Acted) -> Iterator[tuple[ActionContext, str, Strike | None]]:
    """Each unit that acts attacks each enemy solo, at most once in six ticks. [free-attack]

    Where it focuses its own attack on her there is no free one, and the strike given is None.
    """
    solos = [one for one in state if one.fighting and not one.is_unit]
    if not solos:
        return
    every_tick = state.rulings.hazard == "per_tick"
    actions_by = {context.actor.name: (context, action) for context, action in acted}
    for unit in state:
        acts = unit.name in actions_by
        if not unit.is_unit or not (acts or (every_tick and unit.fighting)):
            continue
        context, action = actions_by.get(unit.name, (ActionContext(state, unit, plan), PlannedAction(0)))
        focused = {each.target for each in action.strikes}
        inactive = isinstance(plan.action_of(unit.name), o.Inactive) or (not acts and unit.does(o.Inactive))
        if inactive or context.actor.host or (unit.sheet.hidden and not focused):
            continue
        for solo in (one for one in solos if one.side != unit.side):
            rested = every_tick or state.tick - dict(unit.hazards).get(solo.name, -ATTACK_SPEED) >= ATTACK_SPEED
            if solo.name in focused:
                yield context, solo.name, None
            elif rested and (free := free_strike(context, solo)):
                yield context, solo.name, free


def parting_attacks(after: NextState) -> Iterator[tuple[ActionContext, str, Strike | None]]:
    """A solo who attacks and then joins a unit is attacked by each unit that has not struck at her since she left."""
    state = after.start
    for name, order in after.plan.free:
        solo = state[name]
        if not (isinstance(order, o.JoinUnit) and after[name].host and any(map(o.is_attack, solo.doing))):
            continue
        for unit in (one for one in state if one.is_unit and one.fighting and one.side != solo.side):
            has_struck = dict(after[unit.name].hazards).get(name, -ATTACK_SPEED) > solo.stepped_out
            context = ActionContext(state, unit, after.plan)
            able = not unit.sheet.hidden and not after[unit.name].does(o.Inactive)
            if able and not has_struck and (free := free_strike(context, solo)):
                yield context, name, free


def free_attacks(after: NextState, acted: Acted) -> Iterator[tuple[ActionContext, Strike]]:
    for context, solo, free in chain(attacks_on_solos(after.start, after.plan, acted), parting_attacks(after)):
        last_attacked = dict(after[context.actor.name].hazards) | {solo: after.state.tick}
        after.set(context.actor.name, hazards=tuple(sorted(last_attacked.items())))
        if free:
            yield context, free


# Rally


def dot_cost(magnitude: int, projection: bool) -> int:
    """The next dot costs the square of the new Magnitude, halved and rounded up with projection. [rally]"""
    cost = (magnitude + 1) ** 2
    return (cost + 1) // 2 if projection else cost


def dots_bought(magnitude: int, scored: int, projection: bool, most: int) -> list[int]:
    """The cost of each dot that these successes buy. Any left over are lost."""
    costs: list[int] = []
    for size in range(magnitude, most):
        if sum(costs) + dot_cost(size, projection) > scored:
            break
        costs.append(dot_cost(size, projection))
    return costs


def rallier(state: State, one: Combatant) -> Character:
    """The best of commander, relays and built-in officer. Projection is worth as much as twice the dice."""
    callers = characters.leader_and_relays(state, one)
    if one.is_unit:
        callers.append(characters.officer(one.unit.drill))
    return max(callers, key=lambda person: characters.oratory(person).total * (2 if person.projection else 1))


def projects(context: ActionContext, order: o.Rally) -> bool:
    by_charm = any(effect.projection for effect in charms.on_roll(context, order, "rally"))
    return order.projection or by_charm or rallier(context.state, context.actor).projection


def rally(context: ActionContext, order: o.Rally) -> PlannedAction:
    """Roll oratory, and spend the successes on dots of Magnitude, as far as the crowd allows. [rally]"""
    state, actor, name = context.state, context.actor, context.actor.name
    need(order.restore == "magnitude", "A streamlined rally restores only Magnitude.")
    called = crowds.crowd_for(state, actor, order.crowd)
    if reason := crowds.why_no_dot(actor, called):
        return actions.unrolled(RALLY_SPEED, 0, story.cannot_rally(name, reason, called))
    projection = projects(context, order)
    first_dot = of(Term(f"Magnitude {actor.magnitude + 1} costs", dot_cost(actor.magnitude, projection)))
    caller = rallier(state, actor)
    skill = buying.Skill(characters.owner_of(state, actor, caller), "charisma", ("performance", "war"))
    roll = action_roll(context, order, "rally", skill, characters.oratory(caller), against=first_dot)

    def resolve(after: NextState, scores: Scores) -> None:
        one, scored = after[name], scores[0]
        need_present(one)
        crowd = crowds.crowd_for(after.state, one, order.crowd)
        costs = dots_bought(one.magnitude, scored, projection, crowds.most_magnitude(one, crowd))
        if not crowd or not costs:
            after.log(story.rallies_nobody(name, scored))
            return
        unit = name if one.is_unit else raise_unit(after, one, crowd)
        drawn = crowds.draw_troops(after, unit, crowd, one.magnitude + len(costs))
        spent = of(*(Term(f"Magnitude {one.magnitude + n} costs", cost) for n, cost in enumerate(costs, 1)))
        after.log(story.buys_dots(name, crowd.name, scored, costs, drawn, after[unit]), Spent=spent)

    return PlannedAction(RALLY_SPEED, 0, resolve, (roll,), Phase.RALLIES, hero=skill.hero)


def raise_unit(after: NextState, solo: Combatant, crowd: Crowd) -> str:
    """A solo who gains a dot now commands a unit with the crowd's name and traits. Return its name."""
    starting.need_room(after.state)
    name = after.state.fresh_name(crowd.name)
    traits = {key: getattr(crowd, key) for key in Troop.model_fields}
    traits |= {"name": name, "magnitude": 1, "tactic": solo.sheet.tactic, "secret": crowd.secret}
    starting.enlist(after, Unit.parse(traits))
    after.set(name, troops=0, next_tick=solo.next_tick, acted=solo.acted, position=solo.position, facing=solo.facing)
    conditions.share(after, solo.name, name)
    after.step_in(solo.name, name, "commander")
    return name


# Split and merge


def health_of_halves(state: State, unit: Combatant, order: o.Split) -> tuple[int, int]:
    """Each half has one health less than the whole had, or they share that total as ordered. [split]"""
    split_merge.check_split(state, unit, order)
    need(not unit.host, f"{unit.name} is stored inside {unit.host}.")
    need(unit.health >= 2, f"{unit.name} has 1 health, and a split needs 2.")
    total, most = 2 * (unit.health - 1), unit.magnitude - 1
    shares = order.health or (total // 2, total // 2)
    legal = sum(shares) == total and min(shares) >= 1 and max(shares) <= most
    need(legal, f"The halves of {unit.name} must share {total} health, from 1 to {most} each.")
    return shares


def split(context: ActionContext, order: o.Split) -> PlannedAction:
    name = context.actor.name
    need_no_help(order, "A streamlined split")
    health_of_halves(context.state, context.actor, order)

    def resolve(after: NextState, _: Scores) -> None:
        kept, given = health_of_halves(after.state, after[name], order)
        second = split_merge.divide(after, name, order, order.hero)
        after.set(name, health=kept)
        after.set(second, health=given)
        after_dot(after, name)

    return PlannedAction(split_merge.SPEED, 0, resolve, phase=Phase.REGROUPING)


def partner(state: State, unit: Combatant, order: o.Merge) -> Combatant:
    other = split_merge.partner(state, unit, order)
    if unit.host or other.host:
        together = state.outermost(unit).name == state.outermost(other).name
        need(together, "A stored unit can only merge with its host, or with another stored there.")
        need(unit.magnitude == other.magnitude, "A stored unit can only merge with one of equal Magnitude.")
    return other


def merge(context: ActionContext, order: o.Merge) -> PlannedAction:
    """Equal units become one. Of unequal units, the smaller is stored inside the larger. [merge]"""
    name = context.actor.name
    need_no_help(order, "A streamlined merge")
    partner(context.state, context.actor, order)

    def resolve(after: NextState, _: Scores) -> None:
        if split_merge.already_merged(after, name, order):
            return
        unit = after[name]
        other = partner(after.state, unit, order)
        if unit.magnitude != other.magnitude:
            store(after, *sorted((unit, other), key=lambda one: one.magnitude))
        elif unit.host == other.name:
            unite(after, other, unit, order.commander)
        else:
            unite(after, unit, other, order.commander)

    return PlannedAction(split_merge.SPEED, 0, resolve, phase=Phase.REGROUPING)


def unite(after: NextState, unit: Combatant, other: Combatant, commander: str | None = None) -> None:
    """The merged unit has their average health + 1."""
    split_merge.unite(after, unit.name, other.name, commander)
    after.set(unit.name, health=(unit.health + other.health) // 2 + 1)
    if unit.host and after[unit.name].magnitude > after[unit.host].magnitude:  # both had grown equal to the host
        outgrow(after, after[unit.name])


def store(after: NextState, small: Combatant, host: Combatant) -> None:
    for one in (*after.state.inside(small, "stored"), small):
        after.step_in(one.name, host.name, "stored")
    after.set(host.name, next_tick=max(host.next_tick, small.next_tick))
    after.merged.add(frozenset((small.name, host.name)))
    after.log(story.is_stored(small.name, host.name))


def outgrow(after: NextState, stored: Combatant) -> None:
    after.step_out(stored.name, "fighting")
    after.log(story.outgrows(stored.name, stored.host))


def after_dot(after: NextState, name: str) -> None:
    """A host that has fallen to a stored unit's size merges with it at once. [merge]"""
    for stored in sorted(after.state.inside(after[name], "stored"), key=lambda one: (-one.magnitude, one.name)):
        if stored.magnitude > after[name].magnitude:
            outgrow(after, stored)
        elif stored.magnitude == after[name].magnitude:
            unite(after, after[name], stored)


# The ruleset


def figures(state: State, one: Combatant) -> dict[str, Sum]:
    """The numbers on a card."""
    rally_dice = characters.oratory(rallier(state, one)) + personal.hindrance(one)
    rally_dice += charms.lasting_bonus(state, one, "rally") + conditions.terms(state, one, "rally_dice")
    if not one.is_unit:
        return personal.figures(state, one) | {"Rally": rally_dice}
    shown = {
        "Attack": attack_dice(state, one) + attack.card_bonus(state, one, False),
        "Damage": of(Magnitude=one.magnitude) + attack.card_bonus(state, one, False, "damage"),
        **defence.figures(state, one, unit_dv(state, one), protection(one).soak),
        "Hardness": of(Might=protection(one).hardness),
    }
    if check := morale.morale_roll(state, o.NO_PLAN, one):
        shown["Morale check"] = check.terms
    return shown | {
        "Rally": rally_dice,
        "Join": join_roll(state, one).terms,
        "Free attack": free_attack_dice(one),
    }


RULES = replace(
    personal.RULES,
    name="streamlined",
    unit_actions={**actions.EVERYONES, o.Rally: rally, o.Split: split, o.Merge: merge, o.LeaveUnit: actions.leave_unit},
    solo_actions={**personal.ACTIONS, o.Rally: rally, **actions.CHANGING_UNITS},
    acts_inside={"stored": (o.Merge,), "hero": (o.DefendOther, o.Guard), "sorcerer": (o.Sorcery, o.Guard)},
    join=join,
    strike=strike,
    pace=pace,
    longest_shot=longest_shot,
    free_reflexives=lambda one: one.person.nature == "terrestrial" and not one.host,
    figures=figures,
    unit_health=health,
    morale=morale_check,
    fixed_dv=lambda one: one.is_unit,
    free_attacks=free_attacks,
    after_dot=after_dot,
    after_kill=after_kill,
)

"""The attack action: whom one may strike, the attack roll, and what follows from it. [attack]"""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, NamedTuple

from exalted_mc.engine import memo, story
from exalted_mc.engine import orders as o
from exalted_mc.engine.actions import ActionContext, PlannedAction, Strike
from exalted_mc.engine.dice import Dice, Roll, throw
from exalted_mc.engine.next_state import Hit, NextState
from exalted_mc.engine.state import Combatant, Place, State, need
from exalted_mc.engine.terms import NOTHING, Sum, Term, of
from exalted_mc.model import Character, Weapon
from exalted_mc.rules.common import (
    characters,
    charms,
    conditions,
    damage,
    defence,
    essence,
    movement,
    reach,
    reuse,
    weapons,
)
from exalted_mc.rules.common.buying import Skill
from exalted_mc.rules.common.dice import action_roll, prone, tens

FULL_AIM = 3
DEFENCE = -1  # tells a defensive stunt from those of an action, which are numbered from 0
Reaction = Callable[[NextState, ActionContext, Strike], Strike]  # what a defender with no order adds

# Before the dice


class Approach(NamedTuple):
    target: Combatant
    weapon: Weapon
    closes_to: Place | None  # where the attacker must move to reach the target


@memo.latest  # a tactic tries an attack, and then makes it
def approach(state: State, one: Combatant, order: o.Attack, may_move: bool, dashing: bool) -> Approach:
    """Refuse an attack that cannot be made. A close attack reaches whoever her move on this tick would. [movement]"""
    target = reach.target(state, one, order.target)
    if order.item or type(order) is o.Envelop:
        need(not target.is_terrain, f"{target.name} can only be broken.")
    if order.called_shot:
        need(target.is_unit and not order.hull, f"A called shot picks the commander out of a unit, not {target.name}.")
        target = next(iter(state.inside(target, "commander")), target)
    if order.item:
        need(
            not target.is_unit and not isinstance(order, o.Envelop),
            "Only something that a person carries can be struck.",
        )
    weapon, closes_to = weapons.weapon_for(state, one, order, target), None
    if may_move and not weapon.range and one.position and not reach.in_contact(state, one, target):
        closes_to = movement.closing_place(state, one, target, movement.closing_yards(state, one, target, dashing))
    reach.need_in_reach(state, one, target, weapon, closes=closes_to is not None)
    if closes_to:
        movement.need_free_to_close(state, one, target)
    if order.hull:
        need(target.sheet.hull, f"{target.name} has no hull.")
        need(not isinstance(order, o.Envelop), "A unit envelops the crew, not the hull.")
        need(not one.is_unit or "artillery" in weapon.tags, f"{one.name} needs artillery to attack a hull.")
    if one.post == "sorcerer":
        need(weapon.range, f"{one.name} is a sorcerer in the ranks, who casts or shoots.")
    state.ruleset.check_attack(state, one, target, weapon)
    return Approach(target, weapon, closes_to)


@reuse.attack
def attack(context: ActionContext, order: o.Attack) -> PlannedAction:
    """One attack. An extra action Charm repeats it with no dice lost, and one DV penalty for them all. [charms]"""
    first = _one_attack(context, order)
    extra = sum(effect.extra_attacks for effect in charms.on_roll(context, order, "attack"))
    if not extra or context.struck:
        return first
    parts: list[tuple[o.Order, PlannedAction]] = [(order, first)]
    for _ in range(extra):
        context = context._replace(struck=(*context.struck, order.target))
        parts.append((order, _one_attack(context, order)._replace(dv_penalty=0)))
    action = PlannedAction(first.speed, parts=tuple(parts))
    context.state.ruleset.check_flurry(context.actor, action.strikes)
    return action


def _one_attack(context: ActionContext, order: o.Attack) -> PlannedAction:
    """It takes the weapon's Speed, at −1 DV. A thrust is piercing, at −2. [weapons]"""
    may_move = not context.struck or context.struck[0] == order.target  # she moves only toward her first target
    target, weapon, closes_to = approach(context.state, context.actor, order, may_move, context.dashing)
    if thrust := isinstance(order, o.Thrust):
        need("thrust" in weapon.tags, f"{weapon.name} is not a thrusting weapon (it lacks the tag thrust).")
        weapon = weapon.model_copy(update={"tags": (*weapon.tags, "piercing")})
    if order.strike_guardian and (guardian := defence.guardian_of(context, order, target, weapon)):
        target = guardian.who

    def bare(seen: ActionContext) -> Strike:
        return seen.state.ruleset.strike(seen, order, target, weapon)

    strike = reuse.strike(context, order, target, weapon, lambda: completed(context, order, bare))
    if closes_to and not context.struck:
        strike = strike._replace(closes_to=closes_to)
    return PlannedAction(strike.weapon.speed, 2 if thrust else 1, strike=strike)


def completed(context: ActionContext, order: o.Attack, bare: Callable[[ActionContext], Strike]) -> Strike:
    """Add to a ruleset's bare strike what is the same in every ruleset."""
    state, attacker = context.state, context.actor
    damage_tens, dawn = min(state.rulings.damage_tens, tens(attacker)), essence.flaring_dawn(state, attacker)

    def made(seen: ActionContext) -> Strike:
        strike = conditions.on_strike(state, attacker, bare(seen))
        harmless = strike.harmless or order.item is not None
        return strike._replace(damage_tens=damage_tens, dawn=dawn, harmless=harmless, item=order.item)

    target = state.target(order.target)
    if target.is_terrain and target.sheet.hull:  # it has its hull's DV, and no defence of its own
        strike = made(context)
        return strike._replace(roll=replace(strike.roll, against=of(Hull=target.sheet.hull.dv)))
    return defence.defended(context, order, made)


def weapon_skill(state: State, one: Combatant, weapon: Weapon) -> Skill:
    return Skill(characters.leading(state, one), "dexterity", (weapon.ability,))


def attack_dice(state: State, person: Character, weapon: Weapon) -> Sum:
    """Dexterity + the weapon's Ability + its Accuracy."""
    dice = of(Term("Dexterity", person.dexterity), state.ruleset.ability(person, weapon.ability))
    return dice.plus("Accuracy", weapon.accuracy)


def aim_dice(state: State, one: Combatant, target: str) -> int:
    """A die for each tick spent aiming at this target, up to three. [aim]"""
    aim = one.does(o.Aim)
    if not aim or not reach.same_target(state, aim.target, target):
        return 0
    return FULL_AIM if one.banked or state.due(one) else min(FULL_AIM, state.tick - one.acted)


def attack_roll(
    context: ActionContext, order: o.Attack, target: Combatant, skill: Skill, dice: Sum, dv: Sum, bonus: Sum = NOTHING
) -> Roll:
    """Aim helps only the first attack of a flurry."""
    if not context.struck:
        dice = dice.plus("Aim", aim_dice(context.state, context.actor, order.target))
    return action_roll(context, order, "attack", skill, dice, target.name, dv, bonus + prone(context.actor))


def extra_damage(context: ActionContext, order: o.Attack) -> Sum:
    return charms.terms(charms.on_roll(context, order, "attack"), "damage").plus("Bonus damage", order.damage)


def card_bonus(state: State, one: Combatant, ranged: bool, key: Literal["dice", "successes", "damage"] = "dice") -> Sum:
    """What her running Charms and her conditions add to an attack, as a card shows it."""
    around = conditions.attack_dice(state, one, ranged) if key == "dice" else conditions.terms(state, one, key)
    return charms.lasting_bonus(state, one, "attack", key) + around


# With the dice


def check_surprise(strike: Strike, dice: Dice) -> Strike:
    """A hidden attacker's Stealth wins ties against Awareness. [surprise]"""
    if strike.surprise and strike.surprised and throw(strike.surprise[0], dice) >= throw(strike.surprise[1], dice):
        return strike.surprised
    return strike


def roll_defence(strike: Strike, dice: Dice) -> Strike:
    """The dice of a stunt or an Excellency are rolled, and their successes add to the DV. [stunts]"""
    if not strike.stunt or strike.perfect:
        return strike
    only_a_stunt = strike.stunt.terms == of(Stunt=strike.stunt.dice)
    dv = strike.roll.against.plus("Stunt" if only_a_stunt else "Defence dice", throw(strike.stunt, dice)).at_least(0)
    return strike._replace(roll=replace(strike.roll, against=dv), unexpected=strike.unexpected and not dv.total)


def settle_dv(strike: Strike, dice: Dice) -> Strike:
    """The DV that an attack meets in the end, if its target can pay for her defences."""
    return roll_defence(check_surprise(strike, dice), dice)


def _pay_for_defence(after: NextState, attacker: str, strike: Strike) -> Strike:
    """An instant defence is paid for each attack that it meets. What she cannot pay for, she goes without. [motes]"""
    if not strike.costs:
        return strike
    rolls = after.take_rolls()
    if strike.unpaid and not essence.can_pay(after, strike.costs):
        after.log(story.cannot_pay(strike.costs, attacker))
        strike = strike.unpaid
    for cost in strike.costs:
        essence.pay(after, cost)
    after.attach_rolls(rolls)
    return strike


def met(after: NextState, context: ActionContext, strike: Strike, react: Reaction) -> Strike:
    """Settle any surprise, let the target answer the attack, and have her pay."""
    if strike.track == "terrain":
        return strike
    if strike.surprise:
        strike = check_surprise(strike, after.dice)._replace(surprise=None)
    return _pay_for_defence(after, context.actor.name, react(after, context, strike))


def successes_over_dv(strike: Strike, dice: Dice) -> int:
    """An attack must beat the DV, so a tie misses. A perfect defence needs no roll."""
    return 0 if strike.perfect else max(0, throw(strike.roll, dice) - strike.roll.difficulty)


def roll_attack(after: NextState, context: ActionContext, strike: Strike, react: Reaction) -> tuple[bool, int]:
    """Roll one attack and its damage. Return whether it hit, and the levels, which land later in the tick."""
    attacker, levels = context.actor.name, 0
    if strike.closes_to and context.actor.position:
        after.set(attacker, position=strike.closes_to)
        after.moved.add(attacker)
        yards = movement.yards_to(context.state, context.actor, strike.closes_to)
        after.log(story.closes(attacker, strike.target, yards))
        after.state.ruleset.after_move(after, attacker)
    strike = roll_defence(met(after, context, strike, react), after.dice)
    target, over = strike.target, successes_over_dv(strike, after.dice)
    if after.keeps_log:
        after.log(story.attacks(attacker, strike, over))
    if over and not strike.harmless:
        levels = damage.levels_dealt(strike, over, after.state.rulings, after.dice)
        after.hits.append(Hit(target, strike.track, levels, strike.dawn))
        if after.keeps_log:
            _log_damage(after, attacker, strike, over, levels)
    if not over and context.plan.defences:
        for name in filter(None, (target, strike.guardian)):
            if declared := context.plan.defence_of(name, attacker):
                essence.reward_stunt(after, context.state[name], declared, DEFENCE)
    note_attack(after, context, target)
    after.state.ruleset.after_strike(after, context, strike, bool(over))
    return bool(over), levels


def _log_damage(after: NextState, attacker: str, strike: Strike, over: int, levels: int) -> None:
    raw = damage.raw_damage(strike, over)
    if damage.stopped_by_hardness(strike, over):
        line = story.stopped_by_hardness(attacker, strike, raw.total)
    else:
        line = story.deals(attacker, strike, levels)
    after.log(line, Raw_damage=raw, Soak=strike.soak, Hardness=of(Term("Hardness", strike.hardness)))


def note_attack(after: NextState, context: ActionContext, target: str) -> None:
    """The attacker and her unit are hidden no longer, and the target has been attacked on this tick."""
    for one in (context.actor, context.state.outermost(context.actor)):
        if one.sheet.hidden:
            after.rewrite(one.name, hidden=False)
    if not (struck := context.state.target(target)).is_terrain:
        after.set(context.state.outermost(struck).name, attacked=after.state.tick)

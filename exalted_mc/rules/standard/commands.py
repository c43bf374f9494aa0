"""The standard rules' own actions."""

from contextlib import suppress

from exalted_mc.engine import orders as o
from exalted_mc.engine import story
from exalted_mc.engine.actions import ActionContext, PlannedAction, Scores
from exalted_mc.engine.dice import Roll
from exalted_mc.engine.next_state import NextState, Phase
from exalted_mc.engine.state import Combatant, State, need, need_present
from exalted_mc.engine.terms import NOTHING, Sum, of
from exalted_mc.english import count
from exalted_mc.errors import OrderError
from exalted_mc.model import Character
from exalted_mc.rules.common import actions, characters, crowds, morale, movement, reach, split_merge, starting
from exalted_mc.rules.common.buying import Skill
from exalted_mc.rules.common.dice import action_roll, roll_by
from exalted_mc.rules.common.formations import FORMATIONS
from exalted_mc.rules.standard import numbers, officers


def _check_drill(state: State, unit: Combatant, order: o.ChangeFormation) -> None:
    needed, drill, title = FORMATIONS[order.formation].drill, unit.unit.drill, order.formation.title()
    need_present(unit)
    need(not officers.too_few_relays(state, unit), f"{unit.name} has too few relays to be anything but Unordered.")
    need(drill >= needed, f"{title} formation needs Drill {needed}, and {unit.name} has {drill}.")


def change_formation(context: ActionContext, order: o.ChangeFormation) -> PlannedAction:
    """A command roll, at +2 difficulty if engaged, or +1 if attacked since its last action. [formations]"""
    state, unit, name = context.state, context.actor, context.actor.name
    _check_drill(state, unit, order)
    need(numbers.formation(state, unit) != FORMATIONS[order.formation], f"{name} is already {order.formation.title()}.")
    harder = NOTHING
    if state.engaged_with(unit):
        harder = of(Engaged=2)
    elif unit.attacked >= max(unit.acted, 0):
        harder = of(Attacked=1)
    roll = officers.command_roll(context, order, harder)

    def resolve(after: NextState, scores: Scores) -> None:
        _check_drill(after.state, after[name], order)
        succeeded = scores[0] >= roll.difficulty
        after.log(story.changes_formation(name, order.formation, succeeded))
        if succeeded:
            after.rewrite(name, formation=order.formation)

    return PlannedAction(5, 1, resolve, (roll,), Phase.REGROUPING)


def signal(context: ActionContext, order: o.Signal) -> PlannedAction:
    """Set the tactic of as many friendly units as it has relays. [command]"""
    state, unit = context.state, context.actor
    most = officers.relays(state, unit)
    need(len(set(order.units)) <= most, f"{unit.name} has {count(most, 'relay')}, and can signal only as many units.")
    for name in order.units:
        reach.friend(state, unit, name)
    if order.target is not None:
        reach.enemy(state, unit, order.target)

    def resolve(after: NextState, _: Scores) -> None:
        for name in order.units:
            after.rewrite(name, tactic=order.tactic, target=order.target)
            movement.stop_holding(after, name)
        after.log(story.signals(unit.name, order))

    return PlannedAction(3, 0, resolve, phase=Phase.REGROUPING)


def _why_no_rally(state: State, unit: Combatant, order: o.Rally) -> str | None:
    if order.restore == "endurance":
        return "it is not tired" if unit.endurance >= starting.full_endurance(unit.sheet) else None
    if not unit.is_unit:
        return "a solo can win back only Endurance, so choose to restore that"
    if order.restore == "relay":
        if unit.unit.relays is None:
            return "it has all the relays that it needs"
        return None if officers.free_slots(state, unit) > 0 else "it has no free slot for a relay"
    crowd = crowds.crowd_for(state, unit, order.crowd)
    if unit.magnitude >= unit.starting:
        return "it is at its starting Magnitude"
    return crowds.why_no_dot(unit, crowd)


def _oratory(state: State, unit: Combatant, caller: Character) -> Sum:
    """Charisma + War or Performance. The commander's War caps Performance."""
    performance = numbers.capped(characters.trait(caller, "performance"), characters.leader(state, unit).war)
    return characters.oratory(caller, performance)


def _rally_roll(context: ActionContext, order: o.Rally) -> tuple[Roll, Combatant | None]:
    """By the commander or the best relay, at the difficulty of a command. Return the roll, and who makes it."""
    state, unit = context.state, context.actor
    caller = max(characters.leader_and_relays(state, unit), key=lambda person: _oratory(state, unit, person).total)
    skill = Skill(characters.owner_of(state, unit, caller), "charisma", ("performance", "war"))
    difficulty = officers.command_difficulty(state, unit)
    return action_roll(context, order, "rally", skill, _oratory(state, unit, caller), against=difficulty), skill.hero


def rally(context: ActionContext, order: o.Rally) -> PlannedAction:
    """Success wins back one of: a dot of Magnitude, Drill in Endurance, or a relay. [rally]"""
    state, actor, name = context.state, context.actor, context.actor.name
    if reason := _why_no_rally(state, actor, order):
        called = crowds.crowd_for(state, actor, order.crowd) if actor.is_unit and order.restore == "magnitude" else None
        return actions.unrolled(4, 1, story.cannot_rally(name, reason, called))
    roll, caller = _rally_roll(context, order)

    def resolve(after: NextState, scores: Scores) -> None:
        unit = after[name]
        need_present(unit)
        reason = _why_no_rally(after.state, unit, order)
        need(not reason, f"By then {reason}.")
        if scores[0] < roll.difficulty:
            after.log(story.fails_to_rally(name))
        elif order.restore == "endurance":
            rested = unit.endurance + max(1, officers.drill(after.state, unit).value)
            after.set(name, endurance=min(rested, starting.full_endurance(unit.sheet)))
            after.log(story.rallies_endurance(name, after[name].endurance))
        elif order.restore == "relay":
            after.rewrite(name, relays=(unit.unit.relays or 0) + 1)
            after.log(story.rallies_relay(name))
        elif crowd := crowds.crowd_for(after.state, unit, order.crowd):
            drawn = crowds.draw_troops(after, name, crowd, unit.magnitude + 1)
            after.log(story.rallies_troops(name, drawn, unit.magnitude + 1))

    return PlannedAction(4, 1, resolve, (roll,), Phase.RALLIES, hero=caller)


def _second_commander(state: State, unit: Combatant, order: o.Split) -> Combatant:
    split_merge.check_split(state, unit, order)
    need(order.health is None, "Under the standard rules both halves keep the damage taken; leave out health.")
    heroes = [hero for hero in state.inside(unit, "hero") if order.hero in (None, hero.name)]
    need(heroes, f"{unit.name} has no hero to lead the other half.")
    return heroes[0]


def split(context: ActionContext, order: o.Split) -> PlannedAction:
    """It needs a hero. It happens whatever is rolled, but a half whose commander fails checks for rout. [split]"""
    state, name = context.state, context.actor.name
    hero, own = _second_commander(state, context.actor, order), officers.command_roll(context, order)
    spent = hero._replace(endurance=context.actor.endurance)  # she is as tired as her troops
    theirs = roll_by(state, spent, "command", officers.command_dice(state, hero), against=own.against)

    def resolve(after: NextState, scores: Scores) -> None:
        taken = characters.damage_taken(after.state, after[name])
        _second_commander(after.state, after[name], order.replace(hero=hero.name))
        second = split_merge.divide(after, name, order, hero.name)
        for half, scored in zip((name, second), scores, strict=True):
            characters.keep_damage(after, half, taken)
            if scored < own.difficulty:
                morale.check(after, half, "a muddled split")

    return PlannedAction(split_merge.SPEED, 1, resolve, (own, theirs), Phase.REGROUPING)


def _equal_partner(state: State, unit: Combatant, order: o.Merge) -> Combatant:
    other = split_merge.partner(state, unit, order)
    need(unit.magnitude == other.magnitude, "Under the standard rules only units of equal Magnitude can merge.")
    return other


def _is_merged_first(context: ActionContext, other: Combatant) -> bool:
    """Of two units ordered to merge with each other, the first by name does it."""
    name, theirs = context.actor.name, context.plan.action_of(other.name)
    if other.name < name and isinstance(theirs, o.Merge) and theirs.unit == name and context.state.due(other):
        with suppress(OrderError):
            return bool(_equal_partner(context.state, other, theirs))
    return False


def merge(context: ActionContext, order: o.Merge) -> PlannedAction:
    """It happens whatever is rolled, but each commander who fails forces a rout check. [merge]"""
    state, name = context.state, context.actor.name
    other = _equal_partner(state, context.actor, order)
    if _is_merged_first(context, other):  # both commanders roll for that order, and not again for this one
        return PlannedAction(split_merge.SPEED, 1, phase=Phase.REGROUPING)
    dice, difficulty = officers.command_dice(state, other), officers.command_difficulty(state, other)
    theirs = roll_by(state, other, "command", dice, name, difficulty)
    rolls = officers.command_roll(context, order), theirs

    def resolve(after: NextState, scores: Scores) -> None:
        if split_merge.already_merged(after, name, order):
            return
        pair = after[name], _equal_partner(after.state, after[name], order)
        taken = max(characters.damage_taken(after.state, one) for one in pair)
        split_merge.unite(after, name, other.name, order.commander)
        characters.keep_damage(after, name, taken)
        for roll, scored in zip(rolls, scores, strict=True):
            if scored < roll.difficulty:
                morale.check(after, name, "a muddled merge")

    return PlannedAction(split_merge.SPEED, 1, resolve, rolls, Phase.REGROUPING)

"""Casting a spell, under any ruleset. [sorcery]"""

from exalted_mc.engine import story
from exalted_mc.engine.actions import ActionContext, PlannedAction, Scores
from exalted_mc.engine.costs import Cost
from exalted_mc.engine.dice import Roll
from exalted_mc.engine.next_state import Hit, NextState
from exalted_mc.engine.orders import Sorcery
from exalted_mc.engine.state import Combatant, State, need
from exalted_mc.engine.terms import of
from exalted_mc.model.character import Spell
from exalted_mc.rules.common import attack, characters, charms, damage, essence, reach

_USUAL = {"circle": 1, "levels": 0, "damage": 0}  # an order with these leaves her own spell as it is


def known_spells(state: State, one: Combatant) -> list[tuple[Combatant, Spell]]:
    """A unit casts the spells of its named characters, with their Essence."""
    return [(caster, spell) for caster in charms.users(state, one) for spell in caster.person.spells]


def cost_of(caster: Combatant, spell: Spell) -> Cost:
    """A spell costs its motes, and 1 Willpower for each circle. [motes]"""
    return Cost(caster.name, spell.name, spell.motes, spell.circle)


def _spell(context: ActionContext, order: Sorcery) -> tuple[Combatant | None, Spell, tuple[Cost, ...]]:
    """Who casts an order's spell, the spell, and its cost. Only one of her own costs motes."""
    known = known_spells(context.state, context.actor)
    given = {key: value for key in ("circle", "levels", "damage") if (value := getattr(order, key)) != _USUAL[key]}
    caster, spell = characters.leading(context.state, context.actor), Spell(name=order.spell)
    if own := [each for each in known if each[1].name.casefold() == order.spell.casefold()]:
        caster, spell = max(own, key=lambda each: each[0].motes)
    spell = spell.model_copy(update=given)
    if not caster:
        return None, spell, ()
    cost = cost_of(caster, spell)._replace(peripheral=order.peripheral, allowed=order.allow)
    return caster, spell, (essence.charged(caster.person, cost),)


def _is_harmful(spell: Spell) -> bool:
    return bool(spell.levels or spell.damage)


def harms(context: ActionContext, order: Sorcery) -> bool:
    return _is_harmful(_spell(context, order)[1])


def cast(context: ActionContext, order: Sorcery) -> PlannedAction:
    """Speed 5, at −2 DV. Each target takes the spell's levels, and its dice of damage with any stunt, past soak."""
    state, name = context.state, context.actor.name
    caster, spell, costs = _spell(context, order)
    targets = list(dict.fromkeys(filter(None, (order.target, *order.targets))))
    is_harmful = _is_harmful(spell)
    need(targets or not is_harmful, "A spell that deals damage needs a target.")
    for target in targets:
        reach.target(state, context.actor, target)
    dice = of(Spell=spell.damage).plus("Stunt", order.stunt)
    rolls = [Roll(name, "damage", dice, target, tens=state.rulings.damage_tens) for target in targets if spell.damage]

    def resolve(after: NextState, scores: Scores) -> None:
        made = after.take_rolls()
        if not targets:
            after.log(story.casts(name, spell.name, None, None))
        for n, target in enumerate(targets):
            levels = spell.levels + (scores[n] if spell.damage else 0)
            after.attach_rolls(made[n : n + 1])
            after.log(story.casts(name, spell.name, target, levels if is_harmful else None))
            after.hits.append(
                Hit(target, damage.track_of(state.target(target)), levels, essence.flaring_dawn(state, context.actor))
            )
            attack.note_attack(after, context, target)
            if not state.target(target).is_terrain:
                state.ruleset.after_spell(after, target, spell.circle)

    return PlannedAction(5, 2, resolve, tuple(rolls), costs=costs, hero=caster)

"""A combatant's card: its size, health and standing, and every derived number with its terms."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup

from exalted_mc.engine.orders import UseCharm
from exalted_mc.engine.state import Combatant, State
from exalted_mc.engine.terms import Sum
from exalted_mc.english import count
from exalted_mc.rules.common import characters, damage, dv, essence, movement, starting, victory, weapons
from exalted_mc.rules.standard.numbers import formation
from exalted_mc.views import explain, theme
from exalted_mc.views.html import macros

HEADLINE = ("Attack", "Successes", "Shot", "Damage", "DV", "Soak")


class Meter(NamedTuple):
    label: str
    left: int
    full: int
    penalties: tuple[int, ...] = ()  # of a person's health levels


class Face(NamedTuple):
    """All that a card shows but the clock, so that an unchanged card is not drawn again."""

    name: str
    colour: str
    gone: bool
    size: tuple[int, int, int] | None  # Magnitude, starting Magnitude, troops
    meters: tuple[Meter, ...]
    traits: tuple[tuple[str, object], ...]
    tags: tuple[str, ...]
    members: tuple[tuple[str, str], ...]
    figures: tuple[tuple[str, Sum], ...]


@lru_cache(maxsize=64)
def _initials(names: tuple[str, ...]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name in names:
        words: list[str] = re.findall(r"\w+", name) or [name]
        first, last = words[0][0].upper(), words[-1]
        options = [last[-2:] if last.isdigit() else last[0].upper()] * (len(words) > 1)
        options += [*"".join(words)[1:].lower(), *map(str, range(2, len(names) + 2))]
        taken = {each.casefold() for each in found.values()}
        found[name] = next(first + each for each in options if (first + each).casefold() not in taken)
    return found


def initials(state: State, name: str) -> str:
    """What its token says, on its card, the wheel and the map: its glyph, or letters that no other has."""
    one = state[name]
    return (None if one.is_unit else one.person.glyph) or _initials(tuple(state.combatants))[name]


def meters(state: State, one: Combatant) -> Iterable[Meter]:
    penalties = () if one.is_unit else characters.wound_penalties(one.person)
    yield Meter("Health", one.health, characters.full_health(state, one), penalties)
    if not one.is_unit and essence.has_motes(one.person):
        yield Meter("Motes", one.motes, essence.full_motes(one.person))
    if not one.is_unit and one.person.willpower is not None:
        yield Meter("Willpower", one.willpower, one.person.willpower)
    if hull := one.sheet.hull:
        yield Meter("Hull", one.hull, hull.health_levels)
    if state.ruleset.uses("endurance") and not (one.is_unit and one.unit.tireless):
        yield Meter("Endurance", one.endurance, max(one.endurance, starting.full_endurance(one.sheet)))
    if state.ruleset.uses("ammunition") and one.is_unit and weapons.ranged_weapon(state, one):
        yield Meter("Ammunition", one.ammunition, max(one.ammunition, starting.full_ammunition(one.sheet)))


def has_quit(state: State, one: Combatant) -> bool:
    """A side that breaks and so ends the battle is left where it stood, in case the Storyteller plays on."""
    return one.side in state.broken and not one.gone


def acts_now(state: State, one: Combatant) -> bool:
    return state.due(one) and not victory.verdict(state).over


def in_melee_with(state: State, one: Combatant) -> list[str]:
    return [name for name in state.engaged_with(one) if not (has_quit(state, one) or has_quit(state, state[name]))]


def _action_tags(state: State, one: Combatant) -> Iterable[str]:
    """The DV penalty stands apart from the action, since an Aim, a Charm or the Storyteller may have added to it."""
    penalty = dv.action_penalty(state, one)
    actor = characters.acting_as(state, one) if penalty else one
    doing = [order.charm if isinstance(order, UseCharm) else order.title() for order in actor.doing]
    if doing and (penalty or not (state.due(one) or doing[0] in dict(one.lasting))):
        yield " + ".join(doing)
    if penalty:
        yield f"−{penalty} DV"


def _tags(state: State, one: Combatant) -> Iterable[str]:
    if state.ruleset.uses("formation") and one.is_unit and (shape := formation(state, one)):
        yield shape.name.title()
    if engaged := in_melee_with(state, one):
        yield f"Engaged with {', '.join(engaged)}"
    if one.leader_wounds:
        yield f"Leaders' wounds: {one.leader_wounds} of {damage.LEADER_LEVELS}"
    if movement.is_held(state, one):
        yield f"Enveloped by {one.held_by}"
    yield from _action_tags(state, one)
    if level := essence.anima_level(one):
        yield f"Anima: {level} ({one.anima})"
    for virtue in dict.fromkeys(one.channelled):
        yield f"{virtue.title()}: {count(essence.channels_left(one, virtue), 'channel')} left"
    flags = {"Routed": one.pinned, "Prone": one.prone, "Hidden": one.sheet.hidden, "Secret": one.sheet.secret}
    yield from (flag for flag, holds in flags.items() if holds)
    yield from (charm for charm, _ in one.lasting)


def face_of(state: State, one: Combatant, colour: str) -> Face:
    if one.gone:
        return Face(one.name, colour, True, None, (), (), (), (), ())
    traits = {"Drill": one.unit.drill, "Might": one.unit.might, "Morale": one.unit.morale} if one.is_unit else {}
    return Face(
        one.name,
        colour,
        False,
        (one.magnitude, max(one.starting, one.magnitude), one.troops) if one.is_unit else None,
        tuple(meters(state, one)),
        tuple(traits.items()),
        tuple(_tags(state, one)),
        tuple((name, state[name].post or "") for name in one.holds),
        tuple(state.ruleset.figures(state, one).items()),
    )


@lru_cache(maxsize=512)
def _body(face: Face, unfolded: bool, tools: bool) -> Markup:
    drawn = {label: explain.figure(label, total) for label, total in face.figures}
    first = [each for label, each in drawn.items() if unfolded or label in HEADLINE]
    rest = [each for label, each in drawn.items() if not unfolded and label not in HEADLINE]
    return Markup(macros("cards").body(face, first, rest, explain.term, tools))


def body(state: State, one: Combatant, *, tools: bool) -> Markup:
    """A card without its heading. `tools` are the stepper's buttons."""
    return _body(face_of(state, one, ""), False, tools)


def timing(state: State, one: Combatant) -> str:
    if one.status == "waiting":
        return f"arrives on tick {one.sheet.arrives}"
    if has_quit(state, one):
        return "quit the field"
    if not (one.fighting or state.in_ranks(one)):
        return f"in {one.host}" if one.host else one.status
    if not state.due(one):
        return f"in {one.next_tick - state.tick} · tick {one.next_tick}"
    return "acts now" if acts_now(state, one) else f"tick {one.next_tick}"


def card(state: State, one: Combatant, *, clock: bool = False, colour: str | None = None) -> Markup:
    """With `clock` it counts down to its next action, and folds its rarer numbers away."""
    face = face_of(state, one, theme.own_colour(one) or colour or theme.colour(state, one.side))
    when = timing(state, one) if clock else ""
    due = clock and one.fighting and acts_now(state, one)
    return Markup(
        macros("cards").card(face, one.side, initials(state, one.name), when, due, _body(face, not clock, False))
    )


def by_side(state: State, shown: Iterable[Combatant], *, clock: bool = False) -> dict[str, Markup]:
    """The parts of an emc-cards grid, by keys that last: the cards side by side, and then the crowds."""
    sides, parts = state.sides, {}
    colours = theme.palette(tuple(sides), state.looks)
    for one in sorted(shown, key=lambda one: sides.index(one.side)):
        parts[f"card {one.name}"] = card(state, one, clock=clock, colour=colours[one.side])
    if state.crowds:
        parts["crowds"] = macros("cards").crowds([(crowd, theme.colour(state, crowd.side)) for crowd in state.crowds])
    return parts


def grid(state: State, shown: Iterable[Combatant], *, clock: bool = False) -> Markup:
    return Markup(macros("common").block("emc-cards", by_side(state, shown, clock=clock).values()))

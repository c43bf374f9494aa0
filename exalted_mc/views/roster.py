"""Each side as a list of compact rows, any of which opens to its full card."""

from collections.abc import Container, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup

from exalted_mc.engine.state import Combatant, State
from exalted_mc.rules.common import characters, essence
from exalted_mc.views import cards, clock, purpose, theme
from exalted_mc.views.html import macros

ON_A_ROW = ("Health", "Hull", "Motes", "Willpower")  # the card has the other meters


class Row(NamedTuple):
    """All that a row shows, so that an unchanged row is not drawn again."""

    token: clock.Token
    when: str
    due: bool
    gone: bool
    magnitude: tuple[int, int] | None  # now, and at the start
    meters: tuple[cards.Meter, ...]
    heroes: tuple[tuple[str, tuple[cards.Meter, ...]], ...]
    left_to_tactic: bool | None  # None if it makes no choices of its own
    player: str | None
    anima: str | None
    inside: bool
    secret: bool
    places: tuple[purpose.Place, ...]


def _meters(state: State, one: Combatant) -> tuple[cards.Meter, ...]:
    return () if one.gone else tuple(meter for meter in cards.meters(state, one) if meter.label in ON_A_ROW)


def _has_own_row(state: State, one: Combatant) -> bool:
    """A player's character has one wherever she is, and so has anyone who takes her own turns in the ranks."""
    return not one.is_unit and bool(one.person.player or state.in_ranks(one))


def _is_worth_watching(state: State, one: Combatant) -> bool:
    return one.person.nature in ("exalt", "terrestrial") or one.health < characters.full_health(state, one)


def with_players(state: State, shown: Sequence[Combatant]) -> list[Combatant]:
    """These combatants, and the characters who have rows of their own. Each is beneath the unit that it is in."""
    names = {one.name for one in shown}
    names |= {one.name for one in state if _has_own_row(state, one) and (not one.host or one.host in names)}
    nested = {one.name for one in state if one.host in names and (one.is_unit or _has_own_row(state, one))}

    def with_members(one: Combatant) -> list[Combatant]:
        members = [state[name] for name in one.holds if name in nested and name in names]
        return [one, *(each for member in members for each in with_members(member))]

    outer = [one for one in state if one.name in names and one.name not in nested]
    return [each for one in outer for each in with_members(one)]


def _row(state: State, sides: Sequence[str], one: Combatant, left: bool, tools: bool, seat: str | None) -> Row:
    timed = clock.timed_by(state, one)
    due = bool(timed and cards.acts_now(state, timed))
    members = [state[name] for name in one.holds if not (one.gone or _has_own_row(state, state[name]))]
    heroes = [member for member in members if not member.is_unit and _is_worth_watching(state, member)]
    return Row(
        clock.token(state, sides, one),
        f"tick {timed.next_tick}" if timed and not due else cards.timing(state, timed or one),
        due,
        one.gone,
        (one.magnitude, max(one.starting, one.magnitude)) if one.is_unit and not one.gone else None,
        _meters(state, one),
        tuple((hero.name, _meters(state, hero)) for hero in heroes),
        None if one.host and timed is not one else left,
        None if one.is_unit else one.person.player and (seat or one.person.player),
        None if one.gone else essence.anima_level(one),
        bool(one.host),
        tools and one.sheet.secret,
        purpose.places(state, one, tools),
    )


@lru_cache(maxsize=512)
def _drawn(row: Row, tools: bool, card: Markup | None) -> Markup:
    return Markup(macros("roster").row(row, tools, card))


def parts(
    state: State,
    shown: Sequence[Combatant],
    opened: Container[str],
    left_to_tactics: Container[str],
    tools: bool,
    players: Mapping[str, str],
) -> dict[str, Markup]:
    """A heading for each side and a row for each of its combatants and crowds, by keys that last."""
    drawn, sides, found = macros("roster"), state.sides, {}
    for side in dict.fromkeys([*sides, *(crowd.side for crowd in state.crowds)]):
        own, colour = [one for one in shown if one.side == side], theme.colour(state, side)
        found[f"side {side}"] = drawn.side(side, colour, all(one.name in left_to_tactics for one in own), bool(own))
        if goals := purpose.of_side(state, side):
            found[f"goals {side}"] = goals
        for one in own:
            card = cards.body(state, one, tools=tools) if one.name in opened else None
            row = _row(state, sides, one, one.name in left_to_tactics, tools, players.get(one.name))
            found[f"row {one.name}"] = _drawn(row, tools, card)
        found |= {f"crowd {crowd.name}": drawn.crowd(crowd) for crowd in state.crowds if crowd.side == side}
    return found

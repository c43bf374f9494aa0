"""Who acts when: the battle wheel, a strip of ticks, and the paper grid of ticks by combatants."""

from collections import defaultdict
from collections.abc import Sequence
from math import cos, sin, tau
from typing import NamedTuple

from markupsafe import Markup

from exalted_mc.engine.state import Combatant, State
from exalted_mc.rules.common import dv
from exalted_mc.views import theme
from exalted_mc.views.cards import has_quit, initials
from exalted_mc.views.html import macros
from exalted_mc.views.timeline import Page

SPOKES = 8
_HUB, _RIM = 27, 104
_STRIP_SEATS = 6
# Where the tokens in one wedge stand, by their number: (distance from the hub, turns from the wedge's middle).
_SEATS = {
    1: ((74, 0),),
    2: ((85, 0), (55, 0)),
    3: ((85, -0.029), (85, 0.029), (55, 0)),
}


class Token(NamedTuple):
    name: str
    text: str
    colour: str
    penalty: int = 0


def token(state: State, sides: Sequence[str], one: Combatant) -> Token:
    colour = theme.own_colour(one) or theme.palette(tuple(sides), state.looks)[one.side]
    return Token(one.name, initials(state, one.name), colour, dv.action_penalty(state, one))


def timed_by(state: State, one: Combatant) -> Combatant | None:
    """Whose clock says when it acts, if it has a token. A player's commander or relay acts with her unit."""
    if has_quit(state, one):
        return None
    if one.fighting or state.in_ranks(one):
        return one
    unit = state[one.host] if one.host and not one.is_unit and one.person.player else None
    return unit if unit and unit.fighting else None


def _by_tick(state: State) -> dict[int, list[Token]]:
    """Those who have a token, under the tick on which they next act."""
    sides, waiting = state.sides, defaultdict(list)
    for one in sorted(state, key=lambda one: one.is_unit or not one.person.player):  # players get the first seats
        if timed := timed_by(state, one):
            waiting[max(timed.next_tick, state.tick)].append(token(state, sides, one))
    return waiting


def _at_most(tokens: list[Token], seats: int) -> list[Token]:
    """The last seat counts those who have none."""
    if len(tokens) <= seats:
        return tokens
    rest = tokens[seats - 1 :]
    return [*tokens[: seats - 1], Token(", ".join(each.name for each in rest), f"+{len(rest)}", theme.NEUTRAL)]


def _at(radius: float, turns: float) -> str:
    return f"{radius * sin(turns * tau):.1f} {-radius * cos(turns * tau):.1f}"


def wheel(state: State) -> Markup:
    """Each tick keeps its wedge, and the pointer goes round, as on the table."""
    waiting, wedges = _by_tick(state), []
    for tick in sorted(range(state.tick, state.tick + SPOKES), key=lambda tick: tick % SPOKES):
        middle, tokens = tick % SPOKES / SPOKES, _at_most(waiting.pop(tick, []), len(_SEATS))
        start, end = middle - 0.5 / SPOKES, middle + 0.5 / SPOKES
        outline = f"M0 0L{_at(_RIM, start)}A{_RIM} {_RIM} 0 0 1 {_at(_RIM, end)}Z"
        seats = [_at(radius, middle + turns) for radius, turns in _SEATS.get(len(tokens), ())]
        wedges.append((tick, outline, _at(_RIM + 11, middle), list(zip(tokens, seats, strict=True))))
    return Markup(macros("clock").wheel(state.tick, wedges, sorted(waiting.items()), _HUB))


def strip(state: State) -> Markup:
    """The wheel laid flat, to go under the map: this tick on the left, and who acts on each of the next."""
    waiting = _by_tick(state)
    ticks = [(tick, _at_most(waiting.pop(tick, []), _STRIP_SEATS)) for tick in range(state.tick, state.tick + SPOKES)]
    later = [each for tick in sorted(waiting) for each in waiting[tick]]
    return Markup(macros("clock").strip(state.tick, ticks, _at_most(later, _STRIP_SEATS)))


def grid(pages: Sequence[Page]) -> Markup:
    """An X where each acted or will act, with the DV penalty that lasts between."""
    state = pages[-1].entry.state
    sides, fighters = state.sides, [one for one in state if timed_by(state, one) is one]
    after = {page.entry.state.tick - 1: page.entry.state.combatants for page in pages[-30:]}

    def cell(one: Combatant, tick: int) -> str:
        if tick < state.tick:
            was = after.get(tick, {}).get(one.name)
            return "x" if was and was.acted == tick else ""
        if tick == max(one.next_tick, state.tick):
            return "X"
        penalty = dv.action_penalty(state, one)
        return f"−{penalty}" if tick < one.next_tick and penalty else ""

    first = max(0, state.tick - 3)
    rows = [(tick, [cell(one, tick) for one in fighters]) for tick in range(first, first + 10)]
    return Markup(macros("clock").grid(state.tick, [token(state, sides, one) for one in fighters], rows))

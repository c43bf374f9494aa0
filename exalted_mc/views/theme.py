"""The colours of sides and heroes, and what all charts share."""

from collections.abc import Mapping
from functools import lru_cache
from html import escape
from itertools import cycle
from typing import Any

from exalted_mc.engine.state import Combatant, State
from exalted_mc.model.looks import NAMED_COLOURS, Side

COLOURS = tuple(NAMED_COLOURS.values())[:8]  # for the sides that choose none, in order
NEUTRAL = "#8a8a8a"
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot", "2px,8px", "10px,3px,2px,3px,2px,3px")
Figure = dict[str, Any]  # plotly's own JSON, which is far quicker to build than a go.Figure


def _code(colour: str) -> str:
    return NAMED_COLOURS.get(colour, colour)


def _look(looks: tuple[Side, ...], side: str) -> Side | None:
    return next((look for look in looks if look.name.casefold() == side.casefold()), None)


@lru_cache(maxsize=64)
def palette(sides: tuple[str, ...], looks: tuple[Side, ...]) -> Mapping[str, str]:
    """Each side's colour: the one that it chose, or else the next that no side chose."""
    chosen = {side: _code(look.colour) for side in sides if (look := _look(looks, side)) and look.colour}
    spare = cycle([each for each in COLOURS if each not in chosen.values()] or COLOURS)
    return {side: chosen.get(side) or next(spare) for side in sides}


def colour(state: State, side: str) -> str:
    return palette(tuple(state.sides), state.looks).get(side, NEUTRAL)


def own_colour(one: Combatant) -> str | None:
    """The colour that a hero has chosen in place of her side's."""
    return None if one.is_unit or not one.person.colour else _code(one.person.colour)


def banner(state: State, side: str) -> str:
    """The glyph that a side has chosen, if any."""
    look = _look(state.looks, side)
    return look.glyph if look and look.glyph else ""


def tint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def text(words: str) -> str:
    """Users' words, safe from plotly's tags, hover templates and TeX."""
    return escape(words, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def layout(height: int = 300, **keys: Any) -> dict[str, Any]:
    return {
        "height": height,
        "margin": {"l": 48, "r": 12, "t": 12, "b": 40},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "tracegroupgap": 0},
        "colorway": list(COLOURS),
        **keys,
    }


def figure(plain: Figure) -> Any:
    """An ordinary plotly Figure, for users to restyle or export."""
    from plotly.graph_objects import Figure as PlotlyFigure

    return PlotlyFigure(plain).update_layout(template="plotly_white")

"""The log, as a story told tick by tick."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from markupsafe import Markup

from exalted_mc.battle.history import Entry
from exalted_mc.engine.events import Event
from exalted_mc.views import explain, theme
from exalted_mc.views.html import macros


def heading(entry: Entry) -> str:
    """A tick's entry holds the state after it; any other falls between ticks."""
    if entry.task.verb == "join":
        return "Join Battle"
    return f"Tick {entry.state.tick - 1}" if entry.task.verb == "tick" else f"Before tick {entry.state.tick}"


def _colour(entry: Entry, event: Event) -> str:
    one = entry.state.combatants.get(event.unit)
    return theme.colour(entry.state, one.side if one else event.unit)


def passages(entries: Iterable[Entry]) -> list[Markup]:
    """All that happened in these entries of the journal. Edits between the same two ticks share a heading."""
    found = []
    for title, alike in groupby(entries, heading):
        events = [explain.event(event, _colour(entry, event)) for entry in alike for event in entry.events]
        found.append(Markup(macros("explain").tick(title, title, events)))
    return found


def _is_chore(entry: Entry, event: Event) -> bool:
    """Whether it changed nothing that a reader would look for."""
    if event.kind == "fatigue" and entry.parent and (before := entry.parent.state.combatants.get(event.unit)):
        return before.endurance == entry.state[event.unit].endurance
    return event.kind == "guard"


@lru_cache(maxsize=128)
def brief_passage(entry: Entry, place: int, opened: frozenset[int], titled: bool) -> Markup:
    """With the chores folded away. Only the lines `opened` bring their dice; the others ask with `explain`."""
    lines: list[Markup] = []
    chores: list[Markup] = []
    for line, event in enumerate(entry.events):
        colour = _colour(entry, event)
        if line in opened or not (event.rolls or event.numbers):
            drawn = explain.event(event, colour)
        else:
            drawn = macros("explain").unopened(event, colour, place, line)
        (chores if _is_chore(entry, event) else lines).append(drawn)
    return Markup(macros("explain").tick(heading(entry) if titled else "", heading(entry), lines, chores))

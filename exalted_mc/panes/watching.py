"""The clock and the story."""

from functools import partial

from exalted_mc.battle.history import Entry
from exalted_mc.panes.base import Handler, MakePanel, Scene
from exalted_mc.views import clock, story
from exalted_mc.views.html import macros

MOST_EVENTS = 80  # in the story at once; looking back reaches the rest
CLOCKS = {"strip": "Strip", "wheel": "Wheel", "grid": "Grid"}


class ClockPane:
    def __init__(self, panel: MakePanel, look: Handler) -> None:
        self._style = ""
        self.widget = panel("emc-timekeeper", clock=partial(setattr, self, "_style"), look=look)

    def draw(self, scene: Scene, usual_style: str) -> None:
        state, style = scene.past[-1].entry.state, self._style or usual_style
        drawn = clock.grid(scene.past) if style == "grid" else (clock.wheel if style == "wheel" else clock.strip)(state)
        self.widget.show(drawn, macros("stepper").timekeeping(CLOCKS, style, state.tick, scene.battle.tick))


class StoryPane:
    """The newest tick comes first. A line's explanation is sent only once it has been opened."""

    def __init__(self, panel: MakePanel) -> None:
        self._entries: dict[int, Entry] = {}  # those on show, by their place in the battle
        self._opened: dict[Entry, frozenset[int]] = {}
        self.widget = panel("emc-log", explain=self._explain)

    def _explain(self, place: int, line: int) -> None:
        if entry := self._entries.get(place):
            self._opened[entry] = self._opened.get(entry, frozenset()) | {line}

    def draw(self, scene: Scene) -> None:
        parts, events, above, self._entries = {}, 0, "", {}
        for place in reversed(range(len(scene.past))):
            if events >= MOST_EVENTS:
                parts["earlier"] = macros("common").note("Look back for the ticks before these.")
                break
            if (entry := scene.past[place].entry).events:
                self._entries[place] = entry
                opened, heading = self._opened.get(entry, frozenset()), story.heading(entry)
                parts[str(place)] = story.brief_passage(entry, place, opened, titled=heading != above)
                events, above = events + len(entry.events), heading
        self.widget.show_keyed(parts)

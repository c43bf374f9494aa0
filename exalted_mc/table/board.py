"""What everyone at the table watches: the map or a chart, the clock, the story and the sides."""

import json
from collections.abc import Collection, Iterator, Mapping
from functools import partial

from markupsafe import Markup

from exalted_mc.analysis.history import on_show
from exalted_mc.battle import Battle
from exalted_mc.engine.state import Combatant, State
from exalted_mc.english import count, listing
from exalted_mc.model import Condition
from exalted_mc.panes.base import Handler, Scene
from exalted_mc.panes.map_pane import MapPane
from exalted_mc.panes.watching import ClockPane, StoryPane
from exalted_mc.rules.common import conditions
from exalted_mc.table.sight import Sight
from exalted_mc.views import battlefield, cards, charts, clock, purpose, roster, theme
from exalted_mc.views.html import macros

MOST_LINES = 8  # more combatants than this are charted by side


class PlainPanel:
    """What a `Panel` holds, with no widget."""

    def __init__(self, handlers: Mapping[str, Handler]) -> None:
        self.handlers = dict(handlers)
        self.parts: list[tuple[str, str]] = []

    def show(self, *parts: Markup | None) -> None:
        self.show_keyed({str(place): part for place, part in enumerate(parts)})

    def show_keyed(self, parts: Mapping[str, Markup | None]) -> None:
        self.parts = [(key, str(part)) for key, part in parts.items() if part]


class Board:
    """Its panels go by their CSS classes. A drag on the map gives orders in `battle`."""

    def __init__(self, battle: Battle) -> None:
        self.panels: dict[str, PlainPanel] = {}
        self.figure = ""  # the chart's JSON, while it is in sight
        self._battle, self._chosen = battle, ""
        self._opened: set[str] = set()
        self._looking: tuple[str, int] | None = None  # the stamp when the user looked back, and the tick looked at
        self._stamp = ""
        self._tabs = self.panel("emc-views", view=partial(setattr, self, "_chosen"))
        self._map = MapPane(self.panel, lambda: battle)
        self._clock, self._story = ClockPane(self.panel, self._look), StoryPane(self.panel)
        self._sides = self.panel("emc-sides", card=lambda name: self._opened.symmetric_difference_update({name}))

    def panel(self, css_class: str, /, **handlers: Handler) -> PlainPanel:
        self.panels[css_class] = PlainPanel(handlers)
        return self.panels[css_class]

    def _look(self, tick: str) -> None:
        self._looking = self._stamp, int(tick)

    def draw(self, sight: Sight, players: Mapping[str, str], commands: Collection[str] = ()) -> None:
        self._stamp, pages = sight.stamp, sight.timeline.pages
        past = sight.timeline.until(self._looking[1]) if self._looking and self._looking[0] == sight.stamp else pages
        scene = Scene(self._battle, pages, past, commands, sight.veiled, players)
        self._draw_centre(scene, sight)
        self._story.draw(scene)
        self._draw_sides(scene, sight)

    def _draw_centre(self, scene: Scene, sight: Sight) -> None:
        mapped, last = battlefield.has_map(scene.battle.state), scene.pages[-1]
        charted = [name for name in last.levels if name not in scene.veiled]
        matters = {"Map": mapped, "Chart": charted, "Motes": last.motes}
        titles = {title: title for title in matters if matters[title]}
        shown = self._chosen if self._chosen in titles else next(iter(titles), "")
        tabs = macros("stepper").segments("Show", "view", titles, shown)
        self._tabs.show(tabs, purpose.briefing(_known_conditions(scene.past[-1].entry.state, sight)))
        figure = None
        if shown == "Map":
            self._map.draw(scene)
        else:
            self._map.widget.show()
        if shown == "Chart":
            names = charted if scene.veiled or len(charted) <= MOST_LINES else None
            figure = charts.battle_figure(scene.pages, "track", names, scene.cursor)
        elif shown == "Motes":
            figure = charts.motes_figure(scene.pages, scene.cursor)
        self.figure = json.dumps(figure, separators=(",", ":")) if figure else ""
        self._clock.draw(scene, "strip" if mapped else "wheel")

    def _draw_sides(self, scene: Scene, sight: Sight) -> None:
        state = scene.past[-1].entry.state
        shown = roster.with_players(state, on_show(state))
        known = [one for one in shown if one.name not in sight.veiled]
        parts = roster.parts(state, known, self._opened, (), False, scene.players)
        found = {}
        for key, part in parts.items():
            if not key.startswith("side "):
                found[key] = part
                continue
            side = key.removeprefix("side ")
            found[key] = macros("roster").side(side, theme.colour(state, side), False, False)
            if goals := parts.get(f"goals {side}"):  # they go under its name, ahead of these rows
                found[f"goals {side}"] = goals
            for one in shown:
                if one.side == side and one.name in sight.veiled:
                    word = sight.veiled[one.name] if scene.live and not one.gone else ""
                    token, when = clock.token(state, state.sides, one), cards.timing(state, one)
                    found[f"row {one.name}"] = macros("seat").veiled(one, token, when, word, [*_seen_of(scene, one)])
        self._sides.show_keyed(found)


def _known_conditions(state: State, sight: Sight) -> list[Condition]:
    """Those in force. One that is only for enemies whose sheets are not shown is as private as those sheets."""
    in_force = [each for each in state.conditions if conditions.in_force(state, each)]
    if sight.enemy_sheets == "all":
        return in_force
    ours = {sight.side, *(one.name for one in state if one.side == sight.side)}
    return [each for each in in_force if each.narrowed(lambda name: name in ours)]


def _seen_of(scene: Scene, one: Combatant) -> Iterator[str]:
    """What the story has shown of an enemy's numbers, at their latest."""
    rolls = [roll for page in scene.past for event in page.entry.events for roll, _ in event.rolls]
    attacks = [roll for roll in reversed(rolls) if roll.kind == "attack"]
    for page in reversed(scene.past):  # a tick may hold a flurry, or a free attack as well
        made = [roll for event in page.entry.events for roll, _ in event.rolls if roll.kind == "attack"]
        if pools := list(dict.fromkeys(roll.dice for roll in made if roll.unit == one.name)):
            yield f"last attacked with {listing([*map(str, pools[:-1]), count(pools[-1], 'die', 'dice')])}"
            break
    if met := next((roll for roll in attacks if roll.target == one.name), None):
        yield f"had DV {met.difficulty}"

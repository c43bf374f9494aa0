"""The panes that only show the battle: the charts, the clock, the sides and the story."""

from functools import partial

from exalted_mc.analysis.history import on_show
from exalted_mc.panes.base import MakePanel, Scene
from exalted_mc.views import charts, roster
from exalted_mc.views.html import macros
from exalted_mc.views.timeline import Page
from exalted_mc.widgets.chart import Chart
from exalted_mc.widgets.stepper.playing import LeftToTactics
from exalted_mc.widgets.toolkit.base import box
from exalted_mc.widgets.toolkit.panel import Handler

MOST_LINES = 8  # more combatants than this are charted by side, unless asked for
MOST_POINTS = 24  # on the chart of who is winning


def _filling_chart() -> Chart:
    chart = Chart()
    chart.add_class("emc-fill")
    return chart


class ChartPane:
    title = "Chart"

    def __init__(self, panel: MakePanel) -> None:
        self.health, self.lines = "track", ""
        self.chart = _filling_chart()
        self.controls = panel("emc-row", health=partial(setattr, self, "health"), lines=partial(setattr, self, "lines"))
        self.widget = box("emc-stack", self.controls, self.chart)

    def draw(self, scene: Scene) -> None:
        last, stepper = scene.pages[-1], macros("stepper")
        state = last.entry.state
        options = {"each": "Everyone", "sides": "Each side's total"}
        options |= {f"of {side}": f"{side} only" for side in state.sides}
        lines = self.lines if self.lines in options else "each" if len(last.levels) <= MOST_LINES else "sides"
        names = [name for name in last.levels if lines in ("each", f"of {state[name].side}")]
        charted = None if lines == "sides" else names
        self.chart.figure = charts.battle_figure(scene.pages, self.health, charted, scene.cursor)
        health = stepper.segments("Health", "health", charts.HEALTH, self.health) if state.armies else None
        self.controls.show(stepper.select("Lines", "lines", options, lines), health)


class MotesPane:
    title = "Motes"

    def __init__(self) -> None:
        self.chart = _filling_chart()
        self.widget = box("emc-stack", self.chart)

    def draw(self, scene: Scene) -> None:
        self.chart.figure = charts.motes_figure(scene.pages, scene.cursor)


class WinningPane:
    title = "Who is winning"

    def __init__(self) -> None:
        self.chart = _filling_chart()
        self.widget = box("emc-stack", self.chart)

    def draw(self, scene: Scene) -> None:
        self.chart.figure = charts.chances_figure(scene.pages)

    @staticmethod
    def wanted(scene: Scene) -> list[Page]:
        """Enough of the battle for a line, without working out every tick of a long one."""
        eventful = [page for page in scene.pages if page.entry.task.verb == "join" or page.changed][1:]
        return eventful[:: 1 + len(eventful) // MOST_POINTS]


class SidesPane:
    """Only the cards that are open are drawn."""

    def __init__(self, panel: MakePanel, **handlers: Handler) -> None:
        self._opened: set[str] = set()
        self.widget = panel("emc-sides", card=lambda name: self._opened.symmetric_difference_update({name}), **handlers)

    def draw(self, scene: Scene, left: LeftToTactics) -> None:
        state = scene.past[-1].entry.state
        shown = roster.with_players(state, on_show(state))
        passed_over = {one.name for one in shown if one in left}
        self.widget.show_keyed(roster.parts(state, shown, self._opened, passed_over, scene.live, scene.players))

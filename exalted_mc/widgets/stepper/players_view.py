"""The spectators' board on the Storyteller's own screen, for when she shares it."""

import json
from collections.abc import Collection

from exalted_mc.panes.base import MakePanel
from exalted_mc.table import seating
from exalted_mc.table.board import Board
from exalted_mc.table.live_table import LiveTable
from exalted_mc.table.seat_orders import SeatBattle
from exalted_mc.table.sight import Sight
from exalted_mc.views.html import macros
from exalted_mc.widgets.chart import Chart
from exalted_mc.widgets.toolkit.base import box
from exalted_mc.widgets.toolkit.panel import MapPanel, Panel


class PlayersView:
    """Its widgets copy the panels of a `Board`."""

    def __init__(self, panel: MakePanel) -> None:
        self._battle = SeatBattle(lambda *_: None)
        self._board, self._chart, self._status = Board(self._battle), Chart(), panel("emc-seat-status")
        self._sight: Sight | None = None
        self._chart.add_class("emc-fill")
        self._panels = {
            name: panel(name, MapPanel if name == "emc-map" else Panel, **plain.handlers)
            for name, plain in self._board.panels.items()
        }
        views, field, clock, story, sides = self._panels.values()
        centre = box("emc-centre", views, field, self._chart, clock)
        self.widget = box("emc-shared-screen", self._status, box("emc-board", centre, story, sides))

    def draw(self, table: LiveTable, also_secret: Collection[str]) -> None:
        side, sight = seating.side_of(table.seats, seating.SPECTATORS, table.battle.state), self._sight
        if not sight or (sight.side, sight.enemy_sheets) != (side, table.enemy_sheets):
            sight = self._sight = Sight(side, table.enemy_sheets)
        sight.look(table.battle, also_secret)
        self._battle.catch_up(sight, ())
        self._board.draw(sight, seating.players_now(table.seats, sight.battle.journal.frame.entry))
        for name, plain in self._board.panels.items():
            self._panels[name].show_keyed(dict(plain.parts))
        self._chart.figure = json.loads(self._board.figure or "{}")
        self._chart.layout.display = None if self._board.figure else "none"
        seen = self._battle
        words = seen.result if seen.over else f"Acting now: {', '.join(seen.ready) or 'nobody'}"
        self._status.show(macros("seat").status(seen.scenario.name, "", seen.tick, words))

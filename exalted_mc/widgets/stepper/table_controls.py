"""The live table on the battle screen: who is there, the stunts that they ask for, and what they may see."""

from collections.abc import Callable, Mapping
from typing import Any

from exalted_mc.battle import Battle, secrecy
from exalted_mc.errors import ExaltedError
from exalted_mc.model import Scenario
from exalted_mc.panes.base import Dialog, Handler, MakePanel
from exalted_mc.table import address, seating
from exalted_mc.table.live_table import LiveTable, table_of
from exalted_mc.table.play import Stunt
from exalted_mc.views.html import macros
from exalted_mc.widgets.stepper import invite
from exalted_mc.widgets.stepper.players_view import PlayersView
from exalted_mc.widgets.toolkit.base import box
from exalted_mc.widgets.toolkit.panel import Panel, script


class _Bar(Panel):
    _esm = script("panel", "table")


def _to_keep(table: LiveTable) -> dict[str, Any]:
    """Its settings, and the rolls and stunts that its players have typed."""
    return table.settings | {"held": table.held, "stunts": table.stunts}


class TableControls:
    """It shows any table that is open on the battle, and closes only one that it opened itself.

    `quietly` guards what the user has not asked for. `on_move` is called whenever a player may have done something.
    """

    def __init__(
        self,
        panel: MakePanel,
        quietly: Callable[[Handler], Handler],
        show: Callable[[Dialog | None], None],
        on_move: Callable[[], None],
    ) -> None:
        self._panel, self._quietly, self._show, self._on_move = panel, quietly, show, on_move
        self.settings: dict[str, Any] | None = None  # for a host's autosave, which `on_settings` tells of a change
        self.on_settings: Callable[[], None] = lambda: None
        self._table: LiveTable | None = None
        self._view: PlayersView | None = None
        self._own = self._showing = False
        self._root: str | None = None  # the server's address, as this browser has it
        self._marked: set[str] = set()  # secret in a host's armies, though not in the battle
        self._revealed: set[str] = set()
        self._reseated: list[str] = []  # players whose seats have changed, until she dismisses the notice
        handlers: dict[str, Handler] = {"reveal": self._reveal, "award": self._award, "awake": lambda: None}
        handlers["seen"] = lambda: self._reseated.clear()
        self._bar = panel("emc-table-bar", _Bar, show=lambda: setattr(self, "_showing", not self._showing), **handlers)
        self._bar.handlers["root"] = quietly(self._set_root)
        self.widget = box("emc-live-table", self._bar)

    def follow(self, battle: Battle) -> None:
        self._battle, self._revealed = battle, set()
        if table := self._table:
            renamed = seating.after_renaming(table.seats, table.battle.scenario, battle.scenario)
            seats = seating.following_sheets(renamed, table.battle.state, battle.state)
            self._reseated += [player for player in seats if set(seats[player]) != set(table.seats.get(player, ()))]
            table.battle, table.seats = battle, seats

    @property
    def players(self) -> dict[str, str]:
        return seating.players_now(self._table.seats, self._battle.journal.frame.entry) if self._table else {}

    def _played_by(self, player: str) -> list[str]:
        return [name for name, who in self.players.items() if who == player]

    def invite(self) -> None:
        if self._table and self._table.closed:
            self.restore(self._table.settings)
        elif not self._table:
            self._open({})
        self._show(invite.dialog(self._open_table, self._reopen, self._end, relayed=bool(self._root)))

    def restore(self, settings: Mapping[str, Any]) -> None:
        """Open an earlier table again. It keeps its keys even if it cannot listen where it did."""
        present = self._battle.state.combatants
        seats = {player: [name for name in names if name in present] for player, names in settings["seats"].items()}
        try:
            self._open({**settings, "seats": seats})
        except ExaltedError as error:
            self._open({**settings, "seats": seats, "port": None, "lan": False})
            raise ExaltedError(f"{error} The table is open at another address, so send the links again.") from None

    def _open(self, settings: Mapping[str, Any]) -> None:
        self.close()
        relayed = {"root": self._root} if settings.get("port") is None else {}
        keys = {**settings, **relayed}
        held, stunts = keys.pop("held", {}), keys.pop("stunts", ())
        self._attach(table := LiveTable(self._battle, **keys), own=True)
        table.held, table.stunts = held, stunts
        self._draw()

    def need_stunts_answered(self) -> None:
        """A stunt would be lost with its tick."""
        if self._table and not self._table.closed and (waiting := self._table.stunts):
            stunt = waiting[0]
            raise ExaltedError(f"{stunt.player} has asked for a stunt for {stunt.name}. Award it 0 to 3 dice first.")

    def close(self) -> None:
        if self._table and self._own:
            self._table.close()

    def _open_table(self) -> LiveTable:
        assert self._table
        return self._table

    def _attach(self, table: LiveTable, own: bool) -> None:
        self._table, self._own = table, own
        table.subscribe(self._quietly(self._moved))

    def _reopen(self, **changes: Any) -> None:
        before, self._own = _to_keep(self._open_table()), True
        try:
            self._open(before | changes)
        except ExaltedError:
            self._open(before)
            raise

    def _end(self) -> None:
        self._open_table().close()
        self._table = self.settings = None
        self.on_settings()
        self._draw()

    def _set_root(self, root: str) -> None:
        self._root = root if address.is_relayed() else None
        self._draw()

    def _reveal(self, name: str) -> None:
        self._open_table().reveal(name)
        self._revealed.add(name)

    def _award(self, stunt: list[Any], dice: int) -> None:
        self._open_table().award(Stunt(*stunt), dice)

    def _moved(self) -> None:
        self._on_move()
        self._draw()

    def draw(self, armies: Scenario | None) -> None:
        self._marked = secrecy.marked_since(self._battle, armies)
        self._draw()

    def _draw(self) -> None:
        if (latest := table_of(self._battle)) and latest is not self._table:
            self._attach(latest, own=False)
        table, drawn = self._table, macros("table")
        if not table or table.closed:
            moved = "The live table has closed, or moved to another page. Invite players opens it here again."
            self._bar.show(table and macros("common").note(moved, "warn"))
            self.widget.remove_class("emc-showing")
            return
        also_secret = self._marked - self._revealed
        table.keep_secret(also_secret)
        if table.port is None and self._root:
            table.root = self._root
        if (settings := _to_keep(table)) != self.settings:
            self.settings = settings
            self.on_settings()
        present = [one for one in self._battle.state if not one.gone]
        unseen = [one.name for one in present if one.sheet.secret or one.sheet.hidden or one.name in also_secret]
        unseen = [name for name in unseen if self._battle.state[name].host not in unseen]  # she shows with her unit
        stunts = {f"stunt {stunt[:3]}": drawn.stunt(stunt) for stunt in table.stunts}
        idle = drawn.idle() if invite.on_binder() else None
        changes = {player: self._played_by(player) for player in table.seats if player in self._reseated}
        notes = {"idle": idle, "reseated": drawn.reseated(changes) if changes else None}
        self._bar.show_keyed({"bar": drawn.bar(table, unseen, self._showing), **notes, **stunts})
        if self._showing:
            if not self._view:
                self._view = PlayersView(self._panel)
                self.widget.children = (self._bar, self._view.widget)
            self._view.draw(table, also_secret)
        (self.widget.add_class if self._showing else self.widget.remove_class)("emc-showing")

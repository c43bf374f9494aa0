"""LiveTable: a battle that players join by a link."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

from exalted_mc import limits
from exalted_mc.battle import Battle
from exalted_mc.engine.state import need
from exalted_mc.errors import ExaltedError, brief, suggest
from exalted_mc.table import address, seating
from exalted_mc.table.guests import Guests
from exalted_mc.table.play import Play, Stunt
from exalted_mc.table.server import Server
from exalted_mc.table.sight import ENEMY_SHEETS, EnemySheets

_OPEN: list["LiveTable"] = []


def table_of(battle: Battle) -> "LiveTable | None":
    """The latest table that is open on this battle."""
    return next((table for table in reversed(_OPEN) if table.battle is battle), None)


class LiveTable:
    """Lets players into a battle, each by a link of his own, to see his side's view and order his own combatants.

    `seats` gives each player some names. Left out, it follows each character's `player`.
    In Jupyter the links go through Jupyter's server. With a `port` (0 for any), or with no Jupyter, the table listens
    on 127.0.0.1 itself, and with `lan` on this computer's private network instead, in plain HTTP.
    `root` is the address that the links begin with, if players come by another, such as a tunnel's.
    A table made with an earlier one's `settings` has the same links, and closes that one.
    """

    def __init__(
        self,
        battle: Battle,
        seats: Mapping[str, Iterable[str]] | None = None,
        port: int | None = None,
        *,
        lan: bool | str = False,
        root: str | None = None,
        enemy_sheets: EnemySheets = "all",
        auto_step: bool = False,
        advice: bool = True,
        secret: str | None = None,
        revoked: Mapping[str, int] | None = None,
    ) -> None:
        if not isinstance(battle, Battle):
            raise ExaltedError(f"A table needs a Battle, not {type(battle).__name__}. Make one with mc.Battle.")
        seats = seating.seats_from_sheets(battle.state) if seats is None else seating.checked(seats, battle.state)
        port = None if port is None else limits.whole("port", port, 0, 65535)
        _check_sheets(enemy_sheets)
        self._lan, self.root, self._host = lan, root, address.host_for(lan)
        if port is None and (lan or not (root or address.jupyter_root())):
            port = 0
        self._keys = seating.Keys(secret, revoked or {})
        self._subscribers: list[Callable[[], object]] = []
        self._play = Play(battle, lambda: None)
        self._play.seats, self._play.enemy_sheets, self._play.auto_step = seats, enemy_sheets, bool(auto_step)
        self._play.advice = bool(advice)
        self._guests = Guests(self._play, self._keys, self._tell_subscribers)
        try:
            self._server = Server(self._keys.table_id, self._guests, self._host, port, self._release)
        except ExaltedError:
            self._release()
            raise
        _OPEN.append(self)
        self._play.changed = self._guests.refresh
        self._guests.refresh()

    @property
    def battle(self) -> Battle:
        """Set it to bring the same players to another battle."""
        return self._play.battle

    @battle.setter
    def battle(self, battle: Battle) -> None:
        need(isinstance(battle, Battle), f"A table needs a Battle, not {type(battle).__name__}.")
        self._play.follow(battle)
        self._guests.refresh()

    @property
    def seats(self) -> dict[str, tuple[str, ...]]:
        """Set it to change who plays what. A player who is left out loses his link for good."""
        return dict(self._play.seats)

    @seats.setter
    def seats(self, seats: Mapping[str, Iterable[str]]) -> None:
        seats = seating.checked(seats, self.battle.state)
        for player in self._play.seats.keys() - seats.keys():
            self._keys.revoke(player)
        self._play.seats = seats
        self._guests.refresh()

    @property
    def enemy_sheets(self) -> EnemySheets:
        """How much the players see of their enemies: "all", "rough" words, or only what has been "seen"."""
        return self._play.enemy_sheets

    @enemy_sheets.setter
    def enemy_sheets(self, how_much: EnemySheets) -> None:
        _check_sheets(how_much)
        self._play.enemy_sheets = how_much
        self._guests.refresh()

    @property
    def auto_step(self) -> bool:
        """Whether a tick resolves by itself once every player who is due is ready, and no stunt is waiting."""
        return self._play.auto_step

    @auto_step.setter
    def auto_step(self, wanted: bool) -> None:
        self._play.auto_step = bool(wanted)
        self._step_if_ready()

    @property
    def advice(self) -> bool:
        """Whether players may ask which order is best. They can only while `enemy_sheets` is "all"."""
        return self._play.advice

    @advice.setter
    def advice(self, allowed: bool) -> None:
        self._play.advice = bool(allowed)
        self._guests.refresh()

    @property
    def root(self) -> str | None:
        return self._root

    @root.setter
    def root(self, root: str | None) -> None:
        if root is not None and not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", str(root)):
            raise ExaltedError(f"{brief(root)} is not an address such as https://example.org/, with no ? or #.")
        self._root = root

    @property
    def port(self) -> int | None:
        """The seat port, if it has one. That serves the seat page and nothing else."""
        return self._server.port

    @property
    def links(self) -> dict[str, str]:
        """Each player's link. Whoever has one can play that seat."""
        return {player: self._link(player) for player in self._play.seats}

    @property
    def spectator_link(self) -> str:
        return self._link(seating.SPECTATORS)

    def _link(self, player: str) -> str:
        own = None if self.port is None else f"http://{self._host}:{self.port}"
        root = self._root or own or address.jupyter_root() or ""
        return f"{root.rstrip('/')}/table/{self._keys.table_id}#{self._keys.key(player)}"

    @property
    def connected(self) -> list[str]:
        """The players who have a page open."""
        return [player for player in self._play.seats if player in self._guests.connected]

    @property
    def spectators(self) -> int:
        return self._guests.connected.count(seating.SPECTATORS)

    @property
    def due(self) -> list[str]:
        """The players who act or are attacked on this tick."""
        return list(self._guests.due)

    @property
    def ready(self) -> list[str]:
        return [player for player in self._play.seats if player in self._play.ready]

    @property
    def typed_ahead(self) -> dict[str, list[str]]:
        """In words, each player's rolls that the tick has yet to ask for."""
        return self._guests.typed_ahead

    @property
    def refused(self) -> dict[str, list[str]]:
        """Each player's combatants whose latest orders were refused, so that the battle has earlier ones."""
        return self._guests.refused

    @property
    def held(self) -> dict[str, list[list[Any]]]:
        """The same as plain data, for an autosave to keep and to set again."""
        return self._guests.held

    @held.setter
    def held(self, held: dict[str, list[list[Any]]]) -> None:
        self._guests.restore(held)

    @property
    def stunts(self) -> list[Stunt]:
        """Those waiting for an award. Each has its `player`, `name`, `words` and, for a defence, `against`."""
        return list(self._play.waiting_stunts)

    @stunts.setter
    def stunts(self, stunts: Iterable[Sequence[Any]]) -> None:
        self._play.stunts = tuple(Stunt(*stunt) for stunt in stunts)
        self._guests.refresh()

    @property
    def settings(self) -> dict[str, Any]:
        """Plain data for `LiveTable(battle, **settings)`. It holds the secret behind every link, so never share it."""
        present = self.battle.state.combatants
        seats = {player: [name for name in names if name in present] for player, names in self._play.seats.items()}
        where = {"port": self.port, "lan": self._lan, "root": self._root}
        choices = {"enemy_sheets": self.enemy_sheets, "auto_step": self.auto_step, "advice": self.advice}
        return {"seats": seats, **where, **choices, "secret": self._keys.secret, "revoked": dict(self._keys.revoked)}

    @property
    def closed(self) -> bool:
        return self not in _OPEN

    def award(self, stunt: Stunt, dice: int) -> None:
        """Answer one of `stunts` with 0 to 3 dice, which go on the combatant's order or defence."""
        with self.battle.journal.locked():
            self._play.award(stunt, dice)
        self._step_if_ready()

    def reveal(self, name: str) -> None:
        """Make a combatant neither secret nor hidden. The players are then told its whole past."""
        sheet = self.battle.state[name].sheet
        if changes := {key: False for key in ("secret", "hidden") if getattr(sheet, key)}:
            self.battle.edit(name, **changes)

    def revoke(self, player: str | None) -> None:
        """End a player's link, or with None the spectators', and make a new one."""
        seats = self._play.seats
        need(player is None or player in seats, f"Nobody at the table is {brief(player)}. {suggest(player, seats)}")
        self._keys.revoke(player or seating.SPECTATORS)
        self._guests.refresh()

    def keep_secret(self, names: Iterable[str]) -> None:
        """Treat these as secret too, whatever their sheets say."""
        if (wanted := frozenset(names)) != self._play.also_secret:
            self._play.also_secret = wanted
            self._guests.refresh()

    def subscribe(self, callback: Callable[[], object]) -> None:
        """Have a function called, on the table's thread, after anything changes."""
        self._subscribers.append(callback)

    def close(self) -> None:
        """Stop serving. The players' pages wait for a table with the same settings."""
        self._server.stop()
        self._release()

    def _release(self) -> None:
        if self in _OPEN:
            _OPEN.remove(self)
        self._play.unsubscribe()
        self._guests.submit(self._tell_subscribers)
        self._guests.close()

    def _step_if_ready(self) -> None:
        def step() -> None:
            with self.battle.journal.locked():
                self._play.step_if_ready()

        self._guests.submit(step)
        self._guests.refresh()

    def _tell_subscribers(self) -> None:
        for subscriber in self._subscribers:
            subscriber()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        """It shows no link, since a notebook's outputs are saved and shared."""
        return f"<LiveTable: {'closed' if self.closed else ', '.join(self._play.seats) or 'spectators only'}>"


def _check_sheets(how_much: object) -> None:
    need(how_much in ENEMY_SHEETS, f"enemy_sheets cannot be {brief(how_much)}. {suggest(how_much, ENEMY_SHEETS)}")

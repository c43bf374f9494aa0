"""The pages that are connected: who may come in, what they send, and sending each what has changed for it."""

import json
import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from exalted_mc import limits
from exalted_mc.table.play import Play
from exalted_mc.table.seat_page import SeatPage
from exalted_mc.table.seating import SPECTATORS, Keys

logger = logging.getLogger("exalted_mc")
# The codes with which a socket is closed.
NOT_A_CALL, WRONG_KEY, TOO_MANY_PAGES, TOO_FAST = 4400, 4401, 4409, 4429
PAUSE_BEFORE_ODDS = 0.2  # seconds


class Call(BaseModel):
    """What a page sends when a control is used."""

    id: str = Field(max_length=40)
    panel: str
    stamp: str
    call: list[Any] = Field(min_length=1)


@dataclass(eq=False)
class Guest:
    """One open page. `send` and `close` can be called from any thread."""

    key: str
    send: Callable[[str], None]
    close: Callable[[int], None]
    shown: dict[str, Any] = field(default_factory=dict)  # all that it has been sent


class Allowance:
    """A seat's messages: so many at once, coming back at so many a second."""

    def __init__(self) -> None:
        self._left, self._counted = float(limits.SEAT_MESSAGES_AT_ONCE), time.monotonic()
        self.ids: deque[str] = deque(maxlen=2 * limits.SEAT_MESSAGES_AT_ONCE)  # of the latest

    def spend(self) -> bool:
        now = time.monotonic()
        earned = (now - self._counted) * limits.SEAT_MESSAGES_A_SECOND
        self._left, self._counted = min(self._left + earned, limits.SEAT_MESSAGES_AT_ONCE), now
        if self._left < 1:
            return False
        self._left -= 1
        return True


class Guests:
    """One worker thread does all of this, in the order asked. `drawn` is called there after each change."""

    def __init__(self, play: Play, keys: Keys, drawn: Callable[[], None]) -> None:
        self._play, self._keys, self._drawn, self._battle = play, keys, drawn, play.battle
        self._worker = ThreadPoolExecutor(1, "live table")
        self._guests: dict[Guest, SeatPage] = {}
        self._pages: dict[str, SeatPage] = {}  # a player's outlasts his connection, with any dice typed ahead
        self._allowances: dict[str, Allowance] = {}
        self._stale, self._timer = False, threading.Timer(0, lambda: None)
        self.connected: tuple[str, ...] = ()  # the player at each page
        self.due: tuple[str, ...] = ()
        self.typed_ahead: dict[str, list[str]] = {}  # by player, in words
        self.refused: dict[str, list[str]] = {}  # by player, the combatants whose orders he has yet to mend
        self.held: dict[str, list[list[Any]]] = {}  # the same, for an autosave

    def submit(self, work: Callable[..., None], *args: object) -> Future[None]:
        def run() -> None:
            try:
                work(*args)
            except Exception:
                logger.exception("The live table has a fault")

        try:
            return self._worker.submit(run)
        except RuntimeError:  # the table has closed
            done = Future[None]()
            done.set_result(None)
            return done

    def admit(self, guest: Guest) -> Future[None]:
        return self.submit(self._admit, guest)

    def receive(self, guest: Guest, text: str) -> Future[None]:
        return self.submit(self._receive, guest, text)

    def dismiss(self, guest: Guest) -> None:
        self.submit(self._dismiss, guest)

    def refresh(self) -> None:
        """Bring every page up to date. However many changes come meanwhile, that is done once."""
        self._stale = True
        self.submit(self._draw_if_stale)

    def close(self) -> None:
        self._timer.cancel()
        self.submit(self._play.questions.drop)
        self._worker.shutdown(wait=False)
        self.connected = ()

    def restore(self, held: dict[str, list[list[Any]]]) -> None:
        def work() -> None:
            for player in held.keys() & self._play.seats.keys():
                self._pages.setdefault(player, SeatPage(self._play, player)).dice.restore(held[player])
            self._draw()

        self.submit(work)

    def _dismiss(self, guest: Guest) -> None:
        if self._guests.pop(guest, None):
            self._draw()

    def _draw_if_stale(self) -> None:
        if self._stale:
            self._draw()

    def _fits(self, guest: Guest, player: str) -> bool:
        return player in (*self._play.seats, SPECTATORS) and self._keys.fits(guest.key, player)

    def _turn_away(self, guest: Guest, code: int) -> None:
        self._guests.pop(guest, None)
        guest.close(code)

    def _allowance(self, player: str) -> Allowance:
        return self._allowances.setdefault(player, Allowance())

    def _admit(self, guest: Guest) -> None:
        player = next((each for each in (*self._play.seats, SPECTATORS) if self._fits(guest, each)), None)
        if player is None or not self._allowance(player).spend():
            guest.close(WRONG_KEY if player is None else TOO_FAST)
            return
        page = self._pages.get(player) or SeatPage(self._play, player)
        if player != SPECTATORS:
            self._pages[player] = page
        self._guests[guest] = page
        alike = [each for each, its_page in self._guests.items() if its_page.player == player]
        for oldest in alike[: -(limits.SPECTATORS if player == SPECTATORS else limits.PAGES_A_SEAT)]:
            self._turn_away(oldest, TOO_MANY_PAGES)
        self._draw()

    def _receive(self, guest: Guest, text: str) -> None:
        if not (page := self._guests.get(guest)):
            return
        allowance = self._allowance(page.player)
        try:
            call = Call.model_validate_json(text)
        except ValidationError:
            call = None
        if not self._fits(guest, page.player):
            self._turn_away(guest, WRONG_KEY)
        elif not allowance.spend():
            self._turn_away(guest, TOO_FAST)
        elif not call:
            self._turn_away(guest, NOT_A_CALL)
        elif call.id in allowance.ids:
            page.refuse("That arrived twice, and was taken only once.")
        else:
            allowance.ids.append(call.id)
            page.serve(call.panel, call.call, call.stamp)
        self._draw(served={guest: [call.panel, call.id]} if call else {})

    def _draw(self, served: dict[Guest, list[str]] | None = None) -> None:
        self._stale, play = False, self._play
        for guest, page in list(self._guests.items()):
            if not self._fits(guest, page.player):
                self._turn_away(guest, WRONG_KEY)
        self._pages = {player: page for player, page in self._pages.items() if player in play.seats}
        if self._battle is not play.battle:
            self._battle = play.battle
            for page in self._pages.values():
                page.leave_battle()
        for _ in self._pages:  # one player's answer can bring up a roll that another has typed ahead
            if not any([page.take_held() for page in self._pages.values()]):
                break
        self.due = tuple(player for player in play.seats if play.is_due(player))
        self.connected = tuple(page.player for page in self._guests.values())
        play.questions.drop(keep=self.connected.__contains__)
        for page in dict.fromkeys(self._guests.values()):
            try:
                page.draw(self.due)
            except Exception:  # the other seats must not wait for this one
                logger.exception("A seat could not be drawn")
            self._send(page, served or {})
        self.typed_ahead = {player: page.dice.typed_ahead(play.battle.tick) for player, page in self._pages.items()}
        self.refused = {player: page.refused for player, page in self._pages.items()}
        self.held = {player: page.dice.held for player, page in self._pages.items() if page.dice.held}
        self._timer.cancel()
        self._timer = threading.Timer(PAUSE_BEFORE_ODDS, self.submit, [self._add_slow_odds])
        self._timer.daemon = True
        self._timer.start()
        self._drawn()

    def _add_slow_odds(self) -> None:
        for page in dict.fromkeys(self._guests.values()):
            if not self._stale:
                page.draw_slow_odds()
                self._send(page, {})

    def _send(self, page: SeatPage, served: dict[Guest, list[str]]) -> None:
        now = page.contents()
        for guest in [guest for guest, its_page in self._guests.items() if its_page is page]:
            message = _difference(guest.shown, now) | ({"served": served[guest]} if guest in served else {})
            guest.shown = now
            if message:
                guest.send(json.dumps(message, separators=(",", ":")))


def _difference(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """What has changed. A panel lists all of its parts, with no text for those that the page has already."""
    changed = {key: value for key, value in new.items() if key != "panels" and value != old.get(key)}
    for name, parts in new["panels"].items():
        had = old.get("panels", {}).get(name)
        if parts != had:
            known = dict(had or ())
            listed = [[key, None if known.get(key) == html else html] for key, html in parts]
            changed.setdefault("panels", {})[name] = listed
    return changed

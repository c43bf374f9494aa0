"""Who plays what, and the key that lets each of them in."""

import hmac
import secrets
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Mapping

from exalted_mc import limits
from exalted_mc.battle.history import Entry
from exalted_mc.battle.secrecy import NO_SIDE
from exalted_mc.engine.state import State, need
from exalted_mc.errors import ExaltedError, brief
from exalted_mc.model import Scenario

SPECTATORS = ""  # in place of a player's name
Seats = dict[str, tuple[str, ...]]


def seats_from_sheets(state: State, seated: Iterable[str] = ()) -> Seats:
    """Each `player` gets her characters on one side. A commander brings her unit. The `seated` keep their spelling."""
    seats: Seats = {}
    for one in state:
        if not one.is_unit and (player := one.person.player) and not state.outermost(one).sheet.secret:
            player = next((other for other in (*seated, *seats) if other.casefold() == player.casefold()), player)
            held = seats.get(player, ())
            if not held or state[held[0]].side == one.side:
                seats[player] = (*held, *([one.host] if one.host and one.post == "commander" else []), one.name)
    return seats


def after_renaming(seats: Seats, old: Scenario, new: Scenario) -> Seats:
    """In another version of a scenario, a new name in the place of one that has gone is the same combatant."""
    if old.name != new.name:
        return seats
    pairs = [*zip(old.units, new.units, strict=False), *zip(old.solos, new.solos, strict=False)]
    before, now = ({one.name for one in (*each.units, *each.solos)} for each in (old, new))
    renamed = {a.name: b.name for a, b in pairs if a.name not in now and b.name not in before and a.side == b.side}
    return {player: tuple(renamed.get(name, name) for name in names) for player, names in seats.items()}


def following_sheets(seats: Seats, old: State, new: State) -> Seats:
    """The seats in another battle. They stay as they were given, but for those whose sheets name a new player."""
    before, now = seats_from_sheets(old, seats), seats_from_sheets(new, seats)
    moved = {name: player for player, names in now.items() for name in names if name not in before.get(player, ())}
    found = {}
    for player in list(dict.fromkeys([*seats, *moved.values()]))[: limits.SEATS]:
        kept = [name for name in seats.get(player, ()) if name in new.combatants and name not in moved]
        names = [*kept, *(name for name in moved if moved[name] == player)]
        found[player] = tuple(name for name in names if new[name].side == new[names[0]].side)
    return found


def checked(seats: object, state: State) -> Seats:
    """The seats as a plain dict, or an error that says what is wrong with them."""
    if not isinstance(seats, Mapping):
        raise ExaltedError(f"Seats give each player some combatants, as in {{'Ana': ['Spears']}}, not {brief(seats)}.")
    need(len(seats) <= limits.SEATS, f"A table has at most {limits.SEATS} seats.")
    found: Seats = {}
    for player, given in seats.items():
        need(isinstance(player, str) and player.strip() and player.isprintable(), "Give each player a name.")
        need(len(player) <= limits.NAME, f"A player's name has at most {limits.NAME} letters.")
        listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        names = tuple(dict.fromkeys(state[name].name for name in listed))
        sides = list(dict.fromkeys(state[name].side for name in names))
        need(len(sides) < 2, f"{player} cannot play for both {' and '.join(sides[:2])}. A seat is on one side.")
        for other, theirs in found.items():
            if shared := [name for name in names if name in theirs]:
                raise ExaltedError(f"{shared[0]} is given to both {other} and {player}. Give it to one of them.")
        found[player] = names
    return found


def players_of(seats: Seats) -> dict[str, str]:
    """Who has each combatant, by its name."""
    return {name: player for player, names in seats.items() for name in names}


def side_of(seats: Seats, player: str, state: State) -> str:
    """Spectators, and players with nobody on the field, see from the players' side if there is only one."""
    own = [state[name].side for name in seats.get(player, ()) if name in state.combatants]
    sides = {state[name].side for names in seats.values() for name in names if name in state.combatants}
    return own[0] if own else sides.pop() if len(sides) == 1 else NO_SIDE


def _holders(seats: Seats, latest: Entry) -> dict[str, str]:
    """Each combatant's one player. With no seat of its own, it goes with its commander, its origin or its host."""
    state, found = latest.state, players_of(seats)
    splits = [event for entry in latest.back() for event in entry.events if event.kind == "split"]
    leaders = [(one.host, one.name) for one in state if one.post == "commander"]
    origins = [(event.target, event.unit) for event in reversed(splits)]
    hosts = [(one.name, one.host) for one in state]
    for name, follows in (*leaders, *origins, *hosts):
        if name and follows in found:
            found.setdefault(name, found[follows])
    return {name: player for name, player in found.items() if name in state.combatants}


def commanded(seats: Seats, player: str, latest: Entry) -> tuple[str, ...]:
    state, side = latest.state, side_of(seats, player, latest.state)
    return tuple(name for name, who in _holders(seats, latest).items() if who == player and state[name].side == side)


def players_now(seats: Seats, latest: Entry) -> dict[str, str]:
    """As `players_of`, with the units that have been split off or come under a player's hero."""
    units = {name: player for name, player in _holders(seats, latest).items() if latest.state[name].is_unit}
    return units | players_of(seats)


class Keys:
    """The table's id and every key follow from one secret, so that keeping the secret keeps the links."""

    def __init__(self, secret: str | None, revoked: Mapping[str, int]) -> None:
        self.secret = secrets.token_urlsafe(32) if secret is None else secret
        need(isinstance(self.secret, str) and len(self.secret) >= 20, "A table's secret is 20 or more random letters.")
        self.revoked = dict(revoked)  # how many times each player's link has been
        self.table_id = self._derive("table").hex()[:16]

    def _derive(self, purpose: str) -> bytes:
        return hmac.digest(self.secret.encode(), purpose.encode(), "sha256")

    def key(self, player: str) -> str:
        return urlsafe_b64encode(self._derive(f"seat {self.revoked.get(player, 0)} {player}")[:18]).decode()

    def fits(self, key: str, player: str) -> bool:
        return key.isascii() and hmac.compare_digest(key, self.key(player))

    def revoke(self, player: str) -> None:
        self.revoked[player] = self.revoked.get(player, 0) + 1

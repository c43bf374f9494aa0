"""The Invite players dialog."""

import os
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

import segno
from markupsafe import Markup

from exalted_mc.engine.state import need
from exalted_mc.panes.base import Dialog, Handler
from exalted_mc.table import address, seating
from exalted_mc.table.live_table import LiveTable
from exalted_mc.views.html import macros

SHORT_SEED = 10**12  # one below this could be searched for


def on_binder() -> bool:
    return "BINDER_LAUNCH_HOST" in os.environ


@lru_cache(maxsize=64)
def _qr_code(link: str) -> str:
    return segno.make_qr(link, error="l").svg_data_uri(light="#fff", border=3, omitsize=True)


def _reach(table: LiveTable) -> str:
    return "lan" if table.settings["lan"] else "server" if table.port is None else "port"


def _notes(table: LiveTable) -> Iterator[tuple[str, str]]:
    reach = _reach(table)
    if reach == "lan":
        yield "Anyone on this network can reach the seat page, in plain HTTP, and could read a link in use.", "warn"
    elif reach == "port":
        yield f"Point your tunnel at 127.0.0.1:{table.port}, which serves only seats. Never at Jupyter's port.", "plain"
    if urlsplit(table.spectator_link).hostname in (address.LOOPBACK, "localhost", "::1"):
        yield "These links open on this computer only. For phones, use the same network or a tunnel.", "warn"
    if abs(table.battle.seed) < SHORT_SEED:
        yield "This battle's seed is short, so a player with a program could work out the dice to come.", "warn"
    yield "Whoever has a link plays that seat, so send each to its own player.", "plain"


def _to_give(table: LiveTable) -> dict[str, dict[str, str | None]]:
    """Whom each player could be given, and who has each of them now."""
    state, found = table.battle.state, {}
    holders = seating.players_of(table.seats)
    known = [one for one in state if not (one.gone or state.outermost(one).sheet.secret)]
    for player, names in table.seats.items():
        sides = {one.side for one in state if one.name in names}
        able = [one.name for one in known if one.name not in names and sides <= {one.side}]
        found[player] = {name: holders.get(name) for name in able}
    return found


def dialog(table: Callable[[], LiveTable], reopen: Handler, close: Callable[[], None], relayed: bool) -> Dialog:
    """`reopen` is given the settings that change where the table listens."""

    def body() -> Markup:
        reaches = {"server": "This server"} if relayed else {}
        reaches |= {} if on_binder() else {"lan": "The same network", "port": "Your own tunnel"}
        now, drawn = table(), macros("table").invite
        return Markup(drawn(now, _to_give(now), _qr_code, reaches, _reach(now), address.lan_addresses(), _notes(now)))

    def without(name: str) -> dict[str, list[str]]:
        seats = table().settings["seats"]
        return {player: [each for each in names if each != name] for player, names in seats.items()}

    def give(player: str, name: str) -> None:
        if name:
            seats = without(name)
            table().seats = seats | {player: [*seats.get(player, ()), name]}

    def add(fields: dict[str, str]) -> None:
        player = " ".join(fields["player"].split())
        need(player.casefold() not in map(str.casefold, table().seats), f"{player} has a seat already.")
        table().seats = table().settings["seats"] | {player: []}

    def remove(player: str) -> None:
        table().seats = {other: names for other, names in table().settings["seats"].items() if other != player}

    def reach(how: str) -> None:
        where: dict[str, Any] = {"port": None if how == "server" else table().port or 0, "lan": how == "lan"}
        if how != _reach(table()):
            reopen(**where, root=None)

    handlers: dict[str, Handler] = {
        "seat": add,
        "unseat": remove,
        "give": give,
        "take": lambda name: setattr(table(), "seats", without(name)),
        "revoke": lambda player: table().revoke(player),
        "sheets": lambda how_much: setattr(table(), "enemy_sheets", how_much),
        "auto": lambda wanted: setattr(table(), "auto_step", wanted),
        "advice": lambda allowed: setattr(table(), "advice", allowed),
        "reach": reach,
        "network": lambda chosen: reopen(lan=chosen),
        "tunnel": lambda typed: reopen(root=typed.strip() or None),
    }
    return Dialog("Invite players", body, handlers=handlers, tools={"Close the table": close})

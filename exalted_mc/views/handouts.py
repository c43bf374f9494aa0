"""Pages to hand round: a battle report and unit cards. Each is one HTML file that needs no network."""

import base64
import gzip
import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from markupsafe import Markup

from exalted_mc.analysis.history import entries, on_show
from exalted_mc.battle import Battle, secrecy, setup
from exalted_mc.battle.history import Entry
from exalted_mc.engine.state import Combatant, State
from exalted_mc.errors import FileError, brief
from exalted_mc.files import disk, links, saves
from exalted_mc.files.notes import WithNotes
from exalted_mc.model import Scenario
from exalted_mc.rules.common import characters
from exalted_mc.rules.common.characters import acting_as
from exalted_mc.views import cards, charts, explain, powers, purpose, roster, story, theme, turn
from exalted_mc.views.html import macros, stylesheet
from exalted_mc.views.timeline import Timeline

MOST_EXPLAINED = 4000  # events; the dice and terms of more would make a page too large to send
_POOLED = ("Motes", "Willpower")  # a card on screen has these meters, where paper shows each pool


class Handout(NamedTuple):
    html: str
    file_name: str  # to offer for a download


def write_report(battle: Battle, path: disk.PathLike, *, secrets: bool = False) -> None:
    """Write a battle's result, charts, roster and story as one HTML file that opens offline.

    Unless `secrets`, it leaves out the seed, and the secret combatants who have not stood openly on the field.
    A warning names those left out, and the secrets that it tells of.
    """
    _write(path, report(battle, secrets=secrets).warn())


def write_cards(source: Scenario | Battle, path: disk.PathLike, *, secrets: bool = False) -> None:
    """Write a card for each unit and solo as an HTML file to print, with boxes to cross off.

    Unless `secrets`, it leaves out secret combatants and all notes, and a warning lists them.
    """
    _write(path, unit_cards(source, secrets=secrets).warn())


def report(battle: Battle, *, secrets: bool = False, armies: Scenario | None = None) -> WithNotes[Handout]:
    """Make the report, with notes on its secrets. Whoever has since been made secret in `armies` is too."""
    if not isinstance(battle, Battle):
        raise FileError(f"A report needs a Battle, not {brief(battle)}.").in_python("make one with mc.Battle(scenario)")
    if links.wants_secrets(secrets):
        return WithNotes(_report(battle, battle.seed))
    also_secret = secrecy.marked_since(battle, armies)
    seen = secrecy.seen_by(battle, also_secret=also_secret, reveal_arrived=True)
    notes = secrecy.what_was_left_out(battle, seen)
    told = [one.name for one in on_show(seen.state) if battle.state[one.name].sheet.secret or one.name in also_secret]
    if told:
        notes.append(f"Secret, but told of as being on the field: {', '.join(told)}.")
    return WithNotes(_report(seen, seed=None), notes=notes)


def unit_cards(
    source: Scenario | Battle, *, secrets: bool = False, armies: Scenario | None = None
) -> WithNotes[Handout]:
    """Make the cards. Their notes say what was left out. Whoever has since been made secret in `armies` is too."""
    if not isinstance(source, Scenario | Battle):
        raise FileError(f"Cards are made from a Scenario or a Battle, not {brief(source)}.")
    if links.wants_secrets(secrets):
        return WithNotes(_cards(source))
    seen = secrecy.seen_by(source, also_secret=secrecy.marked_since(source, armies))
    return WithNotes(_cards(seen), notes=secrecy.what_was_left_out(source, seen))


def _write(path: disk.PathLike, handout: Handout) -> None:
    file = disk.as_path(path)
    if file.suffix.lower() not in (".html", ".htm"):
        raise FileError(f"A handout is a web page, so name it {file.stem + '.html'!r}. A browser prints it to PDF.")
    disk.write(file, handout.html.encode(errors="replace"))


# The rest of this file knows nothing of secrets, and draws all that it is given.


def _page(title: str, body: Markup) -> str:
    # On paper, or with no kernel, a term cannot lead to its rule.
    without_links = Markup(re.sub(r"<a [^<>]*data-rule[^<>]*>([^<]*)</a>", r"\1", body))
    own_style = files("exalted_mc.views").joinpath("templates/handouts.css").read_text("utf-8")
    return str(macros("handouts").page(title, without_links, Markup(stylesheet("base", "cards") + own_style)))


@cache
def _plotly_js() -> str:
    source = files("plotly").joinpath("package_data", "plotly.min.js").read_bytes()
    return base64.b64encode(gzip.compress(source, 6, mtime=0)).decode()


def _by_side(state: State) -> list[Combatant]:
    sides = state.sides
    return sorted(on_show(state), key=lambda one: sides.index(one.side))


def _colour(state: State, one: Combatant) -> str:
    return theme.own_colour(one) or theme.colour(state, one.side)


def _report(battle: Battle, seed: int | None) -> Handout:
    past, state = entries(battle), battle.state
    shown = _by_side(state)
    if not shown:
        raise FileError("Everyone is secret, so there is nobody to report on.")
    explained = sum(len(entry.events) for entry in past) <= MOST_EXPLAINED
    at_first = {one.name: one for entry in reversed(past) for one in entry.state}
    body = macros("handouts").report(
        battle=battle,
        seed=seed,
        rulings=state.rulings.plain(),
        colour=theme.colour(state, battle.winner or ""),
        purpose=purpose.summary(state, with_progress=True),
        figures=_figures(past[-1], shown),
        plotly=_plotly_js(),
        roster=[_line(state, one, at_first[one.name]) for one in _worth_a_line(state)],
        passages=story.passages([entry if explained else _without_dice(entry) for entry in past if entry.events]),
        explained=explained,
    )
    return Handout(_page(battle.scenario.name, body), saves.file_name(battle, "-report.html"))


def _worth_a_line(state: State) -> list[Combatant]:
    """Those on the battle screen, and any character who fell inside a unit."""
    on_screen = roster.with_players(state, on_show(state))
    names = {one.name for one in on_screen}
    fallen = [one for one in state if one.status == "fallen" and one.name not in names]
    return sorted([*on_screen, *fallen], key=lambda one: state.sides.index(one.side))


def _line(state: State, one: Combatant, first: Combatant) -> dict[str, Any]:
    meters = {meter.label: meter for meter in cards.meters(state, one) if not one.gone}
    if one.host:
        fate = f"in {one.host}"
    elif cards.has_quit(state, one) and one.status != "waiting":
        fate = "quit the field"
    else:
        fate = {"fighting": "standing", "waiting": "not arrived"}.get(one.status, one.status)
    return {"one": one, "first": first, "meters": meters, "fate": fate, "colour": _colour(state, one)}


def _without_dice(entry: Entry) -> Entry:
    return replace(entry, events=tuple(event._replace(rolls=(), numbers=()) for event in entry.events))


def _figures(last: Entry, shown: list[Combatant]) -> dict[str, theme.Figure]:
    pages, figures = Timeline(last).pages, {}
    names = [one.name for one in shown if one.listed]
    if len(names) > len({one.side for one in shown}):
        figures["Each side"] = charts.battle_figure(pages, "total")
    figures["Each combatant"] = charts.battle_figure(pages, "total", names)
    return figures


def _cards(source: Scenario | Battle) -> Handout:
    if isinstance(source, Battle):
        scenario, state = source.scenario, source.state
    else:
        scenario, state = source, setup.assemble(source)
    shown = [each for one in _by_side(state) for each in (one, *_with_own_card(state, one))]
    deck = [_card(state, one) for one in {one.name: one for one in shown}.values() if not one.gone]
    if not deck:
        raise FileError("There is nobody to make a card for. Add a unit or a solo that is not secret.")
    guides = [purpose.summary(state), *_guides(state)]
    body = macros("handouts").cards(scenario.name, scenario.rules, deck, guides, explain.terms)
    return Handout(_page(f"{scenario.name}: cards", body), saves.file_name(source, "-cards.html"))


def _guides(state: State) -> list[Markup]:
    """What each can do on its turn: the players' own, or everyone if nobody has a player. Those alike share one."""
    played = [acting_as(state, one) for one in state if _is_played(one)]
    alike = defaultdict(list)
    for one in played or _by_side(state):
        if not one.gone:
            alike[turn.options(state, one)].append(one.name)
    return [turn.guide(", ".join(names), options) for options, names in alike.items() if options]


def _is_played(one: Combatant) -> bool:
    return not one.is_unit and bool(one.person.player)


def _with_own_card(state: State, one: Combatant) -> list[Combatant]:
    """Those of a unit's characters who have something to spend, or something to spend it on."""
    inside = state.characters(one) if one.is_unit else []
    return [each for each in inside if powers.pools(each) or each.person.charms or each.person.spells]


def _card(state: State, one: Combatant) -> dict[str, Any]:
    # A unit has a fresh track at each lower Magnitude, and paper must show them all.
    lower_sizes = range(one.magnitude - 1, 0, -1)
    owners = [one, *state.inside(one, "commander")]
    face, pools = cards.face_of(state, one, _colour(state, one)), [] if one.is_unit else powers.pools(one)
    return {
        "face": face._replace(meters=(*(meter for meter in face.meters if meter.label not in _POOLED), *pools)),
        "side": f"{one.side} · {one.post} of {one.host}" if one.host else one.side,
        "token": cards.initials(state, one.name),
        "lower": [(size, characters.full_health(state, one._replace(magnitude=size))) for size in lower_sizes],
        "weapons": [weapon for owner in owners for weapon in owner.sheet.weapons],
        "powers": {} if one.is_unit else powers.lines(one),
        "notes": one.sheet.notes,
    }

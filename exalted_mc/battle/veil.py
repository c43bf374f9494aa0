"""An enemy as someone across the field sees it: what it is and does, and none of the numbers on its sheet."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from exalted_mc.engine.dice import Roll
from exalted_mc.engine.events import Event
from exalted_mc.engine.state import Combatant, State
from exalted_mc.engine.terms import NOTHING, Sum, of
from exalted_mc.model import Hull, Unit
from exalted_mc.rules.common import characters, formations

# These list what is in plain sight, so a new key or field stays out of sight.
SHEET_KEYS = frozenset(
    {"name", "side", "role", "magnitude", "troops", "position", "facing", "arrives", "bystander", "colour", "glyph"}
)
FIELDS = (
    *("status", "listed", "host", "post", "holds", "magnitude", "starting", "troops", "position", "facing"),
    *("next_tick", "acted", "doing", "dv_penalty", "attacked", "volleyed", "stepped_out"),
    *("pinned", "prone", "held_by", "lasting"),
)
UNTOLD = frozenset({"fatigue", "motes"})  # kinds of event that only count what is on a sheet
CONDITIONS = ((1, "unhurt"), (2 / 3, "bloodied"), (1 / 3, "battered"), (0, "failing"))  # by the share of health left


def sheet(whole: Any) -> Any:
    keys = {key: value for key, value in whole if key in SHEET_KEYS}
    if getattr(whole, "hull", None):
        keys["hull"] = Hull()
    if isinstance(whole, Unit):
        shape = formations.drawn_up(whole)
        keys |= {"formation": shape.name, "drill": shape.drill}
    return type(whole).model_construct(**keys)


def combatant(one: Combatant) -> Combatant:
    """Its sheet has been veiled already. It has one health level for as long as it has any."""
    seen = {field: getattr(one, field) for field in FIELDS}
    return Combatant(one.sheet, health=min(one.health, 1), hull=min(one.hull, 1), **seen)


def condition(state: State, one: Combatant) -> str:
    """A rough word for the health that it has left. A unit's lost dots count as lost health."""
    fresh = one._replace(magnitude=max(one.starting, one.magnitude))
    fresh = fresh._replace(health=characters.full_health(state, fresh))
    share = characters.levels_left(state, one) / (characters.levels_left(state, fresh) or 1)
    return next(word for least, word in CONDITIONS if share >= least)


def _total(terms: Sum) -> Sum:
    return of(Unseen_traits=terms.total) if terms else NOTHING


def roll(whole: Roll, is_enemy: Callable[[str | None], bool]) -> Roll:
    """Everyone sees how many dice are thrown and what they must beat, but not which of an enemy's traits made it so."""
    if is_enemy(whole.unit) or (is_enemy(whole.target) and whole.kind == "damage"):
        whole = replace(whole, terms=_total(whole.terms), bonus=_total(whole.bonus))
    if is_enemy(whole.target or whole.unit):
        whole = replace(whole, against=_total(whole.against))
    return whole


def event(whole: Event, is_enemy: Callable[[str | None], bool]) -> Event | None:
    if whole.kind in UNTOLD and is_enemy(whole.unit):
        return None
    rolls = tuple((roll(asked, is_enemy), result) for asked, result in whole.rolls)
    return whole._replace(rolls=rolls, numbers=() if any(map(is_enemy, whole.about)) else whole.numbers)

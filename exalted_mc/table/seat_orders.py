"""A player gives orders with the battle screen's own rows, in a copy of what he sees."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, Self

from markupsafe import Markup

from exalted_mc.analysis.odds.offers import Offer
from exalted_mc.analysis.odds.preview import SEPARATOR, pool_in_words
from exalted_mc.battle import Battle, legal
from exalted_mc.battle.history import Task
from exalted_mc.battle.journal import Journal
from exalted_mc.engine import orders as o
from exalted_mc.engine.state import Combatant
from exalted_mc.engine.terms import NOTHING
from exalted_mc.panes.order_rows import OrderRows
from exalted_mc.panes.row_words import sets_off_unasked
from exalted_mc.table.sight import Sight
from exalted_mc.views import explain
from exalted_mc.views.html import macros

# The keys of an order or a defence that a player chooses. The rest, and any new one, are the Storyteller's rulings.
PLAYERS_KEYS = frozenset(
    {*o.NAMING_KEYS, "ranged", "weapon", "hull", "strike_guardian", "called_shot", "item", "label", "focused"}
    | {"excellency", "specialty", "willpower", "channel", "charm", "charms", "spell", "peripheral", "reward"}
    | {"facing", "formation", "role", "restore", "health", "tactic"}
)


class SeatBattle(Battle):
    """A player's copy of what his side sees. It takes orders, and resolves nothing: an answer goes to `on_answer`."""

    def __init__(self, on_answer: Callable[[int | None, bool], None]) -> None:
        self.on_answer = on_answer

    def catch_up(self, sight: Sight, own: tuple[str, ...]) -> None:
        self.own, self.veiled, self._over, self._scenario = own, sight.veiled, sight.over, sight.battle.scenario
        self.rolling = sight.rolling
        self.journal = Journal(sight.battle.journal.dice, sight.battle.journal.frame._replace(plan=sight.plan))

    @property
    def over(self) -> bool:
        return self._over

    def copy(self) -> Self:
        twin = type(self)(lambda *_: None)
        vars(twin).update(vars(self), journal=self.journal.copy())
        return twin

    def answer(self, successes: int | None = None, *, botch: bool = False) -> None:
        self.on_answer(successes, botch)

    def _attempt(self, task: Task) -> None:
        """Its dice are not the battle's."""


class _PoolsOnly(NamedTuple):
    """In place of odds that would give away an enemy's numbers."""

    headline: str
    rest: str = ""


class SeatRows(OrderRows):
    """Only his own rows, with only the keys that are his to choose."""

    battle: SeatBattle

    def parts(self, slow_odds: bool = False) -> dict[str, Markup]:
        rows = {key: part for key, part in super().parts(slow_odds).items() if key.startswith("row ")}
        present = [] if self.battle.rolling or self.battle.over else legal.present(self.battle.state)
        others = [one.name for one in present if one.name in self.battle.own and one.name not in self._rows]
        return rows | ({"foot": macros("seat").out_of_turn(others)} if others else {})

    @property
    def names(self) -> list[str]:
        return list(self._rows)

    def _open_offers(self) -> list[Offer]:
        """They would rest on a guess at the enemy's tactics. The page has those of the attacks really declared."""
        return []

    def _acting(self) -> list[Combatant]:
        """One who only defends has an offer on the page, and needs no row."""
        if self.battle.rolling:
            return []
        plan, due = self.battle.plan, self.battle.ready
        busy = {*due, *self._opened, *(name for name, _ in (*plan.free, *plan.actions))}
        own = [one for one in super()._acting() if one.name in self.battle.own]
        busy |= {one.name for one in own if sets_off_unasked(self.battle.state, one)}
        return [one for one in own if one.name in busy or self._editor.refused(one.name)]

    def _offered(self, keys: list[str]) -> list[str]:
        return [key for key in keys if key in PLAYERS_KEYS]

    def _row(self, one: Combatant, few: bool) -> dict[str, Any]:
        row: dict[str, Any] = super()._row(one, few) | {"attacks": [], "defences": []}
        acts = row["odds"].acts
        # The real tactic knows what his side does not. He is always told so, or being told would give a secret away.
        row["suggested"] = any(act.action.strikes for act in acts) and not self.battle.plan.action_of(one.name)
        if self.battle.veiled and one.name in self.battle.ready and not acts:
            row["no_attack"] = f"{row.get('no_attack', '')} With no order, her tactic may still act.".strip()
        if row["going"] and not (one.heading or row["bound"]):
            row["going"] = f"probably {row['going']}"
        named = [*row["odds"].targets, *(name for act in acts for name in o.names_in(act.order))]
        if not any(name in self.battle.veiled for name in named):
            return row
        rolls = row["odds"].rolls
        for line in row["lines"]:
            if bought := line.get("purchase"):  # its readings keep the amount and the price
                readings = [SEPARATOR.join(each.split(SEPARATOR)[:2]) for each in bought.readings]
                line["purchase"] = bought._replace(readings=readings)
        explained = [explain.roll(replace(roll, against=NOTHING)) for roll in rolls]
        pools = [f"{pool_in_words(roll)}{f' on {roll.target}' if roll.target else ''}" for roll in rolls]
        return row | {"odds": _PoolsOnly(SEPARATOR.join(pools)), "rolls": explained}

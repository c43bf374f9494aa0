"""The orders pane: a row for each combatant who will do anything on this tick, with its odds."""

from collections.abc import Iterator, Mapping
from typing import Any

from markupsafe import Markup

from exalted_mc.analysis.odds import offers
from exalted_mc.analysis.odds.preview import Preview, preview
from exalted_mc.battle import Battle, legal
from exalted_mc.battle.choices import Data, Menu, PartMenu, is_stored_spell, keys_that_matter, orders_of
from exalted_mc.engine import orders as o
from exalted_mc.engine.actions import PlannedAction
from exalted_mc.engine.state import Combatant
from exalted_mc.errors import ExaltedError
from exalted_mc.panes import row_words
from exalted_mc.panes.advising import Adviser
from exalted_mc.panes.base import Handler
from exalted_mc.panes.defending import open_offers
from exalted_mc.panes.form import Form
from exalted_mc.panes.order_editor import Line, OrderEditor
from exalted_mc.panes.real_dice import RealDice
from exalted_mc.rules.common.declaring import DECLARATION_ORDERS, after_free_orders, declaration_order
from exalted_mc.views import clock, explain
from exalted_mc.views.html import macros
from exalted_mc.views.offers import parts as offer_parts

MOST_OPEN = 5  # with more rows than this, each is one sentence until it is opened
MOST_PICKS = 6  # with more enemies than this, a spell's further targets are folded away


class OrderRows:
    def __init__(self, battle: Battle, editor: OrderEditor, dice: RealDice, adviser: Adviser) -> None:
        self.battle, self._editor, self._dice, self._adviser = battle, editor, dice, adviser
        self.previews: list[Preview] = []  # of the open rows, whose slower odds are worked out in the background
        self._declaring = DECLARATION_ORDERS[0]
        self._tick = battle.tick  # on which the next two were chosen
        self._opened: list[str] = []
        self._unfolded: set[tuple[str, int, int | None]] = set()
        self._rows: dict[str, dict[str, Any]] = {}
        self._offers: list[offers.Offer] = []
        self.handlers: dict[str, Handler] = {
            "kind": editor.choose,
            "form": editor.change,
            "cast": editor.cast,
            "meet": editor.meet,
            "flurry": editor.resize_flurry,
            "remove": editor.remove,
            "retract": editor.take_back,
            "fold": lambda *line: self._unfolded.symmetric_difference_update({line}),
            "order": self.open_row,
            "declaring": lambda how: setattr(self, "_declaring", how),
            **adviser.handlers,
        }

    def open_row(self, name: str) -> None:
        if name and name not in self._opened:
            self._opened.append(self.battle.state[name].name)

    def work_out(self, players: Mapping[str, str]) -> None:
        """Decide what each row says, after any change. `players` are as a `Scene` has them."""
        self._players = players
        if self._tick != self.battle.tick:
            self._tick, self._opened, self._unfolded = self.battle.tick, [], set()
        self._adviser.catch_up()
        self.previews, self._offers = [], self._open_offers()
        acting = [] if self.battle.pending else self._acting()
        self._rows = {one.name: self._row(one, len(acting) <= MOST_OPEN) for one in acting}

    def parts(self, slow_odds: bool = False) -> dict[str, Markup]:
        battle, drawn = self.battle, macros("orders")
        parts = offer_parts(self._offers)  # first, so that none is scrolled out of sight
        if battle.pending:
            return parts
        if battle.over:
            parts["result"] = drawn.result(battle.result)
        if not (battle.over or self._rows):
            parts["idle"] = drawn.idle()
        for name, row in self._rows.items():
            slow = row["odds"].rest if slow_odds and row["lines"] else ""
            parts[f"row {name}"] = drawn.row(name, row, slow, self._adviser.button(name), self._adviser.answer(name))
        others = [one.name for one in legal.present(battle.state) if one.name not in self._rows]
        return parts | {"foot": drawn.foot(others, DECLARATION_ORDERS if len(self._rows) > 1 else (), self._declaring)}

    def _open_offers(self) -> list[offers.Offer]:
        return open_offers(self.battle)

    def _acting(self) -> list[Combatant]:
        state, plan = self.battle.state, self.battle.plan
        names = [] if self.battle.over else [one.name for one in declaration_order(state, self._declaring)]
        if any(one.window for one in state):  # a tactic may break off its Guard to join a coordinated attack
            names += [one.name for one in state if one.fighting and preview(state, plan, one.name).acts]
        names += [] if self.battle.over else [one.name for one in state if row_words.sets_off_unasked(state, one)]
        names += [*self._opened, *(given.name for given in (*plan.actions, *plan.free))]
        names += [defence.name for defence in plan.defences]
        names += [one.name for one in state if self._editor.refused(one.name)]
        return [state[name] for name in dict.fromkeys(names) if name in state.combatants and not state[name].gone]

    def _row(self, one: Combatant, few: bool) -> dict[str, Any]:
        state, plan, name = self.battle.state, self.battle.plan, one.name
        odds, refused, given = preview(state, plan, name), self._editor.refused(name), orders_of(plan, name)
        rolls = odds.rolls
        by_then = after_free_orders(state, plan, one.side)  # she may have joined or left a unit
        closing, merging = row_words.closing(by_then, by_then[name], odds.steps), row_words.merging(state, plan, name)
        moves = any(isinstance(part, o.Move) for turn in odds.acts for part in o.parts(turn.order))
        row = {
            "token": clock.token(state, state.sides, one),
            "who": row_words.who(state, one, self._players),
            "price": offers.price(state, plan, offers.costs_of_acts(state, plan, name)),
            "summary": ", then ".join(row_words.describe(turn.order) for turn in odds.acts),
            "odds": odds,
            "bound": bool(closing or merging),  # where it goes does not rest on its tactic
            "going": closing or merging or ("" if moves else row_words.going(by_then, by_then[name])),
            "met_by": [
                f"{offer.defender} will use {offer.by_spending}"
                for offer in self._offers
                if offer.attacker == name and offer.by_spending
            ],
            "ordered": bool(given or refused),
            "refusal": refused.reason if refused else "",
            "box": self._dice.box(rolls[0]) if rolls and not refused else None,
            "defences": [defence.against for defence in plan.defences if defence.name == name],
            "suggested": False,
            "lines": [],
            "attacks": [],
            "also": [],
            "spells": {},
        }
        if not (few or refused or given or name in self._opened):
            return row
        self.previews.append(odds)
        lines = self._editor.lines(name)
        lapsed = [order for order in given if all(turn.order != order for turn in odds.acts)]
        return row | {
            "lines": [
                shown for place, line in enumerate(lines or [Line({})]) for shown in self._line(one, place, line)
            ],
            "count": len(lines),
            "no_attack": row_words.why_no_attack(state, plan, one)
            if row["who"] and not (odds.targets or plan.action_of(name))
            else "",
            "spells": offers.spells(state, plan, name),
            "casting": [line.data.get("spell") for line in lines],
            "also": self._editor.menu(name).kinds() if given and not refused else [],
            "lapsed": [(row_words.describe(order), row_words.why_lapsed(state, plan, name, order)) for order in lapsed],
            "forestalled": odds.forestalled,
            "rolls": [explain.roll(roll) for roll in rolls],
            "attacks": [] if refused else odds.targets,
        }

    def _line(self, one: Combatant, place: int, line: Line) -> Iterator[dict[str, Any]]:
        """The order's own controls, and then those of each action of a flurry."""
        state, plan, menu = self.battle.state, self.battle.plan, self._editor.menu(one.name, line)
        turn = next((turn for turn in preview(state, plan, one.name).acts if turn.order.plain() == line.data), None)
        kinds, parts = menu.kinds(), line.data.get("actions", [])
        shared = {"place": place, "by_tactic": line.by_tactic, "parts": len(parts)}
        bought = _purchase(menu, line.data, None) if not parts else None
        yield shared | self._controls(one, menu, (place, None), line.data, turn and turn.action, kinds, bought)
        for part, data in enumerate(parts):
            inner = PartMenu(menu, line.data, part)
            action = turn.action.parts[part][1] if turn else None
            bought = _purchase(menu, line.data, part)
            yield shared | self._controls(one, inner, (place, part), data, action, inner.kinds(), bought)

    def _offered(self, keys: list[str]) -> list[str]:
        """The Storyteller may set any key of an order."""
        return keys

    def _controls(
        self,
        one: Combatant,
        menu: Menu,
        where: tuple[int, int | None],
        data: Data,
        action: PlannedAction | None,
        kinds: list[type[o.Order]],
        purchase: offers.Purchase | None,
    ) -> dict[str, Any]:
        kind = o.ORDERS.get(data.get("order", ""))
        shown = {"part": where[1], "kind": kind, "kinds": kinds if kind in (None, *kinds) else [kind, *kinds]}
        if not kind or kind is o.Flurry:
            return shown
        names = menu.names(kind)
        if action:  # or else the order is refused whichever it names
            names["specialty"] = [each for each in names["specialty"] if menu.allows(data | {"specialty": each})]
        if kind is o.Merge:
            names["commander"] = legal.leaders_of(self.battle.state, (one.name, data.get("unit")))
        alike = action or menu.action_like(kind)
        keys = self._offered(keys_that_matter(self.battle.state, self.battle.plan, one, data, alike, names))
        form = Form(kind, {key: data[key] for key in data if key != "order"}, ("form", one.name, *where), names)
        main = [key for key in keys if key in (*kind.positional, "restore")]
        if kind is o.Sorcery:  # a stored spell has a button of its own
            main = ["target"] if is_stored_spell(self.battle.state, one, data) else ["spell", "target"]
            form.choices = names | {"targets": [name for name in names["targets"] if name != data.get("target")]}
        amount = str(data.get("excellency", 0))
        if purchase and (data.get("allow") or amount not in map(str, range(len(purchase.readings)))):
            purchase = None  # an amount that is off its scale is typed instead
        elif purchase or not (data.get("allow") or data.get("excellency")):
            keys = [key for key in keys if key != "excellency"]
        rest = [key for key in keys if key not in (*main, "stunt", "spell")]
        unfolded = (one.name, *where) in self._unfolded
        in_sight = {key for key in data if data[key] is not None}  # what is set is never folded away
        if purchase and list(data.get("charms", ())) == [purchase.charm]:
            in_sight.remove("charms")
        if kind is o.Sorcery and data.get("target") and len(names["targets"]) <= MOST_PICKS:
            in_sight.add("targets")
        more = [key for key in rest if unfolded or key in in_sight]
        return shown | {
            "main": form.controls(*main),
            "stunt": data.get("stunt", 0) if "stunt" in keys else None,
            "purchase": purchase,
            "bought": int(amount) if purchase else 0,
            "unfolded": unfolded if rest else None,
            "more": form.controls(*more) if more else None,
        }


def _purchase(menu: Menu, data: Data, part: int | None) -> offers.Purchase | None:
    try:
        order = o.parse_order(data)
    except ExaltedError:  # something else in the line is mistyped
        return None
    return offers.purchase(menu.state, menu.plan, menu.name, order, part)

"""Giving orders from a row. A row's lines are its combatant's orders, and changing a line replaces that order."""

from copy import deepcopy
from typing import Any, NamedTuple

from exalted_mc.analysis.odds.offers import Offer
from exalted_mc.analysis.odds.preview import preview
from exalted_mc.battle import Battle, legal
from exalted_mc.battle.choices import Data, Menu, PartMenu, orders_of
from exalted_mc.battle.history import Entry
from exalted_mc.engine import orders as o
from exalted_mc.errors import ExaltedError, OrderError
from exalted_mc.panes.form import Form


class Line(NamedTuple):
    data: Data
    given: o.Order | None = None  # the order in the plan that it shows, or would replace
    by_tactic: bool = False

    def is_action(self, action: o.Order | None) -> bool:
        """Whether it stands for this action in the plan, or for the tactic's, or is a spell that was refused."""
        return self.by_tactic or (self.given == action if self.given else self.data.get("order") == "Sorcery")


class Refused(NamedTuple):
    """Lines that the rules would not take. They stay in the row for as long as its tick and its orders do."""

    lines: list[Line]
    reason: str
    tick: int
    orders: tuple[o.Order, ...]
    judged_in: tuple[Entry, o.Plan]


def _try_giving(battle: Battle, name: str, lines: list[Line]) -> str:
    """Make these lines a combatant's orders, or return why they cannot be."""
    try:
        with battle.journal.change(whole=False):
            orders = [o.parse_order(line.data) for line in lines]
            battle.set_orders(name, orders)
            if lost := [order for order in orders if order not in orders_of(battle.plan, name)]:
                raise OrderError(f"{name} cannot do all of these on one tick. Remove {lost[0].title()} or another.")
    except ExaltedError as error:
        return str(error)
    return ""


def _in_place_of(old: Data, fresh: Data, menu: Menu) -> Data:
    """An action keeps its dice and options as it joins or leaves a flurry, or becomes another kind of attack."""
    ways = [fresh | {"actions": [old, *fresh["actions"][1:]]}] if old and "actions" in fresh else []
    for action in old.get("actions", [old] if old else []):
        kinds = {o.ORDERS[action["order"]], o.ORDERS[fresh["order"]]}
        if len(kinds) == 1 or all(issubclass(kind, o.Attack) for kind in kinds):
            ways.append(action | {"order": fresh["order"]})
    return next(filter(menu.allows, ways), fresh)


class OrderEditor:
    """`place` counts the lines of a row, and `part` the actions of a flurry."""

    def __init__(self, battle: Battle, confirming_button: str = "Step") -> None:
        self.battle = battle
        self._allowed_now = f"This was refused, but is allowed now. It is given when you press {confirming_button}."
        self._refused: dict[str, Refused] = {}
        self._set_aside: dict[tuple[Entry, str, str | None], Data] = {}  # by name and kind, for a change of mind

    def refused(self, name: str) -> Refused | None:
        found, battle = self._refused.get(name), self.battle
        current = found and name in battle and not battle.state[name].gone and found.tick == battle.tick
        if not (found and current and found.orders == orders_of(battle.plan, name)):
            return None
        if found.judged_in != self._situation and not battle.pending:  # an edit or another's order may alter the cause
            reason = _try_giving(battle.copy(), name, found.lines) or self._allowed_now
            self._refused[name] = found._replace(reason=reason, judged_in=self._situation)
        return self._refused[name]

    @property
    def _situation(self) -> tuple[Entry, o.Plan]:
        return self.battle.journal.frame.entry, self.battle.plan

    def drop_refused(self, all_of_them: bool = False) -> list[str]:
        """Forget the refused lines that the battle has left behind, and return whose they were."""
        dropped = [name for name in self._refused if all_of_them or not self.refused(name)]
        for name in dropped:
            del self._refused[name]
        return dropped

    def lines(self, name: str) -> list[Line]:
        """All that a combatant will do on this tick: the orders that it has, and then what its tactic adds."""
        if refused := self.refused(name):
            return deepcopy(refused.lines)
        state, plan = self.battle.state, self.battle.plan
        given = orders_of(plan, name)
        lines = [Line(order.plain(), order) for order in given]
        acts = [turn.order for turn in preview(state, plan, name).acts if turn.order not in given]
        return lines + [Line(order.plain(), by_tactic=True) for order in acts]

    def menu(self, name: str, line: Line | None = None) -> Menu:
        return Menu(self.battle.state, self.battle.plan, name, line.given if line else None)

    def choose(self, name: str, place: int, part: int | None, kind: str) -> None:
        """Put another kind of order on a line, or on a new line after the last."""
        lines = self.lines(name)
        if not kind:
            return
        if place >= len(lines):
            place, lines = len(lines), [*lines, Line({})]
        menu, data = self.menu(name, lines[place]), lines[place].data
        if part is None:
            now = self.battle.journal.frame.entry
            self._set_aside[now, name, data.get("order")] = deepcopy(data)
            fresh = menu.likeliest(o.ORDERS[kind], data)
            earlier = self._set_aside.get((now, name, kind))
            data = _in_place_of(data, earlier if earlier and menu.allows(earlier) else fresh, menu)
        elif part < len(parts := data.get("actions", ())):
            menu = PartMenu(menu, data, part)
            data = menu.with_part(_in_place_of(parts[part], menu.likeliest(o.ORDERS[kind], data), menu))
        self._replace(name, lines, place, data)

    def change(self, name: str, place: int, part: int | None, change: str, path: list[Any], value: Any = None) -> None:
        """One control of a line has changed. A control that has outlived its order changes nothing."""
        lines = self.lines(name)
        data = lines[place].data if place < len(lines) else {}
        parts = [data] if part is None else data.get("actions", [])[part : part + 1]
        if not (data and parts and path[0] in o.ORDERS[parts[0]["order"]].model_fields):
            return
        menu, keys = self.menu(name, lines[place]), parts[0]
        kind, old_target = o.ORDERS[keys.pop("order")], keys.get("target")
        # Of all the menus, only this one has an option whose value is not its text: "stay here".
        form = Form(kind, keys, choices=menu.names(kind) if path == ["to"] else None)
        form.change(change, path, value)
        keys.clear()
        keys |= {"order": kind.__name__, **form.data}
        if path == ["target"] and not menu.allows(data):  # these say where to strike the target that it had before
            for key in ("called_shot", "hull", "item", "strike_guardian"):
                keys.pop(key, None)
        if path == ["target"] and value in keys.get("targets", ()):  # the two change places, so the same are struck
            keys["targets"] = [*filter(None, (old_target if each == value else each for each in keys["targets"]))]
        if path == ["charm"] and not menu.allows(data):  # one Charm needs a target, and another can have none
            alike = (order.plain() for order in menu.orders(o.UseCharm))
            keys["target"] = next((each.get("target") for each in alike if each["charm"] == value), None)
        self._replace(name, lines, place, data)

    def cast(self, name: str, spell: str) -> None:
        """Make a stored spell the row's action. It keeps the targets and the stunt of a spell that it replaces."""
        lines = self.lines(name)
        action = self.battle.plan.action_of(name)
        place = next((n for n, line in enumerate(lines) if line.is_action(action)), len(lines))
        old = lines[place] if place < len(lines) else Line({})
        like = [aim for aim in (old.data.get("target"), *old.data.get("targets", ())) if aim]
        menu = self.menu(name, old)
        order = legal.casting(menu.state, menu.plan, name, spell, like) or o.Sorcery(spell)
        kept = {key: old.data[key] for key in o.Stunted.model_fields if key in old.data}
        self._give(name, [*lines[:place], Line(order.plain() | kept, old.given), *lines[place + 1 :]])

    def give(self, name: str, order: o.Order) -> None:
        """Give an order from outside the row. It takes the place of any like it, and of any refused lines."""
        self.battle.order(name, order)
        self._refused.pop(name, None)

    def meet(self, name: str, attacker: str, charm: str | None, excellency: str | None = None) -> None:
        """Answer the offer of a defence."""
        offer = Offer(self.battle.state, self.battle.plan, name, attacker)
        self.battle.defend(**dict(offer.answer(charm, None if excellency is None else int(excellency))))

    def resize_flurry(self, name: str, place: int, drop: int | None) -> None:
        """Drop one action of a flurry or, with None, repeat its last."""
        lines = self.lines(name)
        if place < len(lines) and (parts := lines[place].data.get("actions")):
            parts = [*parts, deepcopy(parts[-1])] if drop is None else parts[:drop] + parts[drop + 1 :]
            self._replace(name, lines, place, lines[place].data | {"actions": parts})

    def remove(self, name: str, place: int) -> None:
        self._give(name, [line for each, line in enumerate(self.lines(name)) if each != place])

    def take_back(self, name: str) -> None:
        """Its orders or, if it has none, its defences."""
        if self._refused.pop(name, None) or orders_of(self.battle.plan, name):
            self.battle.set_orders(name, [])
        else:
            self.battle.order(name, None)

    def need_accepted(self) -> None:
        """A tick is not played while a row shows orders that it would not carry out."""
        for name in list(self._refused):
            if refused := self.refused(name):
                self._give(name, refused.lines)  # an edit may have made them legal
            if refused := self.refused(name):
                raise OrderError(f"Change or take back the orders of {name} first. {refused.reason}")

    def _replace(self, name: str, lines: list[Line], place: int, data: Data) -> None:
        self._give(name, [*lines[:place], Line(data, lines[place].given), *lines[place + 1 :]])

    def _give(self, name: str, lines: list[Line]) -> None:
        battle, wanted = self.battle, [line for line in lines if not line.by_tactic]
        self._refused.pop(name, None)
        if reason := _try_giving(battle, name, wanted):
            self._refused[name] = Refused(wanted, reason, battle.tick, orders_of(battle.plan, name), self._situation)

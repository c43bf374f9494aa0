"""What an order's menus offer: only what is legal, the likeliest first, and only the options that can matter."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from exalted_mc.battle import legal
from exalted_mc.engine import orders as o
from exalted_mc.engine.actions import PlannedAction
from exalted_mc.engine.state import Combatant, State
from exalted_mc.errors import ExaltedError
from exalted_mc.rules.common import characters, charms, declaring, essence, flurry, reach, sorcery, terrain, weapons

Data = dict[str, Any]  # an order as `Order.plain` gives it, which may not be valid yet
LIKELIEST = (o.Attack, o.Guard, o.Move, o.Charge, o.Dash, o.Aim, o.Flurry, o.UseCharm, o.Rally, o.ChangeFormation)
LAST = (o.Action, o.Inactive)
NARROWED = ("target", "unit", "ward", "charm", "formation")  # keys whose menus list only what is legal


def orders_of(plan: o.Plan, name: str) -> tuple[o.Order, ...]:
    """A combatant's free orders, and then its action."""
    return tuple(order for who, order in (*plan.free, *plan.actions) if who == name)


def _rank(kind: type[o.Order]) -> int:
    return LIKELIEST.index(kind) if kind in LIKELIEST else len(LIKELIEST) + (kind in LAST)


class _OwnPlace(list[float]):
    """A Move to where a combatant already stands keeps its tactic from walking it off."""

    def __str__(self) -> str:
        return "stay here"


class Menu:
    """The orders that could take the place of one of a combatant's orders, or be added to them."""

    def __init__(self, state: State, plan: o.Plan, name: str, replacing: o.Order | None = None) -> None:
        given = (name, replacing)
        self.state, self.name = state, name
        self.plan = plan._replace(
            free=tuple(each for each in plan.free if each != given),
            actions=tuple(each for each in plan.actions if each != given),
        )

    def kinds(self) -> list[type[o.Order]]:
        known = sorted(self.state.ruleset.actions(self.state[self.name]), key=_rank)
        return [kind for kind in known if next(self.orders(kind), None)]

    def orders(self, kind: type[o.Order]) -> Iterator[o.Order]:
        found = legal.of_kind(self.state, self.plan, self.name, kind)
        if kind is o.Flurry:
            return filter(self.allows, chain(found, self._slow_flurries()))
        if kind is o.Rally:
            found = iter(sorted(found, key=self._rolls_nothing))
        return filter(self.allows, found) if orders_of(self.plan, self.name) else found

    def _rolls_nothing(self, order: o.Order) -> bool:
        """A rally with nothing to win back is legal, but is not rolled."""
        return not declaring.foresee(self.state, self.plan, self.name, order)[1].rolls

    def _slow_flurries(self) -> Iterator[o.Order]:
        """Somewhere to start for a combatant who cannot attack twice."""
        one, other, attack = self.state[self.name], o.Action("Something else"), next(self.orders(o.Attack), None)
        for target in legal.names_for(self.state, one)["target"] if one.position and not attack else ():
            yield o.Flurry(((o.Charge if one.is_unit else o.Dash)(target), o.Attack(target)))
        yield o.Flurry((attack or other, other))

    def allows(self, order: o.Order | Data) -> bool:
        """Whether it is legal, and pushes out none of the combatant's other orders."""
        with suppress(ExaltedError):
            plan = declaring.with_order(self.state, self.plan, self.name, o.parse_order(order))
            return len(orders_of(plan, self.name)) > len(orders_of(self.plan, self.name))
        return False

    def likeliest(self, kind: type[o.Order], like: Data) -> Data:
        """An order of this kind, aimed at the same target as the one that it replaces if it can be."""
        aims = [part.get(key) for part in (like, *like.get("actions", ())) for key in ("target", "to")]
        found = list(self.orders(kind))
        alike = [order for order in found if any(name in aims for name in o.names_in(order))]
        return (alike or found)[0].plain() if found else {"order": kind.__name__}

    def action_like(self, kind: type[o.Order]) -> PlannedAction | None:
        """What a legal order of this kind would do, to stand in for one that is refused."""
        with suppress(ExaltedError, StopIteration):
            return declaring.foresee(self.state, self.plan, self.name, next(self.orders(kind)))[1]
        return None

    def _can_be_struck(self, name: str) -> bool:
        with suppress(ExaltedError):
            return bool(reach.enemy(self.state, self.state[self.name], name))
        return False

    def names(self, kind: type[o.Order]) -> dict[str, Sequence[Any]]:
        """The choices for each key of an order of this kind."""
        names: dict[str, Sequence[Any]] = dict(legal.names_for(self.state, self.state[self.name]))
        names["charms"] = legal.charms_to_pick(self.state, self.state[self.name])
        if kind is o.Sorcery:
            names["targets"] = [name for name in names["targets"] if self._can_be_struck(name)]
            names["target"] = [*names["targets"], *(each.name for each in terrain.breakable(self.state))]
        if kind is o.Move and (place := reach.place(self.state, self.state[self.name])):
            names["to"] = [*names["to"], _OwnPlace(place)]
        for key in kind.positional:
            if key in NARROWED and (found := [getattr(order, key) for order in self.orders(kind)]):
                names[key] = list(dict.fromkeys(found))
        return names


class PartMenu(Menu):
    """The same for one action of a flurry, which an earlier action, such as a Charge, may make legal."""

    def __init__(self, whole: Menu, order: Data, part: int) -> None:
        super().__init__(whole.state, whole.plan, whole.name)
        self._whole, self._flurry, self._part = whole, order, part

    def with_part(self, action: Data) -> Data:
        actions = self._flurry["actions"]
        return self._flurry | {"actions": [*actions[: self._part], action, *actions[self._part + 1 :]]}

    def _fitting(self, kind: type[o.Order]) -> Iterator[o.Order]:
        if not issubclass(kind, flurry.ALLOWED):
            return
        for keys in legal.candidates(self.state, self.state[self.name], kind):
            if self.allows({"order": kind.__name__, **keys}):
                yield kind.parse(keys)

    def kinds(self) -> list[type[o.Order]]:
        known = sorted(self.state.ruleset.actions(self.state[self.name]), key=_rank)
        alone = (kind for kind in known if issubclass(kind, flurry.ALLOWED) and next(self._whole.orders(kind), None))
        return [kind for kind in known if next(self._fitting(kind), None)] or list(alone)

    def orders(self, kind: type[o.Order]) -> Iterator[o.Order]:
        """Those that are legal only by themselves come last, as the way to change two actions one at a time."""
        return chain(self._fitting(kind), self._whole.orders(kind))

    def allows(self, order: o.Order | Data) -> bool:
        return self._whole.allows(self.with_part(order if isinstance(order, dict) else order.plain()))


def is_stored_spell(state: State, one: Combatant, data: Data) -> bool:
    return any(spell.name == data.get("spell") for _, spell in sorcery.known_spells(state, one))


def essence_that_matters(
    state: State, one: Combatant, data: Data, rolls: bool = True, hero: Combatant | None = None
) -> dict[str, bool]:
    """For each key about Essence or Willpower on an order or a defence, whether this combatant has any use for it.

    Willpower is that of the `hero` who rolls, who is usually its leader.
    """
    hero = hero or characters.leading(state, one)
    people = [each.person for each in charms.users(state, one)]
    known = [charm for person in people for charm in person.charms]
    willpower = bool(hero and hero.person.willpower is not None)
    can_spend = bool(known) or any(person.spells for person in people)
    return {
        "excellency": rolls and any(charm.excellency for charm in known),
        "specialty": rolls and any(person.specialties for person in people),
        **dict.fromkeys(("willpower", "channel"), rolls and willpower),
        "reward": willpower and data.get("stunt") in (2, 3),
        "peripheral": can_spend and any(person.personal_motes and person.peripheral_motes for person in people),
        "allow": can_spend or willpower,
    }


def keys_that_matter(
    state: State, plan: o.Plan, one: Combatant, data: Data, action: PlannedAction | None, names: Mapping[str, Any]
) -> list[str]:
    """The keys of an order that could change what it does here. `action` is None if no such order is legal."""
    kind, target = o.ORDERS[data["order"]], state.combatants.get(data.get("target", ""))
    rolls = not action or bool(action.rolls or action.strike)
    guards = [order for _, order in plan.actions] + [order for other in state for order in other.doing]
    people = charms.users(state, one)
    wards = [part.ward for order in guards for part in o.parts(order) if isinstance(part, o.DefendOther)]
    matters = {key: bool(options) for key, options in names.items()} | {
        **dict.fromkeys(("dice", "successes", "effects"), rolls),
        **essence_that_matters(state, one, data, rolls, action.hero if action else None),
        "stunt": rolls or (kind is o.Sorcery and any(essence.has_motes(each.person) for each in people)),
        "called_shot": bool(target and target.is_unit and not state.ruleset.fixed_dv(target)),
        "item": bool(target and not target.is_unit),
        **dict.fromkeys(("unblockable", "undodgeable"), bool(target and not state.ruleset.fixed_dv(target))),
        **dict.fromkeys(("spell", "circle", "levels", "damage") if is_stored_spell(state, one, data) else (), False),
        "hull": bool(target and target.sheet.hull),
        "strike_guardian": bool(target and target.name in wards),
        "ranged": bool(weapons.ranged_weapon(state, one)),
        "weapon": len(names["weapon"]) > 1,
        "to": bool(reach.place(state, one)),
        "restore": state.ruleset.uses("endurance"),
        "health": not state.ruleset.uses("endurance"),
    }
    return [key for key in kind.model_fields if key in data or matters.get(key, True)]

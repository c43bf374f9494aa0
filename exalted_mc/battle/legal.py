"""Which orders a combatant may be given now, and whom they may name."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from exalted_mc.engine import orders as o
from exalted_mc.engine.state import Combatant, State
from exalted_mc.errors import ExaltedError
from exalted_mc.rules.common import charms, declaring, reach, sorcery, terrain, weapons
from exalted_mc.rules.common.formations import FORMATIONS
from exalted_mc.tactics.targets import preferences

Keys = dict[str, Any]


def legal_orders(state: State, plan: o.Plan, name: str) -> list[o.Order]:
    """One order for each action and target that this combatant may take now. The likeliest targets come first."""
    return [order for kind in state.ruleset.actions(state[name]) for order in of_kind(state, plan, name, kind)]


def of_kind(state: State, plan: o.Plan, name: str, kind: type[o.Order]) -> Iterator[o.Order]:
    """The legal orders of one kind, found one at a time, so that a menu can stop at the first."""
    for keys in candidates(state, state[name], kind):
        try:
            order = kind.parse(keys)
            declaring.with_order(state, plan, name, order)
        except ExaltedError:
            continue
        yield order


def legal_defences(state: State, plan: o.Plan, name: str, attacker: str) -> list[o.Defence]:
    """A defence against this attacker for each defensive Charm that a combatant may use now, and can pay for."""
    found = []
    for charm in dict.fromkeys(charm.name for _, charm in charms.known(state, state[name]) if charms.protects(charm)):
        defence = o.Defence(name=name, against=attacker, charms=(charm,))
        with suppress(ExaltedError):
            declaring.with_defence(state, plan, defence)
            found.append(defence)
    return found


def casting(state: State, plan: o.Plan, name: str, spell: str, like: Sequence[str] = ()) -> o.Sorcery | None:
    """A legal order for one of her stored spells. One that harms is aimed at those in `like`, or her first choice."""
    stored = [each for _, each in sorcery.known_spells(state, state[name]) if each.name == spell]
    aims: list[Keys] = [{}]
    if any(each.levels or each.damage for each in stored):
        aims = [{"target": like[0], "targets": like[1:]}] if like else []
        aims += [{"target": target} for target in names_for(state, state[name])["target"]]
    for keys in aims:
        with suppress(ExaltedError):
            declaring.with_order(state, plan, name, order := o.Sorcery(spell, **keys))
            return order
    return None


def present(state: State) -> list[Combatant]:
    """Those on the field, and then those inside units."""
    found = (one for one in state if not one.gone and state.outermost(one).status != "waiting")
    return sorted(found, key=lambda one: one.host is not None)


def names_for(state: State, one: Combatant) -> dict[str, Sequence[str]]:
    """The names that each key of this combatant's orders and defences can take."""
    everyone = present(state)
    preferred = [other.name for other in preferences(state, one)]
    enemies = list(dict.fromkeys([*preferred, *(other.name for other in everyone if other.side != one.side)]))
    friends = [other for other in everyone if other.side == one.side and other.name != one.name]
    units = [other.name for other in friends if other.is_unit]
    people = [other.name for other in friends if not other.is_unit]
    usable = list(dict.fromkeys(charm.name for _, charm in charms.known(state, one) if charm.type != "permanent"))
    specialties = (each.name for user in charms.users(state, one) for each in user.person.specialties)
    areas = [each.name for each in state.conditions if each.area and reach.place(state, one)]
    in_the_open = [name for name in (*enemies, *units, *people) if not state[name].host]
    engaged = state.engaged_with(one)  # it can move only by leaving these, so they are the last place to go
    return {
        **dict.fromkeys(("target", "targets", "against"), enemies),
        **dict.fromkeys(("unit", "units"), units),
        **dict.fromkeys(("charm", "charms"), usable),
        "to": sorted([*in_the_open, *areas], key=lambda name: name in engaged),
        "ward": people,
        "group": people if one.is_unit else [*people, one.name],
        "commander": [name for name in people if state[name].host],
        "hero": [hero.name for hero in state.inside(one, "hero")],
        "crowd": [crowd.name for crowd in state.crowds if crowd.side == one.side],
        "specialty": list(dict.fromkeys(specialties)),
        "weapon": [weapon.name for weapon in weapons.carried(state, one)],
    }


def leaders_of(state: State, units: Sequence[str | None]) -> list[str]:
    """Those who could command these units, were they to merge."""
    return [one.name for one in present(state) if one.host in units and one.post in ("commander", "hero")]


def charms_to_pick(state: State, one: Combatant) -> list[str]:
    """An Excellency is used by buying with it, so it is named only to choose between two for one Ability."""
    known = list(dict.fromkeys(charm for _, charm in charms.known(state, one) if charm.type != "permanent"))
    abilities = [charm.ability for charm in known if charm.excellency]
    return list(dict.fromkeys(each.name for each in known if not each.excellency or abilities.count(each.ability) > 1))


def candidates(state: State, one: Combatant, kind: type[o.Order]) -> list[Keys]:
    """The keys of each order of this kind that is worth trying."""
    names = names_for(state, one)
    targets = [{"target": name} for name in names["target"]]
    gates = [{"target": each.name} for each in terrain.breakable(state)]
    match kind:
        case o.Attack | o.Thrust:
            ships = [name for name in names["target"] if state[name].is_unit and state[name].sheet.hull]
            return [*targets, *({"target": name, "hull": True} for name in ships), *gates]
        case o.Envelop | o.Aim:
            return targets
        case o.Sorcery:
            spells = dict.fromkeys(spell.name for _, spell in sorcery.known_spells(state, one))
            return [{"spell": name, **keys} for name in spells or ["a spell"] for keys in (*targets, *gates, {})]
        case o.Flurry:
            return [{"actions": [o.Attack(name), o.Attack(name)]} for name in names["target"]]
        case o.Coordinate:
            group = [name for name in names["group"] if not state[name].host]
            return [{"target": name, "group": group} for name in names["target"]]
        case o.Blockade:
            return [{"targets": [name]} for name in names["targets"]]
        case o.DefendOther:
            return [{"ward": name} for name in names["ward"]]
        case o.Move | o.Dash | o.Charge:
            return [{"to": name} for name in names["to"]] if reach.place(state, one) else [{}]
        case o.Turn:
            return [{"facing": facing} for facing in _facings(state, one, names["target"])]
        case o.UseCharm:
            return [{"charm": name, **keys} for name in names["charm"] for keys in ({}, *targets)]
        case o.JoinUnit | o.Merge:
            return [{"unit": name} for name in names["unit"]]
        case o.Signal:
            return [{"units": [name]} for name in names["units"]]
        case o.Rally:
            return [{}, {"restore": "endurance"}, {"restore": "relay"}]
        case o.ChangeFormation:
            return [{"formation": name} for name in reversed(FORMATIONS)]
        case o.Action:
            return [{"label": "Something else"}]
    return [{}]


def _facings(state: State, one: Combatant, enemies: Sequence[str]) -> list[int]:
    """Toward each enemy on the map, and then about-face."""
    places = [place for name in enemies if (place := state[name].position) and place != one.position]
    toward = [reach.bearing(one.position, place) for place in places] if one.position else []
    return list(dict.fromkeys(round(facing) % 360 for facing in (*toward, one.facing + 180)))

"""What the Storyteller may do between ticks."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from exalted_mc import limits
from exalted_mc.battle import setup, sheets
from exalted_mc.engine import story
from exalted_mc.engine.dice import Roll
from exalted_mc.engine.next_state import Hit, NextState
from exalted_mc.engine.state import Combatant, State, need, need_present
from exalted_mc.engine.terms import NOTHING, of
from exalted_mc.english import in_words, listing
from exalted_mc.errors import OrderError, brief, suggest
from exalted_mc.model import Crowd, Model, Solo, Unit
from exalted_mc.model.base import fold
from exalted_mc.rules.common import (
    characters,
    charms,
    damage,
    essence,
    headcount,
    join,
    morale,
    movement,
    starting,
    terrain,
)
from exalted_mc.rules.standard.rout_triggers import TRIGGERS

# What an edit can change besides the sheet.
COUNTS = ("health", "endurance", "ammunition", "next_tick", "dv_penalty", "hull_health", "leader_wounds")
ESSENCE = ("motes", "willpower", "anima")  # of a person
FLAGS = ("prone", "pinned")
# These keys of a sheet are read only as a battle starts. Each has a count that is edited in its place.
BEFORE_THE_BATTLE = {
    "personal_spent": "motes",
    "peripheral_spent": "motes",
    "willpower_spent": "willpower",
    "hull_damage": "hull_health",
}


def edit(after: NextState, name: str, changes: Mapping[str, Any]) -> None:
    one, keys = after[name], {fold(key): value for key, value in changes.items()}
    need(keys, f"Say what to change about {name}, as in drill=3.")
    need(keys.get("name", name) == name, "Names never change during a battle.")
    known = {*type(one.sheet).model_fields, *COUNTS, *FLAGS, *(() if one.is_unit else ESSENCE)}
    if unknown := [key for key in keys if key not in known]:
        raise OrderError(f"{name} has nothing called {brief(unknown[0])} to edit. {suggest(unknown[0], sorted(known))}")
    for key in keys.keys() & BEFORE_THE_BATTLE.keys():
        instead = f"The battle has begun, so edit {in_words(BEFORE_THE_BATTLE[key])} in place of {in_words(key)}."
        need(keys[key] == getattr(one.sheet, key), instead)
    shown = [change_in_words(key, value) for key, value in keys.items()]
    named = [_names_in(keys.get(key)) for key in ("target", "commander", "characters")]
    after.log(story.edited(name, shown, tuple(chain(*named))))
    faults = tuple(after.state.ruleset.faults(after.state, one))
    if one.gone:
        _revive(after, one, keys)
    if disbands := one.is_unit and keys.get("magnitude") == 0:
        del keys["magnitude"]
    counts = {key: keys.pop(key) for key in (*COUNTS, *FLAGS, *ESSENCE) if key in keys}
    if "willpower" in counts and counts["willpower"] is None:  # she no longer keeps count of it
        keys["willpower"] = counts.pop("willpower")
    if keys:
        with characters.keeping_damage(after, name, one.host):
            _edit_sheet(after, name, keys)
        if after[name].magnitude != one.magnitude:
            after.set(name, health=characters.full_health(after.state, after[name]))
        if "wounds" in keys:
            characters.keep_damage(after, name, after[name].sheet.wounds)
        setup.check_fit(after.state, after[name], faults)
    for key, value in counts.items():
        _edit_count(after, name, key, value)
    if disbands:
        morale.disband(after, name)


def change_in_words(key: str, value: Any) -> str:
    """One change as the log gives it. The log may be on a shared screen, so it never quotes notes."""
    return key if key == "notes" else f"{in_words(key)} {_shown(value)}"


def _names_in(value: Any) -> list[str]:
    """The names that the log gives for a target, a character or a list of characters."""
    match value:
        case Model():
            return _names_in(value.plain())
        case str(name) | {"name": str(name)}:
            return [name]
        case list() | tuple():
            return [name for item in value for name in _names_in(item)]
    return []


def _shown(value: Any) -> str:
    """A new value as the log gives it. Whatever has a name goes by that."""
    match value:
        case Model():
            return _shown(value.plain())
        case {"name": str(name)}:
            return name
        case Mapping():
            return f"({', '.join(f'{in_words(str(key))} {_shown(item)}' for key, item in value.items()) or 'usual'})"
        case list() | tuple():
            return ", ".join(map(_shown, value)) or "none"
        case None:
            return "none"
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{round(value, 1):g}"
        case str():
            return value if len(value) < 40 else f"{value[:39]}…"
    return brief(value, 40)


def _rejoin(after: NextState, side: str) -> None:
    """A side that had quit the field is back in the battle."""
    after.change(conceded=after.state.conceded - {side}, broken=after.state.broken - {side})


def _revive(after: NextState, one: Combatant, keys: Mapping[str, Any]) -> None:
    key = "magnitude" if one.is_unit else "health"
    need(keys.get(key), f"{one.name} is out of the battle ({one.status}). Edit its {key} to bring it back.")
    starting.need_room(after.state)
    _rejoin(after, one.side)
    after.step_out(one.name, "fighting")
    after.set(one.name, hull=one.sheet.hull.health_levels if one.sheet.hull else 0)


def _edit_sheet(after: NextState, name: str, keys: Mapping[str, Any]) -> None:
    one = after[name]
    sheet = sheets.sheet_of(after.state, one).replace(**keys)
    if sheet.side != one.side:
        need(not one.host, f"{name} is inside {one.host}, and cannot change sides by itself.")
        _check_side(after.state, sheet.side)
        _change_side(after, name, sheet.side)
    if keys.get("target") is not None:
        need(after[sheet.target or ""].side != sheet.side, f"{sheet.target} is on the same side as {name}.")
    if "position" in keys:
        need(not one.host, f"{name} goes where {one.host} goes.")
        terrain.need_open_ground(after.state, one._replace(heading=None), sheet.position)
        if sheet.position != one.position:
            after.release(name)
        after.set(name, position=sheet.position, heading=None)
    if "tactic" in keys or "target" in keys:
        movement.stop_holding(after, name)
    if "facing" in keys:
        after.set(name, facing=(sheet.facing or 0) % 360)
    else:
        sheet = sheet.model_copy(update={"facing": one.sheet.facing})
    if "hull" in keys:
        taken = one.sheet.hull.health_levels - one.hull if one.sheet.hull else 0
        after.set(name, hull=max(1, sheet.hull.health_levels - taken) if sheet.hull else 0)
    if isinstance(sheet, Unit):
        if "magnitude" in keys or "troops" in keys:
            _edit_size(after, one, sheet, troops_given="troops" in keys)
        if "commander" in keys or "characters" in keys:
            _edit_characters(after, one, sheet)
        sheet = sheet.model_copy(update={"commander": None, "characters": ()})
    after.set(name, sheet=sheet)
    if isinstance(sheet, Solo):
        _follow_sheet(after, name, one.person)
    if keys.get("hidden"):
        bright = [
            each.name for each in charms.users(after.state, after[name]) if each.anima >= essence.TOO_BRIGHT_TO_HIDE
        ]
        need(not bright, f"The anima of {listing(bright)} is too bright to hide. Edit the anima first.")
    if "secret" in keys:
        for person in after.state.characters(after[name]):
            if not person.listed:
                after.set(person.name, sheet=person.sheet.model_copy(update={"secret": sheet.secret}))
    if "role" in keys and one.host and isinstance(sheet, Solo):
        characters.appoint(after, name, one.host, sheet.role or "hero")
    if "bystander" in keys and not sheet.bystander and one.status == "standing by":  # she rolls Join Battle next tick
        after.rewrite(name, arrives=min(after.state.tick + 1, limits.TICKS))
        after.set(name, status="waiting", listed=True)


def _follow_sheet(after: NextState, name: str, before: Solo) -> None:
    """A pool whose size has been edited keeps what was spent from it."""
    one = after[name]

    def resized(left: int, key: str) -> int:
        return max(0, left + (getattr(one.person, key) or 0) - (getattr(before, key) or 0))

    personal, peripheral = resized(one.personal, "personal_motes"), resized(one.peripheral, "peripheral_motes")
    after.set(name, personal=personal, peripheral=peripheral, willpower=resized(one.willpower, "willpower"))


def _check_side(state: State, side: str) -> None:
    for other in (*state.sides, *(crowd.side for crowd in state.crowds)):
        need(other == side or other.casefold() != side.casefold(), f"Write the side as {other!r}, as the others do.")


def _change_side(after: NextState, name: str, side: str) -> None:
    after.release(name)
    for one in list(after.state):
        if name in (one.name, one.sheet.target):
            after.rewrite(one.name, target=None)
    after.rewrite(name, side=side)
    for held in after[name].holds:
        _change_side(after, held, side)


def _edit_size(after: NextState, one: Combatant, sheet: Unit, troops_given: bool) -> None:
    magnitude, troops = headcount.size(sheet)
    if not troops_given and magnitude != one.magnitude:
        troops = headcount.USUAL[magnitude]
    after.set(one.name, magnitude=magnitude, starting=max(magnitude, one.starting), troops=troops)


def _edit_characters(after: NextState, unit: Combatant, sheet: Unit) -> None:
    """Seat the newcomers, update those who stay, and withdraw those who are no longer on the sheet."""
    leaving = {person.name for person in after.state.characters(unit)}
    commander = sheet.commander.name if sheet.commander else None
    for post, character in starting.posts(sheet):
        name = character.name
        if post != "commander" and name and name == commander:  # she has been promoted
            continue
        if name is None or name not in leaving:
            starting.seat(after, unit.name, post, character)
            continue
        leaving.remove(name)
        with characters.keeping_damage(after, name):
            before = after[name].person
            after.set(name, sheet=before.model_copy(update=dict(character)), post=post)
        _follow_sheet(after, name, before)
    for name in leaving:
        after.remove(name, "withdrawn")


def count_limits(state: State, one: Combatant, key: str) -> tuple[int, int]:
    """The lowest and highest value that an edit may give to one of the COUNTS."""
    match key:
        case "health":
            return 1, characters.full_health(state, one)
        case "leader_wounds":
            need(one.is_unit, f"{one.name} is not a unit, and has no leaders.")
            return 0, damage.LEADER_LEVELS - 1
        case "motes":
            need(essence.has_motes(one.person), f"{one.name} has no Essence pools. Give her sheet some first.")
            return 0, essence.full_motes(one.person)
        case "willpower":
            return 0, limits.TRAIT
        case "anima":
            return 0, limits.MOTES
        case "next_tick":
            return state.tick, limits.TICKS
        case "hull_health":
            return 1, one.sheet.hull.health_levels if one.sheet.hull else 0
    return 0, 2 * limits.TRAIT


def _edit_count(after: NextState, name: str, key: str, value: Any) -> None:
    one = after[name]
    if key in FLAGS:
        need(isinstance(value, bool), f"{key} must be True or False, not {brief(value)}.")
    else:
        low, high = count_limits(after.state, one, key)
        need(high or key != "hull_health", f"{name} has no hull.")
        value = limits.whole(f"The {in_words(key)} of {name}", value, low, high)
    if key == "motes":  # she spends the personal pool first, so what is left is peripheral first
        peripheral = min(value, one.person.peripheral_motes or 0)
        after.set(name, personal=value - peripheral, peripheral=peripheral)
        return
    if key == "willpower" and (one.person.willpower is None or value > one.person.willpower):
        after.rewrite(name, willpower=value)
        one = after[name]
    after.put(one._replace(**{"hull" if key == "hull_health" else key: value}))
    if key == "anima":
        essence.reveal_if_bright(after, name)
    if key == "endurance" and one.is_unit and value > starting.full_endurance(one.sheet):
        after.rewrite(name, endurance=value)


def deal_damage(after: NextState, name: str, levels: int, dice: int, hull: bool) -> None:
    """An area effect, or any other harm: levels outright, and dice that meet no soak."""
    one = after.state.target(name)
    need_present(one)
    need(not hull or one.sheet.hull, f"{name} has no hull.")
    if dice:
        levels += after.roll(Roll(name, "damage", of(Effect=dice), name, tens=after.state.rulings.damage_tens))
    after.log(story.harmed(name, levels, hull))
    after.hits.append(Hit(name, "terrain" if one.is_terrain else "hull" if hull else "health", levels))
    damage.land(after)


def check_morale(after: NextState, name: str, trigger: str | None, harder: int) -> None:
    unit = after[name]
    need_present(unit)
    need(unit.is_unit, f"{name} is not a unit, and never routs.")
    need(trigger in (None, *TRIGGERS), f"{brief(trigger)} is no rout trigger. {suggest(trigger, TRIGGERS)}")
    cause, difficulty = TRIGGERS[trigger] if trigger else ("a shock", 0)
    if morale.is_perfect(after.state, after.plan, unit):
        after.log(story.ignores(name, cause))
    else:
        morale.check(after, name, cause, NOTHING.plus((trigger or "").title(), difficulty).plus("Storyteller", harder))


def add_crowd(after: NextState, sheet: Mapping[str, Any]) -> None:
    crowd, state = Crowd.parse(sheet), after.state
    _check_side(state, crowd.side)
    need(all(crowd.name != other.name for other in state.crowds), f"There is already a crowd named {crowd.name!r}.")
    need(len(state.crowds) < limits.COMBATANTS, f"A battle holds at most {limits.COMBATANTS} crowds.")
    after.change(crowds=(*state.crowds, crowd))
    after.log(story.crowd_gathers(crowd.name, crowd.troops))


def add(after: NextState, sheet: Mapping[str, Any], unit: bool) -> None:
    """Bring in a latecomer, who rolls against the battle's reaction count."""
    one, state = Unit.parse(sheet) if unit else Solo.parse(sheet), after.state
    need(state.ruleset.mass or not unit, "Personal combat has no units. Add a solo.")
    starting.need_room(state)
    starting.need_new_name(state, one.name)
    _check_side(state, one.side)
    need(one.target is None or state[one.target].side != one.side, f"{one.target} is on the same side as {one.name}.")
    if unit and one.side not in state.sides:
        after.change(armies=state.armies | {one.side})
    _rejoin(after, one.side)
    starting.enlist(after, one)
    setup.check_fit(after.state, after[one.name])
    terrain.need_open_ground(after.state, after[one.name], one.position)
    after.log(story.added(one.name, one.side))
    if after[one.name].fighting:
        join.join_battle(after, [one.name])


def withdraw(after: NextState, name: str) -> None:
    need(not after[name].gone, f"{name} is already out of the battle.")
    if after[name].status == "waiting":  # it was never fielded, so it is no loss
        after.set(name, fielded=0)
    characters.lose(after, name, "withdrawn")
    after.log(story.withdraws(name))


def bring_back(after: NextState, name: str, was: State) -> None:
    """Put back someone who has withdrawn, as she was then, and in her old post if her unit is still there."""
    need(after[name].status == "withdrawn", f"{name} has not withdrawn.")
    starting.need_room(after.state)
    one = was[name]
    _put_back(after, one._replace(host=None, post=None, position=was.outermost(one).position), was)
    if one.host and one.post and not after[one.host].gone and after[one.host].side == one.side:
        characters.appoint(after, name, one.host, one.post)
    elif one.host:
        after.step_out(name, "fighting")
    _rejoin(after, one.side)
    after.log(story.returns(name))


def _put_back(after: NextState, one: Combatant, was: State) -> None:
    inside = tuple(name for name in one.holds if after[name].status == "withdrawn")
    next_tick = max(one.next_tick, after.state.tick)
    after.put(one._replace(holds=inside, next_tick=next_tick, held_by=None, heading=None, window=0))
    for name in inside:
        _put_back(after, was[name], was)
    characters.keep_damage(after, one.name, characters.damage_taken(was, was[one.name]))


def concede(after: NextState, side: str) -> None:
    need(side in after.state.sides, f"There is no side {brief(side)}. {suggest(side, after.state.sides)}")
    after.change(conceded=after.state.conceded | {side})
    after.withdraw_side(side)
    after.log(story.concedes(side))


def set_reach(after: NextState, name: str, other: str, within: bool) -> None:
    need(after[name].name != after[other].name, "Name two different combatants.")
    pair, state = frozenset((name, other)), after.state
    if within:
        after.change(apart=state.apart - {pair})
    else:
        after.change(apart=state.apart | {pair})
        after.part(pair)
    after.log(story.reach_set(name, other, within))

"""People: their traits and wounds, and their posts in units."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

from exalted_mc.engine import memo
from exalted_mc.engine.next_state import NextState
from exalted_mc.engine.state import Combatant, Post, State, Status
from exalted_mc.engine.terms import Sum, Term, WorkedTerm, of
from exalted_mc.model import Character, Solo, Weapon

SWORD = Weapon(name="Sword", accuracy=1, damage=3, defense=1)
BOW = Weapon(name="Bow", ability="archery", speed=6, damage=2, range=200)


@cache
def officer(drill: int) -> Character:
    """The built-in officer whom every unit has. [commanders]"""
    return Character(
        name="built-in officer", war=drill, wits=max(2, drill), melee=2, archery=2, dodge=2, weapons=(SWORD, BOW)
    )


def officer_in(unit: Combatant) -> Combatant:
    """A unit's built-in officer as someone who can be attacked. Her wounds are kept with the unit."""
    sheet = Solo.model_construct(None, **dict(officer(unit.unit.drill)), side=unit.side)
    return Combatant(
        sheet, "inside", host=unit.name, post="commander", health=health_levels(sheet) - unit.leader_wounds
    )


def leader(state: State, one: Combatant) -> Character:
    """The sheet that a combatant rolls from: a person's own, or that of a unit's commander."""
    if not one.is_unit:
        return one.person
    for name in one.holds:
        if (held := state.combatants[name]).post == "commander":
            return held.person
    return officer(one.unit.drill)


def leading(state: State, one: Combatant) -> Combatant | None:
    """The named character whose traits and Essence a combatant uses: a person herself, or a unit's commander."""
    return next(iter(state.inside(one, "commander")), None) if one.is_unit else one


def acting_as(state: State, one: Combatant) -> Combatant:
    """A commander's actions are her unit's. [action-penalty]"""
    return state[one.host] if one.host and one.post == "commander" else one


def owner_of(state: State, one: Combatant, person: Character) -> Combatant | None:
    """The combatant whose sheet this is, among a unit's characters. The commander stands in for its officer."""
    return next((each for each in state.characters(one) if each.sheet is person), None) or leading(state, one)


def leader_and_relays(state: State, one: Combatant) -> list[Character]:
    """Those who can give a unit its commands."""
    return [leader(state, one), *(relay.person for relay in state.inside(one, "relay"))]


def trait(person: Character, key: str) -> Term:
    return Term(key.replace("_", " ").title(), getattr(person, key))


def oratory(person: Character, performance: Term | None = None) -> Sum:
    """Charisma + the better of War and Performance."""
    performance = performance or trait(person, "performance")
    return of(
        Term("Charisma", person.charisma), performance if performance.value > person.war else trait(person, "war")
    )


def halved(name: str, person: Character, terms: Sum) -> Term:
    """Half of a pool, rounded up for an Exalt and down for anyone else. [dv]"""
    return _half(name, terms, person.nature in ("exalt", "terrestrial"))


@lru_cache(maxsize=4096)  # writing out the working is most of the cost of a DV
def _half(name: str, terms: Sum, up: bool) -> Term:
    half = (terms.total + 1) // 2 if up else terms.total // 2
    return WorkedTerm(name, half, f"half of {terms}, rounded {'up' if up else 'down'}")


def wound_penalties(person: Character) -> tuple[int, ...]:
    """The penalty of each health level before Incapacitated. Levels beyond the usual ones are −2. [wounds]"""
    levels = person.health_levels
    if isinstance(levels, tuple):
        return tuple(sorted(abs(level) for level in levels if level != "incapacitated"))
    usual = (1, 3) if person.nature == "extra" else (0, 1, 1, 2, 2, 4)
    if levels == 7:
        return usual
    further = [2] * (levels - 1 - len(usual))
    return tuple(sorted([*usual, *further]))[: levels - 1]


def health_levels(person: Character) -> int:
    return len(wound_penalties(person)) + 1


def wound_penalty(one: Combatant) -> int:
    """The penalty of the worst level filled. Units have none. [wounds]"""
    if one.is_unit:
        return 0
    penalties = wound_penalties(one.person)
    filled = len(penalties) + 1 - one.health
    return max(penalties[:filled], default=0)


@memo.by_form
def full_health(state: State, one: Combatant) -> int:
    return state.ruleset.unit_health(state, one) if one.is_unit else health_levels(one.person)


def levels_left(state: State, one: Combatant) -> int:
    """Return the health levels on its current track and on those of each smaller Magnitude."""
    return one.health + _levels_of_smaller(state, one)


@memo.by_form
def _levels_of_smaller(state: State, one: Combatant) -> int:
    return sum(full_health(state, one._replace(magnitude=magnitude)) for magnitude in range(1, one.magnitude))


def damage_taken(state: State, one: Combatant) -> int:
    return full_health(state, one) - one.health


def keep_damage(after: NextState, name: str, taken: int) -> None:
    """Carry damage over to a health track that may have changed length."""
    after.set(name, health=max(1, full_health(after.state, after[name]) - taken))


@contextmanager
def keeping_damage(after: NextState, *names: str | None) -> Iterator[None]:
    """Keep the damage that these have taken through a change, such as a new commander with a longer health track."""
    taken = {name: damage_taken(after.state, after[name]) for name in names if name}
    yield
    for name, levels in taken.items():
        if not after[name].gone:
            keep_damage(after, name, levels)


def appoint(after: NextState, name: str, unit: str, post: Post) -> None:
    """Give a character a post in a unit. A commander whom she replaces stays on as a hero. [changing-units]"""
    with keeping_damage(after, unit, after[name].host):
        if post == "commander":
            for former in after.state.inside(after[unit], "commander"):
                after.set(former.name, post="hero")
        after.step_in(name, unit, post)


def lose(after: NextState, name: str, status: Status) -> None:
    """Take anyone out of the battle. If she commanded a unit, the ruleset says who takes over."""
    one = after[name]
    with keeping_damage(after, one.host):
        after.remove(name, status)
        if one.host and one.post == "commander":
            after.state.ruleset.after_commander_lost(after, one.host)

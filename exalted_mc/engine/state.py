"""A battle at the start of one tick, as a frozen value."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from operator import attrgetter, not_
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from exalted_mc.engine.numbering import number_for
from exalted_mc.engine.orders import KINDS, Move, Order
from exalted_mc.engine.record import Record, derived, record
from exalted_mc.errors import OrderError, brief, suggest
from exalted_mc.model import Condition, Crowd, Goal, Hull, Rulings, Solo, Unit
from exalted_mc.model.base import unique_name
from exalted_mc.model.looks import Side

if TYPE_CHECKING:
    from exalted_mc.engine.ruleset import Ruleset

Status = Literal["fighting", "waiting", "standing by", "inside", "destroyed", "fallen", "sunk", "withdrawn", "merged"]
Post = Literal["commander", "hero", "sorcerer", "relay", "stored"]
GONE = frozenset({"destroyed", "fallen", "sunk", "withdrawn", "merged"})
Pair = frozenset[str]
Place = tuple[float, float]  # yards east and north
AnOrder = TypeVar("AnOrder", bound=Order)

# Who a combatant is, and in what capacity. These seldom change.
_ROLE = ("sheet", "status", "listed", "host", "post", "holds", "unaware", "window")
# What it brings to an attack. A test lists the fields that are left out.
_FORM = (
    *_ROLE,
    *("magnitude", "hull", "leader_wounds", "personal", "peripheral", "anima", "willpower", "channelled"),
    *("banked", "prone", "used", "lasting", "own_health", "exhausted"),
)


@record
class Combatant(Record):
    """A unit or a person. A unit's named characters are combatants too, inside it, and are not on its sheet."""

    sheet: Unit | Solo
    status: Status = "fighting"
    listed: bool = True  # false for a unit's character until she takes the field herself
    host: str | None = None
    post: Post | None = None
    holds: tuple[str, ...] = ()  # its characters and stored units

    magnitude: int = 0
    starting: int = 0  # the Magnitude that a standard rally can restore
    health: int = 0
    troops: int = 0
    endurance: int = 0
    ammunition: int = 0
    hull: int = 0
    leader_wounds: int = 0
    dots_routed: int = 0  # lost to routs, if its headcount alone could not win them back
    troops_routed: int = 0  # who fled with those dots
    troops_fallen: int = 0  # all who have fallen in this battle, with a dot or a hull
    troops_fled: int = 0  # all who have fled in its routs, even if they have been rallied since
    fielded: int = 0  # the strength that it brought to a side with a break point

    personal: int = 0  # motes left in each pool
    peripheral: int = 0
    anima: int = 0  # peripheral motes spent in this battle
    willpower: int = 0
    channelled: tuple[str, ...] = ()  # a Virtue for each channel used

    next_tick: int = 0
    acted: int = -1  # the tick of its last action
    doing: tuple[Order, ...] = ()  # that action, or the parts of a flurry
    dv_penalty: int = 0
    banked: bool = False  # a full Aim is being held
    window: int = 0  # the DV that its coordination takes away

    attacked: int = -2  # the last tick on which it was attacked
    volleyed: int = -2  # and shot at
    stepped_out: int = -2  # the last tick on which she left a unit
    unaware: bool = False  # of an ambush, so it has not joined battle
    pinned: bool = False  # by a rout, until it next acts
    prone: bool = False
    held_by: str | None = None  # the unit that envelops it
    hazards: tuple[tuple[str, int], ...] = ()  # when it last attacked each solo
    used: tuple[str, ...] = ()  # Charms, since its last action
    lasting: tuple[tuple[str, int | None], ...] = ()  # Charms, to their last tick or else its next action

    position: Place | None = None
    facing: float = 0.0
    wheeled: tuple[int, float] | None = None  # the tick of its last Turn, and its facing before that
    heading: Move | None = None  # the Move that it is still following

    name: str = derived("sheet", by=attrgetter("name"))
    side: str = derived("sheet", by=attrgetter("side"))
    is_unit: bool = derived("sheet", by=lambda sheet: type(sheet) is Unit)
    is_terrain: bool = derived("sheet", by=lambda sheet: not sheet.side)  # a gate or a wall under attack
    unit: Unit = derived("sheet")
    person: Solo = derived("sheet")
    gone: bool = derived("status", by=GONE.__contains__)
    fighting: bool = derived("status", by=lambda status: status == "fighting")
    exhausted: bool = derived("endurance", by=not_)
    own_health: int = derived("health", "is_unit", by=lambda both: 0 if both[1] else both[0])  # a unit has no wounds
    role: int = derived(*_ROLE, by=number_for)  # these two are for `memo`
    form: int = derived(*_FORM, by=number_for)

    @property
    def motes(self) -> int:
        return self.personal + self.peripheral

    def standing(self) -> tuple[object, ...]:
        """All its fields but its sheet."""
        return _all_but_sheet(self)

    def does(self, kind: type[AnOrder]) -> AnOrder | None:
        """Return its latest action if that is of this kind, or the first such part of its flurry.

        An action that is still being planned is not yet its latest.
        """
        for order in self.doing:
            if kind in KINDS[type(order)]:
                return order  # type: ignore[return-value]
        return None


_all_but_sheet = attrgetter(*Combatant._fields[1:])


class Roster(NamedTuple):
    number: int  # which stands for everyone's role, in the order of listing
    by_status: Mapping[Status, list[str]]
    sides: list[str]
    actors: list[str]  # who take turns of their own


class Notes:
    """What is known of a state's combatants. `NextState`, which alone changes them, keeps it true."""

    __slots__ = ("changes", "roster")

    def __init__(self) -> None:
        self.roster: Roster | None = None  # until it is asked for
        self.changes = 0


@lru_cache(maxsize=4096)
def _opponents(engaged: frozenset[Pair]) -> dict[str, list[str]]:
    names = frozenset[str]().union(*engaged)
    return {name: sorted(other for pair in engaged if name in pair for other in pair - {name}) for name in names}


@record
class State(Record):
    ruleset: "Ruleset"
    rulings: Rulings
    weather: int
    combatants: Mapping[str, Combatant]
    crowds: tuple[Crowd, ...] = ()
    tick: int = 0
    reaction_count: int = 0
    armies: frozenset[str] = frozenset()  # the sides that began with units
    conceded: frozenset[str] = frozenset()
    engaged: frozenset[Pair] = frozenset()
    apart: frozenset[Pair] = frozenset()  # out of each other's reach
    looks: tuple[Side, ...] = ()  # the scenario's colours and glyphs, for the views
    conditions: tuple[Condition, ...] = ()
    goals: tuple[Goal, ...] = ()
    break_at: tuple[tuple[str, float], ...] = ()
    broken: frozenset[str] = frozenset()  # the sides that have fallen to their break points
    met: tuple[Goal, ...] = ()  # the goals that ended the battle
    winners: tuple[str, ...] = ()  # and the sides that won on that tick

    opponents: Mapping[str, list[str]] = derived("engaged", by=_opponents)  # of each who is engaged
    melees: int = derived("engaged", by=lambda engaged: number_for((None, engaged)))  # these three are for `memo`
    setting: int = derived("rulings", "ruleset", "weather", by=number_for)
    notes: Notes = derived("combatants", by=lambda _: Notes())

    def __getitem__(self, name: str) -> Combatant:
        try:
            return self.combatants[name]
        except (KeyError, TypeError):
            raise OrderError(f"Nobody here is named {brief(name)}. {suggest(name, self.combatants)}") from None

    def __iter__(self) -> Iterator[Combatant]:
        return iter(self.combatants.values())

    def roster(self) -> Roster:
        if not (roster := self.notes.roster):
            by_status: dict[Status, list[str]] = {}
            for one in self.combatants.values():
                by_status.setdefault(one.status, []).append(one.name)
            number = number_for((None, *[one.role for one in self.combatants.values()]))
            actors = [one.name for one in self if one.fighting or (one.host and self.in_ranks(one))]
            self.notes.roster = roster = Roster(number, by_status, [*{one.side: None for one in self}], actors)
        return roster

    def with_status(self, status: Status) -> list[Combatant]:
        names = (self.notes.roster or self.roster()).by_status.get(status)
        return [self.combatants[name] for name in names] if names else []

    @property
    def sides(self) -> list[str]:
        return [*self.roster().sides]

    def condition(self, name: str) -> Condition | None:
        return next((each for each in self.conditions if each.name == name), None)

    def target(self, name: str) -> Combatant:
        """What an attack names: a combatant, or a condition with a hull, which is met as a vehicle would be."""
        if self.conditions and (condition := self.condition(name)) and condition.hull:
            return _terrain(name, condition.hull)
        return self[name]

    def due(self, one: Combatant) -> bool:
        return one.next_tick <= self.tick

    @property
    def ready(self) -> list[Combatant]:
        """Those who are due to act on this tick."""
        actors = (self.notes.roster or self.roster()).actors
        return [one for name in actors if (one := self.combatants[name]).next_tick <= self.tick]

    def in_ranks(self, one: Combatant) -> bool:
        """Whether this is a hero or sorcerer who takes her own turns inside a unit: a player's, or one who spends."""
        if not one.host or one.post not in ("hero", "sorcerer"):
            return False
        return bool(one.person.player or one.person.spending) and self.combatants[one.host].fighting

    def inside(self, unit: Combatant, *posts: Post) -> list[Combatant]:
        return [one for name in unit.holds if (one := self.combatants[name]).post in posts]

    def special_characters(self, unit: Combatant) -> list[Combatant]:
        return self.inside(unit, "hero", "sorcerer", "relay")

    def characters(self, unit: Combatant) -> list[Combatant]:
        """The commander first, and then the special characters."""
        found: list[Combatant] = []
        for name in unit.holds:
            one = self.combatants[name]
            if one.post != "stored":
                found.insert(0 if one.post == "commander" else len(found), one)
        return found

    def outermost(self, one: Combatant) -> Combatant:
        """Return the unit on the field that holds this combatant, or the combatant itself."""
        return self.outermost(self[one.host]) if one.host else one

    def is_hidden(self, one: Combatant) -> bool:
        """Whoever is inside a hidden unit is hidden with it."""
        return one.sheet.hidden or self.outermost(one).sheet.hidden

    def engaged_with(self, one: Combatant) -> list[str]:
        return [*self.opponents.get(one.name, ())]

    def fresh_name(self, wanted: str) -> str:
        return unique_name(wanted, [*self.combatants, *(each.name for each in self.conditions)])


@lru_cache(maxsize=1024)
def _terrain(name: str, hull: Hull) -> Combatant:
    sheet = Solo.model_construct(None, name=name, side="", hull=hull)
    return Combatant(sheet, listed=False, health=1, hull=hull.health_levels)


def need(condition: object, refusal: str) -> None:
    """Refuse an order unless the condition holds. Checks that every attack passes use `if`, and so write no words."""
    if not condition:
        raise OrderError(refusal)


def need_present(one: Combatant) -> None:
    if one.status in GONE:
        raise OrderError(f"{one.name} is out of the battle ({one.status}).")
    if one.status == "waiting":
        raise OrderError(f"{one.name} does not arrive until tick {one.sheet.arrives}.")

"""What splitting and merging share under both mass rulesets."""

from exalted_mc import limits
from exalted_mc.engine import story
from exalted_mc.engine.next_state import NextState
from exalted_mc.engine.orders import Merge, Split
from exalted_mc.engine.state import Combatant, Pair, State, need, need_present
from exalted_mc.errors import OrderError, suggest
from exalted_mc.rules.common import characters, conditions, headcount, reach, starting, terrain

SPEED = 3


def check_split(state: State, unit: Combatant, order: Split) -> None:
    need_present(unit)
    need(unit.magnitude >= 2, f"{unit.name} is Magnitude {unit.magnitude}, and a split needs Magnitude 2.")
    need(not unit.sheet.hull, f"{unit.name} is one vehicle, and cannot split.")
    starting.need_room(state)
    if order.name is not None:
        starting.need_new_name(state, order.name)
    heroes = [hero.name for hero in state.inside(unit, "hero")]
    if order.hero in state.combatants and order.hero not in heroes:
        raise OrderError(f"{order.hero} is not a hero in {unit.name}, or is leaving it, so cannot lead its other half.")
    need(order.hero in (None, *heroes), f"{unit.name} has no hero {order.hero!r}. {suggest(order.hero, heroes)}")


def divide(after: NextState, name: str, order: Split, hero: str | None) -> str:
    """Make two units, each a dot smaller and with half the troops. Return the second's name. [split]"""
    unit = after[name]
    second, magnitude = order.name or after.state.fresh_name(name), unit.magnitude - 1
    after.set(name, magnitude=magnitude, starting=magnitude, troops=unit.troops - unit.troops // 2)
    sheet = unit.sheet.model_copy(update={"name": second, "weapons": ()})
    after.put(after[name]._replace(sheet=sheet, troops=unit.troops // 2, holds=(), leader_wounds=0))
    after.set(second, dots_routed=0, troops_routed=0, troops_fallen=0, troops_fled=0, fielded=0)
    conditions.share(after, name, second)
    if unit.position:  # side by side, so that each can be seen and picked
        beside = min(unit.position[0] + 10, limits.YARDS), unit.position[1]
        if not terrain.is_barred(after.state, unit, unit.position, beside):
            after.set(second, position=beside)
    if unit.unit.relays is not None:
        after.rewrite(name, relays=unit.unit.relays - unit.unit.relays // 2)
        after.rewrite(second, relays=unit.unit.relays // 2)
    after.change(engaged=_shared(after.state.engaged, name, second), apart=_shared(after.state.apart, name, second))
    if hero:
        after.step_in(hero, second, "commander")
    after.log(story.splits(after[name], after[second], _too_few(after[second])))
    return second


def partner(state: State, unit: Combatant, order: Merge) -> Combatant:
    """Refuse a merge that neither ruleset allows, or return the other unit."""
    need_present(unit)
    other = reach.friend(state, unit, order.unit)
    need(other.is_unit and other.name != unit.name, f"{unit.name} can only merge with another unit.")
    need(other.status != "standing by", f"{other.name} has not joined the battle.")
    need(not unit.sheet.hull and not other.sheet.hull, "Vehicles cannot merge.")
    need(min(unit.magnitude, other.magnitude) < limits.MAGNITUDE, f"Magnitude stops at {limits.MAGNITUDE}.")
    reach.need_in_reach(state, unit, other)
    leaders = [one.name for each in (unit, other) for one in state.inside(each, "commander", "hero")]
    chosen = order.commander
    need(chosen in (None, *leaders), f"{chosen!r} cannot command them. {suggest(chosen, leaders)}")
    return other


def already_merged(after: NextState, name: str, order: Merge) -> bool:
    """Two units that were ordered to merge with each other do it once."""
    return frozenset((name, order.unit)) in after.merged


def unite(after: NextState, name: str, absorbed: str, commander: str | None = None) -> None:
    """Make one unit a dot larger, with the average Drill and Might and the worse of all else. [merge]

    The caller sets its health.
    """
    one, other = after[name], after[absorbed]
    a, b = one.unit, other.unit
    morale = min((value for value in (a.morale, b.morale) if isinstance(value, int)), default="perfect")
    relays = None if a.relays is None or b.relays is None else min(a.relays + b.relays, 2 * limits.MAGNITUDE)
    after.rewrite(name, drill=(a.drill + b.drill) // 2, might=(a.might + b.might) // 2, morale=morale, relays=relays)
    _unite_characters(after, one, other, commander)
    after.set(
        name,
        magnitude=one.magnitude + 1,
        starting=one.magnitude + 1,
        troops=min(one.troops + other.troops, limits.TROOPS),
        next_tick=max(one.next_tick, other.next_tick),
        endurance=min(one.endurance, other.endurance),
        ammunition=min(one.ammunition, other.ammunition),
        pinned=one.pinned or other.pinned,
        held_by=one.held_by or other.held_by,
    )
    after.change(engaged=_shared(after.state.engaged, absorbed, name))
    after.remove(absorbed, "merged")
    after.merged.add(frozenset((name, absorbed)))
    after.log(story.merges(after[name], absorbed, _too_few(after[name])))


def _unite_characters(after: NextState, unit: Combatant, absorbed: Combatant, chosen: str | None) -> None:
    """The chosen character commands, or else the first unit's commander. Any other commander becomes a hero."""
    commanders = [one.name for each in (unit, absorbed) for one in after.state.inside(each, "commander")]
    for held in absorbed.holds:
        post = after[held].post
        after.step_in(held, unit.name, "hero" if post in ("commander", None) else post)
    if chosen or commanders:
        characters.appoint(after, chosen or commanders[0], unit.name, "commander")


def _shared(pairs: frozenset[Pair], name: str, twin: str) -> frozenset[Pair]:
    """Pair `twin` with everyone whom `name` is paired with."""
    return pairs | {pair - {name} | {twin} for pair in pairs if name in pair and twin not in pair}


def _too_few(unit: Combatant) -> bool:
    return headcount.magnitude_for(unit.troops) < unit.magnitude

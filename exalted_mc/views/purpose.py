"""Conditions, goals and break points, in words and as they stand in a battle."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup

from exalted_mc.engine import story
from exalted_mc.engine.state import Combatant, State
from exalted_mc.english import capital, count, listing
from exalted_mc.model import Condition, Goal
from exalted_mc.rules.common import conditions, goals
from exalted_mc.views.controls import tables_of
from exalted_mc.views.html import macros, signed

BONUSES = (
    *("dice", "close_dice", "ranged_dice", "successes", "damage", "dv", "cover", "soak"),
    *("rout_difficulty", "rally_dice", "fatigue_difficulty"),
)
MODIFIERS = (*BONUSES, "speed")


class Place(NamedTuple):
    """A place on a combatant's row."""

    name: str
    is_in: bool
    by_hand: bool  # the Storyteller says whether she is in it, where the map cannot


def percentage(share: float) -> str:
    return f"{100 * share:g}%"


def _effects(condition: Condition) -> Iterator[str]:
    controls = tables_of(Condition)["Condition"]
    for key in BONUSES:
        if value := getattr(condition, key):
            yield f"{controls[key].label} {value if key == 'cover' else signed(value)}"
    if condition.speed != 1:
        yield f"Speed ×{condition.speed:g}"
    if condition.blocks and condition.area:
        yield "Blocks"
    elif condition.kind == "gate" and not condition.hull:
        yield "Open"
    if condition.hull:
        yield f"{count(condition.hull.health_levels, 'level')} to break"


def _scope(condition: Condition) -> Iterator[str]:
    if condition.sides or condition.units:
        yield f"for {' among '.join(listing(names) for names in (condition.units, condition.sides) if names)}"
    if condition.area and condition.kind != "gate":
        yield "in its area"
    if condition.inside:
        yield f"with {listing(condition.inside)} in it"
    elif condition.is_place and not condition.area:
        yield "with nobody in it"
    if condition.from_tick:
        yield f"from tick {condition.from_tick}"
    if condition.to_tick is not None:
        yield f"until tick {condition.to_tick} ends"


@lru_cache(maxsize=256)
def gist(condition: Condition) -> str:
    """What a condition does, and to whom: "Ranged dice −2; for Realm, from tick 5"."""
    return "; ".join(filter(None, (", ".join(_effects(condition)) or "No modifiers", ", ".join(_scope(condition)))))


def aim(goal: Goal) -> str:
    return capital(story.aim_of(goal))


def of_side(state: State, side: str) -> Markup | None:
    """A side's goals with their progress, and its break point."""
    own = [
        (goals.progress(state, goal), goal.by_tick, goal in state.met, goals.has_lapsed(state, goal))
        for goal in state.goals
        if goal.side == side
    ]
    share = dict(state.break_at).get(side)
    breaking = None
    if share is not None:
        broken = side in state.broken
        # Players do not see a secret's strength, so the sum of what they see may not be one that would break.
        strength = (0, 0) if broken and not goals.breaks(state, side, share) else goals.strength_left(state, side)
        breaking = percentage(share), *strength, broken
    measure = "dots" if side in state.armies else "levels"
    wanted = dict.fromkeys(name for goal in state.goals if goal.side == side for name in goal.defeat)
    merged = [state[name] for name in wanted if state[name].status == "merged" or state[name].post == "stored"]
    return macros("purpose").of_side(side, own, merged, breaking, measure) if own or breaking else None


def places(state: State, one: Combatant, tools: bool) -> tuple[Place, ...]:
    """The places that a combatant is in and, with `tools`, those that a click can put her in."""
    if not state.conditions or one.gone or one.host or one.status == "waiting":
        return ()
    affecting, found = conditions.affecting(state, one), []
    for each in state.conditions:
        if (each.is_place or each.kind) and conditions.in_force(state, each):
            by_hand = tools and not (one.position and each.area) and one.side in (each.sides or (one.side,))
            found.append(Place(each.name, each in affecting, by_hand))
    return tuple(place for place in found if place.is_in or place.by_hand)


def in_force(state: State, tools: bool) -> dict[str, Markup]:
    """A chip for each condition, by keys that last. With `tools` it has a switch, and opens to be edited."""
    chip = macros("purpose").chip
    return {
        f"condition {each.name}": chip(each, gist(each), conditions.in_force(state, each), tools)
        for each in state.conditions
        if tools or conditions.in_force(state, each)
    }


def briefing(shown: Sequence[Condition]) -> Markup | None:
    """Conditions by name, opening to what each does. It is for phones, where a chip's tooltip never shows."""
    return macros("purpose").briefing(shown, [(each.name, gist(each), "") for each in shown]) if shown else None


def summary(state: State, with_progress: bool = False) -> Markup:
    """Every goal, break point and condition in full, for a page or a cell's output. Empty if there are none."""
    lines = []
    for goal in state.goals:
        keys = goals.progress(state, goal) if with_progress else []
        so_far = [f"{key.words}: {key.done} of {key.needed}" for key in keys]
        done = "met" if goal in state.met else "; ".join(so_far)
        lines.append((goal.side, f"Goal: to {story.aim_of(goal)}", done))
    for side, share in state.break_at:
        lines.append((side, f"Breaks at {percentage(share)} of its strength", "broken" * (side in state.broken)))
    lines += [(each.name, gist(each), "" if each.active else "off") for each in state.conditions]
    return Markup(macros("purpose").summary(lines) if lines else "")

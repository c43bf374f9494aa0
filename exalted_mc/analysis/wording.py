"""Wording that the odds and the forecasts share."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from exalted_mc.engine.orders import Flurry, Move, Order
from exalted_mc.engine.state import State
from exalted_mc.english import in_words

_TACTICS = {
    "best": "attack where the odds gain most, and rally when that pays",
    "defend": "stay in place, and attack where the odds gain most",
    "ambush": "lie in wait, then attack where the odds gain most",
    "attack": "attack the enemy listed opposite, then the next",
    "weakest": "attack the weakest enemy",
    "strongest": "attack the strongest enemy",
    "nearest": "attack the nearest enemy",
    "keep_away": "shoot and keep away",
    "rally": "rally when that is likely to pay, else attack",
    "coordinate": "coordinate the side's attacks",
    "hold": "stand on guard",
}


def percent(chance: float | Fraction, places: int = 0) -> str:
    """Format a chance. One that is nearly 0 or 1 is written with < or >, so that it never looks certain."""
    step = 10.0**-places
    if 0 < 100 * chance < step:
        return f"<{step:.{places}f}%"
    if 100 - step < 100 * chance < 100:
        return f">{100 - step:.{places}f}%"
    return f"{float(chance):.{places}%}"


def tactics_assumed(state: State, orders_given: bool) -> str:
    """Say what a forecast from this state assumes that everyone does."""
    groups: dict[str, list[str]] = {}
    for one in state:
        if not one.listed or one.host or one.gone:
            continue
        idle = one.status == "standing by" or (one.status == "waiting" and one.sheet.bystander)
        own = f"follow the tactic {in_words(one.sheet.tactic)}"
        tactic = "stand by" if idle else _TACTICS.get(one.sheet.tactic, own)
        first = f" ({one.sheet.target} first)" if one.sheet.target and not idle else ""
        groups.setdefault(tactic + first, []).append(one.name)
    usual = max(groups, key=lambda tactic: len(groups[tactic]), default="")
    told = [f"{', '.join(names)}: {tactic}." for tactic, names in groups.items() if tactic != usual]
    if usual:
        told.append(f"{'All others' if told else 'Everyone'}: {usual}.")
    given = "The orders given for this tick stand. After that, nobody" if orders_given else "Nobody"
    if spenders := [one.name for one in state if not one.is_unit and not one.gone and one.person.spending]:
        told.append(f"{', '.join(spenders)}: spend Essence as the sheet says. {given} stunts or uses any other Charm.")
    else:
        told.append(f"{given} stunts or activates a Charm.")
    return " ".join(["Tactics assumed.", *told])


def points(change: float) -> str:
    """A change in a chance, in percentage points."""
    return f"{100 * change:+.1f}".replace("-0.0", "+0.0").replace("-", "−")


def value_words(value: object) -> str:
    """Write a trait's value as a player would read it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:g}"
    return "none" if value is None else str(value).replace("_", " ")


def order_words(order: Order) -> str:
    """An order with every key that is set, such as "Attack Wolves (stunt 2)"."""
    if isinstance(order, Flurry):
        parts = Counter(map(order_words, order.actions))
        return "Flurry: " + " + ".join(f"{words} ×{times}" if times > 1 else words for words, times in parts.items())

    def spelt(value: object) -> str:
        if isinstance(value, tuple):
            return ", ".join(map(spelt, value))
        return str(getattr(value, "name", f"{value:g}" if isinstance(value, float) else value) or 0)

    given = {key: getattr(order, key) for key in order.plain() if key != "order"}
    main = [spelt(given.pop(key)) for key in order.positional if key in given]
    rest = [
        f"{'' if value else 'not '}{in_words(key)}" if isinstance(value, bool) else f"{in_words(key)} {spelt(value)}"
        for key, value in given.items()
    ]
    title = f"{order.title()} to" if isinstance(order, Move) and order.to else order.title()
    return " ".join([title, *main[:1]]) + (f" ({'; '.join(more)})" if (more := main[1:] + rest) else "")


def fates(row: Mapping[str, Any]) -> str:
    """What becomes of a unit's troops in a forecast. Rallies and merges let it lose more than it ends up short."""
    replaced = row["fallen"] + row["fled"] - row["casualties"]
    return f"{row['fallen']:,.0f} fall, {row['fled']:,.0f} flee" + (
        f", {replaced:,.0f} replaced" if replaced >= 1 else ""
    )

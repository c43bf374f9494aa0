"""Plurals, lists and plain words, for messages and the log."""

import re
from collections.abc import Sequence


def in_words(key: str) -> str:
    """A key or a class's name as a player would write it: "dodge DV" for dodge_dv, "use charm" for UseCharm."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key).replace("_", " ").lower().split()
    return " ".join("DV" if word == "dv" else word for word in words)


def capital(text: str) -> str:
    """The text with a capital first letter, and the rest as it is."""
    return text[:1].upper() + text[1:]


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def successes(number: int) -> str:
    return count(number, "success", "successes")


def whole_yards(distance: float) -> str:
    """Any distance at all is told as a yard or more."""
    return count(max(1, round(distance)), "yard")


def listing(names: Sequence[str]) -> str:
    """The names as in "A, B and C"."""
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"

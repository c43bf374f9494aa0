"""One side of a scenario, such as the players' Circle, taken to fight in another."""

from exalted_mc.english import listing
from exalted_mc.errors import FileError
from exalted_mc.files.notes import WithNotes
from exalted_mc.model import Crowd, Scenario, Solo, Unit


def of(scenario: Scenario) -> list[str]:
    """Its sides, with the players' first."""
    everyone: list[Unit | Solo] = [*scenario.units, *scenario.solos]
    if not everyone:
        raise FileError(f"{scenario.name} has no unit or solo to take.")
    return list(dict.fromkeys(one.side for one in sorted(everyone, key=lambda one: not _played(one))))


def take(scenario: Scenario, side: str, as_side: str) -> WithNotes[list[Unit | Solo | Crowd]]:
    """Everyone on that side, without the places and targets that they had there."""
    everyone: list[Unit | Solo] = [*scenario.units, *scenario.solos]
    fighters = [
        one.replace(side=as_side, position=None, facing=None, target=None) for one in everyone if one.side == side
    ]
    crowds = [crowd.replace(side=as_side) for crowd in scenario.crowds if crowd.side == side]
    understood = [*map(_in_words, fighters), *(f"{crowd.name} ({as_side}): a crowd" for crowd in crowds)]
    left = f"Only the side {side} is taken from {scenario.name}, and none of its rules, ground or goals."
    return WithNotes([*fighters, *crowds], understood, [left])


def _played(one: Unit | Solo) -> list[str]:
    """The players' characters that it is, or holds."""
    people = [one] if isinstance(one, Solo) else [one.commander, *one.characters]
    return [f"{each.player}'s {each.name or 'character'}" for each in people if each and each.player]


def _in_words(one: Unit | Solo) -> str:
    if isinstance(one, Solo):
        return f"{one.name} ({one.side}): a solo" + (f", played by {one.player}" if one.player else "")
    return f"{one.name} ({one.side}): a unit" + (f", with {listing(_played(one))}" if _played(one) else "")

"""What every pane is given: a panel to draw in, and the scene to draw."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from exalted_mc.battle import Battle
from exalted_mc.errors import ExaltedError
from exalted_mc.views.timeline import Page

Handler = Callable[..., object]
# Given a CSS class and handlers by their verbs, it makes something with `show` and `show_keyed`, as `Panel` has.
MakePanel = Callable[..., Any]


class Scene(NamedTuple):
    battle: Battle
    pages: Sequence[Page]  # the whole battle
    past: Sequence[Page]  # as far as the tick being looked at
    commands: Collection[str] | None = None  # a player's combatants; None for the Storyteller
    veiled: Collection[str] = ()  # the enemies whose numbers a player may not see
    players: Mapping[str, str] = {}  # whose seat has each combatant, which may not be the player on her sheet

    @property
    def live(self) -> bool:
        return len(self.past) == len(self.pages)

    @property
    def cursor(self) -> int | None:
        """The tick being looked back at."""
        return None if self.live else self.past[-1].entry.state.tick


class Dialog(NamedTuple):
    """`body` is drawn afresh after each of `handlers`. Each of `buttons` closes it, unless it raises.

    `tools` are buttons too, which the body draws for itself with `do("press", label)`.
    """

    title: str
    body: Callable[[], Markup]
    buttons: Mapping[str, Callable[[], object]] = {}
    handlers: Mapping[str, Handler] = {}
    tools: Mapping[str, Callable[[], object]] = {}


class EscapeGuard:
    """Esc and × do not say Cancel, so one press does not drop a dialog that has been filled in."""

    def __init__(self) -> None:
        self.filled_in = False

    def warn_once(self) -> None:
        if self.filled_in:
            self.filled_in = False
            raise ExaltedError("What you filled in has not been applied. Close it again to cancel.")

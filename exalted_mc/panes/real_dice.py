"""Real dice: the successes typed ahead of their turn, the roll being asked for, and correcting those already made."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from exalted_mc import limits
from exalted_mc.analysis.odds.preview import preview
from exalted_mc.battle import Battle
from exalted_mc.battle.dice import Answer, RollKey
from exalted_mc.battle.history import Entry, Frame
from exalted_mc.engine.dice import Roll
from exalted_mc.english import count
from exalted_mc.errors import ExaltedError, OrderError
from exalted_mc.panes.base import Handler
from exalted_mc.views import clock, explain, theme
from exalted_mc.views.html import macros

BOTCH = "botch"


class Box(NamedTuple):
    """The roll that a row's box is for. What is typed there is good for no other tick or pool."""

    tick: int
    name: str
    kind: str
    dice: int
    most: int


def read(text: str, dice: int, most: int) -> tuple[int, bool]:
    """The successes that were typed, and whether they are a botch."""
    text = text.strip()
    if text.casefold() in ("b", BOTCH):
        return 0, True
    if not text.isdecimal() or len(text) > 4:
        raise OrderError(f"Type the successes on the dice alone, such as 3{f', not “{text}”' if text else ''}.")
    return limits.whole(f"The successes on {count(dice, 'die', 'dice')}", int(text), 0, most), False


def _mistake(box: Box, text: str) -> str:
    try:
        read(text, box.dice, box.most)
    except ExaltedError as error:
        return str(error)
    return ""


def _typed_for_another_pool(frame: Frame) -> Answer | None:
    """What had been typed for the pending roll, before a correction changed its pool."""
    answers = reversed(frame.task.answers) if frame.task else ()
    return next((each for each in answers if each.key == frame.key and each.successes is not None), None)


class RealDice:
    def __init__(self, battle: Battle) -> None:
        self.battle = battle
        self.skip_idle = True  # whether the tick that is pending goes on to whoever is due next
        self._held: dict[Box, str] = {}  # typed, and not yet asked for
        self._used: dict[RollKey | None, tuple[Box, str]] = {}  # what was held, by the roll that took it
        self._in_rows: set[Box] = set()
        self._made: set[tuple[str, str, int]] = set()  # the pending tick's rolls so far, as name, kind and dice
        self._refused: dict[str, tuple[str, str]] = {}  # what was typed for a roll, and why it was not taken
        self._unfolded = False
        self._went_back: tuple[Entry | None, int] = None, 0  # where a correction left the battle, and from which tick
        self.handlers: dict[str, Handler] = {
            "hold": lambda *sent: self._hold(Box(*sent[:-1]), sent[-1]),
            "discard": lambda *box: self._hold(Box(*box), ""),
            "answer": self._answer_typed,
            "button": self._answer_button,
            "correct": self._correct,
            "fold rolls": lambda: setattr(self, "_unfolded", not self._unfolded),
        }

    def box(self, roll: Roll) -> dict[str, Any] | None:
        """A box in an order's row, if this roll is made with real dice."""
        if not (roll.dice and self.battle.journal.dice.asks(self.battle.state, roll)):
            return None
        self._in_rows.add(box := self._box_of(roll))
        text = self._held.get(box, "")
        return {"roll": box, "text": text, "mistake": _mistake(box, text) if text else ""}

    def _box_of(self, roll: Roll) -> Box:
        return Box(self.battle.tick, roll.unit, roll.kind, roll.dice, roll.most)

    def _hold(self, box: Box, text: str) -> None:
        self._held = {each: typed for each, typed in self._held.items() if each[:3] != box[:3]}
        if text.strip():
            self._held[box] = text.strip()

    @property
    def held(self) -> list[list[Any]]:
        """Each as its box would send it."""
        return [[*box, text] for box, text in self._held.items()]

    def restore(self, held: Iterable[Sequence[Any]]) -> None:
        """Hold these, and no others. A pending roll hides the rows, so their boxes are worked out here."""
        self._held, self._used, state = {}, {}, self.battle.state
        for *box, text in held:
            self._hold(Box(*box), text)
        for name in {box.name for box in self._held} & state.combatants.keys():
            self._in_rows.update(map(self._box_of, preview(state, self.battle.plan, name).rolls[:1]))

    @property
    def holding(self) -> bool:
        return any(box.tick == self.battle.tick for box in self._held)

    def typed_ahead(self, tick: int) -> list[str]:
        """The readable rolls that wait for this tick to ask for them, in words."""
        now = [(box, text) for box, text in self._held.items() if box.tick == tick and box in self._in_rows]
        return [
            f"{text} on {count(box.dice, 'die', 'dice')} for {box.name}" for box, text in now if not _mistake(box, text)
        ]

    def need_readable(self) -> None:
        for box, text in self._held.items():
            if box.tick == self.battle.tick and box in self._in_rows and (mistake := _mistake(box, text)):
                raise OrderError(f"The roll of {box.name} cannot be taken. {mistake}")

    def take_held(self) -> None:
        """Answer with what was typed ahead, for as long as it is asked for. Each answer is undone by itself."""
        while (roll := self.battle.pending) and (text := self._held.get(box := self._box_of(roll))):
            if _mistake(box, text):
                return
            del self._held[box]  # first, since the answer has the screen drawn
            key = self.battle.journal.frame.key
            try:
                self._answer(*read(text, roll.dice, roll.most))
            except ExaltedError:
                self._held[box] = text
                raise
            self._used[key] = box, text

    def hold_again(self, real: Battle) -> None:
        """Undo asks for the last roll afresh. If it goes on past one that was typed ahead, that returns to its box."""
        frame = real.journal.frame
        answers = frame.task.answers if frame.task else ()
        reached = {frame.key, *(answer.key for answer in answers)}
        self._made = {(answer.key.unit, answer.key.kind, answer.dice) for answer in answers}
        for key, (box, text) in list(self._used.items()):
            if box.tick == real.tick and key not in reached:
                del self._used[key]
                self._held.setdefault(box, text)
                self._in_rows.add(box)

    def _answer(self, successes: int | None, botch: bool) -> None:
        battle, tick = self.battle, self.battle.tick
        self._used.pop(battle.journal.frame.key, None)
        with battle.journal.change(whole=False):
            battle.answer(successes, botch=botch)
            if self.skip_idle and battle.tick > tick:
                battle.skip_idle_ticks()

    def _answer_typed(self, fields: dict[str, str]) -> None:
        """It names no roll, so that a quick typist can run ahead of the screen."""
        roll, text = self.battle.pending, fields["successes"]
        if not roll:
            raise OrderError(f"No roll was waiting for “{text}”.")
        self._trying(str(self.battle.journal.frame.key), text, lambda: self._answer(*read(text, roll.dice, roll.most)))
        self.take_held()

    def _answer_button(self, key: str, botch: bool) -> None:
        """A button names its roll, so that a stale click cannot answer the next one."""
        if self.battle.pending and key == str(self.battle.journal.frame.key):
            self._refused.pop(key, None)
            self._answer(None, botch)
            self.take_held()

    def _correct(self, key: str, text: str) -> None:
        made = next((made for made in self.battle.latest_rolls() if str(made.key) == key), None)
        if not made:
            raise OrderError(f"That roll is no longer among the latest, so “{text}” was not taken. Undo to reach it.")

        def correct() -> None:
            successes, botch = read(text, made.roll.dice, made.roll.most)
            if (successes, botch) != made.result[:2]:
                self.battle.correct(made.roll.unit, made.roll.kind, successes, nth=made.nth, botch=botch)

        tick = self.battle.tick
        self._trying(key, text, correct)
        if self.battle.tick < tick and not self.battle.pending:
            self._went_back = self.battle.journal.frame.entry, tick

    def _trying(self, key: str, text: str, action: Callable[[], None]) -> None:
        self._refused.pop(key, None)
        try:
            action()
        except ExaltedError as error:
            self._refused[key] = text, str(error)

    def forget_rows(self) -> None:
        """The rows are about to ask for their boxes again, unless a roll is pending and has taken their place."""
        if not self.battle.pending:
            self._in_rows = set()

    def waiting(self, for_player: bool = False, rolling: bool = False) -> dict[str, Markup | None]:
        """The roll that is asked for, and those typed ahead. A player cannot defend his own target.

        He does not see every roll, so `rolling` says that the real battle is waiting for one.
        """
        battle, drawn, state = self.battle, macros("rolls"), self.battle.state
        parts: dict[str, Markup | None] = {}
        if roll := battle.pending:
            key, one = str(battle.journal.frame.key), state.combatants.get(roll.unit)
            colour = clock.token(state, state.sides, one).colour if one else theme.NEUTRAL
            may_defend = not for_player and roll.target in state.combatants  # a gate cannot
            refused, earlier = self._refused.get(key), _typed_for_another_pool(battle.journal.frame)
            parts["pending"] = drawn.pending(roll, key, colour, explain.roll(roll), refused, earlier, may_defend)
        for box, text in self._held.items():
            in_a_row = box.tick == battle.tick and box in self._in_rows
            waiting = bool(rolling or battle.pending) and in_a_row
            one = state.combatants.get(box.name)
            old_news = one and max(one.acted, state.outermost(one).acted) > box.tick
            if waiting or not (in_a_row or old_news):
                now = next((each.dice for each in self._in_rows if each[:3] == box[:3] and each != box), None)
                made = waiting and (box.name, box.kind, box.dice) in self._made
                parts[f"held {box}"] = drawn.held(box, text, waiting, made, _mistake(box, text), now)
        return parts

    def parts(self) -> dict[str, Markup | None]:
        battle = self.battle
        # Listing the rolls plays their tick again, so the program's own are listed only on request.
        rolls = battle.latest_rolls() if battle.journal.dice.manual or self._unfolded else []
        listed = [(made, self._refused.get(str(made.key))) for made in rolls if made.typed or self._unfolded]
        (entry, tick), drawn = self._went_back, macros("rolls")
        note = drawn.went_back(tick, battle.tick) if entry is battle.journal.frame.entry else None
        return self.waiting() | {"went back": note, "made": drawn.made(listed, bool(battle.pending), self._unfolded)}

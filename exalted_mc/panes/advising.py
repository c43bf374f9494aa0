"""Advice on an order row: asking for it, showing it while it holds, and taking it."""

from collections.abc import Callable
from threading import Event
from typing import TYPE_CHECKING

from markupsafe import Markup

from exalted_mc.battle import Battle
from exalted_mc.battle.choices import orders_of
from exalted_mc.errors import ExaltedError
from exalted_mc.panes.base import Handler
from exalted_mc.panes.order_editor import OrderEditor
from exalted_mc.views.html import macros

if TYPE_CHECKING:
    from exalted_mc.analysis.advice.result import Advice

SEED = 0  # the same question has the same answer, and it tells nothing of the battle's dice


class _Dropped(Exception):
    pass


class Question:
    """Which order a combatant should take, at one moment. Any thread may work it out."""

    def __init__(self, battle: Battle, name: str) -> None:
        frame = battle.journal.frame
        self.state, self.plan, self.name = frame.entry.state, frame.plan, name
        self.dropped = Event()
        self.advice: Advice | None = None
        self.refusal = ""
        self.finished = False  # until then, its advice is a rough one

    @property
    def answered(self) -> bool:
        return bool(self.advice or self.refusal)

    def work_out(self, give_way: Callable[[], object], show: Callable[[], object]) -> None:
        """`give_way` is called often. It may wait, or refuse to go on with an ExaltedError.

        `show` is called whenever there is more to see.
        """
        from exalted_mc.analysis.advice.advise import rough_then_full  # numpy would hold up the first page

        def heartbeat() -> None:
            give_way()
            if self.dropped.is_set():
                raise _Dropped

        try:
            heartbeat()
            for advice in rough_then_full(self.state, self.plan, self.name, SEED, heartbeat):
                self.advice = advice
                show()
        except _Dropped:
            pass
        except ExaltedError as error:
            self.refusal = str(error)
        except Exception:
            self.refusal = "exalted_mc has a fault, and could not weigh these orders."
            raise
        finally:
            self.finished = True
            if not self.dropped.is_set():
                show()


class Adviser:
    """One question at a time. `start` has it worked out in the background, and the rows drawn again after."""

    def __init__(self, battle: Battle, editor: OrderEditor, start: Callable[[Question], None]) -> None:
        self._battle, self._editor, self._start = battle, editor, start
        self.question: Question | None = None
        self.offered = True
        self.handlers: dict[str, Handler] = {"advise": self._ask, "advised": self._take, "no advice": self.drop}

    def drop(self) -> None:
        if self.question:
            self.question.dropped.set()
        self.question = None

    def catch_up(self) -> None:
        """After a change on the same tick it is asked afresh, unless it was answered and she or an edit has acted."""
        asked, battle = self.question, self._battle
        if asked and (battle.pending or asked.state.tick != battle.tick or not self.offered):
            self.drop()
        elif asked and (asked.state, asked.plan) != (battle.state, battle.plan):
            self.drop()
            has_chosen = orders_of(asked.plan, asked.name) != orders_of(battle.plan, asked.name)
            is_done_with = asked.answered and (has_chosen or asked.state != battle.state)
            if not is_done_with and asked.name in battle.state.combatants:
                self._ask(asked.name)

    def _ask(self, name: str) -> None:
        self.drop()
        if self.offered:
            self.question = Question(self._battle, name)
            self._start(self.question)

    def _take(self, name: str, words: str) -> None:
        """It goes by the order's words, so that a late click on old advice never gives some other order."""
        self.catch_up()
        advice = self.question.advice if self.question and self.question.name == name else None
        for choice in advice.choices if advice else ():
            if choice.words == words:
                if choice.order and not choice.current:
                    self._editor.give(name, choice.order)
                self.drop()
                return
        raise ExaltedError("The battle has changed since that advice, so it was not taken. Ask again.")

    def button(self, name: str) -> Markup:
        if not self.offered or self._battle.over:
            return Markup()
        return Markup(macros("advice").button(name, bool(self.question and self.question.name == name)))

    def answer(self, name: str) -> Markup:
        asked = self.question
        return Markup(macros("advice").answer(name, asked) if asked and asked.name == name else "")

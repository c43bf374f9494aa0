"""Who will win, at what cost, and what would change it."""

import threading
from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any

from markupsafe import Markup
from traitlets import Any as AnyTrait
from traitlets import observe, validate

from exalted_mc import limits
from exalted_mc.analysis.forecast.forecast import Cancelled
from exalted_mc.analysis.forecast.outlook import Outlook
from exalted_mc.analysis.odds.matchups import Matchups
from exalted_mc.analysis.result import AnalysisResult
from exalted_mc.analysis.studies import traits
from exalted_mc.analysis.studies.fairness import ENEMY_ASSUMED, Fairness
from exalted_mc.analysis.studies.results import Balance, Study
from exalted_mc.analysis.wording import value_words
from exalted_mc.battle import Battle
from exalted_mc.errors import ExaltedError, ScenarioError, brief, suggest
from exalted_mc.files.scenarios import example
from exalted_mc.model import Scenario
from exalted_mc.views import forecast_charts, forecast_html
from exalted_mc.views.html import macros
from exalted_mc.widgets.chart import Chart
from exalted_mc.widgets.forecast_choices import Answer, Choices
from exalted_mc.widgets.toolkit.background import BackgroundJob
from exalted_mc.widgets.toolkit.base import LOCK, BaseWidget, box
from exalted_mc.widgets.toolkit.following import Following

WHAT_IFS = {
    "what_if": "Change a trait",
    "sweep": "Sweep",
    "balance": "Balance",
    "what_matters": "What matters",
    "compare": "Compare rules",
    "matchups": "Matchups",
}
QUESTIONS = ("forecast", *WHAT_IFS)
_OF_A_BATTLE = ("forecast", "matchups")
_CHARTS = {"magnitude": "Magnitude", "levels_left": "Levels left", "health": "Health", "length": "Length"}
_MEASURES = {"levels": "Levels", "hit": "To hit", "telling": "Telling blow"}
_NUMBERS = {
    "runs": ("Runs", 1, limits.RUNS),
    "seed": ("Seed", 0, 10**9),
    "max_ticks": ("Most ticks", 1, limits.TICKS),
    "percent": ("Wanted chance, %", 0, 100),
    "seconds": ("Seconds an action", 1, 3600),
}
_OF = {"traits": "One more dot of each trait", "units": "Doing without each combatant"}


def _result_of(answer: Answer | None) -> AnalysisResult | None:
    return answer.outlook if isinstance(answer, Fairness) else answer


def _margin_of(answer: Answer) -> str:
    found = _result_of(answer)
    assert isinstance(found, Outlook | Study)
    return f"±{100 * found.margin:.1f} points"


class Forecaster(BaseWidget):
    """Is it fair? And what if: one trait changed, sweeps, balance, what matters, the rulesets compared, and matchups.

    It works in the background, and again whenever `.scenario`, `.battle` or `.question` changes. `.result` is the
    latest answer, and `wait()` waits for it. With a `.battle`, the forecast and the matchups follow it as it is played.
    """

    scenario = AnyTrait()
    battle = AnyTrait()
    question = AnyTrait("forecast")
    result = AnyTrait(read_only=True)

    def __init__(self, source: Scenario | Battle | None = None, *, question: str = "forecast") -> None:
        self._ready = False
        self._stale = False  # whether the answer on show is to an earlier question
        self._unfinished = False  # whether the work on this question has yet to reach its end
        self._estimate: Answer | None = None  # the best so far, while there is work
        self._settled: Answer | None = None  # what `.result` came from
        self._following = Following()
        super().__init__("emc-forecaster")
        self._asked, self._job = Choices(), BackgroundJob(self._fault_in_work, pause=0.05)
        self._share: float | None = None  # of the work, while there is any
        self._controls = self._panel(
            "emc-stack", set=self._set, number=self._number, slide=self._slide, keep=self._keep
        )
        self._progress = self._panel(cancel=self.cancel, again=self._again)
        self._words = self._panel("emc-stack", apply=self._apply, hint=self._follow_hint)
        self._chart = Chart()
        self._views, self._basis = self._panel(set=self._set), self._panel("emc-stack", number=self._number)
        self._answer = box("emc-fc-answer", self._words, box("emc-stack", self._views, self._chart))
        self._lay_out(self._controls, self._progress, self._answer, self._basis)
        try:
            self.battle = source if isinstance(source, Battle) else None
            if source is None:
                source = example("ford")
            self.scenario = source.scenario if isinstance(source, Battle) else source
            self.question = question
        except ExaltedError:
            self.close()
            raise
        self._ready = True
        self._ask()

    @validate("scenario", "battle", "question")
    def _checked(self, proposal: Any) -> Any:
        name, value = proposal.trait.name, proposal.value
        if name == "question" and value not in QUESTIONS:
            raise ExaltedError(f"There is no question {brief(value)}. {suggest(value, QUESTIONS)}")
        if name == "scenario" and not isinstance(value, Scenario):
            raise ExaltedError(f"This needs a Scenario, not {brief(value)}. See mc.load and mc.example.")
        if name == "battle" and not isinstance(value, Battle | None):
            raise ExaltedError(f"This needs a Battle or None, not {brief(value)}. Make one with mc.Battle(scenario).")
        return value

    @observe("scenario", "battle", "question")
    def _changed(self, change: Any) -> None:
        with LOCK:
            if change.name == "battle":
                self._following.follow(change.new, self._after_play)
            if change.name == "scenario":
                self._asked.supposed = None
            if change.name == "question":
                self._asked.mode = change.new if change.new in WHAT_IFS else self._asked.mode
                self._show(None)
            if self._ready:
                self._ask()

    def _after_play(self) -> None:
        if self._follows_battle:
            self._guard(self._ask, quiet=True)()

    @property
    def _follows_battle(self) -> bool:
        return bool(self.battle and self.question in _OF_A_BATTLE and self._asked.start == "now")

    def wait(self) -> AnalysisResult | None:
        """Wait for the work in hand, and give `.result`."""
        self._job.join()
        result: AnalysisResult | None = self.result
        return result

    def cancel(self) -> None:
        """Stop the work in hand. Its latest estimate, if there is one yet, becomes `.result`."""
        with LOCK:
            if self._share is None:
                return
            self._job.stop()
            if estimate := self._estimate:
                self._settle_on(estimate)
                self._show_idle(f"Stopped early, good to {_margin_of(estimate)}.")
            else:
                note = "Cancelled. This is the answer from before." if self.result else "Cancelled."
                self._show_idle(note, stale=True)

    def close(self) -> None:
        self._ready = False
        self._job.stop()
        self.battle = None
        super().close()

    def _set(self, key: str, value: str) -> None:
        if key == "question":
            self.question = value
            return
        setattr(self._asked, key, value)
        if key == "what_if":
            self._asked.supposed = None
        if key in ("chart", "measure"):
            self._draw_chart()
        else:
            self._ask()

    def _number(self, key: str, typed: str) -> None:
        label, low, high = _NUMBERS[key]
        given: int | str = int(typed) if typed.removeprefix("-").isdecimal() and len(typed) < 20 else typed
        setattr(self._asked, key, limits.whole(label, given, low, high) if typed else getattr(Choices, key))
        if key == "seconds":  # no run depends on it
            self._draw_answer(self._on_show)
        else:
            self._ask()

    def _slide(self, place: str) -> None:
        self._asked.supposed = traits.find(self.scenario, self._asked.what_if).usual(self.scenario)[int(place)]
        self._ask()

    def resume(self) -> None:
        """Take up again whatever was cancelled."""
        if self._share is None and not self._is_answered:
            self._ask()

    def _again(self) -> None:
        if self._is_answered:  # the same seed would give the same answer
            self._asked.seed += 1
        self._ask()

    @property
    def _on_show(self) -> Answer | None:
        return self._estimate or self._settled

    @property
    def _is_answered(self) -> bool:
        return self.result is not None and not self._unfinished

    @property
    def _answer_is_stale(self) -> bool:
        return self.result is None or self._stale or self._estimate is not None

    def _keep(self) -> None:
        self.scenario = self._asked.supposing(self.scenario)

    def _apply(self) -> None:
        if self._answer_is_stale:
            raise ExaltedError("That answer is from before, so nothing was changed. Work it out again, or wait for it.")
        if isinstance(found := self.result, Balance):
            self.scenario, self.question, self._asked.start = found.scenario, "forecast", "start"
            self._ask()
            self._say(f"Set {found.trait.phrase} to {value_words(found.value)}.")

    def _follow_hint(self) -> None:
        if isinstance(found := self.result, Balance) and found.hint:
            self._set("trait", found.hint.trait.path)

    def _ask(self) -> None:
        self._draw_controls()
        battle = copy(self.battle) if self._follows_battle else None
        work = partial(copy(self._asked).answer, self.question, self.scenario, battle)  # all that it reads is fixed now

        def job(stop: threading.Event) -> None:
            def then(finish: Callable[..., None], *given: object) -> None:
                with LOCK:
                    if stop.is_set():
                        raise Cancelled
                    finish(*given)

            def report(done: int, total: int) -> None:
                if stop.is_set() or done / total >= (self._share or 0) + 0.04:
                    then(self._show_progress, done / total)

            try:
                found = work(report, partial(then, self._show_estimate))
            except ExaltedError as error:
                then(self._show, None, str(error))
            else:
                then(self._show, found)

        self._job.start(job)
        if self._estimate:  # to an earlier question, so it gives way to the last full answer
            self._estimate = None
            self._draw_answer(self._settled)
        self._unfinished = True
        self._show_progress(0)
        self._mark_stale(True)

    def _fault_in_work(self, error: Exception) -> None:
        with LOCK:
            self._show_idle("", stale=True)
            self._fault(error)

    def _show_progress(self, share: float) -> None:
        self._share = share
        note = f"So far, good to {_margin_of(self._estimate)}" if self._estimate else ""
        self._progress.show(macros("forecast").progress(share, True, note, bool(self._estimate)))

    def _show_idle(self, note: str, stale: bool = False) -> None:
        self._share = None
        self._progress.show(macros("forecast").progress(1, False, note))
        self._mark_stale(stale)

    def _mark_stale(self, stale: bool) -> None:
        self._stale = stale
        if stale:
            self._answer.add_class("emc-fc-stale")
        else:
            self._answer.remove_class("emc-fc-stale")

    def _draw_controls(self) -> None:
        draw, asked, scenario, question = macros("forecast"), self._asked, self.scenario, self.question
        menu, fields = traits.menu(scenario), list[Markup]()
        sides = {one.side: one.side for one in (*scenario.units, *scenario.solos)}
        asked.fit_to(scenario, menu, list(sides))
        if self.battle and question in _OF_A_BATTLE:
            starts = {"now": f"The battle, at tick {self.battle.tick}", "start": "The armies, from the start"}
            fields.append(draw.select("From", "start", starts, asked.start))
        if question == "forecast":
            fields.append(draw.select("The players' side", "side", sides, asked.side))
            fields.append(draw.number(_NUMBERS["seconds"][0], "seconds", asked.seconds))
        if question == "what_if":
            fields.append(draw.trait("What if", "what_if", menu, asked.what_if, "Choose a trait to slide…"))
            if asked.what_if:
                fields += self._what_if_controls()
        if question in ("sweep", "balance"):
            fields.append(draw.trait("Vary", "trait", menu, asked.trait))
        if question == "sweep":
            fields.append(draw.trait("And also", "second", menu, asked.second, "Nothing else"))
        if question in ("sweep", "balance", "what_matters"):
            fields.append(draw.select("For the side", "side", sides, asked.side))
        if question == "what_matters":
            fields.append(draw.select("Try", "of", _OF, asked.of))
        if question == "balance":
            fields.append(draw.number(_NUMBERS["percent"][0], "percent", asked.percent))
        questions = draw.segments(
            "Question", "question", {"forecast": "Is it fair?", asked.mode: "What if?"}, question, True
        )
        offered = {key: text for key, text in WHAT_IFS.items() if key != "compare" or scenario.units}
        modes = draw.segments("Kind of what if", "question", offered, question) if question in WHAT_IFS else None
        asking = macros("common").block("emc-asking", fields) if fields else None
        self._controls.show(questions=questions, modes=modes, asking=asking)
        self._draw_basis()

    def _what_if_controls(self) -> list[Markup]:
        """The slider, and a button to keep its value if that is new and allowed."""
        draw, asked, scenario = macros("forecast"), self._asked, self.scenario
        trait = traits.find(scenario, asked.what_if)
        values, written = trait.usual(scenario), trait.value(scenario)
        shown = written if asked.supposed is None else asked.supposed
        slider = draw.slider(trait.words, [value_words(value) for value in values], values.index(shown))
        try:
            asked.supposing(scenario)
        except ScenarioError:
            return [slider]
        return [slider] if shown == written else [slider, draw.button("Keep it", "keep")]

    def _draw_basis(self) -> None:
        draw = macros("forecast")
        keys = ("runs", "seed", "max_ticks")
        numbers = [draw.number(_NUMBERS[key][0], key, getattr(self._asked, key), "automatic") for key in keys]
        answer, found = self._on_show, _result_of(self._on_show)
        self._basis.show(
            basis=forecast_html.basis(found) if found else None,
            enemy=draw.basis(ENEMY_ASSUMED) if isinstance(answer, Fairness) and answer.skilled else None,
            settings=draw.settings(numbers) if self.question != "matchups" else None,
        )

    def _show(self, answer: Answer | None, refusal: str = "") -> None:
        self._unfinished = False
        self._settle_on(answer, refusal)
        found = self.result
        where = f"from tick {found.state.tick}" if self._follows_battle and isinstance(found, Outlook) else ""
        named = self.battle.scenario if self._follows_battle else self.scenario
        self._show_idle(" · ".join(filter(None, (named.name, f"{named.rules} rules", where))) if named else "")

    def _settle_on(self, answer: Answer | None, refusal: str = "") -> None:
        self._estimate, self._settled = None, answer
        self.set_trait("result", _result_of(answer))
        self._draw_answer(answer, refusal)

    def _show_estimate(self, answer: Answer) -> None:
        self._estimate = answer
        self._draw_answer(answer)
        self._show_progress(self._share or 0)
        self._mark_stale(False)

    def _draw_answer(self, answer: Answer | None, refusal: str = "") -> None:
        if (found := _result_of(answer)) is None:
            self._words.show(macros("common").note(refusal, "warn") if refusal else None)
        else:
            paragraph = answer.paragraph(self._asked.seconds) if isinstance(answer, Fairness) else ""
            table = forecast_html.table(found)
            buttons = self._balance_buttons(found) if isinstance(found, Balance) and not self._estimate else None
            if table.count("<tr>") > 14 and not isinstance(found, Outlook):
                table = macros("forecast").numbers(table)
            self._words.show(forecast_html.headline(found, paragraph), buttons, table)
        self._draw_chart()
        self._draw_basis()

    def _balance_buttons(self, found: Balance) -> Markup | None:
        draw, buttons = macros("forecast"), []
        if found.hint:
            buttons.append(draw.button(f"Vary {found.hint.trait.phrase}", "hint", True))
        if found.scenario != self.scenario:
            label = f"Set {found.trait.phrase} to {value_words(found.value)}"
            buttons.append(draw.button(label, "apply", not found.hint))
        return Markup(macros("common").block("emc-row", buttons)) if buttons else None

    def _draw_chart(self) -> None:
        found, asked, views, chart = _result_of(self._on_show), self._asked, None, ""
        if isinstance(found, Outlook):
            charts = {key: text for key, text in _CHARTS.items() if found.state.armies or key in ("health", "length")}
            chart = asked.chart if asked.chart in charts else "health"
            views = macros("forecast").segments("Chart", "chart", charts, chart)
        elif isinstance(found, Matchups):
            chart = asked.measure
            views = macros("forecast").segments("Measure", "measure", _MEASURES, chart)
        self._views.show(views)
        self._chart.layout.display = None if found else "none"
        if found:
            self._chart.figure = forecast_charts.figure(found, chart)

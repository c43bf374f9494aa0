import random
import time

import pytest

import exalted_mc as mc
from exalted_mc.widgets.forecaster import QUESTIONS
from exalted_mc.widgets.toolkit.base import LOCK
from tests.analysis.studies.test_studies import ARMORED, TWINS, with_mob
from tests.widgets.using import text, use


@pytest.fixture
def widget(caplog):
    widget = mc.Forecaster(with_mob(magnitude=5))
    widget._basis.handlers["number"]("runs", "400")
    yield widget
    widget.close()
    assert not caplog.get_records("call")


def choose(widget, key, value):
    widget._controls.handlers["set"](key, value)
    return widget.wait()


def test_it_answers_every_question(widget):
    kinds = [type(choose(widget, "question", question)).__name__ for question in QUESTIONS]
    assert kinds == ["Outlook", "Outlook", "Sweep", "Balance", "Sensitivity", "Comparison", "Matchups"]


def test_it_follows_its_scenario_and_the_slider(widget):
    widget.scenario = TWINS
    assert widget.wait().wins == mc.forecast(TWINS, runs=400, seed=1).wins
    choose(widget, "question", "what_if")
    choose(widget, "what_if", "Mob.drill")
    widget._controls.handlers["slide"]("4")
    assert widget.wait().wins == mc.forecast(with_mob(drill=4), runs=400, seed=1).wins
    assert widget.scenario == TWINS
    widget._controls.handlers["keep"]()
    assert widget.scenario == with_mob(drill=4)


def test_a_balance_can_be_applied(widget):
    choose(widget, "question", "balance")
    assert "Set the Magnitude of Mob to 3" in widget._words.html
    widget._words.handlers["apply"]()
    assert (widget.scenario, widget.question) == (TWINS, "forecast")


def test_a_balance_from_before_is_refused_with_the_reason(widget):
    choose(widget, "question", "balance")
    with LOCK:  # so that no new answer comes
        widget.scenario = changed = widget.scenario.replace(name="Another")
        widget._words.handlers["apply"]()
        assert widget.scenario == changed
        assert "nothing was changed" in widget._overlay.html


def test_a_balance_that_falls_short_offers_its_hint(widget):
    choose(widget, "question", "balance")
    assert not choose(widget, "trait", "St. Ives.morale").reached
    assert "Vary the Magnitude of St. Ives" in widget._words.html
    widget._words.handlers["hint"]()
    assert widget.wait().scenario.units[0].magnitude == 5


@pytest.mark.parametrize(
    ("scenario", "path", "forbidden", "allowed", "message"),
    [
        (ARMORED, "Knight.soak", "0", "4", "is part of soak"),
        (with_mob(drill=1).replace(rules="standard"), "Mob.formation", "3", "1", "needs Drill 2"),
    ],
)
def test_a_forbidden_value_is_refused_alone(widget, scenario, path, forbidden, allowed, message):
    widget._basis.handlers["number"]("runs", "5")
    widget.scenario = scenario
    choose(widget, "question", "what_if")
    choose(widget, "what_if", path)
    widget._controls.handlers["slide"](forbidden)
    assert widget.wait() is None
    assert message in widget._words.html
    assert "Keep it" not in widget._controls.html
    for question in ("sweep", "balance", "what_matters", "matchups"):
        assert choose(widget, "question", question) is not None
    choose(widget, "question", "what_if")
    widget._controls.handlers["slide"](allowed)
    assert widget.wait() is not None
    assert "Keep it" in widget._controls.html
    assert widget.scenario == scenario


def test_it_follows_a_battle_until_closed(widget):
    widget.battle = battle = mc.Battle(TWINS, seed=1)
    battle.withdraw("Mob")
    assert widget.wait().wins == {"Red": 1, "Blue": 0}
    assert choose(widget, "start", "start").wins["Red"] < 0.5
    widget.close()
    assert not battle.journal._subscribers


def test_cancelling_stops_the_work_and_keeps_the_last_answer(widget):
    before = widget.wait()
    with LOCK:  # so that no estimate arrives
        widget._basis.handlers["number"]("runs", "10000000")
        assert "Cancel" in widget._progress.html
        widget._progress.handlers["cancel"]()
    assert widget.wait() is before
    assert "Cancelled" in widget._progress.html


@pytest.mark.parametrize(
    ("scenario", "message"), [(mc.Scenario(), "nobody in it"), (with_mob(side="Red"), "Add an enemy")]
)
def test_armies_that_cannot_fight_are_explained(widget, scenario, message):
    widget.scenario = scenario
    for question in QUESTIONS:
        assert choose(widget, "question", question) is None
        assert message in widget._words.html


def test_mistakes_lose_nothing(widget):
    before = widget.wait()
    widget._basis.handlers["number"]("runs", "0")
    assert "Runs must be a whole number from 1" in widget._overlay.html
    for name, value in (("scenario", "ford"), ("battle", TWINS), ("question", "swep")):
        with pytest.raises(mc.ExaltedError):
            setattr(widget, name, value)
    with pytest.raises(mc.ExaltedError, match="needs a Scenario"):
        mc.Forecaster("ford")
    assert widget.wait() is before


def test_is_it_fair_comes_first_and_what_if_holds_the_rest(widget):
    found = widget.wait()
    assert "No: it favours Blue." in widget._words.html
    assert "if the enemy plays carelessly" in widget._words.html
    assert "Balance" not in widget._controls.html
    widget._controls.handlers["number"]("seconds", "30")
    assert "an action takes 30 seconds" in widget._words.html
    assert widget.wait() is found
    widget.question = "what_matters"
    assert "Balance" in widget._controls.html
    assert choose(widget, "of", "units").table.unit.tolist() == ["St. Ives"]


def next_estimate(widget, after=None):
    deadline = time.monotonic() + 60
    while widget._estimate in (None, after):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return widget._estimate


@pytest.mark.parametrize("tactic", ["attack", "ambush"], ids=["tables", "engine"])
def test_an_estimate_narrows_and_is_kept_on_stopping(widget, tactic):
    before = widget.wait()
    widget._basis.handlers["number"]("runs", "10000000")
    widget.scenario = scenario = with_mob(tactic=tactic)
    first = next_estimate(widget)
    assert next_estimate(widget, first).outlook.runs > first.outlook.runs
    with LOCK:
        assert widget.result is before
        assert "Stop" in widget._progress.html
        widget.cancel()
    kept = widget.wait()
    assert "Stopped early" in widget._progress.html
    assert kept.wins == mc.forecast(scenario, runs=kept.runs, seed=1, progress=False).wins
    widget.resume()
    assert widget._share is not None


def test_too_long_a_study_is_refused_before_any_rough_answer(widget, monkeypatch):
    widget.question = "sweep"
    widget.wait()
    monkeypatch.setattr(widget, "_show_estimate", None)
    widget._basis.handlers["number"]("runs", "10000000")
    assert widget.wait() is None
    assert "more than the limit" in widget._words.html


def test_a_study_that_is_stopped_keeps_its_rough_answer(widget):
    widget._basis.handlers["number"]("runs", "1000000")
    widget.question = "balance"
    next_estimate(widget)
    widget.cancel()
    assert widget.wait().value == 3
    widget._words.handlers["apply"]()
    assert widget.scenario == TWINS


@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_clicked_the_answer_is_to_the_question_on_show(widget, seed):
    r, controls = random.Random(seed), widget._controls.handlers
    clicks = [
        lambda: controls["set"]("question", r.choice(QUESTIONS)),
        lambda: controls["set"]("side", r.choice(["Red", "Blue"])),
        lambda: controls["number"]("seconds", str(r.randint(1, 99))),
        lambda: widget._views.handlers["set"]("chart", "length"),
        lambda: setattr(widget, "scenario", with_mob(magnitude=r.randint(2, 4))),
        widget.cancel,
        widget.resume,
    ]
    widget._basis.handlers["number"]("runs", "4000")
    for _ in range(25):
        with LOCK:
            r.choice(clicks)()
        time.sleep(r.choice([0, 0.07]))
    widget.question = "forecast"
    widget.resume()
    assert widget.wait().wins == mc.forecast(widget.scenario, runs=4000, seed=1).wins
    assert f"For {widget._asked.side} it is" in widget._words.html


def test_goals_and_warnings_hide_nothing_that_follows_them(widget):
    hero = mc.Solo(
        name="Fern", side=TWINS.units[0].side, charms=[mc.Charm(name="Sun Cut", type="supplemental", dice=1)]
    )
    widget.scenario = TWINS.replace(solos=[hero], goals=[{"side": hero.side, "hold_until": 5}])
    widget.wait()
    assert all(words in text(widget) for words in ("Hold until tick 5", "Survives", "Never used", "400"))


def test_the_leftmost_panel_of_each_row_has_the_scale():
    lone, other = TWINS.units
    uneven = TWINS.replace(units=[lone, other, other.replace(name="More")])
    layout = mc.forecast(uneven, runs=10, seed=1).plot("magnitude").layout
    assert [axis.showticklabels for axis in (layout.yaxis, layout.yaxis2, layout.yaxis3)] == [True, False, True]


def test_a_gate_can_be_made_stronger_or_weaker(widget):
    widget.scenario = TWINS.replace(conditions=[{"name": "Gate", "inside": [], "hull": {"health_levels": 12}}])
    widget._basis.handlers["number"]("runs", "2")
    choose(widget, "question", "what_if")
    use(widget, "What if", "Gate.hull.health_levels")
    widget._controls.handlers["slide"]("0")
    widget._controls.handlers["keep"]()
    assert widget.scenario.conditions[0].hull.health_levels < 12

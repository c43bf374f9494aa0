"""Advice on the battle screen never holds up a click, and is on show only while it holds."""

import random
from contextlib import suppress
from threading import Event

import pytest

import exalted_mc as mc
from exalted_mc.analysis.advice import advise
from tests.analysis.test_advice import two_foes
from tests.widgets.using import screen_of, select, send, text, use


@pytest.fixture
def screen(monkeypatch):
    monkeypatch.setattr(advise, "usual_runs", lambda *_: 12)
    stepper = mc.BattleStepper(two_foes())
    yield screen_of(stepper)
    stepper.close()


def ask(screen):
    use(screen, "Advice for Fern")
    screen.advice_job.join()


def test_one_click_takes_an_advised_order(screen):
    ask(screen)
    assert "as now" in text(screen, ".emc-advice")
    use(screen, "Take Attack Wasp")
    assert screen.battle.plan.action_of("Fern") == mc.Attack("Wasp")
    assert not select(screen, ".emc-advice")


def test_a_late_click_on_stale_advice_gives_no_order(screen):
    ask(screen)
    screen.battle.damage("Wasp", 1)
    assert not select(screen, ".emc-advice")
    send(screen._orders, "advised", "Fern", "Attack Wasp")
    assert "has changed since that advice" in text(screen, ".emc-banner")
    assert not screen.battle.plan.actions


def test_clicks_are_served_while_it_works_and_a_step_stops_it(screen, monkeypatch):
    began, plans = Event(), []

    def endless(state, plan, name, seed, heartbeat):
        plans.append(plan)
        began.set()
        while True:
            heartbeat()

    monkeypatch.setattr(advise, "weigh_orders", endless)
    use(screen, "Advice for Fern")
    assert began.wait(30)
    began.clear()
    use(screen, "Stunt 2")
    assert began.wait(30)
    assert "Weighing" in text(screen, ".emc-advice")
    assert plans[1].action_of("Fern").stunt == 2  # it was asked afresh
    began.clear()
    screen.battle.damage("Wasp", 1)
    assert began.wait(30)  # and so it is after an edit
    use(screen, "Step")
    screen.advice_job.join()
    assert screen.battle.tick == 1
    assert not select(screen, ".emc-advice")


def test_it_is_weighed_again_for_anothers_choice_and_closed_by_her_own(screen):
    ask(screen)
    screen.battle.defend("Ox", dv=3)
    screen.advice_job.join()
    assert select(screen, ".emc-advice button")
    use(screen, "Stunt 2")
    assert not select(screen, ".emc-advice")


def test_under_random_use_any_advice_on_show_is_for_the_battle_as_it_stands(screen, monkeypatch):
    r, battle, asked_at, shown, real = random.Random(1), screen.battle, [], 0, advise.weigh_orders

    def weigh(state, plan, *args, **keys):
        asked_at.append((state, plan))
        return real(state, plan, *args, **keys)

    monkeypatch.setattr(advise, "weigh_orders", weigh)
    changes = (
        battle.undo,
        battle.redo,
        lambda: battle.defend("Ox", dv=r.randint(1, 3)),
        lambda: battle.edit("Ox", melee=r.randint(1, 5)),
    )
    for _ in range(20):
        if not select(screen, ".emc-advice") and r.random() < 0.4:
            ask(screen)
        else:
            with suppress(mc.ExaltedError):
                r.choice(changes)()
            screen.advice_job.join()
        if select(screen, ".emc-advice button"):
            shown += 1
            assert (battle.state, battle.plan) == asked_at[-1]
    assert 0 < shown < 20

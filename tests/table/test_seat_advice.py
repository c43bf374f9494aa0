"""A seat's advice: taking it, turning it off, and what it may cost. test_seat_secrets.py has what it may know."""

import threading

import pytest

import exalted_mc as mc
from exalted_mc import limits
from exalted_mc.analysis.advice import advise
from exalted_mc.analysis.wording import order_words
from exalted_mc.battle.choices import orders_of
from tests.table.kit import Player, duel, settle, wait_for_advice


@pytest.fixture
def endless(monkeypatch):
    """Advice that goes on until it is stopped. This gives the threads that it has run on, and a sign that it began."""
    threads, began = [], threading.Event()

    def weigh(state, plan, name, seed, runs=None, heartbeat=tuple):
        threads.append(threading.current_thread())
        began.set()
        while True:
            heartbeat()

    monkeypatch.setattr(advise, "weigh_orders", weigh)
    return threads, began


def test_a_player_takes_an_advised_order():
    ana = Player(table := mc.LiveTable(duel()), "Ana")
    assert "Advice for Moss" not in ana.labels()
    assert "not one of your choices" in ana.send("emc-orders", "advise", "Ogre")
    ana.use("Advice for Fern")
    wait_for_advice(table)
    assert len(ana.select(".emc-advice button")) == 4
    other = next(node["aria-label"] for _, node in ana.select(".emc-advice button") if "as now" not in node.text)
    assert ana.use(other) == ""
    assert [f"Take {order_words(order)}" for order in orders_of(table.battle.plan, "Fern")] == [other]
    assert not ana.select(".emc-advice")


@pytest.mark.parametrize(("key", "value"), [("advice", False), ("enemy_sheets", "rough"), ("enemy_sheets", "seen")])
def test_the_storyteller_turns_it_off_even_while_it_is_at_work(key, value, endless):
    ana = Player(table := mc.LiveTable(duel()), "Ana")
    ana.use("Advice for Fern")
    assert endless[1].wait(30)
    setattr(table, key, value)
    wait_for_advice(table)
    assert not ana.select(".emc-advice")
    assert "not one of your choices" in ana.send("emc-orders", "advise", "Fern")
    again = mc.LiveTable(table.battle, **table.settings)
    assert "Advice for Fern" not in Player(again, "Ana").labels()


@pytest.mark.parametrize("stop", ["close", "leave"])
def test_however_many_ask_one_is_worked_on_and_pages_are_still_served(stop, endless):
    table = mc.LiveTable(duel())
    ana, ben = Player(table, "Ana"), Player(table, "Ben")
    ana.use("Advice for Fern")
    assert endless[1].wait(30)
    for _ in range(11):
        assert ben.use("Advice for Moss") == ""
    assert "Weighing" in ben.text("orders")
    assert len(endless[0]) == len(table._play.questions._waiting) == 1
    if stop == "close":
        table.close()
    else:
        ben.leave()
        ana.leave()
    endless[0][0].join(30)
    assert not endless[0][0].is_alive()


def test_a_question_that_takes_too_long_is_given_up(endless, monkeypatch):
    monkeypatch.setattr(limits, "SEAT_ADVICE_SECONDS", 0.05)
    ana = Player(table := mc.LiveTable(duel()), "Ana")
    ana.use("Advice for Fern")
    wait_for_advice(table)
    assert "takes too long to weigh" in ana.text("orders")


def test_a_secret_enemy_changes_neither_the_advice_nor_whether_it_stays(monkeypatch):
    real, served = advise.weigh_orders, threading.Event()
    # A quick answer would otherwise race the page that says it is being weighed.
    monkeypatch.setattr(advise, "weigh_orders", lambda *args, **keys: served.wait(30) and real(*args, **keys))
    knight = mc.Solo(name="Knight", side="Wild", secret=True, melee=20, strength=20, first_tick=1)
    received = []
    for others in ((), (knight,)):
        ana = Player(table := mc.LiveTable(duel(*others, ogre={"health_levels": 2})), "Ana")
        served.clear()
        ana.send(*ana.call_for("Advice for Fern"), id="ask")
        settle(table)
        served.set()
        wait_for_advice(table)
        if others:
            table.battle.edit("Knight", melee=25)
            table.battle.order("Knight", mc.Inactive())
            settle(table)
        assert len(ana.select(".emc-advice button")) == 4
        received.append(ana.received)
    assert received[0] == received[1]


def test_a_rough_answer_stands_when_the_full_one_takes_too_long(monkeypatch):
    real = advise.weigh_orders

    def weigh(state, plan, name, seed, runs=None, heartbeat=tuple):
        if not runs:
            monkeypatch.setattr(limits, "SEAT_ADVICE_SECONDS", -1)
        return real(state, plan, name, seed, runs, heartbeat)

    monkeypatch.setattr(advise, "weigh_orders", weigh)
    ana = Player(table := mc.LiveTable(duel(fern={"position": (0, 0)}, ogre={"position": (1, 0)})), "Ana")
    ana.use("Advice for Fern")
    wait_for_advice(table)
    assert len(ana.select(".emc-advice button")) == 4
    assert "no time for more than 8 runs" in ana.text("orders")

"""A Storyteller and two players use a siege at random, with real dice."""

import json
import random

import ipywidgets
import pytest

import exalted_mc as mc
from exalted_mc import limits
from exalted_mc.table.live_table import table_of
from tests.table.kit import Player, any_value, settle
from tests.widgets.using import label_of, pages, select, send, text, use

SEEDS, STEPS = 2, 80
LEFT_ALONE = {"advise", "run", "play", "report", "survivors", "invite", "save", "look", "show"}
NEVER_SAID = ("Nobody here is named", "not one of your choices", "has a fault")


@pytest.fixture(autouse=True)
def quick_fingers(monkeypatch):
    monkeypatch.setattr(limits, "SEAT_MESSAGES_AT_ONCE", 10_000)
    yield
    ipywidgets.Widget.close_all()


def siege_with_the_circle(rules):
    siege, circle = mc.example("siege"), mc.example("circle")
    militia = circle.units[0].replace(side="Town", position=(60, -60))
    heroes = [one.replace(side="Town", position=(-60, 40 * n)) for n, one in enumerate(circle.solos[:2])]
    return siege.replace(rules=rules, units=[*siege.units, militia], solos=heroes)


def is_quick(node):
    return json.loads(node["data-do"])[0] not in LEFT_ALONE and not node.has_attr("disabled")


def storyteller_acts(stepper, r):
    within = "dialog" if select(stepper, "dialog") else ""
    if r.random() < 0.5:
        onward = "Award 2" if select(stepper, ".emc-asked") else "Roll for me" if stepper.battle.pending else "Step"
        use(stepper, "Close" if within else onward)
        return
    found = [(panel, node) for panel, page in pages(stepper) for node in page.select(f"{within} [data-do]")]
    found = [(panel, node) for panel, node in found if is_quick(node) and node.name != "dialog"]
    in_play = [(panel, node) for panel, node in found if {"emc-orders", "emc-rolls"} & set(panel._dom_classes)]
    panel, node = r.choice(in_play if in_play and r.random() < 0.6 else found)
    call = *json.loads(node["data-do"]), *any_value(node, r)
    send(panel, *call)
    said = text(stepper, "[role=alert]")
    assert node.name != "button" or not any(words in said for words in NEVER_SAID), call


def player_acts(player, r):
    within = "emc-overlay" if player.select("dialog") else "emc-orders" if r.random() < 0.8 else None
    found = player.select("[data-do]", within) or player.select("[data-do]")
    if not (found := [each for each in found if is_quick(each[1])]):
        return
    panel, node = r.choice(found)
    words, value = json.loads(node["data-do"]), any_value(node, r)
    before = player.text("orders"), player.table.battle.plan, str(player.select(".emc-order"))
    said = player.send(panel, *words, *value)
    assert not any(each in said for each in NEVER_SAID), (words, value)
    if words[0] == "stunt" and not said:
        assert value[0]["words"] in [stunt.words for stunt in player.table.stunts]
    chosen = node.name == "select" and node.select_one("option[selected]")
    if words[0] in ("kind", "form") and chosen and value != [chosen.get("value", chosen.text)] and not said:
        after = player.text("orders"), player.table.battle.plan, str(player.select(".emc-order"))
        assert panel != "emc-orders" or after != before, (label_of(node), value)


def meters(rows):
    return {row["aria-label"]: [each.text for each in row.select(".emc-unit-line .emc-meter")] for row in rows}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_choice_is_ignored_no_button_is_void_and_every_screen_has_the_same_numbers(seed):
    r, scenario = random.Random(seed), siege_with_the_circle(("standard", "streamlined")[seed % 2])
    stepper = mc.BattleStepper(mc.Battle(scenario, seed=seed, manual=True, manual_kinds={"attack"}))
    use(stepper, "Invite players")
    use(stepper, "Close")
    table = table_of(stepper.battle)
    table.seats = {"Ana": ["Kestrel Vane", "Bridge Militia"], "Ben": ["Quiet Marten", "Ilvane the Reader"]}
    players = [Player(table, name) for name in table.seats]
    for _ in range(STEPS):
        player = r.choice(players)
        storyteller_acts(stepper, r) if r.random() < 0.5 else player_acts(player, r)
        settle(table)
        hers, his = meters(select(stepper, ".emc-unit")), meters(row for _, row in player.select(".emc-unit"))
        assert his
        assert his.items() <= hers.items()

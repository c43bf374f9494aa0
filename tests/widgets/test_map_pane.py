import re

import pytest

import exalted_mc as mc
from exalted_mc.panes.base import Scene
from exalted_mc.panes.map_pane import MapPane
from exalted_mc.views import battlefield
from exalted_mc.views.timeline import Timeline
from exalted_mc.widgets.toolkit.panel import MapPanel
from tests.widgets.using import select, send, text, use


def army(name, side, position, **keys):
    return mc.Unit(name=name, side=side, position=position, magnitude=3, drill=3, tactic="hold", first_tick=0, **keys)


FIELD = mc.Scenario(
    rules="standard",
    units=[
        army("Bows", "Realm", (0, 0), ranged_attack=2, ammunition=1, facing=11.899999999999999),
        army("Pikes", "Realm", (300, 0), formation="close", commander={"name": "Vesh", "glyph": "☀"}),
        army("Mob", "Rebels", (0, 150)),
    ],
)


class Map:
    """A pane alone, redrawn after each call as the stepper redraws it."""

    def __init__(self, scenario=FIELD):
        self.battle = mc.Battle(scenario, seed=1)
        self.pane = MapPane(lambda css_class, **handlers: MapPanel(handlers, css_class), lambda: self.battle)

    def drawn(self, back=0):
        pages = Timeline(self.battle.journal.frame.entry).pages
        self.pane.draw(Scene(self.battle, pages, pages[: len(pages) - back]))
        return self.pane.widget

    def send(self, *call):
        send(self.drawn(), *call)

    def token(self, name):
        return select(self.drawn(), f'.emc-piece[data-key="{name}"]')[0]

    def orders(self):
        return [order for _, order in (*self.battle.plan.free, *self.battle.plan.actions)]

    def arrows(self):
        found = select(self.drawn(), ".emc-arrow")
        return [(each["data-kind"], each["data-from"], each.get("data-to") or each["data-place"]) for each in found]


@pytest.fixture
def table():
    return Map()


def test_a_drag_replaces_the_earlier_move_or_charge_and_is_one_undo(table):
    table.send("mode", "charge")
    table.send("drop", "Pikes", [300, 600], None)
    assert table.orders() == [mc.Charge((300, 600))]
    table.send("mode", "move")
    table.send("drop", "Pikes", [5, 140], "Mob")
    assert table.orders() == [mc.Move("Mob")]
    table.send("mode", "charge")
    table.send("drop", "Pikes", [300, 50], None)
    assert table.arrows() == [("charge", "Pikes", "300.0 50.0")]
    assert table.orders() == [mc.Charge((300, 50))]
    table.battle.undo()
    assert table.orders() == [mc.Move("Mob")]


def test_a_move_keeps_the_units_attack(table):
    table.battle.order("Bows", mc.Attack("Mob"))
    table.send("drop", "Bows", [0, 20], None)
    assert table.arrows() == [("move", "Bows", "0.0 20.0"), ("attack", "Bows", "Mob")]


def test_an_attack_by_tactic_has_an_arrow_until_an_order_takes_its_place(table):
    table.battle.edit("Bows", tactic="attack")
    assert table.arrows() == [("attack", "Bows", "Mob")]
    table.battle.order("Bows", mc.Guard())
    assert table.arrows() == []


def test_an_attack_that_has_become_illegal_has_no_arrow(table):
    table.battle.order("Bows", mc.Attack("Mob"))
    table.battle.edit("Mob", position=(50_000, 0))
    assert table.arrows() == []


def test_turning_goes_by_whole_degrees_and_leaves_one_order(table):
    for degrees in (45, 45, 45, -45):
        table.send("turn", "Bows", degrees)
    assert table.orders() == [mc.Turn(102)]
    assert "Faces 12°, and will turn to 102°" in table.token("Bows")["title"]
    for degrees in (-45, -45):
        table.send("turn", "Bows", degrees)
    assert table.orders() == []
    assert not re.search(r"\d\.\d{4}", table.drawn().html)


def test_a_refusal_stays_on_the_map_until_the_battle_moves_on_and_costs_no_order(table):
    table.battle.edit("Mob", next_tick=4)
    table.send("drop", "Mob", [0, 100], None)
    table.send("mode", "charge")
    table.send("drop", "Mob", [0, 50], None)
    assert "Mob next acts on tick 4" in text(table.drawn(), '.emc-refusal[data-beside="Mob"]')
    assert table.orders() == [mc.Move((0, 100))]
    table.battle.step()
    assert not select(table.drawn(), ".emc-refusal")


def test_a_token_knows_its_walk_and_its_charge():
    token = Map(mc.Scenario(rules="personal", solos=[mc.Solo(name="A", side="A", dexterity=3, position=(0, 0))])).token(
        "A"
    )
    assert (token["data-move"], token["data-charge"]) == ("3", "9")  # Dexterity, and 6 more


def test_the_last_volley_leaves_an_arrow_and_takes_the_range_ring(table):
    assert table.token("Bows").select(".emc-range")
    table.battle.order("Bows", mc.Attack("Mob"))
    table.battle.step()
    assert table.arrows() == [("struck", "Bows", "Mob")]
    assert not table.token("Bows").select(".emc-range")


def test_a_token_shows_size_formation_health_turn_and_heroes(table):
    table.battle.edit("Pikes", magnitude=4, health=2, next_tick=3)
    pikes, mob = table.token("Pikes"), table.token("Mob")
    assert int(pikes["data-half"]) > int(mob["data-half"])
    assert [each.select_one("[data-formation]")["data-formation"] for each in (pikes, mob)] == ["close", "relaxed"]
    assert pikes.select_one(".emc-failing")["stroke-dasharray"] == "29 100"  # 2 of 7
    assert ["emc-due" in each["class"] for each in (pikes, mob)] == [False, True]
    assert pikes.select_one(".emc-hero").text == "☀"


def test_a_melee_marks_both_tokens(table):
    table.battle.edit("Pikes", position=(10, 150))
    table.battle.order("Pikes", mc.Attack("Mob"))
    table.battle.step()
    assert [bool(table.token(name).select(".emc-swords")) for name in ("Bows", "Pikes", "Mob")] == [False, True, True]
    assert len(select(table.drawn(), ".emc-melee")) == 1


def test_only_the_token_that_changed_is_a_new_part(table):
    before = battlefield.layers(table.battle.state, table.battle.plan)
    table.battle.edit("Mob", position=(900, 900))
    after = battlefield.layers(table.battle.state, table.battle.plan)
    assert [key for key in after if after[key] != before[key]] == ["piece Mob"]


def test_a_newcomer_is_placed_clear_of_everyone_and_beside_a_friend():
    table = Map(FIELD.replace(units=[*FIELD.units, army("Late", "Rebels", None)]))
    use(table.drawn(), "Place Late")
    assert table.battle["Late"].position == (0, 75)  # three reaches of 25 yards south of the Mob


def test_looking_back_offers_no_drag_and_shows_no_orders(table):
    table.battle.step()
    table.send("drop", "Mob", [0, 100], None)
    past = table.drawn(back=1)
    assert select(past, ".emc-ground")[0]["data-mode"] == ""
    assert not select(past, "[data-do], .emc-arrow")


def test_names_stay_text():
    name = '"><img src=x>'
    drawn = Map(FIELD.replace(units=[army(name, name, (0, 0))], sides=[{"name": name, "glyph": "<a>"}])).drawn()
    assert not select(drawn, "img, a")
    assert text(drawn, ".emc-name") == name

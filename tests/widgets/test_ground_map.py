"""The ground on the battle's map, and the editor under Armies."""

import random

import pytest
import shapely

import exalted_mc as mc
from exalted_mc.analysis.odds.preview import preview
from exalted_mc.widgets.workbench.armies import Armies
from tests.files.test_backgrounds import picture
from tests.widgets.test_map_pane import Map, army
from tests.widgets.using import select, send, text, upload, use

KINDS = ["river", "ford", "wall", "gate", "hill", "woods", "marsh", None]


def box(left, bottom, right, top):
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


LAWN = mc.Scenario(rules="standard", units=[army("Rams", "Realm", (-30, 0)), army("Guard", "Town", (150, 0))])
TOWN = LAWN.replace(
    conditions=[
        {"name": "Wall", "kind": "wall", "area": box(-5, -200, 5, 100)},
        {"name": "Gate", "kind": "gate", "area": box(-8, -10, 8, 10), "hull": {"health_levels": 12}},
        {"name": "Keep", "area": box(200, -20, 240, 20), "to_tick": 0},
        {"name": "River", "kind": "river", "area": box(-900, -50_000, -860, 50_000)},
    ],
    goals=[{"side": "Realm", "reach": "Keep"}],
)


def places(listed):
    return [tuple(map(float, pair.split(","))) for pair in listed.split()]


def test_a_gate_shows_its_hull_until_it_is_broken_and_lapsed_ground_is_faint():
    table = Map(TOWN)
    table.battle.damage("Gate", 5)
    assert text(table.drawn(), ".emc-blocks[data-key=Gate]") == "Gate 7 levels left"
    assert not select(table.drawn(), ".emc-lapsed")
    table.battle.damage("Gate", 7)
    table.battle.step()
    assert text(table.drawn(), "[data-key=Gate]:not(.emc-blocks)") == "Gate open"
    assert text(table.drawn(), ".emc-lapsed.emc-aim") == "Keep ended"


def test_a_drop_beyond_a_wall_with_no_way_round_stands_with_a_warning():
    table = Map(LAWN.replace(conditions=[{"name": "Wall", "kind": "wall", "area": box(-5, -100_000, 5, 100_000)}]))
    table.send("drop", "Rams", [-60, 20], None)
    assert not select(table.drawn(), ".emc-refusal")
    table.send("drop", "Rams", [60, 20], None)
    assert text(table.drawn(), ".emc-refusal") == "There is no way past Wall, so Rams will stop short. ×"
    assert table.orders() == [mc.Move((60, 20))]


def test_a_move_toward_an_enemy_beyond_a_wall_is_warned_of_on_the_map_and_in_its_row():
    units = [mc.Unit(name=name, side=name, magnitude=2, position=(x, 0)) for name, x in (("West", -90), ("East", 90))]
    wall = {"name": "Wall", "kind": "wall", "area": box(-5, -100_000, 5, 100_000)}
    table = Map(mc.Scenario(units=units, conditions=[wall]))
    table.send("drop", "West", [90, 0], "East")
    assert text(table.drawn(), ".emc-refusal") == "There is no way past Wall, so West will stop short. ×"
    assert "no way past Wall" in preview(table.battle.state, table.battle.plan, "West").rest
    table.battle.step()
    assert any(event.text.endswith("but has no way past Wall.") for event in table.battle.journal.frame.entry.events)


def test_the_map_fits_a_goal_but_not_a_long_river():
    seen = places(select(Map(TOWN).drawn(), ".emc-terrain")[0]["data-places"])
    assert (240, 20) in seen
    assert max(abs(yards) for place in seen for yards in place) < 300


def test_an_arrow_goes_round_a_wall_and_ends_at_a_gate():
    table = Map(TOWN)
    table.send("drop", "Rams", [150, 0], "Guard")
    assert places(select(table.drawn(), ".emc-arrow")[0]["data-via"]) == [(-5.25, 100.25), (5.25, 100.25)]
    table.send("drop", "Rams", [0, 0], "Gate")
    table.battle.order("Rams", mc.Attack("Gate"))
    assert table.arrows() == [("move", "Rams", "-8.2 0.0"), ("attack", "Rams", "-8.2 0.0")]


def test_ground_is_edited_in_a_battle_and_each_edit_is_one_undo():
    table = Map(LAWN)
    assert not select(table.drawn(), "[data-draw]")
    table.send("mode", "place")
    table.send("add", "woods", [60, 0], 400)
    table.send("reshape", "Woods", box(0, 0, 50, 50))
    table.send("reshape", "Woods", [(0, 0), (50, 50), (50, 0), (0, 50)])
    assert "Woods would cross itself" in text(table.drawn(), ".emc-refusal")
    table.send("erase", "Woods")
    assert not table.battle.conditions
    table.battle.undo()
    assert list(table.battle.conditions[0].area) == box(0, 0, 50, 50)


def editor(scenario):
    armies = Armies(scenario)
    if select(armies, ".emc-opener[aria-expanded=false]"):
        use(armies, "Map and terrain")
    return armies, armies._map._map


@pytest.mark.parametrize(("barrier", "gap"), [("river", "ford"), ("wall", "gate")])
def test_a_new_ford_or_gate_lies_right_across_what_it_opens(barrier, gap):
    armies, panel = editor(LAWN)
    send(panel, "add", barrier, [-30, 0], 500)  # over the Rams, so it must go elsewhere
    send(panel, "add", gap, [-30, 0], 500)
    solid, hole = (shapely.Polygon(each.area) for each in armies.scenario.conditions)
    assert len(solid.difference(hole).geoms) == 2
    assert not solid.intersects(shapely.Point(-30, 0))


@pytest.mark.parametrize(
    ("call", "why"),
    [
        (("drop", "Rams", [0, 50], None), "leave Rams inside Wall"),
        (("reshape", "Wall", box(-50, -200, 5, 100)), "leave Rams inside Wall"),
        (("reshape", "Wall", [(0, 0), (5, 5)]), "at least three corners"),
        (("erase", "Keep"), "A goal leads to Keep"),
    ],
)
def test_a_refusal_is_on_the_map_and_loses_nothing(call, why):
    armies, panel = editor(TOWN)
    send(panel, *call)
    assert why in text(panel, ".emc-refusal")
    assert armies.scenario == TOWN


def test_names_stay_text():
    name = '"><img src=x>'
    _, panel = editor(LAWN.replace(conditions=[{"name": name, "area": box(0, 0, 9, 9)}]))
    send(panel, "choose", name)
    assert not select(panel, "img")
    assert text(panel, ".emc-area-name") == name


def test_the_picture_is_sent_once_and_a_wrong_scale_loses_nothing():
    armies, panel = editor(LAWN)
    upload(armies, "Add a background picture", "valley.png", picture())
    assert armies.scenario.background.image in panel.image
    changes = []
    panel.observe(changes.append, "image")
    use(armies, "Yards across", "1200")
    use(armies, "Yards north", "-40")
    use(armies, "Yards across", "0")
    assert "must be at least 1" in text(armies, ".emc-banner")
    assert select(panel, ".emc-terrain")[0]["data-picture"] == "60.0 -40.0 1200.0"
    assert not changes
    assert "base64" not in panel.html


@pytest.mark.parametrize("seed", range(3))
def test_after_any_use_the_map_shows_the_scenario_and_it_can_be_fought(seed):
    pick = random.Random(seed)
    start = LAWN.replace(units=[*LAWN.units, army("Late", "Town", None, arrives=5)])
    armies, panel = editor(start)

    def spot():
        return [pick.randint(-200, 200), pick.randint(-200, 200)]

    for _ in range(40):
        before, unit = armies.scenario, pick.choice(start.units).name
        calls = [("add", pick.choice(KINDS), spot(), 500), ("drop", unit, spot(), None)]
        calls.append(pick.choice([("place", unit), ("lift", unit), ("turn", unit, 45)]))
        for area in pick.sample(before.conditions, min(1, len(before.conditions))):
            corners, n, (east, north) = list(area.area), pick.randrange(len(area.area)), spot()
            calls += [
                pick.choice([("choose", area.name), ("erase", area.name)]),
                ("reshape", area.name, [(x + east, y + north) for x, y in corners]),
                ("reshape", area.name, corners[:n] + [spot()] * pick.randint(0, 1) + corners[n + pick.randint(0, 1) :]),
            ]
        send(panel, *pick.choice(calls))
        now = armies.scenario
        assert not select(armies, ".emc-banner")
        assert now == before or not select(panel, ".emc-refusal")
        areas = {node["data-key"]: tuple(places(node["data-corners"])) for node in select(panel, ".emc-area")}
        assert areas == {each.name: each.area for each in now.conditions}
        assert {node["data-key"] for node in select(panel, ".emc-piece")} == {u.name for u in now.units if u.position}
        mc.Battle(now)  # it refuses anyone who is in a wall
    while "Undo change" not in text(armies._tools, "[disabled]"):
        use(armies._tools, "Undo change")
    assert armies.scenario == start


def test_deleted_ground_says_how_to_have_it_back():
    armies = Armies(TOWN)
    send(armies._map._map, "erase", "Wall")
    assert "Wall is deleted. Undo change" in text(armies)
    use(armies, "Undo change")
    assert (armies.scenario, "is deleted" in text(armies)) == (TOWN, False)


def test_a_defender_is_placed_within_the_walls():
    siege = mc.example("siege")
    armies = Armies(siege.replace(solos=[*siege.solos, *(mc.Solo(name=name, side="Town") for name in "ABCD")]))
    for name in "ABCD":
        send(armies._map._map, "place", name)
    town = shapely.MultiPoint(siege.conditions[0].area).convex_hull
    places = [one.position for one in armies.scenario.solos[-4:]]
    assert all(town.contains(shapely.Point(place)) for place in places)
    assert len(set(places)) == 4
    wall = shapely.Polygon(siege.conditions[0].area)
    assert min(wall.distance(shapely.Point(place)) for place in places) > 10


def test_a_latecomer_is_placed_beside_its_own_side_and_outside_the_walls():
    siege = mc.example("siege")
    table = Map(siege.replace(units=[*siege.units, mc.Unit(name="Tower", side="Horde", magnitude=2)]))
    table.send("place", "Tower")
    assert table.battle["Tower"].position[0] < 0  # the town lies east of its gate, at 0


def test_a_ford_that_opens_a_wall_is_warned_of():
    siege = mc.example("siege")
    for west, is_warned in ((-50, False), (-5, True)):
        ford = mc.Condition(name="Ford", kind="ford", area=[[west, 90], [west + 30, 90], [west + 30, 120], [west, 120]])
        armies = Armies(siege.replace(conditions=[*siege.conditions, ford]))
        assert ("Ford lies across Town wall" in text(armies, ".emc-warn")) == is_warned

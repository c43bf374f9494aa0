"""The map's own work in the browser: fitting, zooming, laying out and dragging."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.browser.driver import settle, shoot
from tests.browser.table import Table

FIELD = """import exalted_mc as mc
battle = mc.Battle(mc.example("field"), seed=1)
battle.run(max_ticks={ticks})
mc.BattleStepper(battle)"""
DUEL = """import exalted_mc as mc
mc.BattleStepper(mc.Scenario(rules="standard", units=[
    mc.Unit(name="Lancers", side="Realm", magnitude=3, drill=3, tactic="hold", position=(0, 0), first_tick=0),
    mc.Unit(name="Mob", side="Rebels", magnitude=3, tactic="hold", position=(0, 900), first_tick=20),
]))"""


def open_map(visit, code, **options):
    page = visit.voila(visit.notebook(code), **options)
    expect(page.locator(".emc-scale span")).to_contain_text("yards")
    page.locator(".emc-map").evaluate("map => map.scrollIntoView({block: 'center'})")
    return page, Table(page)


def scale(page):
    return page.locator(".emc-ground").evaluate("map => Number(map.style.getPropertyValue('--scale'))")


def boxes(page, selector):
    return page.locator(selector).evaluate_all("nodes => nodes.map((node) => node.getBoundingClientRect().toJSON())")


def overlap(a, b):
    return (
        min(a["right"], b["right"]) > max(a["x"], b["x"]) + 1
        and min(a["bottom"], b["bottom"]) > max(a["y"], b["y"]) + 1
    )


def inside(a, b):
    return b["x"] <= a["x"] and a["right"] <= b["right"] and b["y"] <= a["y"] and a["bottom"] <= b["bottom"]


@pytest.mark.parametrize(("ticks", "width", "least_names"), [(1, 1440, 10), (15, 1440, 6), (15, 390, 4)])
def test_everyone_is_in_view_and_nothing_hides_anything(visit, ticks, width, least_names):
    page, _ = open_map(visit, FIELD.format(ticks=ticks), width=width, height=900, dark=width < 500)
    [whole], discs = boxes(page, ".emc-map"), boxes(page, ".emc-disc")
    names = boxes(page, ".emc-map .emc-name:not([data-crowded])")
    shoot(page, f"map-{ticks}-{width}", page.locator(".emc-map"))
    assert len(names) >= least_names
    assert all(inside(box, whole) for box in discs + names)
    assert not any(overlap(a, b) for a, b in combinations(discs + names, 2))
    assert not any(overlap(name, corner) for name in names for corner in boxes(page, ".emc-scale, .emc-map-key"))


def test_zoom_and_pan_by_wheel_button_and_key_outlast_a_redraw(visit):
    page, table = open_map(visit, DUEL)
    fitted, mob = scale(page), table.middle("Mob")
    page.mouse.move(*mob)
    page.mouse.wheel(0, -100)
    page.wait_for_function(
        "was => document.querySelector('.emc-ground').style.getPropertyValue('--scale') > was", arg=fitted
    )
    assert table.middle("Mob") == pytest.approx(mob, abs=1.5)  # it zooms about the pointer
    wheeled = scale(page)
    page.get_by_role("button", name="Zoom out").click()
    page.keyboard.press("-")
    assert scale(page) == pytest.approx(wheeled / 1.5**2)

    x, y = table.middle("Mob")
    page.mouse.move(x + 150, y)
    page.mouse.down()
    page.mouse.move(x + 190, y + 20)
    page.mouse.up()
    page.keyboard.press("ArrowLeft")
    assert table.middle("Mob") == pytest.approx((x + 40 + 50, y + 20), abs=1.5)

    table.drag("Lancers", by=(60, 0))
    expect(page.locator(".emc-arrow")).to_have_count(1)
    assert scale(page) == pytest.approx(wheeled / 1.5**2)
    page.keyboard.press("0")
    assert scale(page) == pytest.approx(fitted, rel=0.1)


def test_two_fingers_zoom(visit):
    page, _ = open_map(visit, DUEL, width=390, height=800)
    [whole], fitted = boxes(page, ".emc-map"), scale(page)
    x, y = whole["x"] + whole["width"] / 2, whole["y"] + whole["height"] / 2
    browser = page.context.new_cdp_session(page)
    for kind, gap in (("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", None)):
        fingers = [{"x": x - gap, "y": y}, {"x": x + gap, "y": y}] if gap else []
        browser.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    page.wait_for_function(
        "was => document.querySelector('.emc-ground').style.getPropertyValue('--scale') > 1.9 * was", arg=fitted
    )
    assert scale(page) == pytest.approx(2 * fitted, rel=0.02)


def test_a_charges_ring_a_drop_off_the_map_and_a_refusal(visit):
    page, table = open_map(visit, DUEL)
    page.locator(".emc-map").get_by_role("button", name="Charge").click()
    settle(page)
    (x, y), [whole] = table.middle("Lancers"), boxes(page, ".emc-map")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 90, y - 90, steps=3)
    walk = int(table.token("Lancers").get_attribute("data-move"))
    assert float(page.locator(".emc-stride").get_attribute("r")) == pytest.approx(4 * walk * scale(page))  # 2 + 6 for 2
    shoot(page, "map-dragging", page.locator(".emc-map"))
    page.mouse.move(whole["x"] - 30, y)
    page.mouse.up()
    settle(page)
    expect(page.locator(".emc-caption")).to_contain_text("off the map")
    expect(page.locator(".emc-arrow")).to_have_count(0)

    table.drag("Lancers", onto="Mob")
    expect(page.locator('.emc-arrow[data-kind="charge"][data-to="Mob"]')).to_have_count(1)
    table.drag("Mob", by=(80, 40))
    expect(page.locator(".emc-refusal")).to_contain_text("Mob next acts on tick 20")
    assert inside(*boxes(page, ".emc-refusal"), *boxes(page, ".emc-map"))
    shoot(page, "map-refusal", page.locator(".emc-map"))
    page.locator(".emc-refusal").get_by_role("button", name="Dismiss").click()
    expect(page.locator(".emc-refusal")).to_have_count(0)


def test_the_map_is_one_tab_stop_and_the_keys_do_the_rest(visit):
    page, table = open_map(visit, DUEL, dark=True)
    page.locator(".emc-ground").focus()
    for key in ("n", "n", "Shift+N", "Shift+ArrowUp", "Enter", "]"):
        page.keyboard.press(key)
    square = page.locator(".emc-scale span").inner_text().split()[0]
    expect(page.locator('.emc-arrow[data-from="Lancers"]')).to_have_attribute("data-place", f"0.0 {square}.0")
    expect(page.locator(".emc-turning")).to_have_count(1)
    expect(table.token("Lancers")).to_be_focused()
    page.keyboard.press("?")
    expect(page.locator(".emc-map details > div")).to_be_visible()
    shoot(page, "map-keys", page.locator(".emc-map"))
    page.keyboard.press("?")
    page.locator(".emc-ground").focus()
    page.keyboard.press("Tab")
    expect(page.locator(".emc-map :focus")).to_have_count(0)


def test_tokens_that_make_room_for_each_other_stay_on_their_own_side_of_a_wall(visit):
    cell = """import exalted_mc as mc
inside = [mc.Solo(name=f"Hero {n}", side="Town", position=(6 + n, n)) for n in range(4)]
far = mc.Solo(name="Foe", side="Horde", position=(-900, 0))
wall = mc.Condition(name="Wall", kind="wall", area=[(-5, -400), (5, -400), (5, 400), (-5, 400)])
mc.BattleStepper(mc.Scenario(solos=[*inside, far], conditions=[wall]))"""
    page, _ = open_map(visit, cell, width=1440, height=900)
    [wall, *_], heroes = boxes(page, "[data-key=Wall] path"), boxes(page, "[data-key^=Hero] .emc-disc")
    assert len(heroes) == 4
    assert all(hero["x"] + hero["width"] / 2 > wall["x"] + wall["width"] / 2 for hero in heroes)
    assert not any(
        overlap(a, b) and abs(a["x"] - b["x"]) + abs(a["y"] - b["y"]) < 20 for a, b in combinations(heroes, 2)
    )

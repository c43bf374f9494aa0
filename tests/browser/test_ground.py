"""Drawing the ground under Armies, and seeing it obeyed in the battle."""

from playwright.sync_api import expect

from tests.browser.driver import settle, shoot
from tests.browser.table import Table
from tests.browser.test_map import boxes, overlap

BENCH = """import exalted_mc as mc
mc.Workbench(mc.Scenario(rules="standard", units=[
    mc.Unit(name="Lancers", side="Realm", magnitude=3, drill=3, tactic="hold", position=(-150, 0), first_tick=0),
    mc.Unit(name="Mob", side="Rebels", magnitude=3, tactic="hold", position=(150, 0), first_tick=20),
]))"""


def corners(area):
    return [tuple(map(float, pair.split(","))) for pair in area.get_attribute("data-corners").split()]


def middle(node):
    box = node.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def test_a_wall_is_drawn_and_reshaped_and_a_unit_goes_round_it(visit):
    page = visit.voila(visit.notebook(BENCH))
    page.get_by_role("tab", name="Armies").click()
    page.get_by_role("button", name="Map and terrain").click()
    editor = page.locator(".emc-preparing")
    editor.get_by_role("button", name="Add wall").click()
    wall, square = editor.locator('.emc-area[data-key="Wall"]'), editor.locator(".emc-scale span")
    expect(wall.locator(".emc-area-name")).to_be_focused()
    (left, top), *others = corners(wall)

    press(page, "n", "Shift+ArrowUp", "Enter")
    assert corners(wall) == [(left, top + int(square.inner_text().split()[0])), *others]
    press(page, "n", "Enter")  # the middle of the next edge becomes a corner
    assert len(corners(wall)) == 5
    press(page, "Delete")
    drawn = corners(wall)
    assert len(drawn) == 4

    x, y = middle(wall.get_by_label("Corner 4 of Wall", exact=True))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 40, y - 150, steps=3)
    page.mouse.up()
    expect(editor.locator(".emc-refusal")).to_contain_text("Wall would cross itself")
    settle(page)
    assert corners(wall) == drawn
    assert middle(wall.get_by_label("Corner 4 of Wall", exact=True)) == (x, y)
    shoot(page, "ground-refused", editor)
    editor.get_by_role("button", name="Dismiss").click()
    expect(editor.locator(".emc-refusal")).to_have_count(0)

    editor.get_by_role("button", name="Add gate").click()
    gate = editor.locator('.emc-area[data-key="Gate"]')
    expect(gate.locator(".emc-area-name")).to_be_focused()
    assert not overlap(
        *boxes(page, '.emc-preparing :is([data-key="Wall"] .emc-area-name, [data-key="Gate"] .emc-halo)')
    )
    editor.get_by_role("button", name="Redraw").click()
    x, y = middle(editor.locator('[data-key="Mob"] .emc-disc'))
    for east, south in ((8, 0), (90, 0), (90, 50), (8, 0)):  # the first corner is under a token
        page.mouse.click(x + east, y + south)
    settle(page)
    assert len(corners(gate)) == 3
    editor.get_by_role("button", name="Redraw").click()
    for east, south in ((8, 0), (90, 0), (90, 50), (40, 50)):  # left unclosed, it is finished by changing tab
        page.mouse.click(x + east, y + south)

    Table(page).tab("Battle")
    settle(page)
    assert len(corners(page.locator('.emc-stepper .emc-area[data-key="Gate"]'))) == 4
    expect(page.locator(".emc-stepper .emc-counter").first).to_be_visible()
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")  # it is laid out
    table = Table(page.locator(".emc-stepper"))
    start, end = table.middle("Lancers"), table.middle("Mob")
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    route = page.locator(".emc-arrow").get_attribute("data-via")
    assert all(float(pair.split(",")[1]) < drawn[3][1] for pair in route.split())  # round its southern end
    shoot(page, "ground-route", page.locator(".emc-stepper .emc-map"))
    page.get_by_role("button", name="Step", exact=True).click()
    settle(page)
    assert float(table.token("Lancers").get_attribute("data-place").split()[1]) < 0

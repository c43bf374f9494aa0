"""The builder, the rally calculator and the attack explorer, used mostly by keyboard."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driver import settle, shoot

SHEET = Path(__file__).parents[1] / "cases/characters/forum-post.txt"


def enter(page, scope, label, typed):
    field = scope.get_by_label(label, exact=True).first
    field.fill(typed)
    field.press("Enter")
    settle(page)
    return field


def test_a_standard_unit_is_built_from_its_troops_and_given_a_commander(visit):
    page = visit.voila(visit.notebook("import exalted_mc as mc\nmc.UnitBuilder(rules='standard')"))
    card = page.locator(".emc-card")

    # Typing on, with no pause for the kernel, loses no key.
    page.get_by_label("Name", exact=True).fill("")
    for typed in ("Swordsmen", "Valley", "", "50", "3"):
        page.keyboard.type(typed)
        page.keyboard.press("Tab")
    expect(card).to_contain_text("2 50 troops")
    expect(card.locator("h4")).to_have_text("SwordsmenValley")
    expect(page.get_by_label("Magnitude", exact=True)).to_have_value("2")
    expect(page.get_by_label("Might", exact=True)).to_be_focused()

    # A box that the kernel fills in just as Tab reaches it is still typed over.
    page.get_by_label("Magnitude", exact=True).fill("4")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Troops", exact=True)).to_have_value("250")
    page.keyboard.type("50")
    assert page.get_by_label("Troops", exact=True).input_value() == "50"

    drill = enter(page, page, "Drill", "99")
    expect(page.locator(".emc-mistake")).to_have_text("Must be at most 30, not 99.")
    expect(drill).to_have_value("99")
    expect(drill).to_be_focused()
    enter(page, page, "Drill", "3")

    page.get_by_role("button", name="The troops").press("Enter")
    enter(page, page, "Stamina", "3")
    expect(page.get_by_label("Ratings of these troops")).to_contain_text("Drill 3 + Stamina 3")
    expect(card).to_contain_text("6/6")

    page.locator("summary", has_text="Commander").press("Enter")
    page.get_by_label("Add commander").focus()
    page.get_by_label("Add commander").select_option("Captain")
    expect(card).to_contain_text("Captain, commander")
    page.keyboard.press("Tab")
    expect(page.get_by_role("group", name="Commander").get_by_label("Name").first).to_be_focused()
    page.get_by_role("button", name="Skirmish").click()
    expect(card.locator(".emc-tags")).to_contain_text("Skirmish")
    shoot(page, "builder")
    page.get_by_role("button", name="Remove commander").press("Enter")
    expect(page.get_by_label("Add commander")).to_be_focused()


def test_a_box_that_is_typed_back_to_its_own_value_still_follows_the_unit(visit):
    page = visit.voila(visit.notebook("import exalted_mc as mc\nmc.UnitBuilder()"))
    magnitude = page.get_by_label("Magnitude", exact=True)
    magnitude.click()
    for key in ("End", "1", "Backspace", "Tab"):
        page.keyboard.press(key)
    enter(page, page, "Troops", "600")
    expect(magnitude).to_have_value("5")


def test_the_calculator_and_the_explorer_answer_on_a_phone(visit):
    cells = "import exalted_mc as mc", "mc.RallyCalculator(dice=22, projection=True)", "mc.AttackExplorer()"
    page = visit.voila(visit.notebook(*cells), dark=True, width=390)
    rally, explorer = page.locator(".emc-rally"), page.locator(".emc-explorer")

    rally.get_by_role("slider", name="Pool").press("ArrowRight")
    expect(rally.get_by_label("Dice", exact=True)).to_have_value("23")
    enter(page, rally, "Successes rolled", "13")
    expect(rally.locator(".emc-pips li").last).to_contain_text("5 lost")

    target = explorer.get_by_label("The target", exact=True)
    enter(page, target, "Might", "30")
    expect(explorer.locator(".emc-answer")).to_contain_text("0% to cost them a dot")
    explorer.get_by_role("button", name="Personal").click()
    expect(explorer.locator(".emc-answer")).to_contain_text("to fell Knight")
    explorer.get_by_role("link", name="Soak", exact=True).first.click()
    expect(page.get_by_role("dialog")).to_contain_text("soak")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    for widget in (rally, explorer):
        assert widget.evaluate("node => node.scrollWidth <= node.clientWidth")
    shoot(page, "rally-and-explorer")


def test_the_rally_tab_takes_a_unit_of_the_open_battle(visit):
    setup = "battle = mc.Battle(mc.example('field'), seed=1); name = next(iter(battle)); battle.damage(name, 8)"
    crowd = "battle.add(mc.Crowd(name='Stragglers', side=battle[name].side, troops=900))"
    page = visit.voila(visit.notebook("import exalted_mc as mc", setup, crowd, "mc.Workbench(battle)"))
    page.get_by_role("tab", name="Rally").click()
    rally = page.locator(".emc-rally")
    expect(rally).to_contain_text("The standard rally")

    rally.get_by_label("Who rallies").select_option(index=1)
    expect(rally.get_by_label("Its numbers in the battle")).to_contain_text("Charisma")
    enter(page, rally.locator(".emc-fields"), "Stunt", "2")
    expect(rally.get_by_label("Its numbers in the battle")).to_contain_text("Stunt 2")
    shoot(page, "rally-of-a-unit")

    rally.get_by_role("button", name="Start from these numbers").click()
    rally.get_by_label("Rules").select_option(label="Streamlined")
    for label, value in {"Dice": "23", "Current Magnitude": "3", "Troops in the ranks": ""}.items():
        enter(page, rally, label, value)
    enter(page, rally, "Troops in the crowd", "100")
    rally.get_by_label("Projection").check()
    expect(rally.locator(".emc-reply")).to_contain_text(
        "to reach Magnitude 4 That takes 8 successes: a chance of 89.7%"
    )


def test_armies_keeps_what_was_typed_and_the_edit_dialog_applies_all_of_it(visit):
    page = visit.voila(visit.notebook("import exalted_mc as mc\nmc.Workbench(mc.example('fern'))"), height=900)
    page.get_by_role("tab", name="Armies").click()
    builder = page.locator(".emc-builder")
    page.get_by_label("Rules", exact=True).select_option("personal")
    expect(page.get_by_role("alert")).to_contain_text("Personal combat has no units")
    expect(page.get_by_label("Rules", exact=True)).to_have_value("streamlined")
    page.get_by_label("Rules", exact=True).select_option("standard")
    builder.get_by_role("button", name="The troops").click()
    enter(page, builder, "Might", "99")
    enter(page, builder, "Troops", "400")
    expect(builder.locator(".emc-card")).to_contain_text("400 troops")
    expect(builder.get_by_text("to fit the troops")).to_be_visible()
    builder.locator("summary", has_text="tactic, arrival").click()
    builder.get_by_label("Secret from the players").check()
    expect(page.locator(".emc-side [aria-pressed=true] .emc-mark-secret")).to_be_visible()
    page.locator(".emc-side").first.scroll_into_view_if_needed()
    shoot(page, "armies")
    page.get_by_role("button", name="Undo change").click()

    page = visit.voila(visit.notebook("import exalted_mc as mc\nmc.BattleStepper(mc.example('ford'))"), dark=True)
    page.get_by_role("button", name="Edit Ford Pikes", include_hidden=True).first.dispatch_event("click")
    dialog = page.get_by_role("dialog")
    enter(page, dialog, "Health", "99")
    expect(dialog.locator(".emc-mistake")).to_contain_text("must be a whole number from 1")
    shoot(page, "edit-dialog")
    enter(page, dialog, "Health", "2")
    dialog.get_by_label("Levels", exact=True).fill("1")  # with no Enter: pressing Apply must take it
    dialog.get_by_role("button", name="Apply").click()
    expect(page.locator(".emc-stepper")).to_contain_text("health 2")
    expect(page.locator(".emc-stepper")).to_contain_text("1 level")

    page.get_by_role("button", name="Storyteller…").click()
    dialog.get_by_label("Latecomer").select_option("unit")
    dialog.get_by_label("Side", exact=True).select_option("A new side…")
    expect(dialog.get_by_label("Name of the new side")).to_be_visible()
    shoot(page, "storyteller-dialog")


def test_a_solar_is_typed_in_and_another_is_pasted(visit):
    setup = "import exalted_mc as mc\nmc.Workbench(mc.example('fern'))"
    page = visit.voila(visit.notebook(setup))
    page.get_by_role("tab", name="Armies").click()
    page.get_by_role("button", name="Add solo").click()
    builder = page.locator(".emc-builder")

    def type_along(first, values):
        builder.get_by_label(first, exact=True).first.select_text()
        for value in values.split():
            page.keyboard.type(value)
            page.keyboard.press("Tab")
        settle(page)

    def pick(label, option):
        builder.get_by_label(label, exact=True).select_option(option)
        settle(page)

    def unfold(title):
        builder.locator(f"[data-key='{title}'] > summary").click()

    expect(builder.get_by_label("Name", exact=True).first).to_have_value("New solo")
    type_along("Name", "Ketu Valley Ana")
    pick("Nature", "exalt")
    type_along("Strength", "4 5 3 3 2 4")
    type_along("Archery", "0 3 2 4 0 5 1 2 0 0 3")
    type_along("Compassion", "2 3 1 4")
    type_along("Essence", "3 16 30 7")
    unfold("Health and armor")
    type_along("Health levels", "9 8 6")
    unfold("Weapons")
    pick("Add weapon", "Enchanted blade")
    unfold("Charms")
    for charm in ("Melee Excellency", "Perfect Parry"):
        pick("Add Charm", charm)
    for charm in ("Melee Excellency", "Perfect Parry"):
        builder.locator("[data-key=combos]").get_by_label(charm).first.check()
        settle(page)
    unfold("Spending")
    pick("Add spending", "Steady")
    expect(builder.locator(".emc-card")).to_contain_text("Dexterity 5 + Melee 5 + Accuracy 3")
    expect(builder.locator("[data-key='Essence and Willpower'] > summary")).to_contain_text(
        "Essence 3, Personal motes 16, Peripheral motes 30, Willpower 7"
    )
    expect(builder.locator("[data-key=combos] :checked")).to_have_count(2)
    expect(builder.locator(".emc-mistake")).to_have_count(0)
    page.set_viewport_size({"width": 1400, "height": 2000})
    shoot(page, "solar")

    page = visit.voila(visit.notebook(setup), dark=True)
    page.get_by_role("tab", name="Armies").click()
    page.get_by_role("button", name="Import…").click()
    page.get_by_label("Pasted text", exact=True).fill(SHEET.read_text(encoding="utf-8"))
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("Joins").select_option(index=1)
    page.get_by_label("As its").select_option("hero")
    settle(page)
    shoot(page, "pasted-character")
    page.get_by_role("button", name="Add to the armies").click()
    builder = page.locator(".emc-builder")
    expect(builder.locator(".emc-card")).to_contain_text("Ketu Ninefold, hero")
    for title in ("Special characters", "Ketu Ninefold", "Specialties", "Charms", "Melee Excellency"):
        builder.locator("summary:visible").filter(has_text=re.compile(f"^{title}")).last.click()
    page.set_viewport_size({"width": 1400, "height": 2000})
    shoot(page, "hero-in-a-unit")


def test_typing_goes_on_when_a_latecomer_is_warned_of_its_size(visit):
    page = visit.voila(visit.notebook("import exalted_mc as mc\nmc.BattleStepper(mc.Battle(mc.example('ford')))"))
    page.get_by_role("button", name="Storyteller").click()
    page.get_by_label("Latecomer", exact=True).select_option("unit")
    page.get_by_label("Troops", exact=True).fill("300")
    page.keyboard.press("Tab")
    expect(page.get_by_role("dialog")).to_contain_text("would make Magnitude 4")
    page.keyboard.type("3")
    assert page.get_by_label("Drill", exact=True).input_value() == "3"

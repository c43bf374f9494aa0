import exalted_mc as mc
from exalted_mc.files import saves
from exalted_mc.widgets.workbench.armies import Armies
from tests.widgets.using import select, text, upload, use

PIKES = mc.Unit(name="Pikes", side="Valley", magnitude=3, drill=2, commander={"name": "Mara"})
WOLVES = mc.Unit(name="Wolves", side="Wyld", magnitude=2, secret=True)


def make(rules="streamlined"):
    return Armies(mc.Scenario(name="Ford", rules=rules, units=[PIKES, WOLVES]))


def test_the_trooper_is_as_typed_on_return_even_after_a_change_of_name():
    armies = make("standard")
    use(armies, "The troops")
    use(armies, "Stamina", "4")
    use(armies._builder, "Name", "Spears")
    built = armies.scenario
    assert built.units[0].endurance == 6  # Drill 2 + Stamina 4
    for label in ("Wolves", "Spears", "The ratings", "The troops"):
        use(armies, label)
    assert select(armies, '[aria-label=Stamina][value="4"]')
    assert armies.scenario == built
    use(armies, "Drill", "3")
    assert armies.scenario.units[0].endurance == 7


def test_a_mistake_loses_no_other_value_and_is_there_on_return():
    armies = make()
    for label, value in {"Armor soak": "4", "War": "3", "Might": "2", "Drill": "4"}.items():
        use(armies, label, value)
    use(armies, "Add unit")
    assert armies.scenario.units[0] == PIKES.replace(might=2, drill=4, commander={"name": "Mara", "war": 3})
    use(armies, "Pikes")
    assert "Armor soak (4) is part of soak (0)" in text(armies, "[data-key=armor_soak] .emc-mistake")


def test_undo_does_not_reach_across_an_open():
    armies = make()
    use(armies, "Might", "2")
    assert "Undo change" not in text(armies, "[disabled]")
    armies.scenario = mc.example("duel")
    assert "Undo change" in text(armies, "[disabled]")


def test_rules_that_are_refused_go_back_and_hold_up_nothing():
    armies = make()
    use(armies, "Rules", "personal")
    assert text(armies, ".emc-banner").startswith("Personal combat has no units")
    assert text(armies, "[aria-label=Rules] [selected]") == "streamlined"
    use(armies, "Weather", "99")
    use(armies, "Name", "Bridge")
    assert (armies.scenario.name, armies.scenario.rules) == ("Bridge", "streamlined")
    assert "at most 30" in text(armies, "[data-key=weather] .emc-mistake")


def test_a_character_whose_name_is_taken_is_told_what_she_will_be_called():
    armies = make()
    assert "Names must differ" not in text(armies, ".emc-warn")
    use(armies, "Clone Pikes")
    assert "so Mara of Pikes 2 will be Mara 2." in text(armies, ".emc-warn")
    assert mc.Battle(armies.scenario)["Pikes 2"].sheet.commander.name == "Mara 2"


def test_secrets_are_marked():
    assert [mark.parent.contents[0].strip() for mark in select(make(), ".emc-mark-secret")] == ["Wolves"]


def test_two_new_units_can_share_a_preset():
    armies = make()
    for _ in range(2):
        use(armies, "Add unit")
        use(armies, "Start from a preset", "Archers")
    assert [unit.name for unit in armies.scenario.units[2:]] == ["Archers", "Archers 2"]


def test_pasted_text_is_kept_until_it_is_added():
    armies, block = make(), "Ash Pikes\nMagnitude: 4\nDrill: 3"
    use(armies, "Import…")
    use(armies, "Pasted text", block)
    use(armies, "Cancel")
    use(armies, "Import…")
    use(armies, "Add to the armies")
    assert armies.scenario.units[-1].name == "Ash Pikes"
    use(armies, "Import…")
    assert not text(armies, "dialog textarea")


def importing(scenario, into):
    armies = Armies(into)
    use(armies, "Import…")
    upload(armies, "Or choose a file", "saved.toml", saves.dumps(scenario))
    return armies


def test_a_saved_circle_joins_a_siege_whole_and_without_its_enemies():
    circle, siege = mc.example("circle"), mc.example("siege")
    armies = importing(circle.replace(units=circle.units[::-1]), into=siege)
    assert "Kestrel Vane (Town): a solo, played by Ana" in text(armies, "dialog")
    assert "Newcomers start off the map" in text(armies, "dialog")
    use(armies, "Add to the armies")
    assert armies.scenario.units == (*siege.units, circle.units[0].replace(side="Town"))
    assert armies.scenario.solos == (*siege.solos, *(one.replace(side="Town") for one in circle.solos[:2]))
    assert (armies.scenario.conditions, armies.scenario.rules) == (siege.conditions, siege.rules)


def test_another_side_can_be_taken_and_leaves_its_places_and_targets_behind():
    wolves = WOLVES.replace(position=(5, 5), facing=90, target="Pikes")
    armies = importing(mc.Scenario(units=[PIKES, wolves]), into=mc.Scenario(units=[PIKES]))
    use(armies, "Take the side", "Wyld")
    assert "off the map" not in text(armies, "dialog")
    use(armies, "Add to the armies")
    assert armies.scenario.units == (PIKES, WOLVES.replace(side="Enemies"))


def test_a_scenario_with_nobody_in_it_is_not_imported():
    armies = importing(mc.Scenario(name="Bare"), into=mc.Scenario(units=[PIKES]))
    assert "Bare has no unit or solo to take" in text(armies, "dialog")

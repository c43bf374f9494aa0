import json
from pathlib import Path

import pytest

import exalted_mc as mc
from exalted_mc import limits
from exalted_mc.files import saves
from exalted_mc.widgets.workbench.autosave import BrowserStorage
from tests.widgets.using import downloads, select, text, upload, use

CASES = Path(__file__).parents[1] / "cases"


@pytest.fixture
def bench():
    widget = mc.Workbench()
    yield widget
    widget.close()


def tab(bench, title):
    use(bench, title, within="[role=tablist]")
    return bench._slots[title].children[-1]


def names(scenario):
    return [one.name for one in (*scenario.units, *scenario.solos, *scenario.crowds)]


def unsaved(bench):
    return bool(select(bench, ".emc-unsaved:not(.emc-saved)"))


def hear(bench, *call):
    bench._storage._serve(None, {"call": list(call)}, [])


@pytest.fixture
def autosave(monkeypatch):
    """It listens from the start, since the autosave is written on a thread at a time of its own."""
    sent = {}
    monkeypatch.setattr(BrowserStorage, "send", lambda keeper, message: sent.update({keeper: message}))

    def latest(bench):
        bench._job.join()
        return sent[bench._storage]

    return latest


def test_it_opens_on_a_small_battle_with_a_line_that_says_what_to_press(bench):
    assert bench.scenario == mc.example("ford")
    assert "Press Next decision" in text(bench)
    assert not unsaved(bench)
    use(bench, "Next decision")
    assert bench.battle.tick > 0
    assert unsaved(bench)


def test_every_tab_opens(bench):
    opened = [type(tab(bench, title)).__name__ for title in ("Armies", "Battle", "Forecast", "Rally", "Rules")]
    assert opened == ["Armies", "BattleScreen", "Forecaster", "RallyCalculator", "Rulebook"]


def test_the_forecast_rests_out_of_sight_and_follows_the_battle_on_return(bench):
    forecaster = tab(bench, "Forecast")
    tab(bench, "Battle")
    assert forecaster._share is None
    tab(bench, "Forecast")
    assert 0.3 < forecaster.wait().wins["Valley"] < 0.8
    tab(bench, "Battle")
    bench.battle.concede("Valley")
    assert tab(bench, "Forecast").wait().wins["Raiders"] == 1
    use(tab(bench, "Armies"), "Drill", "4")
    assert tab(bench, "Forecast").wait().wins["Raiders"] < 1  # she has gone on to the next fight


def test_a_battle_that_has_not_begun_follows_the_armies(bench):
    armies = tab(bench, "Armies")
    use(armies, "Drill", "5")
    use(armies, "Clone Ford Pikes")
    use(armies, "Add solo")
    use(armies, "Rules", "standard")
    use(armies, "Overflow", "discard")
    tab(bench, "Battle")
    assert bench.battle["Ford Pikes 2"].sheet.drill == 5
    assert bench.battle["New solo"].side == "Valley"
    assert (bench.battle.scenario.rules, bench.battle.scenario.rulings.overflow) == ("standard", "discard")


def test_a_battle_in_progress_is_kept_until_the_user_starts_again(bench):
    use(bench, "Step")
    use(tab(bench, "Armies"), "Remove Ford Pikes")
    tab(bench, "Battle")
    assert "Ford Pikes" in bench.battle
    use(bench, "Start a new battle")
    assert bench.battle.tick == 1
    use(bench, "Replace")
    assert "Ford Pikes" not in bench.battle


def test_the_title_names_the_rules_of_what_is_on_show(bench):
    use(bench, "Step")
    use(tab(bench, "Armies"), "Rules", "standard")
    assert "standard rules" in text(bench, ".emc-title")
    tab(bench, "Battle")
    assert "streamlined rules" in text(bench, ".emc-title")


def test_a_removal_can_be_undone_and_targets_follow_names():
    ford = mc.example("ford")
    bench = mc.Workbench(ford.replace(units=[*ford.units[:3], ford.units[3].replace(target="Ford Pikes")]))
    armies = tab(bench, "Armies")
    use(armies._builder, "Name", "Pikes")
    assert bench.scenario.units[3].target == "Pikes"
    use(armies, "Remove Pikes")
    assert bench.scenario.units[2].target is None
    use(armies, "Undo change")
    assert bench.scenario.units[3].target == "Pikes"


def test_a_name_that_is_taken_is_refused_beside_its_field(bench):
    armies = tab(bench, "Armies")
    use(armies._builder, "Name", "wolf riders")
    assert "own name" in text(armies._builder)
    assert bench.scenario == mc.example("ford")


def test_an_empty_field_leads_to_two_sides(bench):
    use(bench, "Open…")
    use(bench, "An empty field")
    assert bench.battle is None
    assert text(bench, "[role=tab][aria-selected=true]") == "Armies"
    for _ in range(2):
        use(bench, "Add unit")
    assert [bench.battle[name].side for name in bench.battle] == ["Heroes", "Enemies"]


def test_opening_a_file_asks_first_and_can_download_what_it_replaces(bench):
    files = downloads(bench)
    use(bench, "Step")
    use(bench, "Open…")
    upload(bench, "Choose a file", "duel.toml", saves.dumps(mc.example("duel")))
    assert bench.battle.tick == 1
    use(bench, "Download, then replace")
    assert bench.scenario == mc.example("duel")
    assert [saves.loads(contents).tick for contents in files.values()] == [1]
    assert not unsaved(bench)


@pytest.mark.parametrize(
    ("size", "contents", "cause"), [(9, b'{"kind": ', "cut short"), (limits.FILE_BYTES + 1, b"", "over the limit")]
)
def test_a_bad_file_is_refused_and_nothing_is_lost(bench, size, contents, cause):
    use(bench, "Step")
    use(bench, "Open…")
    use(bench, "Choose a file", "battle.json", size, buffers=[contents])
    assert cause in text(bench, "dialog footer")
    assert bench.battle.tick == 1


def test_downloading_the_battle_clears_the_warning_until_it_moves_on(bench):
    downloads(bench)
    use(bench, "Step")
    use(bench, "Save…")
    use(bench, "Battle")
    assert not unsaved(bench)
    bench.battle.step()
    assert unsaved(bench)


def test_the_autosave_brings_back_a_roll_that_was_typed_ahead(bench, autosave):
    use(bench, "Dice", "Real dice")
    label = select(bench, ".emc-dice-box input")[0]["aria-label"]
    use(bench, label, "1")
    kept, fresh = json.loads(json.dumps(autosave(bench))), mc.Workbench()
    hear(fresh, "fetched", kept["slot"], kept["parts"], kept["table"], kept["rolls"])
    assert select(fresh, f"[aria-label='{label}']")[0]["value"] == "1"


def test_the_autosave_brings_back_a_pending_roll_and_the_edited_armies(bench, autosave):
    use(bench, "Dice", "Real dice")
    use(bench, "Step")
    use(tab(bench, "Armies"), "Add crowd")
    kept, fresh = autosave(bench), mc.Workbench()
    hear(fresh, "found", [[kept["slot"], kept["label"]]])
    assert "has an autosave" in text(fresh)
    hear(fresh, "fetched", kept["slot"], kept["parts"])
    assert fresh.battle.pending == bench.battle.pending is not None
    assert "New crowd" in names(fresh.scenario)
    assert unsaved(fresh)
    assert autosave(fresh)["replaces"] == kept["slot"]


def test_an_untouched_page_writes_no_autosave(bench):
    assert bench._job._thread is None


def test_a_link_opens_once_and_a_damaged_one_says_so(bench):
    fragment = "#s=" + mc.share_link(mc.example("duel"), repo="a/b").partition("%23s%3D")[2]
    hear(bench, "link", fragment[:-20])
    assert "link" in text(bench, ".emc-banner")
    hear(bench, "link", fragment)
    assert names(bench.scenario) == names(mc.example("duel"))
    use(bench, "Step")
    hear(bench, "link", fragment)  # a second view of the same page
    assert not select(bench, "dialog")


def test_sharing_leaves_secrets_out_and_says_so():
    ford = mc.example("ford")
    bench = mc.Workbench(ford.replace(units=[*ford.units[:3], ford.units[3].replace(secret=True)]))
    use(bench, "Share…")
    use(bench, "Repository", "valley/exalted")
    assert names(mc.from_link(text(bench, "dialog textarea"))) == names(ford)[:3]
    assert "Wolf Riders" in text(bench, "dialog .emc-warn")


def test_secrets_must_be_asked_for_each_time_a_link_is_made():
    ford = mc.example("ford")
    bench = mc.Workbench(ford.replace(units=[*ford.units[:3], ford.units[3].replace(secret=True)]))
    use(bench, "Share…")
    use(bench, "Repository", "valley/exalted")
    use(bench, "Include secrets", True)
    assert names(mc.from_link(text(bench, "dialog textarea"))) == names(ford)
    use(bench, "Close")
    use(bench, "Share…")
    assert names(mc.from_link(text(bench, "dialog textarea"))) == names(ford)[:3]


def test_cards_leave_out_a_unit_marked_secret_mid_battle_and_say_so_on_any_tab(bench):
    files = downloads(bench)
    use(bench, "Step")
    tab(bench, "Armies")
    ford = bench.scenario
    bench.scenario = ford.replace(units=[*ford.units[:3], ford.units[3].replace(secret=True)])
    use(bench, "Save…")
    use(bench, "Unit cards")
    (page,) = files.values()
    assert b"Hill Raiders" in page and b"Wolf Riders" not in page
    stepper = bench._slots["Battle"].children[-1]
    assert "Left out as secret: Wolf Riders." in text(bench, ".emc-banner")
    assert not select(stepper, ".emc-banner")

    tab(bench, "Battle")
    files = downloads(stepper)
    use(stepper, "Storyteller…")
    use(stepper, "Unit cards")
    assert list(files.values()) == [page]


def test_a_file_in_the_wrong_dialog_is_sent_to_the_right_one(bench):
    use(bench, "Open…")
    upload(bench, "Choose a file", "map.png", b"\x89PNG\r\n\x1a\n\0")
    assert "map.png is a picture" in text(bench, "dialog footer")
    use(bench, "Close")
    armies = tab(bench, "Armies")
    use(armies, "Import…")
    use(armies, "Pasted text", saves.dumps(mc.example("duel")).decode())
    assert "The pasted text is a scenario" in text(armies, "[aria-label=Preview]")
    upload(armies, "Or choose a file", "duel.json", saves.dumps(mc.Battle(mc.example("duel"))))
    assert "Choose it under Open…" in text(armies, "[aria-label=Preview]")


def test_a_battle_just_opened_counts_as_downloaded():
    battle = mc.Battle(mc.example("ford"))
    battle.step()
    assert not unsaved(mc.Workbench(battle))


def test_importing_shows_what_was_understood_before_it_adds(bench):
    armies = tab(bench, "Armies")
    use(armies, "Import…")
    use(armies, "Pasted text", "Ash Pikes\nMagnitude 4, Drill 3, Morale 5\nBanner colour: grey")
    assert "Ash Pikes" in text(armies, "[aria-label=Preview]")
    assert "Banner colour" in text(armies, "[aria-label=Preview] .emc-warn")
    assert len(bench.scenario.units) == 4
    use(armies, "Add to the armies")
    assert (bench.scenario.units[4].drill, bench.scenario.units[4].side) == (3, "Valley")


def test_importing_a_roster_pasted_cells_and_a_commander(bench):
    armies = tab(bench, "Armies")
    use(armies, "Import…")
    upload(armies, "Or choose a file", "clean.csv", (CASES / "rosters/clean.csv").read_bytes())
    use(armies, "Add to the armies")
    roster = mc.read_roster(CASES / "rosters/clean.csv")
    assert list(bench.scenario.units[4:]) == [unit.replace(tactic="best") for unit in roster]
    use(armies, "Import…")
    use(armies, "Pasted text is", "spreadsheet cells")
    use(armies, "Pasted text", "Name\tSide\tMagnitude\nWolf Riders\traiders\t2")
    use(armies, "Add to the armies")
    assert (bench.scenario.units[-1].name, bench.scenario.units[-1].side) == ("Wolf Riders 2", "Raiders")
    use(armies, "Import…")
    upload(armies, "Or choose a file", "general.ecg", (CASES / "characters/general.ecg").read_bytes())
    use(armies, "Joins", "River Wardens")
    use(armies, "Add to the armies")
    assert bench.scenario.units[1].commander.nature == "exalt"


def test_the_app_says_which_survivors_are_left_behind(bench, monkeypatch):
    bench.battle.withdraw("Wolf Riders")
    bench.battle.add(mc.Solo(name="Straggler", side="Valley"))
    bench.battle.withdraw("Hill Raiders")
    use(bench, "Keep the survivors for the next fight")
    monkeypatch.setattr(limits, "COMBATANTS", 4)
    use(bench, "Raiders", True)
    use(bench, "Keep them")
    use(bench, "Replace")
    assert "left behind: Straggler." in text(bench, ".emc-banner")


def test_the_survivors_become_the_armies(bench):
    bench.battle.damage("Hill Raiders", 20)
    bench.battle.damage("Wolf Riders", 20)
    use(bench, "Keep the survivors for the next fight")
    use(bench, "Keep them")
    use(bench, "Replace")
    assert [unit.name for unit in bench.scenario.units] == ["Ford Pikes", "River Wardens"]
    assert unsaved(bench)


def test_the_survivors_march_unrested_into_a_file_and_the_beaten_stay_behind(bench):
    bench.battle.damage("Ford Pikes", 2)
    bench.battle.concede("Raiders")
    use(bench, "Keep the survivors for the next fight")
    assert "Hill Raiders" not in text(bench, "dialog")
    use(bench, "They have rested", False)
    use(bench, "They march into", "duel")
    use(bench, "Keep them")
    assert "personal combat" in text(bench, "dialog [role=alert]")
    upload(bench, "Or choose a file", "bad.toml", b"[[")
    assert "bad.toml" in text(bench, "dialog [role=alert]")
    upload(bench, "Or choose a file", "pass.toml", b'[[units]]\nname = "Ford Pikes"\nside = "Realm"\nmagnitude = 2')
    assert "Ford Pikes is now Ford Pikes 2" in text(bench, "dialog")
    use(bench, "Keep them")
    use(bench, "Replace")
    found = [(unit.name, unit.wounds) for unit in bench.scenario.units]
    assert found == [("Ford Pikes 2", 0), ("Ford Pikes", 2), ("River Wardens", 0)]


def test_a_value_that_is_left_out_is_told_on_its_tile_in_the_battle_and_on_saving(bench):
    warning = "A wrong value typed for Ford Pikes is left out."
    tab(bench, "Armies")
    use(bench, "Drill", "44")
    use(bench, "Wolf Riders")
    assert text(bench, "button:has(.emc-mistyped)").startswith("Ford Pikes")
    tab(bench, "Forecast")
    assert warning in text(bench._offer)
    tab(bench, "Battle")
    assert warning in text(bench._notice)
    use(bench, "Save…")
    assert warning in text(bench, "dialog")
    use(bench, "Close")
    tab(bench, "Armies")
    use(bench, "Ford Pikes")
    use(bench, "Drill", "4")
    tab(bench, "Battle")
    assert warning not in text(bench)
    assert not select(bench, ".emc-mistyped")


@pytest.mark.parametrize("example", ["ford", "siege"])
def test_the_rally_tab_opens_on_a_rally_that_can_be_rolled(example):
    assert "to reach Magnitude" in text(tab(mc.Workbench(mc.example(example)), "Rally"), ".emc-answer")


def test_starting_again_downloads_only_the_battle_and_the_changed_armies_still_count_as_unsaved(bench):
    files = downloads(bench)
    use(bench, "Step")
    use(tab(bench, "Armies"), "Remove Ford Pikes")
    tab(bench, "Battle")
    use(bench, "Open…")
    use(bench, "An empty field")
    assert "the battle and the changed armies. They are two files" in text(bench, "dialog")
    use(bench, "Cancel")
    use(bench, "Start a new battle")
    use(bench, "Download, then replace")
    assert [name[-5:] for name in files] == [".json"]
    assert (bench.battle.tick, unsaved(bench)) == (0, True)


def test_real_dice_for_one_side_carry_over_to_a_new_battle(bench):
    side = bench.battle.state.sides[0]
    use(bench, "Dice", f"Real dice for {side}")
    bench.scenario = bench.scenario.replace(rules="standard", name="Again")
    assert (bench.battle.scenario.name, text(bench, "[aria-label=Dice] [selected]")) == (
        "Again",
        f"Real dice for {side}",
    )

import json
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest

import exalted_mc as mc
from exalted_mc.analysis import wording
from exalted_mc.analysis.forecast.forecast import chances
from exalted_mc.analysis.forecast.outlook import CHARTS
from tests.analysis.armies import CASES

EXPECTED = json.loads((CASES / "expected.json").read_text())
FORD = mc.example("ford")


def duel(red=None, blue=None, **keys):
    """Red strikes first, and cannot miss: 30 dice and more against DV 0."""
    giant = {"name": "Giant", "side": "Red", "magnitude": 3, "might": 30, "first_tick": 2} | (red or {})
    mob = {"name": "Mob", "side": "Blue", "magnitude": 2, "morale": "perfect", "first_tick": 9} | (blue or {})
    return mc.Scenario(units=[giant, mob], rulings={"minimum_damage": "levels"}, **keys)


@pytest.mark.parametrize("name", EXPECTED)
def test_the_independently_computed_outcomes(name):
    outlook = mc.forecast(mc.load(CASES / f"{name}.toml"), seed=1)
    found = outlook.wins | {"draw": outlook.draws, "undecided": outlook.undecided}
    assert (outlook.method, outlook.runs) == ("tables", 100_000)
    assert found == pytest.approx(dict.fromkeys(found, 0) | EXPECTED[name]["outcomes"], abs=0.008)
    assert sum(found.values()) == pytest.approx(1)


def test_a_certain_battle_in_every_table():
    outlook = mc.forecast(duel(), runs=50, seed=1)
    assert outlook.wins == {"Red": 1, "Blue": 0}
    assert outlook.lengths.values.tolist() == [[3, "Red", 1.0]]
    assert outlook.outcomes.outcome.tolist() == ["Red", "Blue", "Draw", "Undecided"]
    units = outlook.units.set_index("unit")[["survives", "routs", "casualties", "final_magnitude"]]
    assert units.values.tolist() == [[1, 0, 0, 3], [0, 0, 25, 0]]
    mob = outlook.timeline.query("unit == 'Mob' and measure == 'levels_left'")
    assert (mob.tick.tolist(), mob["median"].tolist()) == ([0, 1, 2, 3], [3, 3, 3, 0])


def test_one_blow_matches_its_exact_odds():
    scenario = mc.load(CASES / "streamlined-duel-a.toml")
    red, blue = scenario.units
    scenario = scenario.replace(units=[red.replace(first_tick=0), blue.replace(first_tick=5)])
    after = EXPECTED["streamlined-duel-a"]["red_attacks_blue"]["magnitude"]
    outlook = mc.forecast(scenario, seed=1, max_ticks=1)
    row = outlook.timeline.query("side == 'Blue' and measure == 'magnitude' and tick == 1").iloc[0]
    assert outlook.wins["Red"] == pytest.approx(after["0"], abs=0.003)
    assert row["mean"] == pytest.approx(sum(int(size) * share for size, share in after.items()), abs=0.01)
    assert (row.p10, row.p25, row["median"]) == (1, 2, 3)


def test_a_unit_with_no_morale_routs_whenever_it_loses_a_dot():
    outlook = mc.forecast(duel(red={"magnitude": 4}, blue={"magnitude": 4, "morale": 0}), runs=200, seed=1)
    assert outlook.units.routs.tolist() == [0, 1]


def test_the_margin_is_that_of_a_poll():
    outlook = mc.forecast(FORD, runs=10_000, seed=1)
    share = outlook.wins["Valley"]
    assert outlook.margin == pytest.approx(1.96 * (share * (1 - share) / 10_000) ** 0.5, rel=0.02)
    assert mc.forecast(duel(), runs=10, seed=1).margin > 0.1


@pytest.mark.parametrize("engine", [False, True])
def test_a_stalemate_is_undecided_at_max_ticks(engine):
    outlook = mc.forecast(duel({"tactic": "hold"}), runs=5, seed=1, max_ticks=40, engine=engine)
    assert (outlook.undecided, outlook.lengths.ticks.tolist()) == (1, [40])
    assert "no decision by tick 40" in str(outlook)


def test_it_is_repeatable_by_seed_even_one_that_it_chose():
    first = mc.forecast(FORD, runs=2000)
    assert str(mc.forecast(FORD, runs=2000, seed=first.seed)) == str(first)
    assert mc.forecast(FORD, runs=2000, seed=1).wins != mc.forecast(FORD, runs=2000, seed=-1).wins


def test_it_leaves_a_battle_and_its_dice_alone():
    battle, twin = mc.Battle(FORD, seed=4), mc.Battle(FORD, seed=4)
    for each in (battle, twin):
        each.advance()
        each.order(each.ready[0], mc.Guard())
    mc.forecast(battle, runs=50)
    battle.run(), twin.run()
    assert mc.log(battle).equals(mc.log(twin))


def test_it_starts_from_where_a_battle_stands_and_obeys_its_orders():
    battle = mc.Battle(duel(), seed=1)
    battle.step(), battle.step()
    assert mc.forecast(battle, runs=20).timeline.tick.min() == 2
    battle.order("Giant", mc.Guard())
    outlook = mc.forecast(battle, runs=20)
    assert outlook.lengths.values.tolist() == [[6, "Red", 1.0]]
    assert outlook.method == "tables, after 20 openings of 1 tick on the engine, because orders have been given"
    assert "Every die was rolled for the first tick, because orders have been given." in str(outlook)
    battle.run()
    assert mc.forecast(battle).wins == {"Red": 1, "Blue": 0}


def test_shared_openings_widen_the_margin(monkeypatch):
    monkeypatch.setattr(
        "exalted_mc.analysis.forecast.forecast.FULL", mc.analysis.forecast.forecast.RunCounts(20_000, 10, 50)
    )
    battle = mc.Battle(mc.load(CASES / "streamlined-duel-a.toml"), seed=2)
    plain = mc.forecast(battle, seed=1)
    battle.order(battle.ready[0], mc.Attack(next(name for name in battle if name != battle.ready[0]), stunt=1))
    assert mc.forecast(battle, seed=1).margin > 3 * plain.margin


def test_a_pending_roll_is_not_passed_over_in_silence():
    assert "rolled afresh" in mc.forecast(mc.Battle(FORD, manual=True), runs=20).method


STORM = mc.Charm(name="Storm", type="permanent", extra_attacks=1)


@pytest.mark.parametrize(
    ("scenario", "reason"),
    [
        (duel({"position": (0, 0)}, {"position": (0, 90)}), "it is fought on a map"),
        (mc.example("squad"), "Sergeant Bram has the tactic coordinate"),
        (duel(solos=[mc.Solo(name="Gale", side="Red", first_tick=0, charms=[STORM])]), "Gale does more than one"),
    ],
)
def test_what_the_tables_cannot_carry_runs_on_the_engine(scenario, reason):
    assert mc.forecast(scenario, runs=3, seed=1).method.startswith(f"engine, because {reason}")


def test_the_engine_plays_fewer_runs_by_default():
    assert mc.forecast(duel(), engine=True, max_ticks=1).runs == 1000


def test_an_executor_changes_nothing():
    options = {"runs": 30, "seed": 5, "engine": True, "max_ticks": 30}
    with ThreadPoolExecutor(2) as threads, ProcessPoolExecutor(1, get_context("spawn")) as processes:
        told = {str(mc.forecast(FORD, executor=executor, **options)) for executor in (None, threads, processes)}
    assert len(told) == 1


@pytest.mark.parametrize("engine", [False, True])
def test_progress_only_rises_and_ends_complete(engine):
    heard = []
    mc.forecast(FORD, runs=20, engine=engine, progress=lambda done, total: heard.append(done / total))
    assert heard == sorted(heard)
    assert (heard[0], heard[-1]) == (0, 1)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (FORD, {"runs": 0}, "runs must be a whole number from 1 to 10,000,000"),
        (FORD, {"runs": 10**7 + 1}, "runs must be"),
        (FORD, {"max_ticks": 0}, "max_ticks must be"),
        (FORD, {"seed": "one"}, "seed must be"),
        (FORD, {"executor": 4}, "concurrent.futures"),
        (FORD.replace(units=FORD.units[:2]), {}, "Everyone is on the side 'Valley'"),
        (mc.Scenario(), {}, "nobody in it"),
        ("ford", {}, "mc.example"),
    ],
)
def test_mistakes_are_named(source, options, message):
    with pytest.raises(mc.ExaltedError, match=message):
        mc.forecast(source, **options)


def test_a_battle_past_max_ticks_is_refused():
    battle = mc.Battle(duel({"tactic": "hold"}), seed=1)
    battle.run(max_ticks=20)
    with pytest.raises(mc.ExaltedError, match="at tick 20, and the forecast stops at tick 20"):
        mc.forecast(battle, max_ticks=20)


def test_chances_agree_on_any_thread_and_can_be_cancelled():
    state, stop = mc.Battle(FORD, seed=1).state, threading.Event()
    with ThreadPoolExecutor(3) as threads:
        found = list(threads.map(lambda _: chances(state, cancel=stop), range(3)))
    assert (
        found[0] == found[1] == found[2] == pytest.approx(mc.forecast(mc.Battle(FORD, seed=1), seed=1).wins, abs=0.04)
    )
    stop.set()
    assert chances(state, cancel=stop) is None


def test_it_says_what_it_assumed():
    text = str(mc.forecast(mc.example("amber"), runs=100, seed=7))
    assert "Amber Melody: rally when that is likely to pay" in text
    assert "100 runs with seed 7" in text
    assert text.endswith("Each action was settled from its exact odds.")


@pytest.mark.parametrize("chart", CHARTS)
def test_names_stay_text_in_charts_and_pages(chart):
    outlook = mc.forecast(duel({"name": "<i>x", "side": "<u>y"}), runs=5, seed=1)
    drawn = json.dumps(outlook.plot(chart).to_plotly_json(), default=list) + outlook._repr_html_()
    assert "<i>x" not in drawn
    assert "<u>y" not in drawn
    assert drawn.count("&lt;") > outlook._repr_html_().count("&lt;") > 0


def test_a_few_runs_do_not_call_a_fight_close():
    assert mc.forecast(FORD, runs=4000, seed=1).verdict.startswith("A close fight")
    rough = [mc.forecast(FORD, runs=9, seed=seed).verdict.partition(":")[0] for seed in range(5)]
    assert "Too few runs to tell" in rough and "A close fight" not in rough


def test_a_few_runs_that_go_one_way_are_not_called_certain():
    assert mc.forecast(duel(), runs=17, seed=1).verdict == "Victory for Red in 17 of 17 battles played."


def test_a_rough_verdict_counts_the_battles_that_were_won():
    outlooks = [mc.forecast(FORD, runs=9, seed=seed) for seed in range(12)]
    counts = {outlook.verdict: outlook.battles.outcome.value_counts().max() for outlook in outlooks}
    won = {verdict: most for verdict, most in counts.items() if verdict.startswith("Victory")}
    assert min(won.values()) < 9
    assert all(verdict.endswith(f" in {most} of 9 battles played.") for verdict, most in won.items())


def test_losses_past_a_units_casualties_are_said_to_be_replaced():
    assert wording.fates({"casualties": 113, "fallen": 131, "fled": 10}) == "131 fall, 10 flee, 28 replaced"
    assert wording.fates({"casualties": 50, "fallen": 40, "fled": 10}) == "40 fall, 10 flee"

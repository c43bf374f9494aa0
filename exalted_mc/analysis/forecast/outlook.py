"""What a forecast found."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property
from math import hypot
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from exalted_mc.analysis.forecast import battles, characters
from exalted_mc.analysis.forecast.listing import listing_warning
from exalted_mc.analysis.forecast.method import Method
from exalted_mc.analysis.forecast.on_engine import Start
from exalted_mc.analysis.forecast.tally import DRAW, UNDECIDED, CombatantStats, Tally, followed, stats_of
from exalted_mc.analysis.history import has_pools
from exalted_mc.analysis.result import AnalysisResult
from exalted_mc.analysis.wording import fates, percent, tactics_assumed
from exalted_mc.display import renderers
from exalted_mc.english import capital, count
from exalted_mc.errors import ExaltedError, brief, suggest

if TYPE_CHECKING:
    import pandas as pd

CONFIDENCE = 1.96  # standard errors in a 95% margin
CLOSE = 0.2  # the widest lead in a close fight
TOO_ROUGH = 0.2  # a margin with which a fight cannot be called close, or fair
QUANTILES = {"p10": 0.1, "p25": 0.25, "median": 0.5, "p75": 0.75, "p90": 0.9}
MEASURES = ("magnitude", "health", "levels_left")
Chart = Literal["outcomes", "length", "survival", "magnitude", "health", "levels_left"]
CHARTS = ("outcomes", "length", "survival", *MEASURES)


def margin_of(share: float, runs: int) -> float:
    """Return half of the 95% Agresti–Coull interval. Unlike the usual one, it is not 0 when the share is 0."""
    padded = runs + CONFIDENCE**2
    middle = (share * runs + CONFIDENCE**2 / 2) / padded
    return float(CONFIDENCE * (middle * (1 - middle) / padded) ** 0.5)


def margin_of_change(before: "Outlook", after: "Outlook", side: str) -> float:
    """Return the margin of the difference in a side's chance. It is smaller where both were played on the same dice."""
    if not (before.by_engine and after.by_engine and (before.seed, before.runs) == (after.seed, after.runs)):
        return hypot(*(one.margin_for(one.wins[side]) for one in (before, after)))
    won, now_won = (
        {number for number, ending in one.tally.first_endings.items() if ending == one.state.sides.index(side)}
        for one in (before, after)
    )
    # Agresti and Min's interval for paired shares, which adds half a run of each of the four kinds.
    pairs = len(before.tally.first_endings) + 2
    gained, lost = ((len(runs) + 0.5) / pairs for runs in (now_won - won, won - now_won))
    return float(CONFIDENCE * ((gained + lost - (gained - lost) ** 2) / (before.runs + 2)) ** 0.5)


class Outlook(AnalysisResult):
    """The chance of each ending of a battle, how long it takes, and what it costs.

    `wins` (by side), `draws` and `undecided` are shares that add up to 1, and each is within `margin` of the truth
    19 times in 20. `method` says how the runs were played, and `tactics` what everyone was taken to do.
    """

    def __init__(
        self,
        name: str,
        start: Start,
        seed: int,
        method: Method,
        tally: Tally,
        replay: Callable[[], Tally],
        spread: float = 0.0,
    ) -> None:
        self._name, self.state, self.tally = name, start.state, tally
        self._replay = replay
        self._spread = spread  # the least margin, where runs share their openings
        self._orders_given = bool(start.plan.free or start.plan.actions or start.plan.defences)
        self.seed, self.method, self.max_ticks = seed, str(method), start.max_ticks
        self.explanation, self.by_engine = method.explanation, method.path == "engine"
        self.runs: int = sum(tally.endings.values())
        ended: Counter[int] = Counter()
        for (ending, _), runs in tally.endings.items():
            ended[ending] += runs
        self.wins: dict[str, float] = {side: ended[n] / self.runs for n, side in enumerate(start.state.sides)}
        self.draws: float = ended[DRAW] / self.runs
        self.undecided: float = ended[UNDECIDED] / self.runs
        self.margin: float = max(self.margin_for(share) for _, share in self.endings)

    def margin_for(self, share: float) -> float:
        """Return the margin of error of one outcome's share."""
        return max(margin_of(share, self.runs), self._spread)

    @property
    def endings(self) -> list[tuple[str, float]]:
        """Each ending's name and share. The last two are at the indices DRAW and UNDECIDED."""
        return [*self.wins.items(), ("Draw", self.draws), ("Undecided", self.undecided)]

    @property
    def tactics(self) -> str:
        return tactics_assumed(self.state, self._orders_given)

    @property
    def outcomes(self) -> "pd.DataFrame":
        """A row for each side, a draw and no decision: outcome, chance, margin."""
        import pandas as pd

        rows = [(name, share, self.margin_for(share)) for name, share in self.endings]
        return pd.DataFrame(rows, columns=["outcome", "chance", "margin"])

    @property
    def way_rows(self) -> list[tuple[str, str, float]]:
        """The rows of `ways`, for views that should not wait for pandas."""
        won = sorted((ending, -runs, way) for (ending, way), runs in self.tally.ways.items() if way)
        return [(self.state.sides[ending], way, -runs / self.runs) for ending, runs, way in won]

    @property
    def ways(self) -> "pd.DataFrame":
        """How each side's wins came about, commonest first: side, how, chance. A side's rows add up to its wins."""
        import pandas as pd

        return pd.DataFrame(self.way_rows, columns=["side", "how", "chance"])

    @property
    def notable_ways(self) -> list[tuple[str, str, float]]:
        """The rows of `ways`, unless the only way to win is to beat the enemy."""
        return self.way_rows if self.state.goals or self.state.break_at else []

    @property
    def lengths(self) -> "pd.DataFrame":
        """The chance of each outcome coming at each length of battle: ticks, outcome, chance."""
        import pandas as pd

        names = self.endings
        ended = sorted(self.tally.endings.items(), key=lambda item: (item[0][1], item[0][0] % len(names)))
        rows = [(ticks, names[ending][0], runs / self.runs) for (ending, ticks), runs in ended]
        return pd.DataFrame(rows, columns=["ticks", "outcome", "chance"])

    def length_quantile(self, quantile: float) -> int:
        """Return the tick by which this share of the runs has ended."""
        ended = sorted((ticks, runs) for (_, ticks), runs in self.tally.endings.items())
        return ended[int(np.cumsum([runs for _, runs in ended]).searchsorted(quantile * self.runs))][0]

    @cached_property
    def changes_by_unit(self) -> dict[str, list[tuple[int, CombatantStats, int]]]:
        """For each combatant: a tick, its stats, and the runs that gain or lose them then. The first is its start."""
        state, changes = self.state, defaultdict(list)
        for name in followed(state):
            changes[name].append((state.tick, stats_of(state, name), self.runs))
        for (tick, one), runs in self.tally.changes.items():
            changes[one.name].append((tick, one, runs))
        return changes

    @cached_property
    def unit_rows(self) -> list[dict[str, Any]]:
        """The rows of `units`, for views that should not wait for pandas."""
        rows = []
        for name, changes in self.changes_by_unit.items():
            first = changes[0][1]
            values = [
                (one.survives, one.magnitude, one.health, max(0, first.troops - one.troops)) for _, one, _ in changes
            ]
            means = np.array([runs for _, _, runs in changes]) @ np.array(values) / self.runs
            survives, magnitude, health, casualties = means.tolist()
            rows.append(
                {
                    "unit": name,
                    "side": self.state[name].side,
                    "survives": survives,
                    "routs": self.tally.routs[name] / self.runs,
                    "troops": first.troops,
                    "casualties": casualties,
                    "magnitude": first.magnitude,
                    "final_magnitude": magnitude,
                    "final_health": health,
                    **{fate: self.tally.losses[name, fate] / self.runs for fate in ("fallen", "fled")},
                }
            )
        return rows

    @property
    def units(self) -> "pd.DataFrame":
        """A row for each combatant: the chances that it survives and that it ever routs, and its average losses.

        `casualties` are the troops gone from its ranks at the end, whether they fell or fled. `fallen` and `fled`
        count each as it happens, so they add up to more if any are rallied back.
        """
        import pandas as pd

        return pd.DataFrame(self.unit_rows)

    @cached_property
    def character_rows(self) -> list[dict[str, Any]]:
        """The rows of `characters`, for views that should not wait for pandas."""
        return characters.character_rows(self.state, self.tally, self.runs)

    @property
    def characters(self) -> "pd.DataFrame":
        """A row for each named character: name, side, falls, wounds, motes_left, runs_dry, dry_chance.

        `falls` is a chance, and `wounds` and `motes_left` are averages at the end. She is dry once she cannot pay for
        anything that her spending asks for: `dry_chance` is the share of runs in which that happens, and `runs_dry`
        its median tick in those. The last three are blank for a character with no pools.
        """
        import pandas as pd

        table = pd.DataFrame(self.character_rows, columns=list(characters.COLUMNS))
        return table.astype(dict.fromkeys(characters.COLUMNS[2:], float))

    @cached_property
    def battles(self) -> "pd.DataFrame":
        """A row for each run: outcome, how, ticks, and columns such as "Legion.fell" for how each combatant ended.

        The forecast is played again from its seed to make it, so the first look takes as long as the forecast did.
        """
        most = battles.MOST_CELLS // (8 * len(self.state.combatants))
        if self.runs > most:
            raise ExaltedError(f"{self.runs:,} runs are too many to list for this battle. Forecast at most {most:,}.")
        again = self._replay()
        if (again.endings, again.changes) != (self.tally.endings, self.tally.changes):
            raise ExaltedError(
                "The same seed no longer gives the same battles, so they cannot be listed. A tactic of your own has"
                " been defined again, or does not always give one battle the same order."
            )
        with_motes = {one.name for one in self.state if has_pools(one)}
        return battles.frame(again.rows, self.state, [name for name, _ in self.endings], with_motes)

    @property
    def warnings(self) -> list[str]:
        """What the margin does not cover: Charms that nobody used, and targets that hang on the order of listing."""
        if self.length_quantile(1) == self.state.tick:  # it was over already
            return []
        never = characters.unused(self.state, self.tally)
        return list(filter(None, (characters.unused_warning(never) if never else None, listing_warning(self.state))))

    @property
    def timeline(self) -> "pd.DataFrame":
        """Each combatant as each tick begins: unit, side, measure, tick, mean, p10, p25, median, p75, p90.

        The measures are magnitude, health and levels_left. A run that has ended stays as it ended.
        """
        import pandas as pd

        ticks = np.arange(self.state.tick, self.length_quantile(1) + 1)
        tables = [
            pd.DataFrame(
                {"unit": name, "side": self.state[name].side, "measure": measure, "tick": ticks}
                | self.bands(name, measure, ticks.size)
            )
            for name in self.changes_by_unit
            for measure in MEASURES
        ]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

    def bands(self, name: str, measure: str, ticks: int) -> dict[str, Any]:
        """Return the mean and the quantiles of one measure, for each of the first `ticks` ticks."""
        changes = self.changes_by_unit[name]
        when, what, runs = np.array([(tick, getattr(one, measure), runs) for tick, one, runs in changes]).T
        values, places = np.unique(what, return_inverse=True)
        when -= self.state.tick
        kept = when < ticks
        counts = np.zeros((ticks, values.size), np.int64)
        np.add.at(counts, (when[kept], places[kept]), runs[kept])
        counts = counts.cumsum(axis=0)
        below = counts.cumsum(axis=1)
        quantiles = {label: values[(below < share * self.runs).sum(axis=1)] for label, share in QUANTILES.items()}
        return {"mean": counts @ values / self.runs, **quantiles}

    def plot(self, chart: Chart = "outcomes") -> Any:
        """A plotly figure: outcomes, length, survival, or a median with bands of magnitude, health or levels_left."""
        if chart not in CHARTS:
            raise ExaltedError(f"There is no chart {brief(chart)}. {suggest(chart, CHARTS)}")
        return renderers.figure(self, chart)

    @property
    def verdict(self) -> str:
        """The answer in one sentence."""
        (first, best), (second, next_best) = sorted(self.wins.items(), key=lambda item: -item[1])[:2]
        if max(self.undecided, self.draws) > best:
            likeliest = f"no decision by tick {self.max_ticks}" if self.undecided > self.draws else "a draw"
            return f"The likeliest end is {likeliest} ({percent(max(self.undecided, self.draws))})."
        if best - next_best < max(CLOSE, self.margin):
            finding = "Too few runs to tell" if self.margin > TOO_ROUGH else "A close fight"
            return f"{finding}: {first} {percent(best)}, {second} {percent(next_best)}."
        if best == 1 or self.margin > TOO_ROUGH:  # a percentage would claim more than a few runs can tell
            return f"Victory for {first} in {round(best * self.runs):,} of {count(self.runs, 'battle')} played."
        return f"Victory for {first} in {percent(best)} of battles."

    @property
    def duration(self) -> str:
        low, middle, high = (self.length_quantile(share) for share in (0.1, 0.5, 0.9))
        if self.runs == 1:
            return f"It was over by tick {middle}."
        return f"Half are over by tick {middle}, and 8 in 10 last from {low} to {high} ticks."

    @property
    def basis(self) -> str:
        """How the answer was found."""
        margin = f"±{100 * self.margin:.1f} points"
        return f"{count(self.runs, 'run')} with seed {self.seed}, good to {margin}. {self.explanation}"

    def __str__(self) -> str:
        width = max(len(name) for name in (*self.changes_by_unit, *self.wins, "Undecided"))
        lines = [f"{self._name} ({self.state.ruleset.name} rules, from tick {self.state.tick})", self.verdict, ""]
        lines += [f"{name:<{width}}  {percent(share, 1):>6}" for name, share in self.endings]
        if ways := self.notable_ways:
            lines += ["", "How it is won"]
            lines += [f"{side:<{width}}  {percent(share, 1):>6}  {capital(way)}" for side, way, share in ways]
        lines += ["", self.duration, "", f"{'':<{width}}  Survives  Routs  Troops lost"]
        for row in self.unit_rows:
            lost = f"{row['casualties']:,.0f} of {row['troops']:,}" if row["troops"] else ""
            lost += f" ({fates(row)})" if row["troops"] else ""
            routs = percent(row["routs"]) if row["troops"] or row["routs"] else ""
            lines.append(f"{row['unit']:<{width}}  {percent(row['survives']):>8}  {routs:>5}  {lost}".rstrip())
        return "\n".join([*lines, *self._character_lines(), "", *self.warnings, self.tactics, self.basis])

    @property
    def notable_characters(self) -> list[dict[str, Any]]:
        """The rows of `characters` that say more than `units` does: of those with motes, a player or a unit."""
        rows = ((row, self.state[row["name"]]) for row in self.character_rows)
        return [row for row, one in rows if has_pools(one) or one.person.player or (one.host and row["wounds"])]

    def _character_lines(self) -> list[str]:
        if not (rows := self.notable_characters):
            return []
        width = max(len(row["name"]) for row in rows)
        lines = ["", f"{'':<{width}}  Falls  Wounds  Motes left  Runs dry"]
        for row in rows:
            motes = "" if row["motes_left"] is None else f"{row['motes_left']:.0f}"
            dry = f"{percent(row['dry_chance'])}, around tick {row['runs_dry']}" if row["dry_chance"] else ""
            figures = f"{percent(row['falls']):>5}  {row['wounds']:>6.1f}  {motes:>10}  {dry}"
            lines.append(f"{row['name']:<{width}}  {figures}".rstrip())
        return lines

    def __repr__(self) -> str:
        shares = ", ".join(f"{name} {percent(share, 1)}" for name, share in self.endings if share or name in self.wins)
        return f"<Outlook: {shares}; {count(self.runs, 'run')}>"

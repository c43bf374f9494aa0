"""Forecasts and studies as HTML, for a cell's output and for the Forecaster."""

from functools import singledispatch
from typing import Any

from markupsafe import Markup

from exalted_mc.analysis.advice.result import Advice
from exalted_mc.analysis.forecast.outlook import Outlook
from exalted_mc.analysis.odds.matchups import Matchups
from exalted_mc.analysis.result import AnalysisResult
from exalted_mc.analysis.studies.results import Absences, Comparison, Sensitivity, Study, Sweep
from exalted_mc.analysis.wording import percent, points, value_words
from exalted_mc.english import capital
from exalted_mc.views import theme
from exalted_mc.views.forecast_charts import ending_colours
from exalted_mc.views.html import macros, stylesheet

MOST_ROWS = 60
_draw = macros("forecast")


def _endings(outlook: Outlook) -> list[tuple[str, float, str]]:
    """Every side, and a draw or no decision if there was one."""
    coloured = [(*ending, colour) for ending, colour in zip(outlook.endings, ending_colours(outlook), strict=True)]
    return [ending for place, ending in enumerate(coloured) if place < len(outlook.wins) or ending[1]]


def headline(result: AnalysisResult, paragraph: str = "") -> Markup:
    if isinstance(result, Outlook):
        return Markup(_draw.verdict(result.verdict, _endings(result), result.duration, paragraph))
    return Markup(_draw.verdict(str(result), (), ""))


def _with_warnings(outlook: Outlook, found_by: str) -> Markup:
    notes = [macros("common").note(warning, "warn") for warning in outlook.warnings]
    return Markup(macros("common").block("emc-stack", [*notes, _draw.basis(outlook.tactics, found_by)]))


def basis(result: AnalysisResult) -> Markup:
    if isinstance(result, Outlook):
        return _with_warnings(result, result.basis)
    if isinstance(result, Study):
        return _with_warnings(result.forecasts[0], result.basis)
    if isinstance(result, Advice):
        return Markup(_draw.basis(result.basis))
    exact = "Exact odds of one attack, as if everyone were in reach and in sight, with no stunts."
    return Markup(_draw.basis(exact, "A telling blow costs a unit a dot, fells a person or sinks a hull."))


@singledispatch
def table(result: object) -> Markup:
    raise NotImplementedError(type(result))


def _table(head: list[str], rows: list[list[Any]], words: int = 1) -> Markup:
    """The first `words` columns are text, and the rest figures."""
    return Markup(_draw.figures(head, rows[:MOST_ROWS], words, max(0, len(rows) - MOST_ROWS)))


@table.register
def _outlook(outlook: Outlook) -> Markup:
    sides, massed = list(outlook.wins), outlook.state.ruleset.mass
    rows = []
    for row in sorted(outlook.unit_rows, key=lambda row: sides.index(row["side"])):
        colour = theme.colour(outlook.state, row["side"])
        cells = [_draw.name(row["unit"], colour), _draw.share(row["survives"], colour)]
        if massed:
            cells += [percent(row["routs"]) if row["troops"] or row["routs"] else ""]
            cells += [_draw.casualties(row) if row["troops"] else ""]
        else:
            cells += [f"{row['final_health']:.1f}"]
        rows.append(cells)
    units = _table(["", "Survives", *(("Routs", "Troops lost") if massed else ("Health left",))], rows)
    return Markup(macros("common").block("emc-stack", [_ways(outlook), units, _characters(outlook)]))


def _ways(outlook: Outlook) -> Markup:
    rows = [
        [_draw.name(side, theme.colour(outlook.state, side)), capital(way), percent(share, 1)]
        for side, way, share in outlook.notable_ways
    ]
    return _table(["Winner", "How", "Chance"], rows, 2) if rows else Markup()


def _characters(outlook: Outlook) -> Markup:
    sides, found = list(outlook.wins), outlook.notable_characters
    any_motes = any(row["motes_left"] is not None for row in found)
    rows = []
    for row in sorted(found, key=lambda row: sides.index(row["side"])):
        cells = [_draw.name(row["name"], theme.colour(outlook.state, row["side"]))]
        cells += [percent(row["falls"]), f"{row['wounds']:.1f}"]
        if row["motes_left"] is not None:
            cells += [_draw.out_of(f"{row['motes_left']:.0f}", outlook.state[row["name"]].motes)]
            cells += [_draw.around(row["dry_chance"], row["runs_dry"])]
        elif any_motes:
            cells += ["", ""]
        rows.append(cells)
    head = ["Character", "Falls", "Wounds", *(("Motes left", "Runs dry") if any_motes else ())]
    return _table(head, rows) if rows else Markup()


@table.register
def _sweep(sweep: Sweep) -> Markup:
    rows = [
        [
            *map(value_words, point.values),
            *(
                (_draw.split(_endings(point.outlook)), percent(point.outlook.wins[sweep.side], 1))
                if point.outlook
                else (point.refusal, "")
            ),
        ]
        for point in sweep.points
    ]
    return _table([*(trait.words for trait in sweep.axes), "Outcomes", sweep.side], rows, len(sweep.axes) + 1)


@table.register
def _sensitivity(study: Sensitivity) -> Markup:
    rows = [
        [gain.trait.label, f"{gain.now} → {gain.now + 1}", percent(gain.chance, 1), points(gain.change)]
        for gain in study.gains
    ]
    return _table(["Trait", "Dots", study.side, "Change"], rows)


@table.register
def _absences(study: Absences) -> Markup:
    rows = [
        [one.name, percent(one.chance, 1), f"{points(one.change)} ± {100 * one.margin:.1f}"] for one in study.absences
    ]
    return _table(["Without", study.side, "Change"], rows)


@table.register
def _comparison(study: Comparison) -> Markup:
    first, second = study.forecasts
    rows = [
        [f"{name} (victory)" if place < len(first.wins) else name, percent(one, 1), percent(other, 1)]
        for place, ((name, one), (_, other)) in enumerate(zip(first.endings, second.endings, strict=True))
    ]
    rows.append(["Median length in ticks", *(str(outlook.length_quantile(0.5)) for outlook in study.forecasts)])
    rows += [
        [f"{one['unit']} (survival)", percent(one["survives"]), percent(other["survives"])]
        for one, other in zip(first.unit_rows, second.unit_rows, strict=True)
    ]
    return _table(["", *(rules.title() for rules in study.outlooks)], rows)


@table.register
def _matchups(grid: Matchups) -> Markup:
    state = grid.state
    rows = [
        [
            *(_draw.name(name, theme.colour(state, state[name].side)) for name in pair[:2]),
            *(pair.pool, pair.dv, percent(pair.hit), f"{pair.levels:.1f}", percent(pair.telling)),
        ]
        for pair in grid.pairs
    ]
    return _table(["Attacker", "Target", "Dice", "DV", "Hit", "Levels", "Telling"], rows, 2)


@table.register
def _advice(advice: Advice) -> Markup:
    rows = [[each.words, "tie" if each.tied else "", each.chance_words, each.change_words] for each in advice.choices]
    return _table(["Order", "", f"Chance for {advice.side}", "Change"], rows, 2)


def page(result: AnalysisResult) -> Markup:
    """Return the whole result with its stylesheet, for a cell's output."""
    common = macros("common")
    body = common.block("emc-stack emc-finding", (headline(result), table(result), basis(result)))
    return Markup(common.standalone(body, Markup(stylesheet("base", "forecast"))))

"""Plotly figures of a battle and of exact odds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, Literal, NamedTuple

from exalted_mc.analysis.history import entries
from exalted_mc.analysis.odds.exact import Distribution
from exalted_mc.analysis.wording import percent
from exalted_mc.battle import Battle
from exalted_mc.errors import ExaltedError, brief, suggest
from exalted_mc.views import theme
from exalted_mc.views.timeline import MARKS, Level, Page, Timeline

HEALTH = {"track": "Health on this track", "total": "All levels left"}
MOST_MARKS = 60  # the latest; more would hide the lines


class Line(NamedTuple):
    name: str
    side: str
    x: list[float]
    levels: list[Level]


def _lines(pages: Sequence[Page], names: Iterable[str] | None) -> list[Line]:
    """A point at each change, for these combatants or else for whole sides."""
    last = pages[-1]
    if names is None:
        lines = {side: Line(side, side, [], []) for side in last.totals}
    else:
        lines = {name: Line(name, last.entry.state[name].side, [], []) for name in names if name in last.levels}
    for page in pages:
        for name, level in (page.totals if names is None else page.changed).items():
            if (line := lines.get(name)) and (not line.levels or level != line.levels[-1]):
                line.x.append(page.x)
                line.levels.append(level)
    for line in lines.values():
        line.x.append(last.x + 0.5)
        line.levels.append(line.levels[-1])
    return list(lines.values())


def _marks(pages: Sequence[Page], names: Sequence[str] | None) -> list[dict[str, Any]]:
    found = [(page, event) for page in pages for event in page.marks if names is None or event.unit in names]
    traces: dict[str, dict[str, Any]] = {}
    for page, event in found[-MOST_MARKS:]:
        state = page.entry.state
        side, own = state[event.unit].side, page.levels[event.unit]
        trace = traces.setdefault(
            event.kind,
            {
                **{"type": "scatter", "mode": "markers", "name": event.kind, "x": [], "y": [], "hovertext": []},
                "hoverinfo": "text",
                "marker": {"symbol": MARKS[event.kind], "size": 10, "color": []},
            },
        )
        trace["x"].append(page.x)
        trace["y"].append((page.totals.get(side, own) if names is None else own).magnitude)
        trace["hovertext"].append(theme.text(event.text))
        trace["marker"]["color"].append(theme.colour(state, side))
    return list(traces.values())


def _whole_numbers(most: float, **keys: Any) -> dict[str, Any]:
    return {"dtick": 1, **keys} if most <= 7 else keys


def battle_figure(
    pages: Sequence[Page], health: str = "track", names: Sequence[str] | None = None, cursor: int | None = None
) -> theme.Figure:
    """Step plots of the combatants named, or with None, of each side's total. `cursor` marks the start of a tick."""
    state, lines, data, seen = pages[-1].entry.state, _lines(pages, names), [], Counter[str]()
    part = 1 if health == "track" else 2
    panes = [(0, "Magnitude", "y"), (part, HEALTH[health], "y2")] if state.armies else [(part, "Health levels", "y")]
    for place, line in enumerate(lines):
        # Lines often coincide, so each is a little thinner than the one beneath it.
        style = {"color": theme.colour(state, line.side), "shape": "hv", "width": 3.5 - 2 * place / len(lines)}
        style["dash"] = theme.DASHES[seen[line.side] % len(theme.DASHES)]
        seen[line.side] += 1
        drawn = [pane for pane in panes if pane[0] or names is None or state[line.name].is_unit]
        data += [
            {
                **{"type": "scatter", "mode": "lines", "name": theme.text(line.name), "legendgroup": str(place)},
                **{"x": line.x, "y": [level[index] for level in line.levels], "yaxis": axis, "line": style},
                "showlegend": axis == drawn[0][2],
                "hovertemplate": f"{theme.text(line.name)}<br>{title} %{{y}}<extra></extra>",
            }
            for index, title, axis in drawn
        ]
    end = max(5, state.tick)
    layout = theme.layout(
        360, xaxis=_whole_numbers(end, title={"text": "Tick"}, range=[-0.5, end], zeroline=False, anchor=panes[-1][2])
    )
    for (index, title, axis), domain in zip(panes, ([0.56, 1], [0, 0.48]) if state.armies else ([0, 1],), strict=True):
        most = max((level[index] for line in lines for level in line.levels), default=1) or 1
        label = {"text": title.replace(" on this track", ""), "standoff": 6}
        layout[axis.replace("y", "yaxis")] = _whole_numbers(
            most, title=label, domain=domain, range=[-0.08 * most, 1.1 * most], fixedrange=True
        )
    if names is None and any(not state[name].is_unit and state[name].side in state.armies for name in pages[-1].levels):
        layout["legend"] = layout["legend"] | {"title": {"text": "An army's solos are not counted", "side": "top"}}
    return {"data": data + (_marks(pages, names) if state.armies else []), "layout": layout | _cursor(cursor)}


def _cursor(tick: int | None) -> dict[str, Any]:
    if tick is None:
        return {}
    at = {"x0": tick - 0.5, "x1": tick - 0.5, "yref": "paper", "y0": 0, "y1": 1}
    return {"shapes": [{"type": "line", **at, "line": {"color": theme.NEUTRAL, "dash": "dot"}}]}


def motes_figure(pages: Sequence[Page], cursor: int | None = None) -> theme.Figure:
    """A step plot of the motes that each character has left."""
    last, data, seen = pages[-1], [], Counter[str]()
    state = last.entry.state
    for name, now in last.motes.items():
        one, known = state[name], [(page.x, page.motes[name]) for page in pages if name in page.motes]
        points = [next(run) for _, run in groupby(known, key=lambda point: point[1])] + [(last.x + 0.5, now)]
        style = {"color": theme.own_colour(one) or theme.colour(state, one.side), "shape": "hv", "width": 2.5}
        style["dash"] = theme.DASHES[seen[one.side] % len(theme.DASHES)]
        seen[one.side] += 1
        data.append(
            {
                **{"type": "scatter", "mode": "lines", "name": theme.text(name), "line": style, "showlegend": True},
                **{"x": [tick for tick, _ in points], "y": [motes for _, motes in points]},
                "hovertemplate": f"{theme.text(name)}<br>%{{y}} motes<extra></extra>",
            }
        )
    end = max(5, state.tick)
    x = _whole_numbers(end, title={"text": "Tick"}, range=[-0.5, end], zeroline=False)
    y = {"title": {"text": "Motes left"}, "rangemode": "tozero", "fixedrange": True}
    return {"data": data, "layout": theme.layout(398, xaxis=x, yaxis=y) | _cursor(cursor)}


def chances_figure(pages: Sequence[Page]) -> theme.Figure:
    """Each side's chance of winning, wherever it has been worked out."""
    state, known = pages[-1].entry.state, [(page.x, page.chances) for page in pages if page.chances]
    data = [
        {
            **{"type": "scatter", "mode": "lines+markers", "name": theme.text(side)},
            **{"x": [tick for tick, _ in known], "y": [chances.get(side, 0) for _, chances in known]},
            "line": {"color": theme.colour(state, side), "shape": "hv"},
            "hovertemplate": "%{y:.0%} after tick %{x}",
        }
        for side in state.sides
    ]
    end = max(5, state.tick)
    x = _whole_numbers(end, title={"text": "Tick"}, range=[-0.5, end + 0.5], zeroline=False)
    y = {"title": {"text": "Chance of winning"}, "tickformat": ".0%", "range": [-0.04, 1.04], "fixedrange": True}
    return {"data": data, "layout": theme.layout(398, xaxis=x, yaxis=y)}


def plot(battle: Battle, *, health: Literal["track", "total"] = "track", by: Literal["unit", "side"] = "unit") -> Any:
    """A plotly Figure of Magnitude and health over time, for each unit or summed for each side.

    `health` is what is left of the current track, or in total over all the Magnitude that is left.
    """
    for key, given, known in (("health", health, tuple(HEALTH)), ("by", by, ("unit", "side"))):
        if given not in known:
            raise ExaltedError(f"{key} cannot be {brief(given)}. {suggest(given, known)}")
    pages = Timeline(entries(battle)[-1]).pages
    return theme.figure(battle_figure(pages, health, list(pages[-1].levels) if by == "unit" else None))


def distribution_figure(odds: Distribution, reached: int | None = None) -> theme.Figure:
    """Outcomes below `reached` are greyed."""
    outcomes = [outcome for outcome, chance in odds.items() if chance >= 0.0005]
    bars = {
        "type": "bar",
        "x": outcomes,
        "y": [float(odds[outcome]) for outcome in outcomes],
        "text": [percent(odds[outcome]) for outcome in outcomes],
        "textposition": "outside",
        "cliponaxis": False,
        "customdata": [float(odds.at_least(outcome)) for outcome in outcomes],
        "hovertemplate": "%{x}: %{y:.1%}<br>%{x} or more: %{customdata:.1%}<extra></extra>",
        "marker": {"color": [theme.NEUTRAL if reached and each < reached else theme.COLOURS[0] for each in outcomes]},
    }
    x = {"title": {"text": theme.text(odds.label)}, "fixedrange": True} | ({"dtick": 1} if len(outcomes) < 20 else {})
    y = {"title": {"text": "Chance"}, "tickformat": ".0%", "fixedrange": True}
    return {"data": [bars], "layout": theme.layout(260, xaxis=x, yaxis=y, margin={"l": 48, "r": 12, "t": 24, "b": 40})}


def distribution(odds: Distribution) -> Any:
    return theme.figure(distribution_figure(odds))

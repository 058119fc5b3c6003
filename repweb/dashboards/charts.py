"""Plotly figures, as plain dictionaries. Every bar and cell links to its tweets."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from repweb.dashboards.breakdown import DIMENSION_SLUGS, Breakdown, Figures
from repweb.dashboards.comparison import Comparison
from repweb.dashboards.periods import DAY
from repweb.dashboards.scores import POLARITIES, Score, signed
from repweb.dashboards.series import Point, Series
from repweb.ui.colours import COLOURS

type Figure = dict[str, Any]

INK, ACCENT, GREY = "#1a2033", "#3d4db7", "#9aa3b2"
NEGATIVE_FIRST = POLARITIES[::-1]
BAR_GAP = 0.18
_NO_MARGIN = {"l": 0, "r": 0, "t": 0, "b": 0}
_HOVER = {"hovertemplate": "%{hovertext}<br>%{customdata}<extra></extra>"}


def _amount(posts: int, weight: float, by_reach: bool) -> str:
    counted = f"{posts:,} post{'' if posts == 1 else 's'}"
    return f"{counted}, reach {weight:,.0f}" if by_reach else counted


def _polarity_part(score: Score, polarity: str) -> tuple[int, float]:
    return getattr(score, polarity), score.weights[POLARITIES.index(polarity)]


def _whole(score: Score, by_reach: bool) -> tuple[int, float]:
    return score.posts, score.weight if by_reach else score.posts


def _middle(point: Point) -> str:
    return (point.start + (point.end - point.start) / 2).isoformat()


def _time_bars(
    series: Series, name: str, narrowed: dict[str, str], part: Callable[[Point], tuple[int, float]]
) -> Figure:
    scope = series.scope
    points = [point for point in series.points if part(point)[0]]
    lengths = [(point.end - point.start) / timedelta(milliseconds=1) for point in points]
    return {
        "type": "bar",
        "name": name,
        "x": [_middle(point) for point in points],
        "y": [part(point)[1] for point in points],
        "width": [length * (1 - BAR_GAP) for length in lengths],
        "marker": {"color": COLOURS[name]},
        "hovertext": [_heading(point) for point in points],
        "customdata": [f"{name}: {_amount(*part(point), scope.by_reach)}" for point in points],
        "links": [scope.link(**point.parameters, **narrowed) for point in points],
        **_HOVER,
    }


def _heading(point: Point) -> str:
    if point.covered == 1:
        return point.label
    return f"{point.label} ({'only partly' if point.covered else 'not'} covered by an upload)"


def _time_layout(series: Series) -> Figure:
    first, last = series.points[0].start, series.points[-1].end
    axis: Figure = {"type": "date", "range": [first.isoformat(), last.isoformat()]}
    if series.unit == "hour":
        axis["tickformat"] = "%H:%M\n%-d %b %Y"
    elif series.unit == "day":
        # Each label sits under the middle of its day's bar.
        step = next(days for days in (1, 2, 7, 14, 28) if len(series.points) <= 8 * days)
        ticks = series.points[::step]
        axis["tickvals"] = [_middle(point) for point in ticks]
        axis["ticktext"] = [f"{point.start.day} {point.start:%b}" for point in ticks]
    wide = [gap for gap in series.gaps if gap.days * DAY >= (last - first) / 8]
    band = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below", "line": {"width": 0}}
    return {
        "barmode": "stack",
        "showlegend": True,
        "xaxis": axis | {"showgrid": False, "nticks": 8},
        "yaxis": _count_axis(series),
        "shapes": [
            {"x0": str(gap.start), "x1": str(gap.end + DAY), "fillcolor": "#f0f1f5", **band}
            for gap in series.gaps
        ],
        "annotations": [
            {
                "x": str(gap.start + gap.days * DAY / 2),
                "y": 0.7,
                "yref": "paper",
                "text": "No data",
                "showarrow": False,
            }
            for gap in wide
        ],
    }


def _count_axis(series: Series) -> Figure:
    by_reach = series.scope.by_reach
    tallest = max(_whole(point.score, by_reach)[1] for point in series.points)
    title = {"text": f"{'Reach' if by_reach else 'Posts'} per {series.unit}", "standoff": 8}
    return {"title": title, "rangemode": "tozero"} | ({"dtick": 1} if tallest < 6 else {})


def course_chart(series: Series) -> Figure:
    """Volume by polarity, above net sentiment."""

    def bars(polarity: str) -> Figure:
        narrowed = {"polarity": polarity}
        return _time_bars(
            series, polarity, narrowed, lambda point: _polarity_part(point.score, polarity)
        )

    layout = _time_layout(series)
    layout["xaxis"]["anchor"] = "y2"
    layout["yaxis"]["domain"] = [0.36, 1]
    layout["yaxis2"] = {
        "domain": [0, 0.28],
        "range": [-1.2, 1.2],
        "tickvals": [-1, 0, 1],
        "ticktext": ["−1", "0", "+1"],
        "title": {"text": "Net", "standoff": 8},
    }
    return {"data": [*map(bars, NEGATIVE_FIRST), _net_line(series)], "layout": layout}


def _net_line(series: Series) -> Figure:
    """It breaks where there are no posts, and a point from few posts is hollow."""
    points = series.points
    return {
        "type": "scatter",
        "name": "net sentiment",
        "mode": "lines+markers",
        "yaxis": "y2",
        "x": [_middle(point) for point in points],
        "y": [point.score.net if point.covered else None for point in points],
        "line": {"color": INK, "width": 1.5},
        "marker": {
            "size": 6 if len(points) < 50 else 4,
            "color": ["#fff" if point.score.is_uncertain else INK for point in points],
            "line": {"color": INK, "width": 1.2},
        },
        "hovertext": [_heading(point) for point in points],
        "customdata": [_described(point.score) for point in points],
        "links": [series.scope.link(**point.parameters) for point in points],
        **_HOVER,
    }


def _described(score: Score) -> str:
    doubt = " (uncertain)" if score.is_uncertain else ""
    return f"Net sentiment {signed(score.net)} from {_amount(score.posts, 0, False)}{doubt}"


def dimension_course_chart(series: Series) -> Figure:
    def bars(name: str) -> Figure:
        narrowed, by_reach = {"dimension": DIMENSION_SLUGS[name]}, series.scope.by_reach
        return _time_bars(
            series, name, narrowed, lambda point: _whole(point.dimensions[name], by_reach)
        )

    return {"data": [bars(name) for name in DIMENSION_SLUGS], "layout": _time_layout(series)}


def _row_layout(rows: int, **xaxis: Any) -> Figure:
    """For bars that line up with the rows of a table, which names them."""
    return {
        "barmode": "stack",
        "bargap": 0.58,
        "showlegend": False,
        "margin": _NO_MARGIN,
        "xaxis": {"visible": False, **xaxis},
        "yaxis": {"visible": False, "type": "linear", "range": [rows - 0.5, -0.5]},
    }


def _row_bars(rows: int) -> Figure:
    return {"type": "bar", "orientation": "h", "y": list(range(rows)), **_HOVER}


def dimension_chart(result: Breakdown) -> Figure:
    rows, by_reach = result.dimensions, result.scope.by_reach
    amounts = [_whole(figures.score, by_reach) for figures in rows]
    bars = _row_bars(len(rows)) | {
        "x": [weight for _, weight in amounts],
        "marker": {"color": [COLOURS[figures.name] for figures in rows], "cornerradius": 3},
        "hovertext": [figures.name for figures in rows],
        "customdata": [_amount(*amount, by_reach) for amount in amounts],
        "links": [figures.link for figures in rows],
    }
    return {"data": [bars], "layout": _row_layout(len(rows), rangemode="tozero")}


def polarity_chart(result: Breakdown) -> Figure:
    scope, rows = result.scope, result.dimensions
    opacity = [0.45 if figures.score.is_uncertain else 1 for figures in rows]

    def bars(polarity: str) -> Figure:
        parts = [_polarity_part(figures.score, polarity) for figures in rows]
        return _row_bars(len(rows)) | {
            "name": polarity,
            "x": [weight for _, weight in parts],
            "marker": {"color": COLOURS[polarity], "opacity": opacity},
            "hovertext": [figures.name for figures in rows],
            "customdata": [f"{polarity}: {_amount(*part, scope.by_reach)}" for part in parts],
            "links": [scope.link(**figures.parameters, polarity=polarity) for figures in rows],
        }

    layout = _row_layout(len(rows), range=[0, 1]) | {"barnorm": "fraction"}
    return {"data": [bars(polarity) for polarity in NEGATIVE_FIRST], "layout": layout}


def voice_chart(comparison: Comparison) -> Figure:
    rows = comparison.voices
    headlines = [row.breakdown.headline for row in rows]
    own = comparison.scope.entity
    bars = _row_bars(len(rows)) | {
        "x": [figures.score.posts for figures in headlines],
        "marker": {
            "color": [ACCENT if row.entity == own else GREY for row in rows],
            "cornerradius": 3,
        },
        "hovertext": [row.entity.name for row in rows],
        "customdata": [_amount(figures.score.posts, 0, False) for figures in headlines],
        "links": [figures.link for figures in headlines],
    }
    return {"data": [bars], "layout": _row_layout(len(rows), rangemode="tozero")}


def heat_map(comparison: Comparison) -> Figure:
    """A row for each entity. A score from few posts is paler, and has a star."""
    rows = [[row.breakdown.headline, *row.breakdown.dimensions[:-1]] for row in comparison.rows]

    def each(value: Callable[[Figures], Any]) -> list[list[Any]]:
        return [[None if cell.score.net is None else value(cell) for cell in row] for row in rows]

    def written(figures: Figures) -> str:
        return signed(figures.score.net) + ("*" if figures.score.is_uncertain else "")

    def shade(figures: Figures) -> float | None:
        return figures.score.standing if figures.score.is_uncertain else figures.score.net

    cells = {
        "type": "heatmap",
        "z": each(shade),
        "text": [[text or "" for text in row] for row in each(written)],
        "texttemplate": "%{text}",
        "textfont": {"size": 13},
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, COLOURS["negative"]], [0.5, "#f3f4f7"], [1, COLOURS["positive"]]],
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
        "hoverongaps": False,
        "hovertext": each(lambda cell: f"{cell.scope.entity.name}: {cell.name or 'overall'}"),
        "customdata": each(lambda cell: _described(cell.score)),
        "links": each(lambda cell: cell.link),
        **_HOVER,
    }
    return {"data": [cells], "layout": _row_layout(len(rows), range=[-0.5, len(rows[0]) - 0.5])}

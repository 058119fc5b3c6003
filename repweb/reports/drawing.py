"""Lays out the report's chart, which its template draws as SVG: a report runs no script."""

from dataclasses import dataclass
from math import ceil, floor, log10

from repweb.dashboards.series import Series
from repweb.dashboards.templatetags.dashboards import compact
from repweb.ui.colours import COLOURS

LEFT, RIGHT = 44, 696
TOP, BASE = 8, 150  # of the bars
NET_ZERO, NET_REACH = 198, 28
MOST_LABELS = 7
_LABELS = {"hour": "{0:%H:%M}", "month": "{0:%b %Y}", "year": "{0:%Y}"}


@dataclass(frozen=True)
class Drawing:
    gaps: list[tuple[float, float]]  # x, width
    bars: list[tuple[float, float, float, float, str]]  # x, y, width, height, colour
    rules: list[tuple[float, str]]  # y, label
    labels: list[tuple[float, str]]  # x, label
    line: str  # an SVG path, broken where there are no posts
    dots: list[tuple[float, float, bool]]  # x, y, uncertain


def draw_course(series: Series) -> Drawing | None:
    if not series.posts:
        return None
    points = series.points
    slot = (RIGHT - LEFT) / len(points)
    tallest = max(point.score.weight for point in points)
    step = _round_step(tallest / 4)
    ceiling = max(1, ceil(tallest / step)) * step
    scale = (BASE - TOP) / ceiling
    bars, dots, line = [], [], ""
    is_broken = True
    for place, point in enumerate(points):
        x, y = LEFT + place * slot, float(BASE)
        for polarity, weight in zip(
            ("negative", "neutral", "positive"), point.score.weights[::-1], strict=True
        ):
            if weight:
                y -= weight * scale
                left, width = round(x + 0.12 * slot, 1), round(0.76 * slot, 1)
                bars.append((left, round(y, 1), width, round(weight * scale, 1), COLOURS[polarity]))
        if point.score.net is None or not point.covered:
            is_broken = True
            continue
        middle, height = round(x + slot / 2, 1), round(NET_ZERO - NET_REACH * point.score.net, 1)
        dots.append((middle, height, point.score.is_uncertain))
        line += f"{'M' if is_broken else 'L'}{middle} {height}"
        is_broken = False
    label = _LABELS.get(series.unit, "{0.day} {0:%b}" + " {0:%Y}" * (series.unit == "week"))
    return Drawing(
        gaps=[(LEFT + n * slot, slot) for n, point in enumerate(points) if not point.covered],
        bars=bars,
        rules=[(round(BASE - n * scale, 1), compact(n)) for n in range(0, ceiling + 1, step)],
        labels=[
            (round(LEFT + (n + 0.5) * slot, 1), label.format(points[n].start))
            for n in range(0, len(points), ceil(len(points) / MOST_LABELS))
        ],
        line=line,
        dots=dots,
    )


def _round_step(least: float) -> int:
    power = 10 ** floor(log10(max(least, 1)))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)

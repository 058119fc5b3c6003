"""The report's tables, for its workbook: (sheet, header, rows)."""

from typing import Any

from repweb.dashboards.breakdown import Figures
from repweb.dashboards.scores import Score
from repweb.reports.content import Content
from repweb.reports.method import Method

type Table = tuple[str, list[str], list[list[Any]]]
_SCORE = ["Posts", "Positive", "Neutral", "Negative", "Net sentiment"]
_CHANGE = ["Posts before", "Net before", "Net change", "Beyond chance"]


def report_tables(content: Content, method: Method, summary: list[str]) -> list[Table]:
    result, scope = content.breakdown, content.scope
    facts = [
        ["Entity", scope.entity.name],
        ["Period", period_label(content)],
        ["Time zone", scope.entity.time_zone],
        *(["Finding", sentence] for sentence in summary),
        ["Model", method.model],
        *([f"{task} accuracy", f"{value:.0%}"] for task, value, _ in method.accuracy),
        ["Accuracy", method.accuracy_basis],
        *(["Note", note] for note in method.notes),
    ]
    tables: list[Table] = [
        ("Summary", ["Item", "text"], facts),
        (
            "Dimensions",
            ["Dimension", "Share (%)", *_SCORE, "Uncertain", *_CHANGE],
            [_dimension(figures) for figures in (result.headline, *result.dimensions)],
        ),
        (
            "Over time",
            [content.series.unit.capitalize(), "Covered (%)", *_SCORE],
            [
                [point.label, _percent(point.covered), *_score(point.score)]
                if point.covered or point.score.posts
                else [point.label, 0]
                for point in content.series.points
            ],
        ),
        (
            "Stories",
            ["Story", "Dimension", "Dates", *_SCORE, "Threat", "text"],
            [
                [
                    story.title,
                    story.summary.dimension,
                    str(story.summary.dates or ""),
                    *_score(story.summary.score),
                    story.summary.threat,
                    story.examples[0].text,
                ]
                for story in content.stories
            ],
        ),
        (
            "Alerts",
            ["Alert", "Dates", "Negative posts", "All posts", "Story"],
            [[a.headline, str(a.dates), a.negative, a.posts, title] for a, title in content.alerts],
        ),
    ]
    if content.comparison:
        names = [figures.name for figures in result.dimensions[:-1]]
        rows = [
            [
                row.entity.name,
                _percent(row.voice_share),
                *_score(row.breakdown.headline.score),
                *(_rounded(figures.score.net) for figures in row.breakdown.dimensions[:-1]),
                row.withheld,
            ]
            for row in content.comparison.rows
        ]
        header = ["Entity", "Share of voice (%)", *_SCORE, *names, "Why no share"]
        tables.insert(3, ("Competitors", header, rows))
    return tables


def period_label(content: Content) -> str:
    scope = content.scope
    if scope.all_dates:
        return f"All dates ({scope.period})" if scope.period else "All dates"
    return str(scope.period)


def _dimension(figures: Figures) -> list[Any]:
    row = [figures.name or "All", _percent(figures.share), *_score(figures.score)]
    row.append("yes" if figures.score.is_uncertain else "no")
    if figures.change and figures.previous:
        row += [
            figures.previous.posts,
            _rounded(figures.previous.net),
            _rounded(figures.change.net),
        ]
        row.append("yes" if figures.change.is_clear else "no")
    return row


def _score(score: Score) -> list[Any]:
    return [score.posts, score.positive, score.neutral, score.negative, _rounded(score.net)]


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 3)


def _percent(share: float | None) -> float | None:
    return None if share is None else round(100 * share, 1)

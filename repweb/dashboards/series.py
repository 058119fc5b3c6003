"""A scope's course over time, in the entity's time zone."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta

from django.db.models import F, Func, IntegerField, Value

from repweb.dashboards.breakdown import DIMENSION_SLUGS
from repweb.dashboards.cells import scope_cells
from repweb.dashboards.periods import DAY, Period
from repweb.dashboards.scope import Scope
from repweb.dashboards.scores import Cell, Score, grouped, score

HOUR = timedelta(hours=1)
LONGEST_IN_HOURS = 2  # days
# The longest period, in days, that each unit draws.
_UNITS = {"day": 100, "week": 730, "month": 3660}
# Nothing is drawn outside these: date arithmetic ends at the years 1 and 9999.
_DRAWABLE = Period(date(1900, 1, 1), date(2199, 12, 31))


@dataclass(frozen=True)
class Point:
    label: str
    start: datetime  # on the entity's clock
    end: datetime  # not included
    parameters: dict[str, str]  # what narrows the scope's filter to this point
    covered: float  # the share of its days that an upload covers
    score: Score
    dimensions: dict[str, Score]


@dataclass(frozen=True)
class Series:
    scope: Scope
    unit: str = "day"
    points: list[Point] = field(default_factory=list)
    gaps: list[Period] = field(default_factory=list)

    @property
    def posts(self) -> int:
        return sum(point.score.posts for point in self.points)


def daily_cells(scope: Scope) -> list[Cell]:
    return scope_cells(scope, "day", "dimension", "polarity")


def time_series(scope: Scope, cells: Sequence[Cell] | None = None) -> Series:
    """`cells` saves a query for a caller that has `daily_cells`."""
    period = drawn_period(scope)
    if not period:
        return Series(scope)
    gaps = scope.coverage.gaps(period)
    if period.days <= LONGEST_IN_HOURS and not _has_only_dates(scope):
        return Series(scope, "hour", list(_hours(scope, period)), gaps)
    unit = next((unit for unit, longest in _UNITS.items() if period.days <= longest), "year")
    cells = daily_cells(scope) if cells is None else cells
    return Series(scope, unit, list(_days(scope, period, unit, cells)), gaps)


def drawn_period(scope: Scope) -> Period | None:
    """With all dates, a stray post from years before would squeeze the rest into one bar."""
    period = scope.coverage.span if scope.all_dates else scope.period
    return period and period.overlap(_DRAWABLE)


def _has_only_dates(scope: Scope) -> bool:
    """A file with dates and no times would draw each day as a spike at one hour."""
    moments = scope.filter.mentions().exclude(created_at=None).values_list("created_at", flat=True)
    return len({moment.time() for moment in moments[:200] if moment}) <= 1


def _scores(cells: Sequence[Cell]) -> tuple[Score, dict[str, Score]]:
    parts = grouped(cells, "dimension")
    return score(cells), {name: score(parts[code]) for code, name in enumerate(DIMENSION_SLUGS)}


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time())


def _following(day: date, unit: str) -> date:
    if unit == "week":
        return day + timedelta(7 - day.weekday())
    if unit == "month":
        return (day.replace(day=28) + 4 * DAY).replace(day=1)
    return date(day.year + 1, 1, 1) if unit == "year" else day + DAY


def _days(scope: Scope, period: Period, unit: str, cells: Sequence[Cell]) -> Iterator[Point]:
    starts = [period.start]
    while (following := _following(starts[-1], unit)) <= period.end:
        starts.append(following)
    buckets: list[list[Cell]] = [[] for _ in starts]
    for day, group in grouped(cells, "day").items():
        if day and day in period:
            buckets[bisect_right(starts, day) - 1] += group
    for start, end, bucket in zip(starts, [*starts[1:], period.end + DAY], buckets, strict=True):
        part = Period(start, end - DAY)
        label = f"{start:%a} {part}" if part.days == 1 else str(part)
        covered = scope.coverage.covered_days(part) / part.days
        edges = _midnight(start), _midnight(end)
        yield Point(label, *edges, part.parameters, covered, *_scores(bucket))


def _hours(scope: Scope, period: Period) -> Iterator[Point]:
    """Hours are counted from the first midnight, so a change of the clocks loses no post."""
    zone = scope.entity.zone
    first, last = (
        _midnight(day).replace(tzinfo=zone).astimezone(UTC)
        for day in (period.start, period.end + DAY)
    )
    hour = Func(
        F("created_at") - Value(first),
        template="floor(extract(epoch FROM %(expressions)s) / 3600)::int",
        output_field=IntegerField(),
    )
    hours = grouped(scope_cells(scope, "dimension", "polarity", hour=hour), "hour")
    asked = scope.base.values
    for number in range(-((first - last) // HOUR)):
        since = first + number * HOUR
        local = since.astimezone(zone).replace(tzinfo=None)
        parameters = {
            "since": max(since, asked.get("since", since)).isoformat(),
            "until": min(since + HOUR, asked.get("until", since + HOUR)).isoformat(),
        }
        label = f"{local:%a} {local.day} {local:%b, %H:%M}"
        covered = float(scope.coverage.covers(local.date()))
        yield Point(label, local, local + HOUR, parameters, covered, *_scores(hours[number]))

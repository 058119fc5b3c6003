"""Which dates an entity's batches cover, and what may therefore be compared."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import pairwise
from statistics import median

from django.db.models import Q, Sum

from repweb.dashboards.periods import DAY, Period, clipped, days_between, merged, total_days
from repweb.dashboards.windows import Window, find_windows
from repweb.mentions.models import Batch, DailyCount

STALE_AFTER_DAYS = 7
MISSING_SHARE_ALLOWED = 0.1
UNEVEN_RATIO = 3
# Between two batches, a short silence in which fewer posts were due is only quiet.
POSTS_DUE_BETWEEN_BATCHES = 5
LONGEST_BREAK = 6
DEFAULT_LENGTHS = (28, 14, 7)
FEW_POSTS = 100


@dataclass(frozen=True)
class Coverage:
    """Describes all of an entity's stored posts, whatever their classes."""

    windows: list[Window] = field(default_factory=list)
    extent: Period | None = None  # from the oldest post to the newest, strays included
    dated: int = 0
    undated: int = 0
    batch_ids: frozenset[int] = frozenset()

    @cached_property
    def periods(self) -> list[Period]:
        """The covered dates, oldest first."""
        return _joined(self.windows)

    @cached_property
    def _complete_periods(self) -> list[Period]:
        return _joined([window for window in self.windows if not window.is_partial])

    @property
    def span(self) -> Period | None:
        return Period(self.periods[0].start, self.periods[-1].end) if self.periods else self.extent

    @property
    def last_day(self) -> date | None:
        return self.span.end if self.span else None

    @property
    def strays(self) -> int:
        """The dated posts that are in no window."""
        return self.dated - sum(window.posts for window in self.windows)

    def covers(self, day: date) -> bool:
        return any(day in period for period in self.periods)

    def covered_days(self, period: Period) -> int:
        return total_days(clipped(self.periods, period))

    def gaps(self, period: Period) -> list[Period]:
        covered = clipped(self.periods, period)
        if not covered:
            return [period]
        gaps = [Period(before.end + DAY, after.start - DAY) for before, after in pairwise(covered)]
        if covered[0].start > period.start:
            gaps.insert(0, Period(period.start, covered[0].start - DAY))
        if covered[-1].end < period.end:
            gaps.append(Period(covered[-1].end + DAY, period.end))
        return gaps

    def is_sampled(self, period: Period) -> bool:
        """Whether some of these days are covered only by a batch that is a sample."""
        return total_days(clipped(self._complete_periods, period)) < self.covered_days(period)

    def days_stale(self, today: date) -> int:
        """The age of the newest covered day; 0 while that is recent."""
        age = (today - self.last_day).days if self.last_day else 0
        return age if age > STALE_AFTER_DAYS else 0

    def default_period(self) -> Period | None:
        """The newest weeks that have as many before them to compare with; None for all dates."""
        if not self.periods or self.dated <= max(FEW_POSTS, self.undated):
            return None
        newest = merged(self.periods, bridge=LONGEST_BREAK)[-1]
        days = next((days for days in DEFAULT_LENGTHS if 2 * days <= newest.days), newest.days)
        return Period.ending(newest.end, days)

    def incomparable(self, period: Period, other: Period) -> str:
        """Why no change between the two can be given; empty if one can."""
        for side in (period, other):
            if reason := self.shortfall(side):
                return reason
        return ""

    def shortfall(self, period: Period) -> str:
        """Why the posts of `period` are not all there; empty if they are."""
        covered = self.covered_days(period)
        if not covered:
            return f"No upload covers {period}."
        if period.days - covered > MISSING_SHARE_ALLOWED * period.days:
            return f"Uploads cover only {covered} of the {period.days} days of {period}."
        if self.is_sampled(period):
            return f"An upload for {period} holds only a sample of the posts."
        return ""

    def uneven(self, period: Period, other: Period) -> str:
        """Why a change in volume may only show how the two were collected; empty if not."""
        low, high = sorted((self._collection_rate(period), self._collection_rate(other)))
        if low and high >= UNEVEN_RATIO * low:
            return (
                f"The uploads for one period hold {high / low:.0f} times as many posts a day as "
                "those for the other, so they may have been collected differently."
            )
        return ""

    def _collection_rate(self, period: Period) -> float:
        rates: dict[date, float] = defaultdict(float)
        for window in self.windows:
            if part := window.period.overlap(period):
                for day in part.dates():
                    rates[day] += window.rate
        return median(rates.values()) if rates else 0


def _joined(windows: list[Window]) -> list[Period]:
    ordered = sorted(windows, key=lambda window: window.period)
    quiet = [
        Period(before.period.end, after.period.start)
        for before, after in pairwise(ordered)
        if 0 < (silence := days_between(before.period, after.period)) <= LONGEST_BREAK
        and silence * max(before.rate, after.rate) < POSTS_DUE_BETWEEN_BATCHES
    ]
    return merged([*(window.period for window in ordered), *quiet])


def batch_coverage(batch_id: int) -> dict[int, Coverage]:
    """For each entity, of the mentions that this batch was the first to bring."""
    return _read(Q(batch_id=batch_id))


def coverages(entity_ids: Iterable[int], batch_id: int | None = None) -> dict[int, Coverage]:
    ids = list(entity_ids)
    found = _read(Q(entity_id__in=ids) & (Q() if batch_id is None else Q(batch_id=batch_id)))
    return {entity_id: found.get(entity_id, Coverage()) for entity_id in ids}


type DailyPosts = dict[date | None, int]


def _read(condition: Q) -> dict[int, Coverage]:
    cells = DailyCount.objects.filter(condition).values_list("entity_id", "batch_id", "day")
    entities: dict[int, dict[int, DailyPosts]] = defaultdict(lambda: defaultdict(dict))
    for entity_id, batch_id, day, posts in cells.annotate(total=Sum("posts")).filter(total__gt=0):
        entities[entity_id][batch_id][day] = posts
    partial = set(Batch.objects.filter(is_partial=True).values_list("pk", flat=True))
    return {entity_id: coverage_of(batches, partial) for entity_id, batches in entities.items()}


def coverage_of(batches: dict[int, DailyPosts], partial: set[int]) -> Coverage:
    """From each batch's posts by day, in which the day None holds the undated ones."""
    windows: list[Window] = []
    ends: list[date] = []
    for batch_id, posts in batches.items():
        if dated := {day: count for day, count in posts.items() if day}:
            windows += find_windows(dated, batch_id, batch_id in partial)
            ends += [min(dated), max(dated)]
    undated = sum(posts.get(None, 0) for posts in batches.values())
    return Coverage(
        windows=sorted(windows, key=lambda window: window.period),
        extent=Period(min(ends), max(ends)) if ends else None,
        dated=sum(sum(posts.values()) for posts in batches.values()) - undated,
        undated=undated,
        batch_ids=frozenset(batches),
    )

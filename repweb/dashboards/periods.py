"""Runs of whole days."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

DAY = timedelta(days=1)


@dataclass(frozen=True, order=True)
class Period:
    """Both ends are included."""

    start: date
    end: date

    @classmethod
    def ending(cls, end: date, days: int) -> Period:
        return cls(date.fromordinal(max(1, end.toordinal() - days + 1)), end)

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1

    @property
    def parameters(self) -> dict[str, str]:
        """As the filter spells it."""
        return {"start": self.start.isoformat(), "end": self.end.isoformat()}

    def previous(self) -> Period:
        """As many days, just before."""
        return Period.ending(self.start - DAY if self.start > date.min else date.min, self.days)

    def overlap(self, other: Period) -> Period | None:
        start, end = max(self.start, other.start), min(self.end, other.end)
        return Period(start, end) if start <= end else None

    def dates(self) -> Iterator[date]:
        return map(date.fromordinal, range(self.start.toordinal(), self.end.toordinal() + 1))

    def __contains__(self, day: date) -> bool:
        return self.start <= day <= self.end

    def __str__(self) -> str:
        start, end = self.start, self.end
        last = f"{end.day} {end:%b %Y}"
        if start == end:
            return last
        if start.year != end.year:
            return f"{start.day} {start:%b %Y} – {last}"
        if start.month != end.month:
            return f"{start.day} {start:%b} – {last}"
        return f"{start.day}–{last}"


def days_between(earlier: Period, later: Period) -> int:
    return (later.start - earlier.end).days - 1


def merged(periods: Iterable[Period], bridge: int = 0) -> list[Period]:
    """Oldest first, with those joined that are at most `bridge` days apart."""
    result: list[Period] = []
    for period in sorted(periods):
        if result and days_between(result[-1], period) <= bridge:
            result[-1] = Period(result[-1].start, max(result[-1].end, period.end))
        else:
            result.append(period)
    return result


def clipped(periods: Iterable[Period], bounds: Period) -> list[Period]:
    return [part for period in periods if (part := period.overlap(bounds))]


def total_days(periods: Iterable[Period]) -> int:
    return sum(period.days for period in periods)

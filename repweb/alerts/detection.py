"""Finds events in daily counts.

Every test is on shares of a day's posts, never on volume. A gap in the data, a sample or
a bigger upload changes how many posts a day has, and leaves their shares as they were.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from math import log
from typing import NamedTuple

from repweb.dashboards.periods import Period

FEWEST_NEGATIVE = 8
# A rise must pass all three. A G statistic of 15 comes by chance once in 10,000 times.
LEAST_RISE, LEAST_ODDS_RATIO, LEAST_G = 0.05, 3, 15
BASELINE_DAYS, FEWEST_BASELINE_DAYS, FEWEST_BASELINE_POSTS = 28, 3, 30
LULL_DAYS = 2  # an event survives this many quiet days
ESCALATION = 3

STORY_DAYS, STORY_NEGATIVE_SHARE, STORY_NOVELTY = 3, 0.6, 5
# With no earlier posts to compare with, only a story this large is news.
FIRST_STORY = {"negative": 20, "share": 0.2}

LEVEL_DAYS, FEWEST_BAD_DAYS, BAD_NET, RECOVERED_NET = 7, 5, -0.4, -0.2


class Kind(StrEnum):
    SPIKE = "spike"
    STORY = "story"
    LEVEL = "level"


@dataclass
class Day:
    posts: int = 0
    positive: int = 0
    negative: Counter[int] = field(default_factory=Counter)  # by dimension


type Days = Mapping[date, Day]


class Share(NamedTuple):
    part: int
    whole: int

    @property
    def value(self) -> float:
        return self.part / self.whole if self.whole else 0

    @property
    def odds(self) -> float:
        return (self.part + 0.5) / (self.whole - self.part + 0.5)

    def exceeds(self, usual: Share) -> bool:
        rise = self.value - usual.value
        return rise >= LEAST_RISE and self.odds >= LEAST_ODDS_RATIO * usual.odds

    def clearly_exceeds(self, usual: Share) -> bool:
        pooled = Share(self.part + usual.part, self.whole + usual.whole)
        gain = self._likelihood() + usual._likelihood() - pooled._likelihood()
        return self.exceeds(usual) and 2 * gain >= LEAST_G

    def _likelihood(self) -> float:
        return sum(n * log(n / self.whole) for n in (self.part, self.whole - self.part) if n > 0)


@dataclass(frozen=True)
class Event:
    kind: Kind
    period: Period
    peak: date
    negative: int  # in its dimension, its story or, for a level, in all
    posts: int  # all of the entity's on those days
    usual: float | None = None  # the same share before
    dimension: int | None = None
    story_id: int | None = None


def _before(days: Days, day: date, count: int) -> list[date]:
    """Those of the `count` days before `day` that have posts."""
    earlier = range(max(1, day.toordinal() - count), day.toordinal())
    return [each for each in map(date.fromordinal, earlier) if each in days]


def _share(days: Days, part: Mapping[date, int], dates: Iterable[date]) -> Share:
    pairs = [(part.get(day, 0), days[day].posts) for day in dates]
    return Share(sum(part for part, _ in pairs), sum(whole for _, whole in pairs))


def _event(kind: Kind, days: Days, negative: Mapping[date, int], dates: list[date]) -> Event:
    period = Period(dates[0], dates[-1])
    counted = _share(days, negative, (day for day in period.dates() if day in days))
    return Event(kind, period, max(dates, key=lambda day: negative.get(day, 0)), *counted)


def _follows(day: date, run: list[date]) -> bool:
    return (day - run[-1]).days <= LULL_DAYS + 1


def spikes(days: Days) -> Iterator[Event]:
    """Runs of days on which one dimension's negative posts are an unusual part of all posts."""
    for dimension in sorted({code for day in days.values() for code in day.negative}):
        negative = {day: counts.negative[dimension] for day, counts in days.items()}
        for run, usual in _spike_runs(days, negative):
            event = _event(Kind.SPIKE, days, negative, run)
            yield replace(event, usual=usual.value, dimension=dimension)


def _spike_runs(days: Days, negative: Mapping[date, int]) -> list[tuple[list[date], Share]]:
    runs: list[tuple[list[date], Share]] = []
    for day in sorted(day for day in days if 2 * negative[day] >= FEWEST_NEGATIVE):
        today = _share(days, negative, [day])
        if runs and _follows(day, run := runs[-1][0]) and (day - run[0]).days < BASELINE_DAYS:
            if _escalates(days, negative, day, run):
                runs.append(([day], _share(days, negative, run)))
            elif today.exceeds(runs[-1][1]):
                run.append(day)
            continue
        earlier = _before(days, day, BASELINE_DAYS)
        usual = _share(days, negative, earlier)
        if (
            len(earlier) >= FEWEST_BASELINE_DAYS
            and usual.whole >= FEWEST_BASELINE_POSTS
            # A share also rises when only the other posts fall away.
            and today.part >= max(FEWEST_NEGATIVE, usual.part / len(earlier))
            and today.clearly_exceeds(usual)
        ):
            runs.append(([day], usual))
    return runs


def _escalates(days: Days, negative: Mapping[date, int], day: date, run: list[date]) -> bool:
    """Trouble that has simmered for days and then boils over is a new event."""
    return (
        (day - run[0]).days > LULL_DAYS
        and negative[day] >= ESCALATION * max(negative[each] for each in run)
        and _share(days, negative, [day]).clearly_exceeds(_share(days, negative, run))
    )


def new_story(days: Days, story_id: int, story: Days) -> Event | None:
    """The days on which a mostly negative story, hardly seen before, became a part of the talk."""
    negative = {day: counts.negative.total() for day, counts in story.items()}
    posts = {day: counts.posts for day, counts in story.items()}
    dates = sorted(day for day in story if negative[day] and day in days)
    for day in dates:
        window = [*_before(days, day, STORY_DAYS - 1), day]
        window = window[next(at for at, each in enumerate(window) if negative.get(each)) :]
        now = _share(days, negative, window)
        if now.part < max(FEWEST_NEGATIVE, STORY_NEGATIVE_SHARE * _share(days, posts, window).part):
            continue
        before = _share(days, posts, (each for each in days if each < window[0]))
        if _is_new(now, before):
            for later in dates:
                goes_on = 2 * negative[later] >= FEWEST_NEGATIVE and _follows(later, window)
                if later > day and goes_on and _share(days, negative, [later]).exceeds(before):
                    window.append(later)
            dimensions = sum(
                (story[each].negative for each in window if each in story), Counter[int]()
            )
            event = _event(Kind.STORY, days, negative, window)
            return replace(event, dimension=dimensions.most_common(1)[0][0], story_id=story_id)
    return None


def _is_new(now: Share, before: Share) -> bool:
    if now.value < STORY_NOVELTY * before.value:
        return False
    if before.whole < FEWEST_BASELINE_POSTS:
        return now.part >= FIRST_STORY["negative"] and now.value >= FIRST_STORY["share"]
    return now.clearly_exceeds(before)


def bad_levels(days: Days) -> list[Event]:
    """Runs in which net sentiment is bad on most days of a week, until a week has recovered."""
    negative = {day: counts.negative.total() for day, counts in days.items()}
    balance = {day: counts.positive - negative[day] for day, counts in days.items()}
    runs: list[list[date]] = []
    is_bad = False
    for day in sorted(days):
        week = [*_before(days, day, LEVEL_DAYS - 1), day]
        net = _share(days, balance, week)
        bad_days = [each for each in week if _share(days, balance, [each]).value <= BAD_NET]
        if is_bad:
            is_bad = net.value <= RECOVERED_NET and (day - runs[-1][-1]).days <= BASELINE_DAYS
        if is_bad:
            runs[-1] += [day] if day in bad_days else []
        elif (
            len(bad_days) >= FEWEST_BAD_DAYS
            and net.whole >= FEWEST_BASELINE_POSTS
            and net.value <= BAD_NET
        ):
            is_bad = True
            if runs and bad_days[0] <= runs[-1][-1]:  # a relapse within the same week
                runs[-1] = sorted({*runs[-1], *bad_days})
            else:
                runs.append(bad_days)
    return [_event(Kind.LEVEL, days, negative, run) for run in runs]


def are_close(one: Period, other: Period) -> bool:
    return max((one.start - other.end).days, (other.start - one.end).days) <= LULL_DAYS


def distinct_events(events: Iterable[Event]) -> list[Event]:
    """A crisis shows in several dimensions and as a story; its largest spike stands for it."""
    kept: list[Event] = []
    for event in sorted(events, key=lambda event: (event.kind != Kind.SPIKE, -event.negative)):
        if event.kind == Kind.LEVEL or not any(_explains(other, event) for other in kept):
            kept.append(event)
    return sorted(kept, key=lambda event: event.period)


def _explains(spike: Event, event: Event) -> bool:
    same_story = event.story_id is not None and spike.story_id == event.story_id
    return (
        spike.kind == Kind.SPIKE
        and spike.period.overlap(event.period) is not None
        and (same_story or spike.dimension == event.dimension)
    )

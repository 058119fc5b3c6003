"""Works out from a batch's daily counts on which dates it was collected.

Files do not say. They have holes, and old posts that came in with a retweet.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from statistics import median

from repweb.dashboards.periods import Period

# A silence is a gap if this many posts were due in it. Posts come in bursts, hence so many.
POSTS_DUE_IN_GAP = 15
LONGEST_SILENCE = 29
FEWEST_POSTS_IN_WINDOW = 5


@dataclass(frozen=True)
class Window:
    """Dates on which one batch collected one entity's posts."""

    period: Period
    batch_id: int
    posts: int
    rate: float  # posts on a typical day
    is_partial: bool = False


def find_windows(posts: Mapping[date, int], batch_id: int, is_partial: bool) -> list[Window]:
    days = sorted(posts)
    rate = _typical_rate(days, posts)
    fewest = min(FEWEST_POSTS_IN_WINDOW, sum(posts.values()) / 20)
    windows = []
    for run in _runs(days, rate):
        kept = _without_thin_ends(run, posts, rate)
        total = sum(posts[day] for day in kept)
        if total >= fewest:
            period = Period(kept[0], kept[-1])
            windows.append(Window(period, batch_id, total, _typical_rate(kept, posts), is_partial))
    return windows


def _typical_rate(days: list[date], posts: Mapping[date, int]) -> float:
    """A median, so that neither a crisis nor a gap moves it."""
    rates = {day: posts[day] / (following - day).days for day, following in pairwise(days)}
    rates[days[-1]] = posts[days[-1]]
    # A long tail of strays can have more days than the collection itself, but few of its posts.
    busy = [day for day in days if rates[day] > 1]
    is_mostly_busy = sum(map(posts.__getitem__, busy)) >= 0.8 * sum(map(posts.__getitem__, days))
    return median(rates[day] for day in (busy if is_mostly_busy else days))


def _runs(days: list[date], rate: float) -> list[list[date]]:
    runs = [[days[0]]]
    for before, day in pairwise(days):
        silence = (day - before).days - 1
        if silence * rate >= POSTS_DUE_IN_GAP or silence > LONGEST_SILENCE:
            runs.append([])
        runs[-1].append(day)
    return runs


def _without_thin_ends(run: list[date], posts: Mapping[date, int], rate: float) -> list[date]:
    # Only a trickle is dropped: the quiet days before a crisis are real.
    trickle = min(rate / 5, max(2, rate / 100))
    solid = [position for position, day in enumerate(run) if posts[day] > trickle]
    return run[solid[0] : solid[-1] + 1] if solid else []

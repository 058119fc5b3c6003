"""The stories of a scope, with their figures."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from django.db.models import Count, F, Func, IntegerField, Max, Min, Q, QuerySet, Value

from classifier.stories.threat import GRAVE_DIMENSIONS, threat
from classifier.tasks import NEGATIVE, NO_DIMENSION, Task
from repweb.dashboards.periods import Period
from repweb.dashboards.scope import Scope, address
from repweb.dashboards.scores import Cell, Score, grouped, score
from repweb.dashboards.series import drawn_period
from repweb.mentions.codes import class_code, class_name
from repweb.mentions.models import Mention
from repweb.stories.models import FEWEST_POSTS, Story

COURSE_BARS = 28
THREAT_LEVELS = ((60, "High"), (30, "Medium"), (0, "Low"))
_NEGATIVE = class_code(Task.POLARITY, NEGATIVE)
_GRAVE = [class_code(Task.DIMENSION, name) for name in GRAVE_DIMENSIONS]


class Tally(NamedTuple):
    story_id: int
    posts: int
    negative: int
    grave: int
    first: date | None
    last: date | None

    @property
    def threat(self) -> float:
        return threat(self.posts, self.negative, self.grave)


ORDERS: dict[str, Callable[[Tally], Any]] = {
    "threat": lambda tally: (tally.threat, tally.posts),
    "size": lambda tally: tally.posts,
    "newest": lambda tally: (tally.first or date.min, tally.posts),
}


@dataclass(frozen=True)
class Summary:
    """Of the part of a story that is in a scope."""

    story: Story
    scope: Scope
    score: Score
    dimension: str
    threat: int
    dates: Period | None
    course: list[tuple[int, int]]  # posts and negative posts, in equal parts of the period
    typical: Mention | None

    @property
    def threat_level(self) -> str:
        return next(level for least, level in THREAT_LEVELS if self.threat >= least)

    @property
    def link(self) -> str:
        return self.scope.link(story=self.story.pk)

    @property
    def negative_link(self) -> str:
        return self.scope.link(story=self.story.pk, polarity=NEGATIVE)

    @property
    def page_link(self) -> str:
        return address(self.story.get_absolute_url(), self.scope.page_parameters(story=None))


def rank_stories(scope: Scope, order: str = "threat", fewest: int = FEWEST_POSTS) -> list[Tally]:
    negative = Q(polarity=_NEGATIVE)
    stories = _grouped(scope).values_list("story_id")
    rows = stories.annotate(
        posts=Count("*"),
        negative=Count("polarity", filter=negative),
        grave=Count("polarity", filter=negative & Q(dimension__in=_GRAVE)),
        first=Min("day"),
        last=Max("day"),
    )
    tallies = sorted(Tally(*row) for row in rows.filter(posts__gte=fewest))
    return sorted(tallies, key=ORDERS[order], reverse=True)


def top_stories(scope: Scope, limit: int, order: str = "threat") -> list[Summary]:
    return summaries(scope, rank_stories(scope, order)[:limit])


def summaries(scope: Scope, tallies: Sequence[Tally]) -> list[Summary]:
    stories = Story.objects.defer("sketch").in_bulk([tally.story_id for tally in tallies])
    period = drawn_period(scope)
    days_a_bar = -(-period.days // COURSE_BARS) if period else 1
    bar = Func(
        F("day"),
        Value(period.start if period else None),
        arg_joiner=" - ",
        template=f"floor((%(expressions)s::date) / {days_a_bar}.0)::int",
        output_field=IntegerField(),
    )
    members = _grouped(scope).filter(story_id__in=stories).annotate(bar=bar)
    rows = members.values("story_id", "bar", "dimension", "polarity").annotate(posts=Count("*"))
    cells = grouped(rows, "story_id")
    bars = -(-period.days // days_a_bar) if period else 0
    typical = examples(scope, list(stories.values()), 1)
    return [
        Summary(
            stories[tally.story_id],
            scope,
            score(cells[tally.story_id]),
            _main_dimension(cells[tally.story_id]),
            round(tally.threat),
            Period(tally.first, tally.last) if tally.first and tally.last else None,
            _course(cells[tally.story_id], bars),
            next(iter(typical[tally.story_id]), None),
        )
        for tally in tallies
        if tally.story_id in stories  # unless it has been merged this instant
    ]


def examples(scope: Scope, stories: Sequence[Story], each: int) -> dict[int, list[Mention]]:
    """The most typical posts of each story that are in the scope, or failing those, any."""
    mentions = scope.filter.mentions().select_related("tweet", "entity").defer("entity__context")
    found = mentions.in_bulk([pk for story in stories for pk in story.typical_ids])
    return {
        story.pk: [found[pk] for pk in story.typical_ids if pk in found][:each]
        or list({m.copy_key: m for m in mentions.filter(story_id=story.pk)[:each]}.values())
        for story in stories
    }


def _grouped(scope: Scope) -> QuerySet[Mention]:
    return scope.filter.mentions().exclude(story_id=None)


def _main_dimension(cells: Sequence[Cell]) -> str:
    """Posts with no dimension count half: they are often just comment on the others."""
    weights: dict[str, float] = defaultdict(float)
    for cell in cells:
        name = class_name(Task.DIMENSION, cell["dimension"])
        weights[name] += cell["posts"] / (2 if name == NO_DIMENSION else 1)
    return max(sorted(weights), key=weights.__getitem__, default="")


def _course(cells: Sequence[Cell], bars: int) -> list[tuple[int, int]]:
    posts: Counter[int] = Counter()
    negative: Counter[int] = Counter()
    for cell in cells:
        posts[cell["bar"]] += cell["posts"]
        negative[cell["bar"]] += cell["posts"] * (cell["polarity"] == _NEGATIVE)
    return [(posts[bar], negative[bar]) for bar in range(bars)]

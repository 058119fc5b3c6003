"""Gathers what a report says, with the selectors that the dashboards use."""

from dataclasses import dataclass, field, replace
from secrets import token_hex

from classifier.tasks import NEGATIVE
from classifier.vocabulary import readable
from repweb.alerts.models import Alert
from repweb.alerts.selectors import standing_alerts, worst_first
from repweb.dashboards.breakdown import Breakdown, breakdown
from repweb.dashboards.comparison import Comparison, compare
from repweb.dashboards.left_out import LeftOut, left_out
from repweb.dashboards.scope import Scope
from repweb.dashboards.scores import Score
from repweb.dashboards.series import Series, time_series
from repweb.dashboards.voices import top_authors
from repweb.mentions.models import Mention
from repweb.reports.models import Quote
from repweb.stories.describing import typical_mentions
from repweb.stories.models import Story
from repweb.stories.selectors import THREAT_LEVELS, Summary, rank_stories, summaries

THREATS_SHOWN, STORIES_SHOWN, EXAMPLES_EACH = 3, 5, 2
ALERTS_SHOWN, AUTHORS_SHOWN = 6, 5
LONGEST_EXAMPLE = 500


@dataclass
class Quotes:
    """Swaps words from posts for keys, so that an archived report can lose them on erasure."""

    taken: list[Quote] = field(default_factory=list)

    def take(self, mention_id: int | None, text: str) -> str:
        self.taken.append(Quote(key=f"QUOTE{token_hex(12)}", mention_id=mention_id, text=text))
        return self.taken[-1].key

    def title(self, story: Story) -> str:
        if story.name or not story.named_from:
            return story.title
        return self.take(story.named_from, story.title)


@dataclass(frozen=True)
class Example:
    author: str
    day: str
    text: str


@dataclass(frozen=True)
class TopStory:
    title: str
    summary: Summary
    examples: list[Example]


@dataclass(frozen=True)
class Content:
    scope: Scope
    breakdown: Breakdown
    series: Series
    left_out: LeftOut
    comparison: Comparison | None
    alerts: list[tuple[Alert, str]]  # with its story's title
    stories: list[TopStory]
    critics: list[tuple[str, Score]]

    @property
    def entity_ids(self) -> list[int]:
        rows = self.comparison.rows if self.comparison else []
        return sorted({self.scope.entity.pk, *(row.entity.pk for row in rows)})


def gather(scope: Scope, with_competitors: bool, quotes: Quotes) -> Content:
    return Content(
        scope=scope,
        breakdown=breakdown(scope),
        series=time_series(scope),
        left_out=left_out(scope),
        comparison=_comparison(scope) if with_competitors else None,
        alerts=[(each, quotes.title(each.story) if each.story else "") for each in _alerts(scope)],
        stories=_stories(scope, quotes),
        critics=_critics(scope, quotes),
    )


def _comparison(scope: Scope) -> Comparison | None:
    """Of the others, only those that have posts in the period."""
    comparison = compare(scope)
    comparison.rows[1:] = [row for row in comparison.rows[1:] if row.breakdown.headline.score.posts]
    return comparison if len(comparison.rows) > 1 else None


def _alerts(scope: Scope) -> list[Alert]:
    alerts = standing_alerts().filter(entity=scope.entity)
    if scope.period and not scope.all_dates:
        alerts = alerts.filter(start__lte=scope.period.end, end__gte=scope.period.start)
    return sorted(worst_first(alerts)[:ALERTS_SHOWN], key=lambda alert: alert.dates)


def _stories(scope: Scope, quotes: Quotes) -> list[TopStory]:
    """The greatest threats, and then the largest of the rest, so that good news shows too."""
    ranked = rank_stories(scope)
    medium = THREAT_LEVELS[1][0]
    chosen = [tally for tally in ranked[:THREATS_SHOWN] if round(tally.threat) >= medium]
    rest = sorted(ranked[len(chosen) :], key=lambda tally: -tally.posts)
    chosen += rest[: STORIES_SHOWN - len(chosen)]

    members = scope.filter.mentions().filter(story_id__in=[tally.story_id for tally in chosen])
    typical = typical_mentions(members, scope.entity, EXAMPLES_EACH)
    ids = [mention_id for group in typical.values() for mention_id in group]
    mentions = Mention.objects.select_related("tweet").in_bulk(ids)
    return [
        TopStory(
            quotes.title(summary.story),
            summary,
            [_example(mentions[pk], quotes) for pk in typical[summary.story.pk]],
        )
        for summary in summaries(scope, chosen)
    ]


def _example(mention: Mention, quotes: Quotes) -> Example:
    tweet = mention.tweet
    author = tweet.original_author or tweet.author
    text = readable(tweet.text) or tweet.text
    return Example(
        quotes.take(mention.pk, f"@{author}") if author else "",
        f"{mention.day.day} {mention.day:%b %Y}" if mention.day else "",
        quotes.take(mention.pk, text[:LONGEST_EXAMPLE] + "…" * (len(text) > LONGEST_EXAMPLE)),
    )


def _critics(scope: Scope, quotes: Quotes) -> list[tuple[str, Score]]:
    negative = replace(scope, base=scope.base.where(polarity=NEGATIVE))
    if scope.parameters.get("polarity", NEGATIVE) != NEGATIVE:
        return []
    authors = [author for author in top_authors(negative) if author.score.posts > 1]
    posts = negative.filter.mentions().values_list("pk", flat=True)
    return [
        (quotes.take(posts.filter(voice=author.name)[0], f"@{author.name}"), author.score)
        for author in authors[:AUTHORS_SHOWN]
    ]

"""Who drives a scope: its top authors and its most repeated posts.

A sample finds the candidates; what is shown of them is counted exactly.
"""

from dataclasses import dataclass

from django.db.models import Count, Max, Min, Q
from django.db.models.functions import Coalesce

from repweb.dashboards.reach import by_audience, reach_by_voice
from repweb.dashboards.sampling import Sample, sample
from repweb.dashboards.scope import Scope
from repweb.dashboards.scores import Score, grouped, score
from repweb.mentions.models import Mention

AUTHORS_SHOWN = 10
POSTS_SHOWN = 3
DOMINANT_SHARE = 0.2
_FEWEST_DOMINANT_COPIES = 10
_SAMPLE_SIZE = 5000


@dataclass(frozen=True)
class Author:
    name: str
    score: Score  # of their posts, and of others' retweets of them
    reach: int  # their followers and their retweeters', each account once
    link: str


@dataclass(frozen=True)
class RepeatedPost:
    mention: Mention
    copies: int
    share: float
    link: str

    @property
    def is_dominant(self) -> bool:
        return self.share >= DOMINANT_SHARE and self.copies >= _FEWEST_DOMINANT_COPIES


def top_authors(scope: Scope) -> list[Author]:
    """By posts or by reach, as the scope is weighted. A retweet counts for its original author."""
    named = scope.filter.mentions().exclude(voice="")
    names = _commonest(sample(scope, _SAMPLE_SIZE), "voice", 2 * AUTHORS_SHOWN)
    if scope.by_reach:
        widest = by_audience(named).values_list("followers", "voice")[:_SAMPLE_SIZE]
        voices = dict.fromkeys(voice for _, voice in sorted(widest, reverse=True))
        names += list(voices)[: 2 * AUTHORS_SHOWN]
    if not names:
        return []
    theirs = named.filter(voice__in=names)
    cells = grouped(theirs.values("voice", "polarity").annotate(posts=Count("*")), "voice")
    reach = reach_by_voice(theirs)
    authors = [
        Author(name, score(group), reach.get(name, 0), scope.link(author=name))
        for name, group in sorted(cells.items())
    ]
    authors.sort(key=lambda author: -author.reach)
    if not scope.by_reach:
        authors.sort(key=lambda author: -author.score.posts)
    return authors[:AUTHORS_SHOWN]


def most_repeated(scope: Scope) -> list[RepeatedPost]:
    """Texts that were retweeted or copied, each shown once."""
    drawn = sample(scope, _SAMPLE_SIZE)
    copies = scope.filter.mentions().filter(
        copy_key__in=_commonest(drawn, "copy_key", 2 * POSTS_SHOWN)
    )
    original = Coalesce(Min("id", filter=Q(is_retweet=False)), Min("id"))
    rows = copies.values_list("copy_key").annotate(posts=Count("*"), original=original)
    top = list(rows.filter(posts__gt=1).order_by("-posts", "copy_key")[:POSTS_SHOWN])
    mentions = Mention.objects.select_related("tweet", "entity").in_bulk([row[2] for row in top])
    return [
        RepeatedPost(mentions[shown], posts, posts / drawn.posts, scope.link(copies=key))
        for key, posts, shown in top
        if shown in mentions
    ]


def _commonest(drawn: Sample, field: str, limit: int) -> list[str | int]:
    values = drawn.mentions().values(field).annotate(posts=Count("*"), widest=Max("followers"))
    ranked = values.order_by("-posts", Coalesce("widest", 0).desc(), field)[: limit + 1]
    return [row[field] for row in ranked if row[field] != ""]

"""Ranks the categories of a selection of mentions, in the same time however many there are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from django.db.models import F, Max, QuerySet
from django.db.models.expressions import RawSQL

from classifier.papers.caching import cached_on_index
from classifier.papers.ranking import CategoryRanking
from classifier.posts import EntityProfile
from classifier.tasks import DIMENSIONS, Task
from classifier.wikipedia import Wikipedia
from repweb.entities.models import Entity
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Label, Mention
from repweb.mentions.store import id_array

SAMPLE_SIZE = 2500
# With fewer labels than this, most dimensions have too few to rank anything.
ENOUGH_LABELS = 200
LABELS, EVERYTHING = "labels", "all"
WORTH_READING = {"relevance": "related", "muted": "exclude"}


@dataclass(frozen=True)
class CategorySample:
    ranking: CategoryRanking
    mentions: tuple[tuple[int, int], ...]  # id and dimension code, in the ranking's order
    basis: str
    total: int  # the mentions that these stand for
    labelled: int  # of the whole selection

    @property
    def is_partial(self) -> bool:
        return len(self.mentions) < self.total

    def sizes(self) -> dict[str, int]:
        codes = [code for _, code in self.mentions]
        return {name: codes.count(code) for code, name in enumerate(DIMENSIONS)}

    def mention_ids(self, title: str, dimension: str) -> list[int]:
        return [self.mentions[row][0] for row in self.ranking.rows_of(title, dimension)]


def category_sample(
    selection: MentionFilter,
    entities: Sequence[Entity],
    wikipedia: Wikipedia,
    basis: str = "",
) -> CategorySample:
    """From the analyst's labels once there are enough, unless `basis` says otherwise.

    Every dimension is read whatever the selection says, since each is ranked against the rest.
    """
    ids = [entity.pk for entity in entities]
    selection = selection.where(dimension=None, entity=ids[0] if len(ids) == 1 else None)
    mentions = selection.mentions().filter(entity__in=ids, dimension__lt=len(DIMENSIONS))
    # Through the labels' own table, which is small, and not by reading every mention.
    judged = Label.objects.filter(task=Task.DIMENSION).values("mention")
    with_label = mentions.filter(pk__in=judged, dimension_label__isnull=False)
    labelled = with_label.count()
    if basis == LABELS or (basis != EVERYTHING and labelled >= ENOUGH_LABELS):
        basis, mentions, total = LABELS, with_label, labelled
    else:
        basis = EVERYTHING
        total = sum(
            row["posts"]
            for row in selection.counts("entity_id", "dimension")
            if row["entity_id"] in ids and row["dimension"] in range(len(DIMENSIONS))
        )
    chosen = tuple(sorted(_thinned(mentions, total).values_list("pk", "dimension", "copy_key")))
    ranking = _ranking(
        wikipedia, chosen, tuple(entity.profile(with_context=False) for entity in entities)
    )
    return CategorySample(ranking, tuple(row[:2] for row in chosen), basis, total, labelled)


def _thinned(mentions: QuerySet[Mention], total: int) -> QuerySet[Mention]:
    """Those whose id is a multiple of a prime: evenly spread, and the same each time."""
    if total <= SAMPLE_SIZE:
        return mentions
    stride = next(filter(_is_prime, count(math.ceil(total / SAMPLE_SIZE))))
    last = Mention.objects.aggregate(last=Max("pk"))["last"]
    # Either looks up each multiple or tests each mention, whichever are fewer.
    if last / stride < total:
        multiples = RawSQL("SELECT generate_series(%s, %s, %s)", (stride, last, stride))
        return mentions.filter(pk__in=multiples)
    return mentions.alias(remainder=F("pk") % stride).filter(remainder=0)


def _is_prime(number: int) -> bool:
    return all(number % divisor for divisor in range(2, math.isqrt(number) + 1))


@cached_on_index(16)
def _ranking(
    wikipedia: Wikipedia,
    mentions: tuple[tuple[int, int, int], ...],
    entities: tuple[EntityProfile, ...],
) -> CategoryRanking:
    """Keyed by each mention's dimension and text key, so a cached ranking is never stale."""
    ids = RawSQL("SELECT unnest(%s::bigint[])", [id_array([row[0] for row in mentions])])
    stored = Mention.objects.filter(pk__in=ids).values_list("pk", "tweet__text", "language")
    texts = {pk: (text, language) for pk, text, language in stored}
    rows = [(*texts.get(pk, ("", "")), DIMENSIONS[code]) for pk, code, _ in mentions]
    return CategoryRanking(rows, wikipedia, entities)

"""Cuts scoring into steps of a job."""

from collections.abc import Iterable, Sequence
from itertools import batched, groupby, islice
from operator import itemgetter

from django.db.models import Q, QuerySet

from repweb.entities.models import Entity
from repweb.jobs.models import Job
from repweb.jobs.queue import add_step
from repweb.mentions.models import Mention
from repweb.mentions.store import id_list
from repweb.training.live import live_versions, version_id

CLASSIFY, RESCORE, SETTLE = "training.classify", "training.rescore", "training.settle"
FIRST_STEP, NEW_STEP, STORED_STEP = 100, 1000, 4000
# An entity's first step also works out its context, which takes as long as hundreds of tweets.
ENTITIES_IN_A_STEP = 12


def classify_later(job: Job, mention_ids: Sequence[int]) -> None:
    """Adds steps to `job` that classify the mentions, each advancing its progress bar."""
    mentions = Mention.objects.filter(pk__in=id_list(mention_ids))
    # An entity's mentions go together, since each entity in a step has a fixed cost.
    pairs = list(mentions.order_by("entity_id", "pk").values_list("entity_id", "pk"))
    if pairs and not Job.objects.filter(parent=job.root_id, kind=SETTLE).exists():
        # A small step of one entity, so that results show at once.
        pairs = _add_classify_step(job, pairs, FIRST_STEP, 1)
        add_step(job, SETTLE, {}, last=True)
    while pairs:
        pairs = _add_classify_step(job, pairs, NEW_STEP, ENTITIES_IN_A_STEP)


def _add_classify_step(
    job: Job, pairs: list[tuple[int, int]], size: int, entities: int
) -> list[tuple[int, int]]:
    """Takes from the front of these (entity, mention) pairs, and returns the rest."""
    groups = islice(groupby(pairs[:size], key=itemgetter(0)), entities)
    ids = [pk for _, group in groups for _, pk in group]
    add_step(job, CLASSIFY, {"mention_ids": ids})
    return pairs[len(ids) :]


def rescore_later(job: Job, mentions: QuerySet[Mention], *, counted: bool = False) -> int:
    """Returns how many there are. `counted` steps advance the bar and tally what they change."""
    ids = list(mentions.order_by("entity_id", "pk").values_list("pk", flat=True))
    for step in batched(ids, STORED_STEP, strict=False):
        add_step(job, RESCORE, {"mention_ids": list(step), "counted": counted})
    return len(ids)


def classified(entity: Entity) -> QuerySet[Mention]:
    return entity.mentions.filter(relevance_predicted__isnull=False)


def out_of_date(entities: Iterable[Entity]) -> QuerySet[Mention]:
    """Their mentions that the live model has not scored, and that no import is about to."""
    served: dict[int, list[int]] = {}
    for entity_id, version in live_versions(entities).items():
        served.setdefault(version_id(version), []).append(entity_id)
    stale = Q(pk=None)
    for live_id, entity_ids in served.items():
        stale |= Q(entity__in=entity_ids) & ~Q(prediction__version_id=live_id)
    mentions = Mention.objects.filter(stale)
    if Job.objects.filter(kind=CLASSIFY, state__in=Job.RUNNABLE).exists():
        return mentions.filter(relevance_predicted__isnull=False)
    return mentions

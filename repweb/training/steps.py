"""Cuts scoring into steps of a job."""

from collections.abc import Iterable, Sequence

from django.db.models import Q, QuerySet

from repweb.entities.models import Entity
from repweb.jobs.models import Job
from repweb.jobs.queue import add_step
from repweb.mentions.models import Mention
from repweb.mentions.store import id_list
from repweb.training.live import live_versions, version_id

CLASSIFY, RESCORE, SETTLE = "training.classify", "training.rescore", "training.settle"
FIRST_STEP, NEW_STEP, STORED_STEP = 100, 1000, 4000


def classify_later(job: Job, mention_ids: Sequence[int]) -> None:
    """Adds steps to `job` that classify the mentions, each advancing its progress bar."""
    mentions = Mention.objects.filter(pk__in=id_list(mention_ids))
    # An entity's mentions go together, since each entity in a step has a fixed cost.
    pairs = list(mentions.order_by("entity_id", "pk").values_list("entity_id", "pk"))
    ids = [pk for _, pk in pairs]
    if ids and not Job.objects.filter(parent=job.root_id, kind=SETTLE).exists():
        # A small step of one entity, so that results show at once.
        size = sum(entity_id == pairs[0][0] for entity_id, _ in pairs[:FIRST_STEP])
        add_step(job, CLASSIFY, {"mention_ids": ids[:size]})
        add_step(job, SETTLE, {}, last=True)
        ids = ids[size:]
    for start in range(0, len(ids), NEW_STEP):
        add_step(job, CLASSIFY, {"mention_ids": ids[start : start + NEW_STEP]})


def rescore_later(job: Job, mentions: QuerySet[Mention], *, counted: bool = False) -> int:
    """Returns how many there are. `counted` steps advance the bar and tally what they change."""
    ids = list(mentions.order_by("entity_id", "pk").values_list("pk", flat=True))
    for start in range(0, len(ids), STORED_STEP):
        add_step(
            job, RESCORE, {"mention_ids": ids[start : start + STORED_STEP], "counted": counted}
        )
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

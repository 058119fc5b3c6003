"""Keeps each entity's context, which relevance depends on, in step with its mentions."""

import hashlib
from collections.abc import Iterable

from django.db import transaction
from django.db.models import F, Min, Q, Sum

from classifier.context import SAMPLE_SIZE, entity_context
from classifier.model import starter_stamp
from classifier.wikipedia import Wikipedia
from repweb.entities.models import Entity
from repweb.jobs.locks import Lock, held_keys, holding, transaction_lock
from repweb.jobs.models import Job
from repweb.mentions.models import DailyCount
from repweb.training.embeddings import encoder
from repweb.training.models import ContextSource
from repweb.training.posts import stored_posts
from repweb.training.steps import classified, rescore_later
from repweb.wikipedia.index import current_wikipedia


def profile_digest(entity: Entity) -> str:
    return hashlib.sha256(repr(entity.profile(with_context=False)).encode()).hexdigest()


def of_this_release() -> Q:
    """For `ContextSource`. Other entities have the predictions of another release's starter."""
    return Q(tools__startswith=starter_stamp())


def update_contexts(entities: Iterable[Entity], job: Job | None, *, resample: bool = True) -> bool:
    """Returns whether any was out of date. The mentions that this affects become steps of `job`.

    Without `resample`, more or fewer mentions alone are no reason: a file is still being stored.
    """
    wikipedia = current_wikipedia()
    tools = f"{starter_stamp()} {wikipedia.version}"
    entities = list(entities)
    outdated = list(_outdated(entities, tools, resample))
    if not outdated:
        return False
    while outdated:
        # One that another worker is busy with comes last, so that neither waits.
        busy = held_keys(Lock.CONTEXT)
        entity_id = min(outdated, key=busy.__contains__)
        outdated.remove(entity_id)
        with holding(Lock.CONTEXT, entity_id):
            # Another worker may have done it meanwhile.
            if found := list(Entity.objects.filter(pk=entity_id)):
                for count in _outdated(found, tools, resample).values():
                    # A count of zero has the sample drawn again once the whole file is stored,
                    # so that the result does not depend on timing.
                    _update(found[0], count if resample else 0, tools, wikipedia, job)
    return True


def _outdated(entities: list[Entity], tools: str, resample: bool) -> dict[int, int]:
    """The number of mentions of each entity whose context is out of date."""
    ids = [entity.pk for entity in entities]
    sources = ContextSource.objects.in_bulk(ids)
    cells = DailyCount.objects.filter(entity_id__in=ids).values_list("entity_id")
    counts = dict(cells.annotate(total=Sum("posts")))
    outdated = {}
    for entity in entities:
        source, count = sources.get(entity.pk), counts.get(entity.pk, 0)
        if not count:
            continue
        if (
            source is None
            or not entity.context
            or (source.profile, source.tools) != (profile_digest(entity), tools)
            or (resample and _is_outgrown(source, count))
        ):
            outdated[entity.pk] = count
    return outdated


def _is_outgrown(source: ContextSource, count: int) -> bool:
    if len(source.sample) < SAMPLE_SIZE:
        return count != source.mention_count
    # Waiting for twice as many keeps the cost of re-scoring constant for each mention.
    return not source.mention_count <= count < 2 * source.mention_count


def _update(entity: Entity, count: int, tools: str, wikipedia: Wikipedia, job: Job | None) -> None:
    # `copy_key` is a hash, so the lowest are a random sample that does not depend on the file's
    # order. Adding zero keeps the planner off that column's index, which spans all entities.
    texts = entity.mentions.values(key=F("copy_key") + 0).annotate(first=Min("pk")).order_by("key")
    sample = stored_posts([text["first"] for text in texts[:SAMPLE_SIZE]])
    context = entity_context(
        entity.profile(), sample.posts, sample.embeddings(), encoder(), wikipedia
    )
    profile = profile_digest(entity)
    with transaction.atomic():
        transaction_lock(Lock.SCORING)
        alike = ContextSource.objects.filter(of_this_release(), entity=entity, profile=profile)
        unchanged = alike.exists() and context == bytes(entity.context)
        if not Entity.objects.filter(pk=entity.pk).update(context=context):
            return
        ContextSource(
            entity=entity,
            profile=profile,
            tools=tools,
            mention_count=count,
            sample=sample.mention_ids,
        ).save()
        if job and not unchanged:
            rescore_later(job, classified(entity))

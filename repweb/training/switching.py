"""Makes a version live, and has the stored mentions follow it."""

from django.db import transaction
from django.db.models import F

from repweb.entities.models import Entity
from repweb.jobs.locks import Lock, transaction_lock
from repweb.jobs.models import Job
from repweb.training.models import ModelVersion
from repweb.training.steps import out_of_date, rescore_later

# How many versions can be gone back to. Older ones keep their figures only.
KEPT_VERSIONS = 10


def served_entities(is_sample: bool, entity_id: int | None) -> list[Entity]:
    entities = Entity.objects.filter(is_sample=is_sample)
    return list(entities if entity_id is None else entities.filter(pk=entity_id))


@transaction.atomic
def go_live(job: Job, version: ModelVersion | None, is_sample: bool) -> None:
    """None goes back to the starter."""
    transaction_lock(Lock.SCORING)
    entity_id = version.entity_id if version else None
    versions = ModelVersion.objects.filter(is_sample=is_sample)
    replaced = versions if entity_id is None else versions.filter(entity=entity_id)
    replaced.filter(is_live=True).update(is_live=False)
    if version:
        versions.filter(pk=version.pk).update(is_live=True, changed=0)
    old = versions.exclude(weights=None).filter(is_live=False).values("pk")[KEPT_VERSIONS:]
    versions.filter(pk__in=old).update(weights=None, fitted_keys=b"")
    catch_up(job, served_entities(is_sample, entity_id))


def catch_up(job: Job, entities: list[Entity]) -> None:
    """Adds steps to `job` for the mentions that the live model has not scored."""
    # An import that came upon an unreadable model has a progress bar of its own.
    counted = job.parent_id is None
    total = rescore_later(job, out_of_date(entities), counted=counted)
    if total and counted:
        Job.objects.filter(pk=job.pk).update(total=F("total") + total, message="Re-scoring")

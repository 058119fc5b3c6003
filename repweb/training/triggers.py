"""What sets a training or a re-scoring off, other than a request."""

from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from repweb.entities.changes import profile_changed
from repweb.entities.models import Entity
from repweb.imports.erasing import ERASE_JOB, mentions_erasing
from repweb.jobs.models import Job
from repweb.jobs.queue import job_finished
from repweb.mentions.labels import labels_saved
from repweb.mentions.models import Label
from repweb.training.live import live_version
from repweb.training.models import ModelVersion, Trigger
from repweb.training.requests import retrain_if_due, start_retraining

_AFTER_JOB = {
    "wikipedia.load": Trigger.WIKIPEDIA,
    "wikipedia.fetch": Trigger.WIKIPEDIA,
    ERASE_JOB: Trigger.ERASURE,
}
# These write many labels, which are learnt once the job has written them all.
_LABELLING_JOBS = ("imports.batch", "labelling.label", "labelling.undo")


@receiver(labels_saved)
def after_labels(origin: str, **_: Any) -> None:
    if origin in (Label.Origin.CORRECTION, Label.Origin.REVIEW):
        transaction.on_commit(retrain_if_due, robust=True)


@receiver(job_finished)
def after_job(job: Job, **_: Any) -> None:
    if job.kind in _LABELLING_JOBS:
        retrain_if_due()
    elif job.kind == ERASE_JOB or (job.kind in _AFTER_JOB and Entity.objects.exists()):
        start_retraining(None, trigger=_AFTER_JOB[job.kind])


@receiver(profile_changed)
def after_profile_change(entity: Entity, job: Job, **_: Any) -> None:
    from repweb.training.contexts import update_contexts  # slow to import

    update_contexts([entity], job)
    if live_version(entity):  # what was learnt is filed under the entity's name and domain
        start_retraining(None, trigger=Trigger.ENTITY)


@receiver(mentions_erasing)
def before_erasure(mention_ids: list[int], **_: Any) -> None:
    from repweb.training.embeddings import forget_embeddings  # slow to import

    forget_embeddings(mention_ids)


@receiver(post_delete, sender=Entity)
def after_entity_deleted(instance: Entity, **_: Any) -> None:
    if instance.is_sample and not Entity.objects.filter(is_sample=True).exists():
        ModelVersion.objects.filter(is_sample=True).delete()

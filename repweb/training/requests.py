"""Asks for a training or a rollback. They run in the background, one at a time."""

from datetime import timedelta
from typing import TYPE_CHECKING

from django.db.models import Max, QuerySet, Sum
from django.template.defaultfilters import pluralize
from django.utils import timezone

from repweb.entities.models import Entity
from repweb.jobs.models import Job
from repweb.jobs.queue import enqueue
from repweb.mentions.models import Label
from repweb.training.methods import checked_methods
from repweb.training.models import ModelVersion, Trigger

if TYPE_CHECKING:
    from repweb.accounts.models import User

SERIAL = "training"
# Training starts by itself once this many tweets have new labels.
BATCH_OF_LABELS = 20
# Looking no further back than this keeps saving a label fast.
RECENT_LABELS = 1000
PAUSE_AFTER_FAILURE = timedelta(minutes=10)


def start_retraining(
    user: User | None,
    entity: Entity | None = None,
    filter_method: str = "",
    dimension_method: str = "",
    *,
    trigger: Trigger = Trigger.REQUEST,
) -> Job:
    """With `entity`, only its model, methods and mentions change. A blank method stays as it is."""
    named = checked_methods(filter_method=filter_method, dimension_method=dimension_method)
    if trigger == Trigger.REQUEST and entity is None:
        # This one learns all that they would have.
        waiting = training_jobs().filter(state=Job.State.QUEUED, arguments__trigger=Trigger.LABELS)
        waiting.update(state=Job.State.DONE, finished_at=timezone.now())
    if entity:
        title = f"Retrain for {entity.name}"
    else:
        title = "Retrain" if trigger == Trigger.REQUEST else f"Update the model: {trigger.label}"
    arguments = {"trigger": trigger.value, "entity_id": entity and entity.pk, "named": named}
    return enqueue("training.retrain", arguments, title=title, user=user, serial=SERIAL)


def start_rollback(user: User | None, version: ModelVersion | None, is_sample: bool) -> Job:
    """Makes `version` live, or with None the starter, and re-scores the stored mentions."""
    arguments = {"version_id": version and version.pk, "is_sample": is_sample}
    title = f"Switch to {str(version or 'the starter model').lower()}"
    return enqueue("training.rollback", arguments, title=title, user=user, serial=SERIAL)


def training_jobs() -> QuerySet[Job]:
    return Job.objects.filter(serial=SERIAL).order_by("-pk")


def outcome_of(job: Job) -> str:
    """What a finished training did, in words."""
    changed = ModelVersion.objects.filter(job=job).aggregate(changed=Sum("changed"))["changed"]
    tally = "" if changed is None else f", of which {changed:,} changed"
    rescored = f" Re-scored {job.total:,} tweet{pluralize(job.total)}{tally}." if job.total else ""
    return f"{job.result or ''}{rescored}".strip()


def new_labels(is_sample: bool) -> QuerySet[Label]:
    """Those that no training for all entities has seen. An undo is one: it must be unlearnt."""
    shared = ModelVersion.objects.filter(is_sample=is_sample, entity=None)
    seen = shared.aggregate(seen=Max("last_label_id", default=0))["seen"]
    labels = Label.objects.filter(pk__gt=seen, mention__entity__is_sample=is_sample)
    return labels.exclude(origin=Label.Origin.AUDIT)


def training_is_due(is_sample: bool) -> bool:
    last = Label.objects.aggregate(last=Max("pk", default=0))["last"]
    recent = new_labels(is_sample).filter(pk__gt=last - RECENT_LABELS)
    return recent.values("mention").distinct().count() >= BATCH_OF_LABELS


def retrain_if_due() -> None:
    if not (training_is_due(False) or training_is_due(True)):
        return
    last = training_jobs().first()
    lately = timezone.now() - PAUSE_AFTER_FAILURE
    if not (last and last.state == Job.State.FAILED and last.created_at > lately):
        start_retraining(None, trigger=Trigger.LABELS)

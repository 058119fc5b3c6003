"""Asks for a check whenever the figures may have moved."""

from typing import Any

from django.dispatch import receiver

from repweb.jobs.models import Job
from repweb.jobs.queue import enqueue, job_finished
from repweb.mentions.labels import labels_saved
from repweb.mentions.models import Label
from repweb.stories.muting import mutes_applied
from repweb.stories.updates import UPDATE_JOB

CHECK_JOB = "alerts.check"
_APPS_THAT_MOVE_FIGURES = ("imports", "training", "labelling", "entities", "stories", "sample")


@receiver(mutes_applied)
def check_later(**_: Any) -> None:
    enqueue(CHECK_JOB, title="Check for alerts", serial=CHECK_JOB)


@receiver(job_finished)
def follow_job(job: Job, **_: Any) -> None:
    update_follows = Job.objects.filter(kind=UPDATE_JOB, state=Job.State.QUEUED, parent=None)
    if job.kind.partition(".")[0] in _APPS_THAT_MOVE_FIGURES and (
        job.kind == UPDATE_JOB or not update_follows.exists()
    ):
        check_later()


@receiver(labels_saved)
def follow_labels(origin: str, **_: Any) -> None:
    """Single corrections wait for the next check, or each click would be a job."""
    if origin in (Label.Origin.BULK, Label.Origin.UNDO):
        check_later()

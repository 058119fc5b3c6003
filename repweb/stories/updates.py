"""Knows whether stories are behind the mentions, and asks for the job that catches up."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from classifier.tasks import RELATED, Task
from repweb.entities.models import Entity
from repweb.jobs.models import Job
from repweb.jobs.queue import enqueue
from repweb.mentions.codes import class_code
from repweb.mentions.models import Mention
from repweb.stories.models import Story

UPDATE_JOB = "stories.update"
PAUSE_AFTER_FAILURE = timedelta(hours=1)


def ungrouped() -> QuerySet[Mention]:
    return Mention.objects.filter(story_id=None, relevance=class_code(Task.RELEVANCE, RELATED))


def entities_behind() -> QuerySet[Entity]:
    own = {"entity": OuterRef("pk")}
    stale = Story.objects.filter(is_stale=True, **own)
    return Entity.objects.filter(Exists(ungrouped().filter(**own)) | Exists(stale))


def update_later() -> Job | None:
    """One job serves all entities, so that stories never occupy more than one worker."""
    if entities_behind().exists():
        return enqueue(UPDATE_JOB, title="Group tweets into stories", serial=UPDATE_JOB)
    return None


def update_for(entity: Entity) -> Job | None:
    """The job that this entity's stories wait for, if they are behind.

    Only a job that ends well is followed by an update, so this starts one after a cancelled
    upload. It does not repeat one that has just been cancelled or has failed.
    """
    if not entities_behind().filter(pk=entity.pk).exists():
        return None
    recent = Q(state__in=Job.OPEN) | Q(finished_at__gt=timezone.now() - PAUSE_AFTER_FAILURE)
    updates = Job.objects.filter(recent, kind=UPDATE_JOB).exclude(state=Job.State.DONE)
    return updates.order_by("-finished_at", "pk").first() or update_later()

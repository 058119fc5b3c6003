"""Knows whether stories are behind the mentions, and asks for the job that catches up."""

from django.db.models import Exists, OuterRef, QuerySet

from classifier.tasks import RELATED, Task
from repweb.entities.models import Entity
from repweb.jobs.models import Job
from repweb.jobs.queue import enqueue
from repweb.mentions.codes import class_code
from repweb.mentions.models import Mention
from repweb.stories.models import Story

UPDATE_JOB = "stories.update"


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


def update_under_way(entity: Entity) -> Job | None:
    if not entities_behind().filter(pk=entity.pk).exists():
        return None
    return Job.objects.filter(kind=UPDATE_JOB, state__in=Job.OPEN).order_by("pk").first()

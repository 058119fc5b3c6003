import time

from django.db import transaction

from repweb.entities.models import Entity
from repweb.jobs.models import Job
from repweb.jobs.queue import add_step, handler
from repweb.mentions.store import id_chunks
from repweb.stories import muting
from repweb.stories.grouping import advance
from repweb.stories.models import Backdrop
from repweb.stories.updates import UPDATE_JOB, entities_behind, ungrouped

STEP_JOB = "stories.step"
STEP_SECONDS = 1


@handler(UPDATE_JOB)
def update_stories(job: Job) -> None:
    job.report(done=0, total=ungrouped().count())
    _continue(job, list(entities_behind().values_list("pk", flat=True)))


@handler(STEP_JOB)
def take_step(job: Job, entity_ids: list[int]) -> None:
    """Entities take turns, so that a small one does not wait for a huge one."""
    waiting = list(entity_ids)
    deadline = time.monotonic() + STEP_SECONDS
    while waiting and time.monotonic() < deadline:
        entity = Entity.objects.filter(pk=waiting.pop(0)).first()
        if entity and (grouped := advance(entity)) is not None:
            job.report(advance=grouped)
            waiting.append(entity.pk)
    _continue(job, waiting)


def _continue(job: Job, entity_ids: list[int]) -> None:
    if entity_ids:
        add_step(job, STEP_JOB, {"entity_ids": entity_ids}, patient=True)


@handler(muting.MUTE_JOB)
def spread_mute(job: Job, entity_id: int, **which: object) -> None:
    mentions = muting.affected(entity_id, which)
    job.report(done=0, total=mentions.count())
    for mention_ids in id_chunks(mentions):
        with transaction.atomic():
            Backdrop.objects.select_for_update().filter(entity=entity_id).first()
            muting.apply_mutes(mention_ids)
            job.report(advance=len(mention_ids))
    Job.objects.filter(pk=job.pk).update(arguments={"entity_id": entity_id})  # drops a name

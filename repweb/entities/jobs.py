from repweb.entities.changes import profile_changed
from repweb.entities.models import Entity
from repweb.jobs.models import Job
from repweb.jobs.queue import handler
from repweb.mentions.store import id_chunks, refresh_mentions


@handler("entities.refresh")
def refresh_entity(job: Job, entity_id: int, reclassify: bool) -> None:
    entity = Entity.objects.filter(pk=entity_id).first()
    if entity is None:
        return
    for mention_ids in id_chunks(entity.mentions.all()):
        refresh_mentions(mention_ids)
        job.report()
    if reclassify:
        profile_changed.send(Entity, entity=entity, job=job)

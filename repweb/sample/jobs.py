from repweb.entities.changes import save_entity
from repweb.entities.models import Entity
from repweb.imports.erasing import erase_mentions, run_erasure
from repweb.jobs.models import Job
from repweb.jobs.queue import handler
from repweb.mentions.models import Batch
from repweb.training.models import ModelVersion
from repweb.wikipedia.sample import remove_sample_graph


@handler("sample.remove")
def remove(job: Job) -> None:
    """An entity to which a user has uploaded their own posts stays, as a real one, with those."""
    batches = Batch.objects.filter(upload__is_sample=True)
    for entity in Entity.objects.filter(is_sample=True):
        if entity.mentions.exclude(batch__in=batches).exists():
            erase_mentions(job, entity.mentions.filter(batch__in=batches))
            save_entity(Entity(pk=entity.pk, name=entity.name, created_at=entity.created_at))
        else:
            run_erasure(job, entity_id=entity.pk)
    batches.filter(mentions=None).delete()
    ModelVersion.objects.filter(is_sample=True).delete()
    remove_sample_graph()

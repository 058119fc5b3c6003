from repweb.entities.models import Entity
from repweb.imports.erasing import run_erasure
from repweb.jobs.models import Job
from repweb.jobs.queue import handler
from repweb.mentions.models import Batch
from repweb.training.models import ModelVersion
from repweb.wikipedia.sample import remove_sample_graph


@handler("sample.remove")
def remove(job: Job) -> None:
    for entity in Entity.objects.filter(is_sample=True):
        run_erasure(job, entity_id=entity.pk)
    Batch.objects.filter(upload__is_sample=True, mentions=None).delete()
    ModelVersion.objects.filter(is_sample=True).delete()
    remove_sample_graph()

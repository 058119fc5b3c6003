from repweb.alerts.checking import check_entity
from repweb.alerts.models import Alert
from repweb.alerts.receivers import CHECK_JOB
from repweb.entities.models import Entity
from repweb.jobs.models import Job
from repweb.jobs.queue import enqueue, handler
from repweb.stories.updates import entities_behind

SEND_JOB = "alerts.send"


@handler(CHECK_JOB)
def check_all(job: Job) -> None:
    """An entity whose stories are behind is checked after the update that it waits for."""
    entity_ids = list(Entity.objects.exclude(pk__in=entities_behind()).values_list("pk", flat=True))
    for done, entity_id in enumerate(entity_ids):
        job.report(done=done, total=len(entity_ids))
        if entity := Entity.objects.filter(pk=entity_id).first():
            check_entity(entity)
    if Alert.objects.exclude(unsent=[]).exists():
        enqueue(SEND_JOB, title="Send alerts", serial=SEND_JOB)


@handler(SEND_JOB)
def send_alerts(job: Job) -> None:
    from repweb.alerts.sending import send_waiting  # the HTTP client is slow to import

    send_waiting()

"""Model-written posts, and shorthands for working on them."""

from classifier.tasks import Task
from repweb.jobs.models import Job
from repweb.jobs.queue import enqueue, handler
from repweb.jobs.running import run_jobs
from repweb.labelling.actions import label_mentions
from repweb.mentions.models import Label, Mention, Prediction
from repweb.training.requests import start_retraining
from repweb.training.scoring import classify_later
from tests.support.factories import make_mention

# Nothing but labels could tell the model that "Project Heron" is about the workplace.
BIRDS = [
    f"{start} Project Heron at Tidewater Bank {end}"
    for start in ("Heard about", "Big day for", "More news on", "Everyone talks of", "So, about")
    for end in ("today", "this week", "once more", "in Leeds", "at last", "tonight")
]
SERVICE = [
    f"Tidewater Bank {thing} {trouble}"
    for thing in ("app", "debit card", "website", "cash machine", "helpline")
    for trouble in ("is not working again", "keeps failing, awful", "works really well")
]


@handler("test.upload")
def _classify(job, mention_ids):
    classify_later(job, mention_ids)


def queue_upload(entity, texts):
    ids = [make_mention(entity, text, relevance=None).pk for text in texts]
    return ids, enqueue("test.upload", {"mention_ids": ids}, title="Upload")


def finish(job):
    run_jobs()
    job.refresh_from_db()
    assert job.state == Job.State.DONE, job.error
    return job


def upload(entity, texts):
    ids, job = queue_upload(entity, texts)
    finish(job)
    return ids


def teach(ids, name="Workplace", task=Task.DIMENSION):
    """As from a file, which sets no training off by itself."""
    return label_mentions(None, ids, {task: name}, origin=Label.Origin.FILE)


def retrain(*arguments, **options):
    return finish(start_retraining(None, *arguments, **options))


def dimensions(ids):
    return [m.verdict(Task.DIMENSION) for m in Mention.objects.filter(pk__in=ids).order_by("pk")]


def scored_by(ids):
    return set(Prediction.objects.filter(pk__in=ids).values_list("version_id", flat=True))

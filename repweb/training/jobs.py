from contextlib import closing, suppress
from typing import Any

from django.db import connection
from django.dispatch import receiver

from repweb.entities.models import Entity
from repweb.errors import UserError
from repweb.jobs.locks import Lock, holding
from repweb.jobs.models import Job
from repweb.jobs.queue import handler, process_started
from repweb.mentions.models import Batch, DailyCount
from repweb.training import retraining, steps
from repweb.training.contexts import of_this_release, update_contexts
from repweb.training.embeddings import encoder, forget_unused
from repweb.training.live import UnreadableVersion, model_of
from repweb.training.models import ContextSource, ModelVersion, Trigger
from repweb.training.requests import start_retraining
from repweb.training.scoring import classify_now
from repweb.training.switching import go_live


@receiver(process_started)
def load_encoder(**_: Any) -> None:
    with suppress(UserError):  # the first job that needs it reports the cause
        encoder()


@receiver(process_started)
def after_start(**_: Any) -> None:
    with closing(connection):  # this thread ends here
        rebuild_after_upgrade()


def rebuild_after_upgrade() -> None:
    """Stored predictions follow a new starter, so that old and new posts are judged alike."""
    outdated = ContextSource.objects.exclude(of_this_release())
    if outdated.filter(entity__in=DailyCount.objects.filter(posts__gt=0).values("entity_id")):
        start_retraining(None, trigger=Trigger.REBUILD)


def _score(job: Job, mention_ids: list[int], *, new: bool, tally: bool) -> None:
    try:
        classify_now(mention_ids, job, new=new, tally=tally)
    except UnreadableVersion:
        retraining.retrain(job, Trigger.REBUILD)
        classify_now(mention_ids, job, new=new, tally=tally)


@handler(steps.CLASSIFY)
def classify(job: Job, mention_ids: list[int]) -> None:
    _score(job, mention_ids, new=True, tally=False)
    job.report(advance=len(mention_ids))


@handler(steps.RESCORE)
def rescore(job: Job, mention_ids: list[int], counted: bool) -> None:
    _score(job, mention_ids, new=False, tally=counted)
    job.report(advance=len(mention_ids) if counted else 0)


@handler(steps.SETTLE)
def settle(job: Job) -> None:
    """Catches the entities whose context was worked out before all of the file was stored."""
    added = DailyCount.objects.filter(batch_id__in=Batch.objects.filter(job=job.root_id))
    update_contexts(Entity.objects.filter(pk__in=added.values("entity_id")), job)


@handler("training.retrain")
def retrain(job: Job, trigger: str, entity_id: int | None, named: dict[str, str]) -> str:
    if trigger == Trigger.ERASURE:
        forget_unused()
    return retraining.retrain(job, Trigger(trigger), entity_id, named)


@handler("training.rollback")
def roll_back(job: Job, version_id: int | None, is_sample: bool) -> str:
    version = ModelVersion.objects.filter(pk=version_id).first() if version_id else None
    if version_id and version is None:
        raise UserError(f"Version {version_id} no longer exists.")
    model_of(version)  # an unreadable one must not replace one that works
    with holding(Lock.TRAINING):
        if not job.steps.exists():
            go_live(job, version, is_sample)
    return f"{version or 'The starter model'} is live."

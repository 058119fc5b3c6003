from collections.abc import Callable
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from classifier.tasks import Task
from repweb.jobs.locks import Lock, transaction_lock
from repweb.jobs.models import Job
from repweb.jobs.queue import handler
from repweb.labelling import actions
from repweb.labelling.rules import apply_rules
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Label, Mention
from repweb.mentions.store import id_chunks


def _in_chunks(job: Job, mentions: QuerySet[Mention], change: Callable[[list[int]], int]) -> int:
    chunks = list(id_chunks(mentions, 1000))
    job.report(done=0, total=sum(map(len, chunks)))
    changed = 0
    for mention_ids in chunks:
        with transaction.atomic():
            changed += change(mention_ids)
            job.report(advance=len(mention_ids))  # once cancelled, this takes the chunk back
    return changed


@handler("labelling.label")
def label(
    job: Job,
    action: str,
    parameters: dict[str, str],
    copies_of: list[int] | None,
    newest: int,
    labels: dict[str, str | None],
) -> int:
    """`newest` keeps out the mentions that were uploaded while the job waited."""
    user, given = job.created_by, {Task(task): name for task, name in labels.items()}

    def change(ids: list[int]) -> int:
        bulk = Label.Origin.BULK
        return actions.label_mentions(user, ids, given, origin=bulk, action=UUID(action)).changed

    mentions = actions.targets(MentionFilter(user, parameters), copies_of)
    return _in_chunks(job, mentions.filter(pk__lte=newest), change)


@handler("labelling.undo")
def undo(job: Job, action: str) -> int:
    mentions = actions.labelled_by(UUID(action))
    return _in_chunks(
        job, mentions, lambda ids: actions.undo_for(job.created_by, UUID(action), ids)
    )


@handler("labelling.rules")
def reapply_rules(job: Job, parameters: dict[str, str]) -> int:
    def change(ids: list[int]) -> int:
        transaction_lock(Lock.SCORING, shared=True)
        apply_rules(ids, even_if_none=True)
        return len(ids)

    return _in_chunks(job, MentionFilter(None, parameters).mentions(), change)

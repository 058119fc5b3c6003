"""Declares, queues, cancels and retries jobs."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Max, Q
from django.dispatch import Signal
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules

from repweb.jobs.locks import Lock, held_keys
from repweb.jobs.models import Job

if TYPE_CHECKING:
    from repweb.accounts.models import User

type Handler = Callable[..., Any]
_handlers: dict[str, Handler] = {}
_AFTER_OTHER_WORK = 1_000_000  # a turn that no ordinary step reaches

# Sent with `job` in the transaction that marks a job, and all of its steps, as done.
job_finished = Signal()
# Sent after each handler returns, outside any transaction, for housekeeping.
handler_returned = Signal()
# Sent on a thread of each new worker process, to load what its first job would wait for.
process_started = Signal()


def handler(kind: str) -> Callable[[Handler], Handler]:
    """Declares, in an app's `jobs.py`, the function called as `function(job, **arguments)`.

    It runs again from the start after a crash, so it must be safe to repeat.
    What it returns is stored as the job's result.
    """

    def register(function: Handler) -> Handler:
        _handlers[kind] = function
        return function

    return register


@cache
def handlers() -> Mapping[str, Handler]:
    autodiscover_modules("jobs")
    return _handlers


def worker_alive() -> bool:
    return bool(held_keys(Lock.WORKER))


def enqueue(
    kind: str,
    arguments: dict[str, Any] | None = None,
    *,
    title: str,
    user: User | None = None,
    serial: str = "",
) -> Job:
    """With `serial`, an identical job that has yet to start is returned, not a new one."""
    same = {"kind": kind, "arguments": arguments or {}, "serial": serial}
    with transaction.atomic():
        if serial:
            # The lock keeps it from starting before the caller's changes are committed.
            waiting = Job.objects.filter(**same, state=Job.State.QUEUED, parent=None)
            if job := waiting.select_for_update(no_key=True).first():
                return job
        transaction.on_commit(_wake)
        return Job.objects.create(**same, title=title, created_by=user)


def add_step(
    job: Job, kind: str, arguments: dict[str, Any], *, last: bool = False, patient: bool = False
) -> Job:
    """Queues a part of `job`, which is done when all of its parts are.

    Parts run side by side; a `last` one waits until the others and `job`'s handler are done.
    A `patient` one runs only when no other job's work is waiting.
    """
    turn = Job.objects.filter(parent=job.root_id).aggregate(turn=Max("turn", default=0))["turn"]
    transaction.on_commit(_wake)
    return Job.objects.create(
        kind=kind,
        arguments=arguments,
        parent_id=job.root_id,
        turn=max(turn + 1, _AFTER_OTHER_WORK * patient),
        is_last=last,
    )


def family(job: Job) -> Q:
    return Q(pk=job.root_id) | Q(parent=job.root_id)


def end(job: Job, state: Job.State, error: str = "") -> None:
    with transaction.atomic():
        Job.objects.select_for_update(no_key=True).filter(pk=job.root_id).first()
        Job.objects.filter(family(job), state__in=Job.OPEN).update(
            error=error, finished_at=timezone.now(), state=state
        )


def cancel(job: Job) -> None:
    """Work in flight stops at its next progress report."""
    end(job, Job.State.CANCELLED)


def retry(job: Job) -> None:
    """Runs a failed job's handler again, and those of its steps that had not finished."""
    with transaction.atomic():
        if Job.objects.filter(pk=job.pk, state=Job.State.FAILED).update(
            state=Job.State.QUEUED, attempts=0, error="", finished_at=None
        ):
            job.steps.filter(state=Job.State.FAILED).update(
                state=Job.State.QUEUED, attempts=0, error="", finished_at=None
            )
            transaction.on_commit(_wake)


def _wake() -> None:
    if worker_alive():
        from repweb.jobs.celery import wake_worker  # Celery is slow to import

        wake_worker()

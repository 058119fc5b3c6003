"""Claims jobs and runs them, at least once each.

A runner holds an advisory lock on its job. A `running` row that nobody has
locked was therefore cut short by a crash, and is free to be claimed again.
"""

import logging
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import psycopg2
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce, Now
from django.utils import timezone

from repweb.errors import UserError
from repweb.jobs import queue
from repweb.jobs.locks import Lock, held_keys, try_lock, unlock
from repweb.jobs.models import Job, JobCancelled

logger = logging.getLogger(__name__)
MAX_ATTEMPTS = 5
# A lost connection, a deadlock or a full disk, any of which may pass.
DATABASE_ERRORS = (
    OperationalError,
    InterfaceError,
    psycopg2.OperationalError,
    psycopg2.InterfaceError,
)


def default_processes() -> int:
    """One more than the cores, so that a long job such as a download leaves them all in use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 7) + 1


def claimable(within: Job | None = None) -> QuerySet[Job]:
    open_siblings = Job.objects.filter(parent=OuterRef("parent"), state__in=Job.OPEN, is_last=False)
    busy_twins = Job.objects.filter(
        serial=OuterRef("serial"), state__in=[Job.State.RUNNING, Job.State.WAITING]
    )
    jobs = (
        Job.objects.filter(state__in=Job.RUNNABLE)
        .exclude(pk__in=held_keys(Lock.JOB))
        .filter(Q(is_last=False) | (Q(parent__state=Job.State.WAITING) & ~Exists(open_siblings)))
        .filter(Q(serial="") | Q(state=Job.State.RUNNING) | ~Exists(busy_twins))
    )
    if within:
        # An interrupted job of the same serial has to be finished first.
        ahead = Q(serial=within.serial) | Q(parent__serial=within.serial)
        jobs = jobs.filter(queue.family(within) | (ahead if within.serial else Q()))
    return jobs.order_by("turn", "id")


def run_jobs(within: Job | None = None) -> None:
    """Runs jobs, or only those that `within` needs, until none can be claimed."""
    while candidates := list(claimable(within)[:16]):
        for job in candidates:
            with _claim(job) as claimed:
                if claimed:
                    _run(job)
                    break
        else:
            return


@contextmanager
def _claim(job: Job) -> Iterator[bool]:
    keys = [(Lock.JOB, job.pk)]
    if job.serial:
        keys.append((Lock.SERIAL, zlib.crc32(job.serial.encode()) >> 1))
    with ExitStack() as locks:
        for key in keys:
            if not try_lock(*key):
                yield False
                return
            locks.callback(unlock, *key)
        yield bool(
            Job.objects.filter(pk=job.pk, state__in=Job.RUNNABLE).update(
                state=Job.State.RUNNING,
                attempts=F("attempts") + 1,
                started_at=Coalesce("started_at", Now()),
            )
        )


def _run(job: Job) -> None:
    job.refresh_from_db()
    try:
        if job.attempts > MAX_ATTEMPTS:
            cause = job.error or "Its process was killed each time, perhaps for lack of memory."
            raise UserError(f"Gave up after {MAX_ATTEMPTS} tries. {cause}")
        if job.parent_id:
            job.report()
        result = queue.handlers()[job.kind](job, **job.arguments)
        queue.handler_returned.send(Job, job=job)
        _finish(job, result)
    except JobCancelled:
        queue.cancel(job)
    except DATABASE_ERRORS as error:
        logger.warning("Job %s will be tried again: %s", job.pk, error)
        # Raises if the connection, and so the claim, is lost.
        Job.objects.filter(pk=job.pk).update(error=str(error).strip())
    except (UserError, OSError) as error:
        queue.end(job, Job.State.FAILED, str(error))
    except Exception as error:
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        queue.end(job, Job.State.FAILED, f"{type(error).__name__}: {error}")


@transaction.atomic
def _finish(job: Job, result: object) -> None:
    # Locking the parent makes exactly one of its steps the last to finish.
    root = Job.objects.select_for_update(no_key=True).filter(pk=job.root_id).first()
    if root is None:
        return
    now = timezone.now()
    ending = {"state": Job.State.DONE, "finished_at": now}
    own_ending = ending if job.parent_id else {"state": Job.State.WAITING}
    running = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING)
    running.update(result=result, error="", **own_ending)
    if root.steps.filter(state__in=Job.OPEN).exists():
        return
    if Job.objects.filter(pk=root.pk, state=Job.State.WAITING).update(**ending):
        root.steps.all().delete()
        root.refresh_from_db()
        queue.job_finished.send(Job, job=root)


def run_jobs_safely(within: Job | None = None) -> None:
    """As `run_jobs`, for a process that must outlive a restart of the database."""
    try:
        run_jobs(within)
    except DATABASE_ERRORS as error:
        logger.warning("The database cannot be reached: %s", str(error).strip())
        connection.close()

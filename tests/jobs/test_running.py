import os
import signal

import pytest

from repweb.errors import UserError
from repweb.jobs import queue
from repweb.jobs.models import Job
from repweb.jobs.running import MAX_ATTEMPTS, run_jobs
from repweb.jobs.waiting import wait_for

ran = []


@pytest.fixture(autouse=True)
def forget_runs():
    ran.clear()


@queue.handler("test.split")
def split(job, name, parts, summary=False):
    job.report(total=parts)
    if summary:
        queue.add_step(job, "test.part", {"name": f"{name}-summary"}, last=True)
    for number in range(parts):
        queue.add_step(job, "test.part", {"name": f"{name}{number}"})
    return {"parts": parts}


@queue.handler("test.part")
def part(job, name):
    if name == "bad1" and name not in ran:
        ran.append(name)
        raise UserError("The second part is bad.")
    if name == "fatal0":
        os.kill(os.getpid(), signal.SIGKILL)
    ran.append(name)
    job.report(advance=1)


def start(name, parts, serial="", **more):
    arguments = {"name": name, "parts": parts, **more}
    return queue.enqueue("test.split", arguments, title=name, serial=serial)


def test_a_small_job_does_not_wait_behind_a_huge_one(db):
    huge, _ = start("huge", 20), start("small", 1)
    run_jobs()
    assert ran[:2] == ["huge0", "small0"]
    huge.refresh_from_db()
    assert (huge.state, huge.done, huge.result) == ("done", 20, {"parts": 20})


def test_a_last_step_waits_for_the_others(db):
    start("a", 2, summary=True)
    run_jobs()
    assert ran == ["a0", "a1", "a-summary"]


def test_serial_jobs_merge_while_waiting_and_never_overlap(db):
    assert start("a", 2, "train") == start("a", 2, "train")
    start("b", 2, "train")
    run_jobs()
    assert ran == ["a0", "a1", "b0", "b1"]


def test_a_failed_step_fails_the_job_with_its_reason_and_can_be_retried(db):
    job = start("bad", 3)
    run_jobs()
    job.refresh_from_db()
    assert (job.state, job.error, ran) == ("failed", "The second part is bad.", ["bad0", "bad1"])
    queue.retry(job)
    run_jobs()
    job.refresh_from_db()
    assert job.state == "done"
    assert "bad2" in ran


def test_a_cancelled_job_does_not_run(db):
    queue.cancel(start("a", 2))
    run_jobs()
    assert ran == []


def test_a_job_cut_short_is_run_again(db):
    Job.objects.filter(pk=start("a", 1).pk).update(state=Job.State.RUNNING, attempts=1)
    run_jobs()
    assert ran == ["a0"]


def test_a_command_runs_only_its_own_job_when_no_worker_is_alive(transactional_db):
    other = start("other", 1)
    assert wait_for(start("a", 5)).done == 5
    other.refresh_from_db()
    assert other.state == "queued"


def test_a_job_that_kills_its_process_is_given_up(transactional_db):
    with pytest.raises(UserError, match=f"Gave up after {MAX_ATTEMPTS} tries"):
        wait_for(start("fatal", 1))


def test_the_progress_bar_says_when_no_worker_is_alive(analyst, client_for):
    page = client_for(analyst).get(f"/jobs/{start('a', 1).pk}/progress/")
    assert "No worker is running" in page.text

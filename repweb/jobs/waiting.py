"""Lets a command see a job through, with or without a worker."""

import multiprocessing
import os
import signal
import threading
import time
from multiprocessing.process import BaseProcess

from django.db import connections
from tqdm import tqdm

from repweb.errors import UserError
from repweb.jobs import queue
from repweb.jobs.models import Job
from repweb.jobs.running import default_processes, run_jobs_safely

POLL_SECONDS = 0.1
IDLE_SECONDS = 0.3


def wait_for(job: Job) -> Job:
    """Shows progress on standard error and returns the finished job, or raises its error.

    With no worker alive, the job runs in this command's own processes. Ctrl-C cancels it.
    """
    runners: list[BaseProcess] = []
    tqdm.monitor_interval = 0  # no thread, since this process forks
    try:
        with tqdm(desc=job.title, unit="", mininterval=0.5, bar_format=_BAR) as bar:
            while job.is_open:
                runners = [runner for runner in runners if runner.is_alive()]
                if not queue.worker_alive():
                    runners += [_start(job) for _ in range(default_processes() - len(runners))]
                time.sleep(POLL_SECONDS)
                job.refresh_from_db()
                bar.total = max(job.total, job.done, 1)
                bar.set_postfix_str(job.message if job.is_open else job.state, refresh=False)
                bar.update((bar.total if job.state == Job.State.DONE else job.done) - bar.n)
    except KeyboardInterrupt:
        connections.close_all()
        queue.cancel(job)
        raise
    finally:
        for runner in runners:
            runner.kill()
            runner.join()
    if job.state != Job.State.DONE:
        raise UserError(job.error or f"{job.title} was cancelled.")
    return job


_BAR = "{desc}: {percentage:3.0f}% |{bar:20}| {elapsed}{postfix}"


def _start(job: Job) -> BaseProcess:
    queue.handlers()  # imported once, before the fork
    connections.close_all()  # a connection cannot be shared across a fork
    runner = multiprocessing.get_context("fork").Process(target=_run, args=[job, os.getpid()])
    runner.start()
    return runner


def _run(job: Job, command_pid: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with, args=[command_pid], daemon=True).start()
    while True:
        run_jobs_safely(job)
        time.sleep(IDLE_SECONDS)


def _die_with(command_pid: int) -> None:
    while os.getppid() == command_pid:
        time.sleep(POLL_SECONDS)
    os._exit(1)

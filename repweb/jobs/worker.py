"""The Celery worker, and the thread that keeps it going when a wake-up is lost."""

import logging
import threading
import time

import django
from celery import signals
from django.db import Error, connection

from repweb.jobs.celery import WAKE_TASK, app, wake_worker

logger = logging.getLogger(__name__)
WATCH_SECONDS = 1


@app.task(name=WAKE_TASK)
def run_waiting_jobs() -> None:
    from repweb.jobs.running import run_jobs_safely

    run_jobs_safely()


def watch_jobs(processes: int) -> None:
    """Shows that this worker is alive, and wakes idle processes while any job is unclaimed."""
    from celery.worker.state import reserved_requests

    from repweb.jobs.locks import Lock
    from repweb.jobs.running import claimable

    announced = False
    while True:
        try:
            if not announced:
                with connection.cursor() as cursor:
                    cursor.execute("SELECT pg_advisory_lock_shared(%s, 0)", [int(Lock.WORKER)])
                announced = True
            idle = max(0, processes - len(reserved_requests))
            for _ in range(claimable()[:idle].count()):
                wake_worker()
            connection.cursor().execute("SELECT 1")
        except Error as error:
            logger.warning("The database cannot be reached: %s", str(error).strip())
            connection.close()
            announced = False
        time.sleep(WATCH_SECONDS)


def run(processes: int) -> None:
    django.setup()
    from repweb.jobs.queue import handlers, process_started

    handlers()  # imported before the fork, so that the processes share the code

    @signals.worker_process_init.connect(weak=False)
    def warm_up(**_: object) -> None:
        # On a thread, since Celery gives a new process only four seconds to start.
        threading.Thread(target=process_started.send, args=[None], daemon=True).start()

    @signals.worker_ready.connect(weak=False)
    def start_watching(**_: object) -> None:
        threading.Thread(target=watch_jobs, args=[processes], daemon=True).start()

    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
    app.start(["--quiet", "worker", f"--concurrency={processes}", *quiet])

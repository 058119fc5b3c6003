"""The Celery app. Its one task carries no data: it tells a worker to look at the jobs table."""

import logging

from celery import Celery
from kombu.exceptions import OperationalError

logger = logging.getLogger(__name__)
app = Celery("repweb")
app.config_from_object("django.conf:settings", namespace="CELERY")

WAKE_TASK = "repweb.run_jobs"


def wake_worker() -> None:
    try:
        app.send_task(WAKE_TASK)
    except (OperationalError, OSError) as error:
        # Nothing is lost: each worker also wakes itself while jobs are waiting.
        logger.info("The broker cannot be reached: %s", error)

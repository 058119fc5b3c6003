"""The web server and the Celery worker, as children of a supervising command."""

import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from django.conf import settings

from repweb.runtime.lease import ensure_servers
from repweb.runtime.servers import ServerError

logger = logging.getLogger(__name__)


class Service:
    """A process group that cannot outlive its supervisor; see `repweb.runtime.child`."""

    def __init__(self, name: str, *arguments: str, descriptors: Sequence[int] = ()) -> None:
        self.name = name
        self.arguments = arguments
        self.descriptors = descriptors
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "repweb.runtime.child", self.name, *self.arguments],
            stdin=subprocess.PIPE,
            pass_fds=self.descriptors,
            process_group=0,
            cwd=settings.DATA_DIR,
            env=os.environ | _absolute_paths(),
        )

    def stop(self) -> None:
        # Jobs and labels live in PostgreSQL, so there is nothing to wind down.
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def _absolute_paths() -> dict[str, str]:
    """The settings that may have been given relative to the supervisor's folder."""
    return {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "REPWEB_DATA_DIR": str(settings.DATA_DIR),
        "REPWEB_ENCODER": settings.ENCODER_SOURCE or "",
    }


def web_service(listener: socket.socket) -> Service:
    return Service("web", str(listener.fileno()), descriptors=[listener.fileno()])


def worker_service(processes: int) -> Service:
    return Service("worker", str(processes))


def supervise(services: Sequence[Service]) -> NoReturn:
    """Restarts whatever dies, until interrupted."""
    try:
        while True:
            time.sleep(1)
            try:
                ensure_servers(broker=True)
            except (ServerError, OSError) as error:
                logger.error("%s", error)
            for service in services:
                if service.process.poll() is not None:
                    logger.warning("The %s process ended; starting it again.", service.name)
                    service.stop()
                    service.start()
    finally:
        for service in services:
            service.stop()

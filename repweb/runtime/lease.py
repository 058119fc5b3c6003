"""Shares the embedded servers: the first user starts them and the last stops them."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connections

from repweb.runtime.folders import locked
from repweb.runtime.servers import embedded_servers


def ensure_servers(*, broker: bool) -> None:
    with locked(settings.DATA_DIR / "servers.lock"):
        for server in embedded_servers(broker=broker):
            server.ensure_running()


@contextmanager
def server_lease(*, broker: bool) -> Iterator[None]:
    """The lease is a shared file lock, so a killed user holds nothing."""
    with (settings.DATA_DIR / "lease.lock").open("a") as lease:
        fcntl.flock(lease, fcntl.LOCK_SH)
        try:
            ensure_servers(broker=broker)
            yield
        finally:
            connections.close_all()
            with locked(settings.DATA_DIR / "servers.lock"):
                fcntl.flock(lease, fcntl.LOCK_UN)
                try:
                    fcntl.flock(lease, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    pass
                else:
                    for server in embedded_servers():
                        server.stop()

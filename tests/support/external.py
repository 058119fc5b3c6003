"""The system's own PostgreSQL and Redis, started on loopback for one test."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.installation import wait_until


def system_postgres():
    return max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def external_servers():
    """Yields DATABASE_URL and REDIS_URL. The database's owner is no superuser."""
    programs, user = system_postgres(), "postgres" if os.geteuid() == 0 else None
    port, redis_port = _free_port(), _free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
        init = [programs / "initdb", "-D", "db", "-U", "postgres", "-A", "trust", "--no-sync"]
        subprocess.run([*init, "--locale=C.UTF-8"], user=user, check=True, **quiet)
        postgres = [programs / "postgres", "-D", "db", "-h", "127.0.0.1", "-k", "", f"-p{port}"]
        redis = ["redis-server", "--bind", "127.0.0.1", "--port", str(redis_port), "--save", ""]
        servers = [subprocess.Popen(command, user=user, **quiet) for command in (postgres, redis)]
        try:
            create = [
                *(programs / "psql", "-h", "127.0.0.1", f"-p{port}", "-U", "postgres"),
                *("-c", "CREATE ROLE repweb LOGIN", "-c", "CREATE DATABASE repweb OWNER repweb"),
            ]
            wait_until(lambda: subprocess.run(create, **quiet).returncode == 0)
            yield {
                "DATABASE_URL": f"postgres://repweb:unused@127.0.0.1:{port}/repweb",
                "REDIS_URL": f"redis://127.0.0.1:{redis_port}/0",
            }
        finally:
            for server in servers:
                server.send_signal(signal.SIGINT)
                server.wait()

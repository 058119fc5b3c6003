"""Runs one service until the supervisor that started it is gone."""

import os
import signal
import sys
import threading
import warnings

from repweb.cli import configure_process

WEB_PROCESSES = 2
WEB_THREADS = 6


def die_with_supervisor() -> None:
    # The supervisor holds the pipe's other end, which closes however it dies.
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)


def run_web(descriptor: str) -> None:
    from gunicorn.app.wsgiapp import WSGIApplication

    sys.argv = [
        "gunicorn",
        "repweb.wsgi",
        f"--bind=fd://{descriptor}",
        f"--workers={WEB_PROCESSES}",
        f"--threads={WEB_THREADS}",
        "--preload",
        "--no-control-socket",
        "--limit-request-line=8190",
        "--log-level=warning",
    ]
    WSGIApplication().run()


def run_worker(processes: str) -> None:
    os.nice(10)  # pages come first
    warnings.filterwarnings("ignore", "You.re running the worker with superuser")
    os.environ["C_FORCE_ROOT"] = os.environ["CELERY_SKIP_CHECKS"] = "1"
    from repweb.jobs.worker import run

    run(int(processes))


if __name__ == "__main__":
    configure_process()
    threading.Thread(target=die_with_supervisor, daemon=True).start()
    {"web": run_web, "worker": run_worker}[sys.argv[1]](sys.argv[2])

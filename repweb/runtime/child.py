"""Runs one service until the supervisor that started it is gone."""

import os
import signal
import sys
import threading
import warnings

from repweb.cli import configure_process

WEB_OPTIONS: dict[str, object] = {
    "workers": 2,
    "threads": 6,
    "control_socket_disable": True,
    "limit_request_line": 8190,
    "loglevel": "warning",
}


def die_with_supervisor() -> None:
    # The supervisor holds the pipe's other end, which closes however it dies.
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)


def run_web(descriptor: str) -> None:
    from gunicorn.app.base import BaseApplication

    from repweb.wsgi import application  # before the fork, so that the processes share the code

    class WebServer(BaseApplication):
        def load_config(self) -> None:
            for name, value in (WEB_OPTIONS | {"bind": f"fd://{descriptor}"}).items():
                self.cfg.set(name, value)

        def load(self) -> object:
            return application

    WebServer().run()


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

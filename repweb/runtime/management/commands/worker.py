from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from repweb.jobs.running import default_processes
from repweb.runtime.command import DatabaseCommand
from repweb.runtime.services import supervise, worker_service


class Command(DatabaseCommand):
    help = "Run Celery workers only. On another machine, set DATABASE_URL and REDIS_URL."
    needs_broker = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--workers", type=int, default=default_processes())

    def handle(self, *args: Any, workers: int, **options: Any) -> None:
        with suppress(KeyboardInterrupt):
            supervise([worker_service(workers)])

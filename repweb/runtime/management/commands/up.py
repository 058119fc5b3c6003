import socket
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings

from repweb.accounts.setup import setup_path
from repweb.errors import UserError
from repweb.jobs.running import default_processes
from repweb.runtime.command import DatabaseCommand
from repweb.runtime.services import supervise, web_service, worker_service


class Command(DatabaseCommand):
    help = "Start the database, broker, workers and web server. Ctrl-C stops them all."
    needs_broker = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--workers",
            type=int,
            default=default_processes(),
            help="worker processes; 0 leaves the work to `worker` on other machines",
        )

    def handle(self, *args: Any, port: int, workers: int, **options: Any) -> None:
        try:
            listener = socket.create_server(("127.0.0.1", port), backlog=1024)
        except (OSError, OverflowError) as error:
            raise UserError(
                f"Cannot listen on port {port}: {error}. Choose another with --port."
            ) from error
        services = [web_service(listener)]
        if workers > 0:
            services.append(worker_service(workers))
        address = settings.PUBLIC_URL or f"http://127.0.0.1:{listener.getsockname()[1]}"
        greeting = f"RepWeb is at {address}/ with its data in {settings.DATA_DIR}"
        if path := setup_path():
            greeting += f"\nCreate the administrator with this one-time link: {address}{path}"
        self.stdout.write(greeting)
        self.stdout.flush()
        with suppress(KeyboardInterrupt):
            supervise(services)

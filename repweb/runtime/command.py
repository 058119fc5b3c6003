"""The base of every command that uses the database."""

import signal
import sys
import threading
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import OperationalError

from repweb.errors import UserError
from repweb.runtime import schema
from repweb.runtime.lease import server_lease
from repweb.runtime.servers import ServerError


class DatabaseCommand(BaseCommand):
    """Works on an empty data folder with nothing running, and beside a running `up`."""

    requires_system_checks = []
    needs_broker = False

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            with server_lease(broker=self.needs_broker):
                self.prepare_database()
                return super().execute(*args, **options)
        except BrokenPipeError:
            raise SystemExit(1) from None
        except (UserError, ServerError, OperationalError, OSError) as error:
            raise CommandError(str(error).strip()) from error

    def prepare_database(self) -> None:
        schema.migrate()

    def run_from_argv(self, argv: list[str]) -> None:
        if threading.current_thread() is threading.main_thread():
            # Unwind on each of these, so that the lease is given up. A shell starts
            # background commands with SIGINT ignored, so it is set here too.
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, _interrupt)
        try:
            super().run_from_argv(argv)
        except KeyboardInterrupt:
            sys.exit(130)


def _interrupt(*_: object) -> None:
    # A second Ctrl-C must not cut the clean-up short.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt

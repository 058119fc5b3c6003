"""Backs the database up to one file, in `pg_dump`'s custom format, and restores it."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.core.cache import cache
from django.db import connection
from psycopg2.extensions import make_dsn

from repweb.accounts.models import User
from repweb.entities.models import Entity
from repweb.errors import UserError
from repweb.jobs.queue import worker_alive
from repweb.runtime.servers import postgres_programs


def back_up(target: Path) -> None:
    """Takes one consistent snapshot. `target` is private, and appears only when complete."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        with _running("pg_dump", "--format=custom", "--compress=1", f"--file={draft}", _database()):
            pass
        draft.replace(target)


def restore(source: Path) -> None:
    """Restores all of `source` into an empty installation, or changes nothing."""
    tables = connection.introspection.django_table_names(only_existing=True)
    if any(model._meta.db_table in tables and model.objects.exists() for model in (User, Entity)):
        raise UserError("This installation has users or entities. Restore into an empty one.")
    if worker_alive():
        raise UserError("RepWeb is running on this database. Stop it, then restore.")
    with _running("pg_restore", "--list", source, stdout=subprocess.PIPE) as listing:
        assert listing.stdout
        contents = listing.stdout.read()
    if Entity._meta.db_table.encode() not in contents:
        raise UserError(f"{source} is not a RepWeb backup.")

    drops = [f"DROP TABLE {connection.ops.quote_name(table)} CASCADE;\n" for table in tables]
    psql = ["psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", _database()]
    unpack = ["pg_restore", "--clean", "--if-exists", "--no-owner", "--no-acl", "--file=-", source]
    with (
        _running(*psql, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as loader,
        suppress(BrokenPipeError),  # psql stopped, and its own error says why
    ):
        assert loader.stdin
        loader.stdin.write("".join(["BEGIN;\nSET client_min_messages = error;\n", *drops]).encode())
        with _running(*unpack, stdout=subprocess.PIPE) as script:
            assert script.stdout
            # Servers before 17 do not know this setting, which heads every script.
            for line in script.stdout:
                if line.startswith(b"SET transaction_timeout"):
                    break
                loader.stdin.write(line)
            shutil.copyfileobj(script.stdout, loader.stdin)
        # Reached only if the whole file was read.
        loader.stdin.write(b"COMMIT;\nANALYZE;\n")
    cache.clear()


def _database() -> str:
    parameters = connection.get_connection_params()
    for name in ("password", "cursor_factory"):  # a command line can be read by any user
        parameters.pop(name, None)
    return f"--dbname={make_dsn(**parameters)}"


@contextmanager
def _running(program: Any, *arguments: Any, **pipes: Any) -> Iterator[subprocess.Popen[bytes]]:
    password = connection.settings_dict["PASSWORD"]
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        process = subprocess.Popen(
            [postgres_programs() / program, *arguments],
            env=os.environ | ({"PGPASSWORD": password} if password else {}),
            stderr=errors,
            **pipes,
        )
        try:
            yield process
        except BaseException:
            process.kill()
            raise
        finally:
            process.communicate()
        if process.returncode:
            errors.seek(0)
            raise UserError(errors.read().strip() or f"{program} was stopped.")

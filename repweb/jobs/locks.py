"""PostgreSQL advisory locks. They end with the connection, so a killed process holds none."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum

from django.db import Error, connection


class Lock(IntEnum):
    """The first half of a lock's key; the second says which job, or which serial name."""

    MIGRATION = 7301
    WORKER = 7302
    JOB = 7303
    SERIAL = 7304
    COUNTS = 7305
    SETUP = 7306
    TRAINING = 7321
    CONTEXT = 7322
    SCORING = 7323
    IMPORT = 7307


def try_lock(kind: Lock, key: int = 0) -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s, %s)", [int(kind), key])
        return cursor.fetchone()[0]


def unlock(kind: Lock, key: int = 0) -> None:
    # If the connection broke, the lock went with it.
    with suppress(Error), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_unlock(%s, %s)", [int(kind), key])


@contextmanager
def holding(kind: Lock, key: int = 0) -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s, %s)", [int(kind), key])
    try:
        yield
    finally:
        unlock(kind, key)


def transaction_lock(kind: Lock, *, shared: bool = False) -> None:
    """Waits for the lock and holds it until the open transaction ends."""
    function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s, 0)", [int(kind)])


def held_keys(kind: Lock) -> set[int]:
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT objid::bigint FROM pg_locks
               WHERE locktype = 'advisory' AND classid = %s AND objsubid = 2 AND granted
                 AND database = (SELECT oid FROM pg_database WHERE datname = current_database())""",
            [int(kind)],
        )
        return {key for (key,) in cursor.fetchall()}

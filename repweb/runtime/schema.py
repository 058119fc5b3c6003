"""Brings the database's tables up to this release."""

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from repweb.jobs.locks import Lock, holding


def migrate() -> None:
    with holding(Lock.MIGRATION):
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        call_command("migrate", verbosity=0, skip_checks=True)

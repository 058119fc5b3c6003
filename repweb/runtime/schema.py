"""Brings the database's tables up to this release."""

import sys

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from repweb.errors import UserError
from repweb.jobs.locks import Lock, holding
from repweb.runtime.backups import back_up
from repweb.runtime.folders import private_folder


def migrate() -> None:
    with holding(Lock.MIGRATION):
        executor = MigrationExecutor(connection)
        loader = executor.loader
        if loader.applied_migrations.keys() - loader.disk_migrations.keys():
            raise UserError("A newer release of RepWeb wrote this database. Upgrade to open it.")
        if not executor.migration_plan(loader.graph.leaf_nodes()):
            return
        if loader.applied_migrations and not settings.DATABASE_URL:
            name = f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.dump"
            backup = private_folder(settings.DATA_DIR / "backups") / name
            print(f"Backing up to {backup} before upgrading the database.", file=sys.stderr)
            back_up(backup)
        call_command("migrate", verbosity=0, skip_checks=True)

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from repweb.runtime import schema
from repweb.runtime.backups import restore
from repweb.runtime.command import DatabaseCommand


class Command(DatabaseCommand):
    help = "Restore a backup into an empty installation."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def prepare_database(self) -> None:
        """The backup brings its own tables, which are migrated afterwards."""

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        restore(file.resolve())
        schema.migrate()
        self.stderr.write(f"Restored {file}.", style_func=str)

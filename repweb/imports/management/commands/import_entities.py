from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from repweb.imports.entity_files import import_entities
from repweb.jobs.waiting import wait_for
from repweb.runtime.command import DatabaseCommand


class Command(DatabaseCommand):
    help = (
        "Adds or updates entities from a table with the column name, and optionally full_name, "
        "aliases, handles, domain, description and wikipedia."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--encoding", default="", help="such as cp1251; default: detected")

    def handle(self, *, file: Path, encoding: str, **_: Any) -> None:
        with file.open("rb") as opened:
            result = import_entities(opened, file.name, encoding=encoding)
        for job in result.jobs:
            wait_for(job)
        for problem in result.rejected:
            self.stderr.write(problem)
        self.stdout.write(f"{file.name}: {result}")

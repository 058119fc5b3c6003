from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from repweb.runtime.backups import back_up
from repweb.runtime.command import DatabaseCommand


class Command(DatabaseCommand):
    help = "Write everything that is stored to one file. RepWeb may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        back_up(file.resolve())
        self.stderr.write(f"Backed up to {file}.", style_func=str)

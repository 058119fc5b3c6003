import shutil
import sys
import tempfile
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from repweb.errors import UserError
from repweb.imports.models import Problem, Upload
from repweb.imports.reading import Ambiguous, Options
from repweb.imports.reading.date_spellings import ORDERS
from repweb.imports.reading.layouts import CHOOSABLE
from repweb.imports.reports import problem_rows, reconciliation
from repweb.imports.uploads import start_import
from repweb.jobs.waiting import wait_for
from repweb.runtime.command import DatabaseCommand

SHOWN_PROBLEMS = 20
ANSWERS = {
    "date_order": "--date-order dmy (day first), mdy (month first) or ymd",
    "timezone": "--timezone, such as --timezone UTC or --timezone Europe/Madrid",
}


def column_choice(text: str, prefix: str = "") -> tuple[str, str]:
    field, equals, column = (prefix + text).partition("=")
    if not equals or field not in CHOOSABLE:
        raise ArgumentTypeError(f"use FIELD=COLUMN, with one of {', '.join(CHOOSABLE)}")
    return field, column


@contextmanager
def seekable(path: Path) -> Iterator[IO[bytes]]:
    """A pipe is copied, since a file is read more than once."""
    with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
        if file.seekable():
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            yield copy


class Command(DatabaseCommand):
    help = "Imports and classifies files of posts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("files", nargs="+", type=Path, metavar="FILE", help="or - for standard input")
        add(
            "--entity",
            default="",
            metavar="NAME",
            help="what every row is about; default: the entity column, or the entities it names",
        )
        add(
            "--column",
            action="append",
            default=[],
            type=column_choice,
            metavar="FIELD=COLUMN",
            help=f"the column of a field, or FIELD= for none; fields: {', '.join(CHOOSABLE)}",
        )
        for field in ("text", "entity"):
            add(
                f"--{field}-column",
                action="append",
                dest="column",
                type=partial(column_choice, prefix=f"{field}="),
                metavar="COLUMN",
                help=f"short for --column {field}=COLUMN",
            )
        add("--date-order", default="", choices=ORDERS, help="for dates such as 03/04/2025")
        add("--timezone", default="", metavar="ZONE", help="for times that give no zone")
        add("--encoding", default="", help="such as cp1251; default: UTF-8, UTF-16 or Windows-1252")
        add("--sample", action="store_true", help="the files hold only a sample of what was posted")
        add("--rejected", type=Path, metavar="FILE", help="write the rows set aside to this CSV")

    def handle(self, *, files: list[Path], rejected: Path | None, **given: Any) -> None:
        options = Options(
            dict(given["column"]), given["encoding"], given["date_order"], given["timezone"]
        )
        uploads, failures = [], []
        for path in files:
            try:
                with seekable(path) as file:
                    upload = start_import(
                        file,
                        "standard input" if str(path) == "-" else path.name,
                        entity=given["entity"],
                        options=options,
                        is_partial=given["sample"],
                    )
                assert upload.batch and upload.batch.job
                wait_for(upload.batch.job)
            except Ambiguous as question:
                answers = ", and ".join(ANSWERS[option] for option in question.options)
                failures.append(f"{path}: {question} Give {answers}.")
            except (UserError, OSError) as error:
                failures.append(f"{path}: {getattr(error, 'strerror', None) or error}")
            else:
                upload.refresh_from_db()
                uploads.append(upload)
                self.describe(upload, options)
        if rejected:
            with rejected.open("wb") as out:
                out.writelines(problem_rows(Problem.objects.filter(upload__in=uploads)))
        if failures:
            raise UserError("\n".join(failures))

    def describe(self, upload: Upload, options: Options) -> None:
        self.stdout.write(f"{upload.name}: {reconciliation(upload)}")
        for note in upload.notes():
            self.stdout.write(f"  {note}")
        for field, column in upload.options.columns.items():
            if field not in options.columns:
                self.stdout.write(f"  As chosen before for this header: {field}={column}")
        # Rejected rows first, then labels, then skipped rows.
        problems = [
            problem
            for kind in (Problem.Kind.REJECTED, Problem.Kind.LABEL, Problem.Kind.SKIPPED)
            for problem in upload.problems.filter(kind=kind).order_by("pk")[: SHOWN_PROBLEMS + 1]
        ]
        for problem in problems[:SHOWN_PROBLEMS]:
            self.stderr.write(
                f"{problem.table}, line {problem.line}: {problem.kind}: {problem.reason}", str
            )
        if len(problems) > SHOWN_PROBLEMS:
            self.stderr.write("There are more. --rejected FILE writes them all.", str)

import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.exceptions import BadRequest
from django.http import QueryDict

from repweb.dashboards.scope import ViewForm
from repweb.errors import UserError
from repweb.exports.management.commands.export_tweets import write_whole
from repweb.imports.assigning import entity_called
from repweb.jobs.waiting import wait_for
from repweb.mentions.filters import FilterForm
from repweb.reports.documents import FORMATS
from repweb.reports.requests import start_report
from repweb.runtime.command import DatabaseCommand


class Command(DatabaseCommand):
    help = "Writes the client report on an entity, and archives it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--entity", metavar="NAME", required=True)
        add("--out", type=Path, metavar="FILE", required=True, help="HTML; or .xlsx for the tables")
        add("--start", metavar="YYYY-MM-DD", help="default: the entity's newest weeks of posts")
        add("--end", metavar="YYYY-MM-DD")
        add("--filter", default="", metavar="QUERY", help="as in a dashboard's address: dates=all")
        add("--commentary", default="", metavar="TEXT")
        add("--no-competitors", action="store_true")

    def handle(self, *, entity: str, out: Path, **given: Any) -> None:
        if out.suffix.lower() == ".pdf":
            raise UserError("Write an .html file, and print it to PDF from a browser.")
        if out.is_dir() or not out.parent.is_dir():
            raise UserError(
                f"{out} is a folder." if out.is_dir() else f"There is no folder {out.parent}."
            )
        parameters = QueryDict(given["filter"].removeprefix("?")).dict()
        known = {*FilterForm.base_fields, *ViewForm.base_fields}
        if unknown := parameters.keys() - known:
            raise UserError(f"Unknown filter {min(unknown)}. Use {', '.join(sorted(known))}.")
        parameters |= {name: given[name] for name in ("start", "end") if given[name]}
        try:
            report = start_report(
                entity_called(entity),
                parameters,
                commentary=given["commentary"],
                with_competitors=not given["no_competitors"],
            )
        except BadRequest as error:
            raise UserError(str(error)) from error
        assert report.job
        wait_for(report.job)
        report.refresh_from_db()
        content = FORMATS["xlsx" if out.suffix.lower() == ".xlsx" else "html"](report)
        if str(out) == "-":
            sys.stdout.buffer.write(content)
        else:
            write_whole(out, iter([content]))
            self.stdout.write(f"Wrote {out}: {report.entity.name}, {report.period}.")

from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from django.core.exceptions import ValidationError

from repweb.errors import UserError
from repweb.imports.assigning import entity_called
from repweb.jobs.models import Job
from repweb.jobs.waiting import wait_for
from repweb.runtime.command import DatabaseCommand
from repweb.wikipedia.loads import start_fetch, start_load
from repweb.wikipedia.models import Contact


class Command(DatabaseCommand):
    help = "Loads Wikipedia from SQL dumps, XML exports or DBpedia files, or downloads it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("sources", nargs="*", metavar="SOURCE", help="a file, a folder, or a wiki: simplewiki")
        when = "by default, if it is under 500 MB"
        add("--links", action=BooleanOptionalAction, help=f"download the link table; {when}")
        add("--text", action=BooleanOptionalAction, help=f"download the articles' text; {when}")
        add(
            "--entity",
            action="append",
            default=[],
            metavar="NAME",
            help="fetch this entity's neighbourhood from the live Wikipedia; may be repeated",
        )
        add("--language", default="", help="of the Wikipedia that --entity asks; en by default")
        add("--contact", metavar="ADDRESS", help="your e-mail or web address, for Wikimedia; kept")

    def handle(self, *args: Any, **options: Any) -> None:
        if not options["sources"] and not options["entity"]:
            raise UserError("Name a file, a folder, a wiki such as simplewiki, or an --entity.")
        entities = [entity_called(name) for name in options["entity"]]
        if options["contact"]:
            try:
                Contact.set(options["contact"])
            except ValidationError as error:
                raise UserError(f"--contact: {error.messages[0]}") from error
        if options["sources"]:
            self._run(start_load(options["sources"], links=options["links"], text=options["text"]))
        if entities:
            self._run(start_fetch(entities, options["language"]))

    def _run(self, job: Job) -> None:
        result = wait_for(job).result or {}
        for wiki in result["wikis"]:
            counts = ", ".join(f"{n:,} {name}" for name, n in sorted(wiki["counts"].items()))
            self.stdout.write(f"{wiki['name']} ({wiki['language']}): {counts}")
        for note in result["notes"]:
            self.stdout.write(note)

from argparse import ArgumentParser
from typing import Any

from classifier.tasks import DIMENSION_METHODS, FILTER_METHODS
from repweb.imports.assigning import entity_called
from repweb.jobs.waiting import wait_for
from repweb.runtime.command import DatabaseCommand
from repweb.training.requests import outcome_of, start_retraining


class Command(DatabaseCommand):
    help = "Learns from the labels, and re-scores the stored mentions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--entity", metavar="NAME", help="change only this entity's model and mentions"
        )
        stays = "stays in use until another is named"
        parser.add_argument("--dimension-method", choices=DIMENSION_METHODS, help=stays)
        parser.add_argument("--filter-method", choices=FILTER_METHODS, help=stays)

    def handle(self, *args: Any, **options: Any) -> None:
        entity = None if options["entity"] is None else entity_called(options["entity"])
        methods = options["filter_method"] or "", options["dimension_method"] or ""
        job = wait_for(start_retraining(None, entity, *methods))
        self.stdout.write(outcome_of(job))

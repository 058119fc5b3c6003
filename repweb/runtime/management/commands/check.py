from django.core.management import CommandParser
from django.core.management.commands import check


class Command(check.Command):
    """Connects only if given --database, since the embedded server may not be running."""

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.set_defaults(databases=[])

"""The limits on what is read, and the errors that stop a whole file."""

from repweb.errors import UserError

MAX_FILE_BYTES = 2 * 1024**3
MAX_POST_CHARACTERS = 100_000
MAX_JSON_DEPTH = 100
MAX_RECORD_CHARACTERS = 32_000_000  # one line or one JSON value, which is held in memory
MAX_SHEET_CELLS = 50_000_000  # a sheet is held in memory, empty cells included
MAX_ARCHIVE_DEPTH = 3
MAX_NAME_CHARACTERS = 200  # an id, an author or an entity

SAMPLE_ROWS = 300  # the rows from which a table's columns are chosen


class Refused(UserError):
    """The file cannot be imported. The message is written for the analyst."""


class OverLimit(Refused):
    """Stops a whole archive, where another refusal only leaves one member out."""


class Ambiguous(Refused):
    """The file can be read in more than one way. `options` names what would settle it."""

    def __init__(self, message: str, options: tuple[str, ...]) -> None:
        super().__init__(message)
        self.options = options


class BadRow(ValueError):
    """One row cannot be imported. The rest of the file still can."""


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise OverLimit("The file is over the limit of 2 GB once unpacked. Split it into parts.")

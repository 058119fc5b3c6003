"""Reads the rows of one table from a MySQL or MariaDB dump, in either of its layouts."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from wikidata_index.progress import Progress
from wikidata_index.sources.files import DumpFile

_CREATE_TABLE = re.compile(
    rb"^CREATE TABLE (?:IF NOT EXISTS )?`?(\w+)`? \((.*?)\)[^()]*;[ \t\r]*$", re.M | re.S
)
# As the dump programs write it; they close the data with ENABLE KEYS.
_OPENING = re.compile(rb"^-- (?:MySQL|MariaDB) dump.*DISABLE KEYS", re.MULTILINE | re.DOTALL)
_COLUMN = re.compile(rb"(?:\A|,)\s*(?:`(\w+)`|([a-z]+_\w+)) +(\w+)")
_VALUE = rb"'[^'\\]*+(?:(?:\\.|'')[^'\\]*+)*+'|[^,()'\n]++"
_INSERT = rb"(?:INSERT|REPLACE)(?: IGNORE)? INTO `?\w+`?(?: \([`\w, ]+\))? VALUES"
_NOT_DATA = rb"(?:--|/\*|(?i:LOCK|UNLOCK|SET|COMMIT)\b).*"
_STATEMENTS = re.compile(rb"^(?:%s|%s)" % (_INSERT, _NOT_DATA), re.MULTILINE)
_PUNCTUATION_TO_SPACES = bytes.maketrans(b"(),;", b"    ")
_ESCAPE = re.compile(r"\\(.)|'(')")
_ESCAPED_CONTROLS = dict.fromkeys("0bnrtZ", " ")


class Rows:
    """A block of a table, by column."""

    def __init__(self, file: DumpFile, columns: dict[str, Sequence[bytes] | np.ndarray]) -> None:
        self._file = file
        self._columns = columns

    def integers(self, column: str) -> np.ndarray:
        values = self._columns[column]
        if isinstance(values, np.ndarray):
            return values
        with suppress(ValueError):
            numbers = np.fromstring(b" ".join(values).replace(b"NULL", b"0"), np.int64, sep=" ")
            if len(numbers) == len(values):
                return numbers
        raise self._file.error(f"is damaged: a value of {column} is not a number")

    def titles(self, column: str, chosen: np.ndarray) -> list[str]:
        """The text in the chosen rows, with spaces for underscores."""
        values = self._columns[column]
        texts = (values[n] for n in np.flatnonzero(chosen).tolist())
        return [_unquoted(text) for text in texts]

    def equals(self, column: str, *texts: str) -> np.ndarray:
        quoted = {f"'{text}'".encode() if text != "NULL" else b"NULL" for text in texts}
        return np.array([value in quoted for value in self._columns[column]], bool)


def _unquoted(value: bytes) -> str:
    # Old wikis have a few titles that are cut in the middle of a character.
    text = value.removeprefix(b"_binary ")[1:-1].decode(errors="replace").replace("_", " ")
    text = text.replace("\n", " ")  # titles are staged one to a line
    if "\\" in text or "''" in text:
        return _ESCAPE.sub(
            lambda match: match[2] or _ESCAPED_CONTROLS.get(match[1], match[1]), text
        )
    return text


class SqlDump:
    def __init__(self, file: DumpFile, definition: re.Match[bytes]) -> None:
        self.file = file
        self.table = definition[1].decode()
        self._types = {(a or b).decode(): kind for a, b, kind in _COLUMN.findall(definition[2])}
        self._data_start = definition.end()
        self.columns = list(self._types)

    @classmethod
    def recognise(cls, file: DumpFile) -> SqlDump | None:
        definition = _CREATE_TABLE.search(file.head)
        return cls(file, definition) if definition else None

    @cached_property
    def wiki(self) -> str:
        """Such as `enwiki`, or empty if neither the file's name nor its header says."""
        header = re.search(r"Database: (\w+)", self.file.head.decode("latin-1"))
        return self.file.wiki or (header[1] if header else "")

    def rows(self, wanted: Sequence[str], progress: Progress) -> Iterator[Rows]:
        if missing := [column for column in wanted if column not in self.columns]:
            raise self.file.error(f"has no column {missing[0]}")
        numeric = all(kind.lower().endswith(b"int") for kind in self._types.values())
        start, ending = self._data_start, b""
        for block in self.file.blocks(progress):
            data, start = block[start:], 0
            ending = (ending + data[-4096:])[-4096:]
            if rows := (numeric and self._parse_numbers(data)) or self._parse(data, wanted):
                yield rows
        self._check_ending(ending)

    def _parse(self, data: bytes, wanted: Sequence[str]) -> Rows | None:
        captured = [column for column in self.columns if column in wanted]
        values = rb", ?".join(
            (rb"((?:_binary )?(?:%s))" if column in wanted else rb"(?:_binary )?(?:%s)") % _VALUE
            for column in self.columns
        )
        # The last group catches whatever is not understood, so that no row is lost unnoticed.
        pattern = rb"\(%s\)\s*[,;]\s*|\s+|%s|%s|(.{1,60}).*" % (values, _INSERT, _NOT_DATA)
        found = re.findall(pattern, data)
        if unknown := next((match[-1] for match in found if match[-1]), None):
            if unknown.startswith((b"CREATE TABLE", b"DROP TABLE")):
                raise self.file.error("holds several tables: dump each to a file of its own")
            excerpt = unknown.decode(errors="replace")
            raise self.file.error(f"is truncated or damaged: cannot read a row at {excerpt!r}")
        rows = [match for match in found if match[0]]
        return (
            Rows(self.file, dict(zip(captured, zip(*rows, strict=True), strict=False)))
            if rows
            else None
        )

    def _parse_numbers(self, data: bytes) -> Rows | None:
        """Five times faster, for the link table. Leaves anything unusual to `_parse`."""
        tuples = _STATEMENTS.sub(b"", data) if data.translate(None, b"0123456789(),;\n") else data
        count, width = tuples.count(b"("), len(self.columns)
        if not count or count != tuples.count(b")") or tuples.translate(None, b"0123456789(),;\n "):
            return None
        numbers = np.fromstring(tuples.translate(_PUNCTUATION_TO_SPACES), np.int64, sep=" ")
        if len(numbers) != count * width:
            return None
        return Rows(
            self.file, dict(zip(self.columns, numbers.reshape(count, width).T, strict=True))
        )

    def _check_ending(self, ending: bytes) -> None:
        """An uncompressed dump that is cut between two rows or statements reads cleanly."""
        last_line = ending.rstrip().rpartition(b"\n")[2]
        in_statement = last_line and not last_line.endswith(b";") and last_line[:2] != b"--"
        if in_statement or (_OPENING.search(self.file.head) and b"ENABLE KEYS" not in ending):
            raise self.file.error("is truncated: download it again")

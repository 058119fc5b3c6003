"""CSV, TSV and plain text."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from repweb.imports.reading import limits
from repweb.imports.reading.headers import SEARCHED_ROWS, Header, find_header, fit
from repweb.imports.reading.limits import OverLimit
from repweb.imports.reading.records import Outcome, Row, SetAside, Table

SEPARATORS = ",;\t|"
_NOT_DATA = re.compile(r"(```\w*|\"?sep=.\"?)\s*$")

csv.field_size_limit(limits.MAX_RECORD_CHARACTERS)


def _lines(stream: io.TextIOBase) -> Iterator[str]:
    longest = limits.MAX_RECORD_CHARACTERS
    line = stream.readline(longest).lstrip("\ufeff")
    while line:
        if len(line) >= longest - 1:
            raise OverLimit(f"A line is over the limit of {longest:,} characters.")
        yield "\n" if line[0] in '`s"' and _NOT_DATA.match(line) else line
        line = stream.readline(longest)


def _split(lines: Iterator[str], separator: str, width: int = 0) -> Iterator[Row]:
    """Numbered rows. A stray quote costs its own line, never the lines after it."""
    taken: list[str] = []
    returned: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := returned.popleft() if returned else next(lines, ""):
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, skipinitialspace=width != 1, strict=True
            ):
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield _mend(taken[0], number, separator, width)
            number += 1
            returned.extendleft(reversed(taken[1:]))
            taken.clear()


def _mend(line: str, number: int, separator: str, width: int) -> Row:
    """Reads a line whose quotes break the rules, if some usual habit explains them."""
    habits: list[dict[str, Any]] = [{"quoting": csv.QUOTE_NONE}]
    if '\\"' in line:
        habits.insert(0, {"escapechar": "\\"})
    if line.count('"') % 2 == 0:
        habits.insert(0 if re.search(rf'" +({re.escape(separator)}|$)', line) else 2, {})
    for habit in habits:
        cells = next(csv.reader([line.rstrip("\r\n")], delimiter=separator, **habit))
        if width in (0, 1, len(cells)):
            return number, cells
    return SetAside(number, Outcome.REJECTED, "A quote is opened and never closed.", line)


def _cells(rows: Iterable[Row]) -> list[list[str]]:
    return [[] if isinstance(row, SetAside) else row[1] for row in rows]


def delimited_table(name: str, text: Callable[[], io.TextIOBase], known: frozenset[str]) -> Table:
    first_lines = list(islice(_lines(text()), 4 * SEARCHED_ROWS))
    samples = {mark: _cells(_split(iter(first_lines), mark)) for mark in SEPARATORS}
    headers = {mark: find_header(rows, known) for mark, rows in samples.items()}
    separator = max(headers, key=lambda mark: headers[mark].score)
    header = headers[separator]

    if _is_prose(name, header, separator):

        def posts() -> Iterator[Row]:
            numbered = enumerate(_lines(text()), 1)
            return ((number, [line]) for number, line in numbered if line.strip())

        return Table(name, ["Column 1"], posts)

    if header.score < 0.7:
        separator, header = ",", Header(["Column 1"], 0, 0)

    def rows() -> Iterator[Row]:
        split = _split(_lines(text()), separator, len(header.names))
        return fit(islice(split, header.rows_before_data, None), header.names, separator)

    return Table(name, header.names, rows, titles=header.titles(samples[separator]))


def _is_prose(name: str, header: Header, separator: str) -> bool:
    """In a text file, commas are punctuation unless a header shows otherwise."""
    if name.lower().endswith((".csv", ".tsv")) or header.score >= 2:
        return False
    return separator != "\t" or header.score < 0.7

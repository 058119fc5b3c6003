"""XLSX, XLS and ODS."""

import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import islice
from typing import IO
from weakref import WeakKeyDictionary

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from repweb.imports.reading import limits
from repweb.imports.reading.headers import SEARCHED_ROWS, Header, find_header, fit
from repweb.imports.reading.limits import OverLimit, Refused
from repweb.imports.reading.records import Row, Table

_COLUMN = re.compile(rb'c r="([A-Z]{1,3})\d')
_ROW = re.compile(rb'row r="(\d{1,9})"')
# Loading is slow, and a file is read several times while it is previewed and checked.
_loaded: WeakKeyDictionary[IO[bytes], list[CalamineSheet]] = WeakKeyDictionary()


def _as_text(cell: object) -> str:
    if isinstance(cell, float | int) and not isinstance(cell, bool):
        # A spreadsheet keeps 15 digits. Writing no more shows that a longer id is damaged.
        return f"{cell:.15G}"
    if isinstance(cell, datetime):
        return (cell + timedelta(milliseconds=1)).isoformat(timespec="seconds")
    return str(cell)


def _numbered(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield number, [cell if isinstance(cell, str) else _as_text(cell) for cell in cells]


def _rows(sheet: CalamineSheet, header: Header) -> Iterator[Row]:
    return fit(islice(_numbered(sheet), header.rows_before_data, None), header.names, ",")


def _check_area(file: IO[bytes]) -> None:
    """One cell in a far corner makes a tiny XLSX file fill the memory."""
    if not zipfile.is_zipfile(file):
        return
    archive = zipfile.ZipFile(file)
    cells = 0
    for name in archive.namelist():
        if not name.startswith("xl/worksheets/"):
            continue
        rows, columns = 0, {b"A"}
        with archive.open(name) as sheet:
            while block := sheet.read(1 << 22):
                rows = max([rows, *map(int, _ROW.findall(block))])
                columns.update(_COLUMN.findall(block))
        last = max(columns, key=lambda letters: (len(letters), letters))
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
        cells += rows * width
        if cells > limits.MAX_SHEET_CELLS:
            raise OverLimit(
                f"The workbook spans more than {limits.MAX_SHEET_CELLS:,} cells. Save it as CSV."
            )


def _load(file: IO[bytes]) -> list[CalamineSheet]:
    _check_area(file)
    file.seek(0)
    try:
        workbook = CalamineWorkbook.from_filelike(file)
        sheets = (
            workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            for about in workbook.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet
        )
        return [sheet for sheet in sheets if sheet.start is not None]
    except BaseException as error:
        # Some damage makes the library panic, which is not an Exception.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        raise Refused(f"The spreadsheet is damaged or has a password ({error}).") from error


def workbook_tables(name: str, file: IO[bytes], known: frozenset[str]) -> Iterator[Table]:
    if file not in _loaded:
        _loaded[file] = _load(file)
    for sheet in _loaded[file]:
        first_rows = [cells for _, cells in islice(_numbered(sheet), 2 * SEARCHED_ROWS)]
        header = find_header(first_rows, known)
        yield Table(
            f"{name}, sheet {sheet.name}",
            header.names,
            partial(_rows, sheet, header),
            length=sheet.total_height + 1,
            titles=header.titles(first_rows),
        )

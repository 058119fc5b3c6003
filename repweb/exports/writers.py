"""Streams rows as CSV, JSON Lines or XLSX. In a row, a `str` is always text."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched, chain, count, islice
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import orjson

from repweb.imports.reading.text import guard

type Rows = Iterable[Sequence[Any]]
SHEET_ROWS = 1_048_575  # below the header
_BLOCK_ROWS = 1000


def _blocks(rows: Rows) -> Iterator[tuple[Sequence[Any], ...]]:
    return batched(rows, _BLOCK_ROWS, strict=False)


def csv_bytes(header: Sequence[str], rows: Rows) -> Iterator[bytes]:
    for block in _blocks(chain([header], rows)):
        text = io.StringIO()
        csv.writer(text).writerows(
            [guard(cell) if isinstance(cell, str) else cell for cell in row] for row in block
        )
        yield text.getvalue().encode()


def jsonl_bytes(header: Sequence[str], rows: Rows) -> Iterator[bytes]:
    for block in _blocks(rows):
        lines = b"".join(orjson.dumps(dict(zip(header, row, strict=True))) + b"\n" for row in block)
        # Some readers take these for the end of a line.
        for mark in "\x85\u2028\u2029":
            lines = lines.replace(mark.encode(), rb"\u%04x" % ord(mark))
        yield lines


# XlsxWriter gives out no byte until the last row is written, which takes minutes for a million.
_OFFICE = "http://schemas.openxmlformats.org"
_RELATION = f"{_OFFICE}/officeDocument/2006/relationships"
_MAIN = f'xmlns="{_OFFICE}/spreadsheetml/2006/main"'
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_STYLES = (
    f'<styleSheet {_MAIN}><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    '<cellXfs count="3"><xf xfId="0"/><xf numFmtId="49" xfId="0" applyNumberFormat="1"/>'
    '<xf fontId="1" xfId="0" applyFont="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)
_WIDTHS = {"text": 80, "story": 80}
_TEXT_STYLE, _HEADER_STYLE = 1, 2
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[\da-fA-F]{4}_)")
_LETTERS = [first + chr(code) for first in ("", "A") for code in range(65, 91)]


class _Sink(io.RawIOBase):
    """Cannot seek, so the zip file is written strictly in order."""

    def __init__(self) -> None:
        self._blocks: list[bytes] = []

    def write(self, data: Any) -> int:
        self._blocks.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        blocks, self._blocks = self._blocks, []
        return b"".join(blocks)


def _row_xml(number: int, row: Sequence[Any], style: int = _TEXT_STYLE) -> str:
    cells = []
    for letter, cell in zip(_LETTERS, row, strict=False):
        if isinstance(cell, str):
            if cell:
                # A text cell never runs. It is guarded only where an import would drop its quote.
                text = escape(guard(cell) if cell[0] == "'" else cell)
                if "_x" in text or not text.isprintable():
                    text = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
                cells.append(
                    f'<c r="{letter}{number}" s="{style}" t="inlineStr">'
                    f'<is><t xml:space="preserve">{text}</t></is></c>'
                )
        elif cell is not None:
            cells.append(f'<c r="{letter}{number}"><v>{cell}</v></c>')
    return f'<row r="{number}">{"".join(cells)}</row>'


def _sheet_xml(header: Sequence[str], rows: Rows) -> Iterator[str]:
    widths = "".join(
        f'<col min="{n}" max="{n}" width="{_WIDTHS.get(name.lower(), 22)}" customWidth="1"/>'
        for n, name in enumerate(header, 1)
    )
    yield (
        f'<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        f"</sheetView></sheetViews><cols>{widths}</cols><sheetData>"
        + _row_xml(1, header, _HEADER_STYLE)
    )
    last = 1
    for block in _blocks(rows):
        yield "".join(_row_xml(number, row) for number, row in enumerate(block, last + 1))
        last += len(block)
    yield f'</sheetData><autoFilter ref="A1:{_LETTERS[len(header) - 1]}{last}"/></worksheet>'


def _relationships(targets: Sequence[tuple[str, str]]) -> str:
    listed = "".join(
        f'<Relationship Id="r{number}" Type="{_RELATION}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">{listed}</Relationships>'


def _index_parts(titles: Sequence[str]) -> dict[str, str]:
    numbers = range(1, len(titles) + 1)
    parts = [("worksheet", f"worksheets/sheet{n}.xml") for n in numbers] + [
        ("styles", "styles.xml")
    ]
    types = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_TYPE}.{kind}+xml"/>'
        for kind, path in [*parts, ("sheet.main", "workbook.xml")]
    )
    names = "".join(
        f'<sheet name={quoteattr(title)} sheetId="{n}" r:id="r{n}"/>'
        for n, title in enumerate(titles, 1)
    )
    return {
        "[Content_Types].xml": (
            f'<Types xmlns="{_OFFICE}/package/2006/content-types"><Default Extension="rels" '
            f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>'
        ),
        "_rels/.rels": _relationships([("officeDocument", "xl/workbook.xml")]),
        "xl/_rels/workbook.xml.rels": _relationships(parts),
        "xl/workbook.xml": (
            f'<workbook {_MAIN} xmlns:r="{_RELATION}"><bookViews><workbookView/></bookViews>'
            f"<sheets>{names}</sheets></workbook>"
        ),
        "xl/styles.xml": _STYLES,
    }


def _workbook(sheets: Iterable[tuple[str, Sequence[str], Rows]]) -> Iterator[bytes]:
    sink, titles = _Sink(), []
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for title, header, rows in sheets:
            titles.append(title)
            with archive.open(f"xl/worksheets/sheet{len(titles)}.xml", "w") as sheet:
                for xml in _sheet_xml(header, rows):
                    sheet.write(xml.encode())
                    yield sink.take()
        for name, xml in _index_parts(titles).items():
            archive.writestr(name, xml)
    yield sink.take()


def xlsx_bytes(header: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """Rows that one sheet cannot hold go on to the next."""

    def sheets() -> Iterator[tuple[str, Sequence[str], Rows]]:
        remaining = iter(rows)
        for number in count(1):
            first = list(islice(remaining, 1))
            if number > 1 and not first:
                return
            yield f"Mentions {number}", header, chain(first, islice(remaining, SHEET_ROWS - 1))

    return _workbook(sheets())


def workbook_bytes(sheets: Mapping[str, tuple[Sequence[str], Rows]]) -> bytes:
    """A small XLSX file, from each sheet's title to its header and rows."""
    return b"".join(_workbook((title, *table) for title, table in sheets.items()))

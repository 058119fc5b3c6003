"""Exports the mentions of a filter. The page, the command and the API all come through here."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Func, IntegerField

from repweb.exports import writers
from repweb.exports.rows import COLUMNS, DETAILS, export_rows
from repweb.imports.reading.layouts import CONTINUED_TEXT
from repweb.mentions.filters import MentionFilter

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/jsonl",
}
_WRITERS = {"csv": writers.csv_bytes, "xlsx": writers.xlsx_bytes, "jsonl": writers.jsonl_bytes}
_CELL_LIMIT = 32_000
_PIECE = _CELL_LIMIT // 2  # Excel counts an emoji twice
_TEXT = COLUMNS.index("text")


def _continued(row: list[Any]) -> list[Any]:
    text = row[_TEXT]
    if len(text.encode("utf-16")) // 2 <= _CELL_LIMIT:
        return row
    row[_TEXT], *rest = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
    return row + rest


def export(selection: MentionFilter, file_format: str, *, details: bool = False) -> Iterator[bytes]:
    """`details` adds the language, links and counts after the fixed columns."""
    header = [*COLUMNS, *(DETAILS if details else ())]
    mentions = selection.mentions()
    rows = export_rows(mentions, details)
    if file_format == "xlsx":
        size = Func("tweet__text", function="octet_length", output_field=IntegerField())
        if mentions.alias(size=size).filter(size__gt=_CELL_LIMIT - 1).exists():
            header, rows = [*header, *CONTINUED_TEXT], map(_continued, rows)
    return _WRITERS[file_format](header, rows)

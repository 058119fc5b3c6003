"""An archived report as a file."""

import re
from collections.abc import Callable

from django.utils.html import escape, format_html, linebreaks
from django.utils.safestring import mark_safe
from django.utils.text import slugify

from repweb.exports.writers import workbook_bytes
from repweb.reports.models import Report

# Users' text is escaped, so it cannot hold this.
COMMENTARY_MARK = mark_safe("<!--commentary-->")
ERASED = "[erased]"
_QUOTE_KEY = re.compile(r"QUOTE[0-9a-f]{24}")


def report_html(report: Report) -> bytes:
    commentary = report.commentary and format_html(
        '<section class="commentary"><h2>Analyst’s commentary</h2>{}</section>',
        mark_safe(linebreaks(report.commentary, autoescape=True)),
    )
    return _filler(report, escape)(report.html).replace(COMMENTARY_MARK, commentary).encode()


def report_xlsx(report: Report) -> bytes:
    fill = _filler(report, str)
    sheets = {
        name: (header, [[fill(c) if isinstance(c, str) else c for c in row] for row in rows])
        for name, header, rows in report.tables
    }
    if report.commentary:
        sheets["Summary"][1].append(["Commentary", report.commentary])
    return workbook_bytes(sheets)


FORMATS = {"html": report_html, "xlsx": report_xlsx}


def file_name(report: Report, file_format: str) -> str:
    name = slugify(report.entity.name, allow_unicode=True) or "entity"
    return f"{name}-report-{report.created_at:%Y-%m-%d}.{file_format}"


def _filler(report: Report, write: Callable[[str], str]) -> Callable[[str], str]:
    quotes = dict(report.quotes.values_list("key", "text"))
    return lambda text: _QUOTE_KEY.sub(lambda key: write(quotes.get(key[0], ERASED)), text)

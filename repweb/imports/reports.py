"""Accounts for a batch's rows."""

from collections.abc import Iterator

from django.db.models import QuerySet

from repweb.exports.writers import csv_bytes
from repweb.imports.models import Problem, Upload


def reconciliation(upload: Upload) -> str:
    return (
        f"{upload.read:,} rows read = {upload.added:,} added + {upload.present:,} already present"
        f" + {upload.skipped:,} skipped + {upload.rejected:,} rejected."
    )


def problem_rows(problems: QuerySet[Problem]) -> Iterator[bytes]:
    rows = problems.order_by("pk").values_list("table", "line", "kind", "reason", "content")
    return csv_bytes(("file", "line", "outcome", "reason", "row"), rows.iterator(200))

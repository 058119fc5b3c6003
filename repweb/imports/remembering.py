"""Remembers the columns chosen for a header."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from typing import IO

from repweb.imports.models import RememberedChoice
from repweb.imports.reading import Options, PostFile, Refused
from repweb.imports.reading.posts import PostTable


def first_table(file: PostFile) -> PostTable:
    """The table that a preview shows, even if the analyst has yet to point out its text."""
    try:
        return next(file.tables())
    except Refused:
        if file.textless is None:
            raise
        return file.textless


def _digest(posts: PostTable) -> str:
    names = sorted(posts.table.header[: posts.table.listed])
    return hashlib.sha256("\n".join(names).encode()).hexdigest()


def recall(posts: PostTable) -> RememberedChoice | None:
    return RememberedChoice.objects.filter(header_digest=_digest(posts)).first()


def remember(posts: PostTable, options: Options) -> None:
    if all(name.startswith("Column ") for name in posts.table.header):
        return  # files without a header have nothing in common
    answers = {"date_order": options.date_order, "timezone": options.timezone}
    RememberedChoice.objects.update_or_create(
        header_digest=_digest(posts),
        defaults={"columns": dict(options.columns), "date_answers": answers},
    )


def with_remembered(file: IO[bytes], name: str, options: Options) -> Options:
    """`options`, and for the fields that it leaves open, what was chosen before."""
    if RememberedChoice.objects.exists():
        with suppress(Refused):
            if choice := recall(
                first_table(PostFile(file, name, Options(encoding=options.encoding)))
            ):
                return replace(options, columns={**choice.columns, **options.columns})
    return options

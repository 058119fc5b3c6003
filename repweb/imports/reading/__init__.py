"""Reads posts from the files that analysts bring, as a stream. No Django and no database."""

from collections.abc import Iterator
from pathlib import Path

from repweb.imports.reading.files import PostFile
from repweb.imports.reading.limits import Ambiguous, Refused
from repweb.imports.reading.records import Options, Outcome, Post, SetAside

__all__ = [
    "Ambiguous",
    "Options",
    "Outcome",
    "Post",
    "PostFile",
    "Refused",
    "SetAside",
    "read_posts",
]


def read_posts(path: str | Path, options: Options | None = None) -> Iterator[Post]:
    """The posts in a file, without the rows that are set aside. Raises Refused."""
    with Path(path).open("rb") as file:
        for item in PostFile(file, Path(path).name, options):
            if isinstance(item, Post):
                yield item

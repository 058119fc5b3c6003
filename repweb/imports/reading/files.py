"""Finds the tables in a file of any supported kind."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from repweb.imports.reading import containers, limits
from repweb.imports.reading.columns import list_columns
from repweb.imports.reading.containers import Member
from repweb.imports.reading.delimited import delimited_table
from repweb.imports.reading.json_tables import json_table
from repweb.imports.reading.json_values import is_json
from repweb.imports.reading.layouts import column_key
from repweb.imports.reading.limits import Ambiguous, OverLimit, Refused
from repweb.imports.reading.posts import NO_TEXT, PostTable
from repweb.imports.reading.records import Options, Outcome, Post, SetAside, Table
from repweb.imports.reading.workbooks import workbook_tables

_MARKUP = re.compile(r"\ufeff?\s*<(\?xml|!doctype|html|table)", re.IGNORECASE)
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a]")
_NO_POST_TEXT = "The file holds no post text"


@contextmanager
def damage_refused() -> Iterator[None]:
    try:
        yield
    except containers.DAMAGE as error:
        raise Refused(f"The archive is damaged or cut short ({error}).") from error
    except UnicodeError as error:
        raise Refused(f"The text does not fit its encoding ({error}).") from error


def _encoding(member: Member, options: Options) -> str:
    if not options.encoding:
        return member.encoding()
    try:
        io.TextIOWrapper(io.BytesIO(), options.encoding)
    except (LookupError, ValueError) as error:
        raise Refused(f"“{options.encoding}” is not a known encoding.") from error
    return codecs.lookup(options.encoding).name


def tables_in(member: Member, options: Options, known: frozenset[str]) -> Iterator[Table]:
    """`known` holds the keys of further names that mark a header."""
    if member.is_workbook:
        yield from workbook_tables(member.name, member.file, known)
        return
    text = partial(member.text, _encoding(member, options))
    head = text().read(1 << 14)
    if not head.strip("\ufeff \t\r\n") and len(head) < 1 << 14:
        raise Refused("The file is empty.")
    if _MARKUP.match(head):
        raise Refused("This is a web page or XML. Open it in a spreadsheet and save it as XLSX.")
    if len(_BINARY.findall(head)) > 10 + len(head) // 20:
        raise Refused(
            "The file does not read as text. If it is, name its encoding, such as utf-16-le."
        )
    is_named_json = member.name.lower().endswith((".json", ".jsonl", ".ndjson"))
    reader = json_table if is_json(head) or (is_named_json and "{" in head) else delimited_table
    yield reader(member.name, text, known)


class PostFile:
    """One file, archive or workbook. Iterating gives a result for each row of each table."""

    def __init__(self, file: IO[bytes], name: str, options: Options | None = None) -> None:
        self._file = file
        self._name = name
        self._options = options or Options()
        self._size = file.seek(0, io.SEEK_END)
        self._line = 0
        self.table: PostTable | None = None  # the one being read
        self.textless: PostTable | None = None  # the first in which no text was found
        self.left_out: dict[str, str] = {}  # members and sheets, with the reason for each
        limits.check_file_size(self._size)

    @property
    def share_read(self) -> float:
        if self.table and self.table.table.length:
            return min(self._line / self.table.table.length, 1)
        return self._file.tell() / max(self._size, 1)

    def tables(self) -> Iterator[PostTable]:
        found = False
        with damage_refused():
            for member in containers.members(self._file, self._name):
                try:
                    for table in self._post_tables(member):
                        found = True
                        yield table
                except OverLimit, Ambiguous:
                    raise
                except Refused as error:
                    self.left_out[member.name] = str(error)
        if not found:
            raise Refused(next(iter(self.left_out.values()), "The file is empty."))

    def _post_tables(self, member: Member) -> Iterator[PostTable]:
        """A sheet of notes reads like posts, so a guess counts only if no sheet names its text."""
        known = frozenset(column_key(name) for name in self._options.columns.values() if name)
        guesses, found = [], False
        for table in tables_in(member, self._options, known):
            try:
                posts = PostTable(table, self._options)
            except Refused as error:
                if isinstance(error, OverLimit):
                    raise
                self.left_out[table.name] = str(error)
                continue
            if not posts.has_text_column:
                self.textless = self.textless or posts
                self.left_out[table.name] = (
                    f"{_NO_POST_TEXT}: no column has any. It may be the export of a chart. "
                    + list_columns(table)
                )
            elif posts.text_is_guessed or not posts.columns["text"]:
                guesses.append(posts)
            else:
                found = True
                yield posts
        if guesses and not found:
            guesses.sort(key=lambda guess: len(guess.sample) * len(guess.table.header))
            yield guesses.pop()
        for guess in guesses:
            self.left_out[guess.table.name] = "No column is named as the text of posts."

    def __iter__(self) -> Iterator[Post | SetAside]:
        """Raises Refused after the last row if no row was a post."""
        has_posts = False
        first_fault: SetAside | None = None
        with damage_refused():
            for table in self.tables():
                self.table = table
                for item in table:
                    self._line = item.line
                    if isinstance(item, Post):
                        has_posts = True
                    elif first_fault is None and item.outcome is Outcome.REJECTED:
                        first_fault = item
                    yield item
        if not has_posts:
            raise Refused(why_no_posts(first_fault))


def why_no_posts(first_fault: SetAside | None) -> str:
    if first_fault is None:
        return "The file has no rows of posts."
    if first_fault.reason == NO_TEXT:
        return (
            f"{_NO_POST_TEXT}: its text column is empty in every row. Some vendors leave the "
            "text of tweets out of their exports."
        )
    return f"No row could be read. Line {first_fault.line}: {first_fault.reason}"

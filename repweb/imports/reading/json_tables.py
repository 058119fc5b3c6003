"""Presents JSON records as a table whose columns are their paths."""

import io
import json
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from repweb.imports.reading import limits
from repweb.imports.reading.json_values import JsonValues
from repweb.imports.reading.layouts import ENVELOPES, FIELDS, KNOWN, LISTS, column_key, fold
from repweb.imports.reading.records import Outcome, Row, SetAside, Table

type Record = dict[str, Any]
# Beside a list of posts, "message" is the response's status.
_TEXT_KEYS = frozenset(FIELDS["text"].names) - {"message"}
_MOST_LISTED = 600


def _by_id(includes: Any, kind: str) -> dict[str, Record]:
    listed = includes.get(kind) if isinstance(includes, dict) else None
    return {str(item.get("id")): item for item in _objects(listed)}


def _objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _join(post: Record, users: dict[str, Record], tweets: dict[str, Record]) -> Record:
    """X API v2 keeps a post's author and its retweeted original beside it, not in it."""
    if author := users.get(str(post.get("author_id"))):
        post["author"] = author
    for reference in _objects(post.get("referenced_tweets")):
        if reference.get("type") == "retweeted":
            original = {**tweets.get(str(reference.get("id")), reference), "referenced_tweets": []}
            post["retweeted_status"] = _join(original, users, {})
    return post


def _has_text(record: Record) -> bool:
    return any(isinstance(item, str) and fold(key) in _TEXT_KEYS for key, item in record.items())


def _listed_posts(record: Record) -> list[Any] | None:
    """The posts that a response or a dump wraps; None if the record is itself a post."""
    if "includes" in record and isinstance(record.get("data"), dict):
        return [record["data"]]
    if _has_text(record):
        return None
    for key in LISTS:
        if _objects(record.get(key)) and not ("message" in record and "id" in record):
            return list(record[key])
    for key, value in record.items():
        if key != "errors" and any(map(_has_text, _objects(value)[:5])):
            return list(value)
        if key in (*LISTS, "response") and isinstance(value, dict):
            nested = (value[name] for name in LISTS if _objects(value.get(name)))
            if not _has_text(value) and (posts := next(nested, None)):
                return list(posts)
    if record and all(isinstance(value, dict) for value in record.values()):
        if all(key.isdigit() for key in record):
            return list(record.values())
        for key, column in record.items():  # pandas writes a column at a time
            if fold(key) in _TEXT_KEYS and all(index.isdigit() for index in column):
                return [{name: record[name].get(index) for name in record} for index in column]
    return None


def _posts(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _posts(item)
    elif isinstance(value, str):
        yield {"text": value}
    elif not isinstance(value, dict):
        yield value
    elif (listed := _listed_posts(value)) is None:
        yield _join(value, {}, {})
    else:
        users, tweets = (_by_id(value.get("includes"), kind) for kind in ("users", "tweets"))
        for item in listed:
            yield _join(item, users, tweets) if isinstance(item, dict) else item


def _records(stream: io.TextIOBase) -> Iterator[tuple[int, Record] | SetAside]:
    for item in JsonValues(stream):
        if isinstance(item, SetAside):
            yield item
            continue
        line, value = item
        for post in _posts(value):
            if isinstance(post, dict):
                yield line, post
            else:
                yield SetAside(line, Outcome.REJECTED, "Not a JSON object.", json.dumps(post))


def _paths(record: Record, prefix: str = "", depth: int = 7) -> Iterator[str]:
    for key, value in record.items():
        first = value[0] if isinstance(value, list) and value else value
        if not isinstance(first, dict):
            yield prefix + key
        elif depth:
            yield from _paths(first, f"{prefix}{key}.", depth - 1)


class _Flattener:
    """Fills a row from a record, walking only into the paths that lead to a wanted column."""

    def __init__(self, header: list[str], wanted: set[str]) -> None:
        keys = [column_key(name) for name in header]
        self._width = len(header)
        self._columns = {key: keys.index(key) for key in wanted if key in keys}
        self._prefixes = {key[:end] for key in wanted for end in range(len(key))}

    def row(self, record: Record) -> list[str]:
        cells = [""] * self._width
        self._fill(cells, record, "", False)
        return cells

    def _fill(self, cells: list[str], record: Record, prefix: str, in_list: bool) -> None:
        deeper = []  # filled last, so that an envelope's own fields win over what it wraps
        for key, value in record.items():
            name = fold(key) if key.isalnum() else column_key(key)
            listed = isinstance(value, list)
            for item in value if listed else (value,):
                if isinstance(item, dict):
                    inner = prefix if name in ENVELOPES and not listed else prefix + name
                    if inner in self._prefixes:
                        deeper.append((item, inner, in_list or listed))
                elif item is not None and (column := self._columns.get(prefix + name)) is not None:
                    if not cells[column]:
                        cells[column] = str(item)
                    elif listed or in_list:
                        cells[column] += f" {item}"
        for arguments in deeper:
            self._fill(cells, *arguments)


def json_table(name: str, text: Callable[[], io.TextIOBase], known: frozenset[str]) -> Table:
    seen: dict[str, str] = {}
    for item in islice(_records(text()), limits.SAMPLE_ROWS // 3):
        if not isinstance(item, SetAside):
            for path in _paths(item[1]):
                seen.setdefault(column_key(path), path.encode(errors="replace").decode()[:200])
    wanted = {*KNOWN, *known}
    listed = sorted(seen, key=lambda key: key not in wanted)[:_MOST_LISTED]
    # A field may first appear far down the file, so every known one gets a column.
    header = [seen[key] for key in listed] + [key for key in KNOWN if key not in seen]
    top_level = {key for key in listed if "." not in seen[key]}
    flattener = _Flattener(header, wanted | top_level)

    def rows() -> Iterator[Row]:
        for item in _records(text()):
            yield item if isinstance(item, SetAside) else (item[0], flattener.row(item[1]))

    return Table(name, header, rows, listed=len(listed))

"""Chooses the columns for each field, from their names and a sample of their values."""

import re
from collections.abc import Callable, Mapping, Sequence

from classifier.tasks import Task
from repweb.imports.reading import ids, values
from repweb.imports.reading.date_spellings import read_spelling
from repweb.imports.reading.layouts import CHOOSABLE, FIELDS, column_key
from repweb.imports.reading.limits import Refused
from repweb.imports.reading.records import Table

type Columns = dict[str, list[int]]

_TIME = re.compile(r"\d{1,2}[:h]\d\d[^/]{0,20}$|0[.,]\d+$|1899-12-3\dT")
_NUMBER = re.compile(r"[-+]?[\d.,]+(E[-+]?\d+)?$")
_NOTE = re.compile(r"\s*\(.*\)$")  # as in "Date (UTC)", and the number on a repeated name
_TEXT_WORD = re.compile(r"text|tweet|tuit|content|message|mensaje|comment|post|body")
_ABOUT_AUTHOR = re.compile(r"user|author|autor|profile|bio|sender|account")


def _is_prose(value: str) -> bool:
    if _NUMBER.match(value) or (values.read_link(value) and " " not in value):
        return False
    unspaced_script = len(value) > 7 and max(value) > "\u0e00"
    return (value.count(" ") >= 2 or unspaced_script) and not read_spelling(value)


# What most of a column's values must look like for its name to be believed.
_SHAPES: dict[str, Callable[[str], object]] = {
    "link": values.read_link,
    "time": _TIME.match,
    "text": lambda value: not _NUMBER.match(value) and value not in ("True", "False"),
    Task.RELEVANCE: lambda value: value in ("0", "1", "0.0", "1.0") or not _NUMBER.match(value),
}
_VAGUE_SHAPES: dict[str, Callable[[str], object]] = {"text": _is_prose}
_HINTS: dict[str, tuple[re.Pattern[str], Callable[[str], object]]] = {
    "created_at": (
        re.compile(r"date|time|fecha|creat|posted|publi|sent$|when|^column\d"),
        lambda value: not _NUMBER.match(value) and read_spelling(value),
    ),
    "link": (re.compile(r"(url|link|enlace)$|^(url|link)(de|to|of)|^column\d"), ids.is_status_link),
}
_ABOUT_OTHERS = re.compile(
    "user|author|account|profile|quot|repl|retweet|parent|thread|media|expanded|entit|updat|edit|"
    "collect|retriev|scrap|crawl|export|import|twarc"
)


class _Chooser:
    def __init__(self, table: Table, sample: Sequence[list[str]]) -> None:
        self.table = table
        self._sample = sample
        self._indexes: dict[str, list[int]] = {}
        for index, name in enumerate(table.header):
            for key in {column_key(name), column_key(_NOTE.sub("", name))}:
                self._indexes.setdefault(key, []).append(index)

    def cells(self, index: int) -> list[str]:
        stripped = (row[index].strip() for row in self._sample)
        return [cell for cell in stripped if cell not in values.MISSING]

    def mostly(self, index: int, shape: Callable[[str], object] | None) -> bool:
        cells = self.cells(index)[:40] if shape else []
        return shape is None or sum(bool(shape(cell)) for cell in cells) * 2 >= len(cells)

    def named(self, keys: Sequence[str]) -> list[int]:
        return [index for key in keys for index in self._indexes.get(key, ())]

    def by_name(self, field: str) -> list[int]:
        shape = _SHAPES.get(field)
        found = [index for index in self.named(FIELDS[field].names) if self.mostly(index, shape)]
        if any(map(self.cells, found)) or (
            field == "text" and any(map(self.table.is_listed, found))
        ):
            return found
        shape = _VAGUE_SHAPES.get(field, shape)
        vague = [index for index in self.named(FIELDS[field].vague) if self.mostly(index, shape)]
        if field == "created_at":  # "Data" and "Time" can head other things
            vague.sort(key=lambda index: not self.mostly(index, read_spelling))
            if vague and column_key(self.table.header[vague[0]]) in ("data", "time", "day"):
                vague = [index for index in vague if self.mostly(index, read_spelling)]
        return found + ([index for index in vague if self.cells(index)] or vague)[:1]

    def text_by_content(self, taken: set[int]) -> list[int]:
        """The column that reads most like posts: sentences that seldom repeat."""
        scores = {}
        for index, name in enumerate(self.table.header):
            cells, key = self.cells(index), column_key(name)
            if index in taken or not cells or _ABOUT_AUTHOR.search(key):
                continue
            alone = len(self.table.header) == 1 and self.mostly(index, _SHAPES["text"])
            if alone or (self.mostly(index, _is_prose) and len(set(cells)) * 3 > len(cells)):
                scores[index] = (bool(_TEXT_WORD.search(key)), sum(map(len, cells)))
        return [max(scores, key=scores.__getitem__)] if scores else []

    def by_hint(self, field: str) -> list[int]:
        """A column with an unknown name, such as "Tweet Posted Time", whose values bear it out."""
        hint, shape = _HINTS[field]
        for index, key in enumerate(map(column_key, self.table.header)):
            is_hinted = hint.search(key) and not _ABOUT_OTHERS.search(key)
            if is_hinted and self.cells(index) and self.mostly(index, shape):
                return [index]
        return []

    def chosen(self, field: str, name: str) -> list[int]:
        if field not in CHOOSABLE:
            raise Refused(f"“{field}” is not a field. The fields are {', '.join(CHOOSABLE)}.")
        if not name:
            return []
        header = self.table.header
        found = [header.index(name)] if name in header else self.named([column_key(name)])[:1]
        if not found:
            raise Refused(f"There is no column “{name}”. {list_columns(self.table)}")
        return found


def list_columns(table: Table) -> str:
    names = table.header[: table.listed]
    return f"The columns are: {', '.join(names[:30])}{', …' if len(names) > 30 else ''}."


def choose_columns(
    table: Table, sample: Sequence[list[str]], choices: Mapping[str, str]
) -> tuple[Columns, bool]:
    """The columns of each field, best first, and whether the text's was only a guess."""
    chooser = _Chooser(table, sample)
    columns = {field: chooser.by_name(field) for field in FIELDS}
    for field in _HINTS:
        if not any(map(table.is_listed, columns[field])):
            columns[field] += chooser.by_hint(field)
    columns |= {field: chooser.chosen(field, name) for field, name in choices.items()}
    if "text" in choices:
        columns["headline"] = columns["original_text"] = []
    elif not any(map(table.is_listed, columns["text"])):
        taken = {index for indexes in columns.values() for index in indexes}
        guess = chooser.text_by_content(taken)
        columns["text"] = guess + columns["text"]
        if guess:
            return columns, True
    return columns, False

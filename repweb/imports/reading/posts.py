"""Turns a table's rows into posts."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice

from classifier.tasks import Task
from repweb.imports.reading import ids, labels, limits, values
from repweb.imports.reading.columns import choose_columns
from repweb.imports.reading.date_spellings import join_date
from repweb.imports.reading.dates import Calendar
from repweb.imports.reading.layouts import CHOOSABLE, OWN_EXPORT, column_key, layout_for
from repweb.imports.reading.limits import BadRow
from repweb.imports.reading.records import Options, Outcome, Post, SetAside, Table
from repweb.imports.reading.text import clean, is_fuller, repair, retweeted_author, tidy, unguard

NO_TEXT = "The row has no text."

type Getter = Callable[[list[str]], str]
_UTC = re.compile(r"(?<![a-z])(utc|gmt)(?![a-z]|\s*[+-]\s*\d)", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?totale?s?:?|sum:?", re.IGNORECASE)
_LOST_CHECK = (
    "The {0} may have been corrected, but {0}_confidence is missing or was rounded, so it was "
    "taken as a prediction. To make it a label, set {0}_source to analyst."
)


def _getter(indexes: list[int], missing: frozenset[str] = values.MISSING) -> Getter:
    def first_value(cells: list[str]) -> str:
        for index in indexes:
            if (value := cells[index]) and (value := value.strip()) not in missing:
                return value
        return ""

    return first_value


def _name(value: str) -> str:
    value = value[: limits.MAX_NAME_CHARACTERS]
    return value if value.isascii() and value.isprintable() else tidy(value)


class PostTable:
    """A table with its columns chosen. Iterating gives one result for each row."""

    def __init__(self, table: Table, options: Options) -> None:
        self.table = table
        self._options = options
        rows = islice(table.rows(), limits.SAMPLE_ROWS)
        self.sample = [row[1] for row in rows if not isinstance(row, SetAside)]
        self.columns, self.text_is_guessed = choose_columns(table, self.sample, options.columns)
        self.layout = layout_for({column_key(name) for name in table.header[: table.listed]})
        self._get = {field: _getter(indexes) for field, indexes in self.columns.items()}
        # "None" is a dimension, and a post or a name may be any word.
        self._get[Task.DIMENSION] = _getter(self.columns[Task.DIMENSION], values.MISSING - {"None"})
        self._get["entity"] = _getter(self.columns["entity"], frozenset([""]))
        self._tasks = [task for task in Task if self.columns[task]]
        sources = [index for task in Task for index in self.columns[f"{task}_source"]]
        self._is_export = any(map(table.is_listed, sources))
        if self._is_export:
            self._get["text"] = _getter(self.columns["text"], frozenset([""]))

    @property
    def has_text_column(self) -> bool:
        return bool(self.columns["text"] or self.columns["headline"])

    def chosen(self) -> dict[str, str]:
        """For each field, the column that gives most of its values, or an empty string."""
        names = {}
        for field in CHOOSABLE:
            indexes = self.columns[field] + (self.columns["headline"] if field == "text" else [])
            used = [i for i in indexes if any(row[i] for row in self.sample)]
            first = used or ([] if self.table.is_json else indexes)
            names[field] = self.table.header[first[0]] if first else ""
        return names

    def calendar(self) -> Calendar:
        """Raises Ambiguous if the dates need an answer from the analyst."""
        headings = " ".join(
            self.table.header[i] for i in self.columns["created_at"][:1] + self.columns["time"]
        )
        in_utc = not self.table.is_json and _UTC.search(f"{headings} {self.table.titles}")
        calendar = Calendar(
            self._options.date_order,
            self._options.timezone,
            "UTC" if in_utc else self.layout.timezone,
        )
        if self.columns["created_at"]:
            calendar.study(self._dates())
        return calendar

    def _dates(self) -> Iterator[tuple[int, str, int | None]]:
        for row in self.table.rows():
            if not isinstance(row, SetAside):
                line, cells = row
                link = self._own_link(cells, self._get["text"](cells))
                tweet_id, _ = ids.recover(self._get["tweet_id"](cells), link)
                yield line, self._date(cells), ids.posted_at(tweet_id)

    def __iter__(self) -> Iterator[Post | SetAside]:
        return self.read(self.calendar())

    def read(self, calendar: Calendar | None) -> Iterator[Post | SetAside]:
        """With no calendar, dates are left out, so that the rest can be previewed."""
        for row in self.table.rows():
            if isinstance(row, SetAside):
                yield row
                continue
            line, cells = row
            try:
                text = self._text(cells)
                if reason := self._why_not_a_post(cells, text):
                    yield SetAside(line, Outcome.SKIPPED, reason, self._show(cells))
                else:
                    yield self._post(line, cells, text, calendar)
            except BadRow as error:
                yield SetAside(line, Outcome.REJECTED, str(error), self._show(cells))

    def _show(self, cells: list[str]) -> str:
        if self.table.is_json:
            pairs = zip(self.table.header, cells, strict=True)
            return "; ".join(f"{name}: {cell}" for name, cell in pairs if cell)
        shown = io.StringIO()
        csv.writer(shown, lineterminator="").writerow(cells)
        return shown.getvalue()

    def _text(self, cells: list[str]) -> str:
        get = self._get
        text = get["original_text"](cells) or self._fullest_text(cells)
        if not text and (headline := get["headline"](cells)) != get["author"](cells):
            text = headline
        if self._is_export:
            if self.columns["more_text"]:
                text = "".join(cells[i] for i in self.columns["text"] + self.columns["more_text"])
            text = tidy(repair(text if self.table.is_json else unguard(text)))
        elif len(text) <= 10 * limits.MAX_POST_CHARACTERS:
            escaped = self.layout.escapes_line_breaks
            text = clean(text.replace("\\n", "\n") if escaped else text)
        if len(text) > limits.MAX_POST_CHARACTERS:
            raise BadRow(
                f"The text is over the limit of {limits.MAX_POST_CHARACTERS:,} characters."
            )
        return text

    def _fullest_text(self, cells: list[str]) -> str:
        """Of two columns that start alike, either may be the one that a tool cut short."""
        text = self._get["text"](cells)
        for index in self.columns["text"][1:]:
            if text and cells[index].startswith(text[:20]) and is_fuller(cells[index], text):
                text = cells[index]
        return text

    def _own_link(self, cells: list[str], text: str) -> str:
        """Many posts may link to, or retweet, one tweet. Its address is not theirs."""
        link = self._get["link"](cells)
        if not link or link in text:
            return ""
        link, original = values.read_link(link), retweeted_author(text).lower()
        is_originals = original and original == ids.linked_author(link).lower()
        return "" if is_originals and original != self._get["author"](cells).lower() else link

    def _why_not_a_post(self, cells: list[str], text: str) -> str:
        if self.columns["advert"] and values.is_yes(self._get["advert"](cells)):
            return "An advert."
        if self.columns["kind"] and self._get["kind"](cells) == "mock_tweet":
            return "A notice from the scraper."
        if len(text) > 20:
            return ""
        if self.table.is_json:
            return "" if text or any(cells) else "Not a post."
        filled = [
            (cell.strip('\ufeff "'), name)
            for cell, name in zip(cells, self.table.header, strict=True)
            if cell.strip()
        ]
        if sum(cell == name for cell, name in filled) * 2 > len(filled):
            return "The header again."
        if len(cells) > 1 and _TOTAL.fullmatch(filled[0][0]) and text in ("", filled[0][0]):
            return "A total."
        if not text and len(filled) == 1 and len(cells) > 2 and " " in filled[0][0]:
            return "A notice."
        return ""

    def _date(self, cells: list[str]) -> str:
        day = self._get["created_at"](cells)
        if day and (self.columns["time"] or self.columns["timezone"]):
            return join_date(day, self._get["time"](cells), self._get["timezone"](cells))
        return day

    def _post(self, line: int, cells: list[str], text: str, calendar: Calendar | None) -> Post:
        if not text:
            raise BadRow(NO_TEXT)
        get = self._get
        supplied, link = get["tweet_id"](cells), self._own_link(cells, text)
        author, entity = get["author"](cells), get["entity"](cells)
        if self._is_export:
            supplied, author, entity = unguard(supplied), unguard(author), unguard(entity)
        if len(entity) > limits.MAX_NAME_CHARACTERS:
            raise BadRow(f"The entity's name is over {limits.MAX_NAME_CHARACTERS} characters.")
        tweet_id, is_real = ids.recover(_name(supplied), link)
        if link and (not author or " " in author) and tweet_id in link:  # a name is no handle
            author = ids.linked_author(link) or author
        author = _name(values.read_author(author))
        id_time = ids.posted_at(tweet_id)
        created_at = calendar.moment(self._date(cells), id_time) if calendar else None
        key = (
            ids.real_key(tweet_id)
            if is_real
            else ids.content_key(tweet_id, created_at, author, text)
        )
        original = values.read_author(get["original_author"](cells)) or retweeted_author(text)
        urls = get["urls"](cells)
        post = Post(
            line=line,
            key=key,
            tweet_id=tweet_id,
            created_at=created_at,
            author=author,
            text=text,
            language=values.read_language(get["language"](cells)[:40]),
            link=link and tidy(link),
            urls=urls and tidy(values.read_urls(urls)),
            followers=values.read_count(get["followers"](cells)),
            likes=values.read_count(get["likes"](cells)),
            reposts=values.read_count(get["reposts"](cells)),
            original_author=original and _name(original),
            is_retweet=bool(original or get["original_text"](cells))
            or values.is_yes(get["is_retweet"](cells)),
            entity=_name(entity),
            labels={},
            unread_labels=[],
            has_real_id=is_real,
            is_exported=self._is_export,
        )
        for task in self._tasks:
            if typed := get[task](cells):
                self._add_label(post, task, typed, cells)
        return post

    def _add_label(self, post: Post, task: Task, typed: str, cells: list[str]) -> None:
        label = labels.read_label(task, typed)
        source = self._get[f"{task}_source"](cells)
        if source and source.lower() != labels.ANALYST:
            exported = labels.exported_label(task, self._get[f"{task}_confidence"](cells))
            if exported is None and self.layout is OWN_EXPORT:
                post.unread_labels.append(_LOST_CHECK.format(task))
            if exported in (None, label):
                return
        if label:
            post.labels[task] = label
        else:
            post.unread_labels.append(f"“{tidy(typed[:60])}” is not a known {task} label.")

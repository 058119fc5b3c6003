"""Labelled files: plain tables, and RepLab's own gold, text and entity files."""

import csv
import gzip
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from classifier.posts import EntityProfile, Example, Post
from classifier.tasks import CLASSES, NO_DIMENSION, Task

Row = dict[str, str]

# RepLab's column names, and those of the `extra` tables.
_COLUMNS = {
    "filtering": "relevance",
    "company": "entity",
    "extended_urls": "urls",
    "query": "name",
    "entity_name": "full_name",
    "category": "domain",
    "replab_id": "entity_id",
}
_VALUES = {task: {name.lower(): name for name in CLASSES[task]} for task in Task}
_VALUES[Task.DIMENSION]["undecidable"] = NO_DIMENSION
_TABLE_SUFFIXES = {".csv", ".tsv", ".dat", ".gz"}


class DatasetError(ValueError):
    """A file that cannot be used, with the reason in words."""


@dataclass(frozen=True, slots=True)
class Record:
    """An example with the ids that a run file needs."""

    entity_id: str
    tweet_id: str
    example: Example


def read_examples(path: Path | str, entities_path: Path | str | None = None) -> list[Example]:
    entities = read_entities(Path(entities_path)) if entities_path else {}
    return [record.example for record in read_records([Path(path)], entities)]


def read_entities(path: Path) -> dict[str, EntityProfile]:
    """Profiles by name, and also by RepLab id where the file has one."""
    entities = {}
    for _, row in _rows(path):
        if not (name := row.get("name", "").strip('"')):
            raise DatasetError(f"{path} needs a name for every entity.")
        address = row.get("wikipedia") or row.get("wikipedia_en", "")
        entities[name] = entities[row.get("entity_id") or name] = EntityProfile(
            name=name,
            full_name=row.get("full_name", ""),
            aliases=_listed(row.get("aliases", "")),
            handles=_listed(row.get("handles", "").lower().replace("@", "")),
            domain=row.get("domain", ""),
            description=row.get("description", ""),
            wikipedia=unquote(address.rpartition("/wiki/")[2]).replace("_", " "),
        )
    return entities


def read_records(paths: Sequence[Path], entities: Mapping[str, EntityProfile]) -> list[Record]:
    """The posts of the files, and of the tables in any folder among them.

    RepLab keeps text, details and labels in separate files, so rows that have an
    `entity_id` are joined on that and `tweet_id`. Its deleted tweets, which have no
    text, are left out.
    """
    rows: list[Row] = []
    joined: dict[tuple[str, str], Row] = {}
    for path in chain.from_iterable(map(_tables, paths)):
        for line, row in _rows(path):
            row.update(_labels(row, f"{path}, line {line}"))
            if "entity_id" in row and "tweet_id" in row:
                filled = {column: value for column, value in row.items() if value}
                joined.setdefault((row["entity_id"], row["tweet_id"]), {}).update(filled)
            elif "text" in row:
                rows.append(row)
            else:
                raise DatasetError(f"{path} has no text column. Its columns: {', '.join(row)}.")
    ids = replab_ids(entities)
    records = [_record(row, entities, ids) for row in (*rows, *joined.values()) if row.get("text")]
    if not records:
        raise DatasetError(
            f"No post with text in {', '.join(map(str, paths))}. "
            "RepLab's gold files need its text files beside them in the list."
        )
    return records


def replab_ids(entities: Mapping[str, EntityProfile]) -> dict[str, str]:
    """By name, from what `read_entities` gives."""
    return {profile.name: key for key, profile in entities.items() if key != profile.name}


def is_replab(path: Path) -> bool:
    """A folder of tables, or a tab-separated file with RepLab's two ids in its header."""
    if path.is_dir():
        return True
    with _opener(path)(path, "rb") as file:
        header = file.readline(1000).lower()
    return all(part in header for part in (b"\t", b"entity_id", b"tweet_id"))


def write_run(path: Path, records: Sequence[Record], task: Task, answers: Iterable[str]) -> None:
    """RepLab's layout: quoted, tab-separated entity id, tweet id and value."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", quoting=csv.QUOTE_ALL, lineterminator="\n")
        writer.writerow(["entity_id", "tweet_id", "filtering" if task == Task.RELEVANCE else task])
        for record, answer in zip(records, answers, strict=True):
            if task != Task.DIMENSION:
                answer = answer.upper()
            elif answer == NO_DIMENSION:
                answer = "Undecidable"
            writer.writerow([record.entity_id, record.tweet_id, answer])


def _tables(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(each for each in path.iterdir() if each.suffix in _TABLE_SUFFIXES)


def _opener(path: Path) -> Callable[..., IO]:
    return gzip.open if path.suffix == ".gz" else open


def _rows(path: Path) -> Iterator[tuple[int, Row]]:
    try:
        with _opener(path)(path, "rt", encoding="utf-8-sig", newline="") as file:
            header = file.readline()
            reader = csv.reader(chain([header], file), delimiter=max(",;\t", key=header.count))
            names = [name.strip().lower() for name in next(reader)]
            columns = [_COLUMNS.get(name, name) for name in names]
            for cells in filter(any, reader):
                cells += [""] * (len(columns) - len(cells))
                yield reader.line_num, dict(zip(columns, map(str.strip, cells), strict=False))
    except UnicodeDecodeError:
        raise DatasetError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None
    except (OSError, EOFError, csv.Error) as error:
        raise DatasetError(f"Cannot read {path}: {error}") from None


def _labels(row: Row, place: str) -> Row:
    """The row's labels in their proper spelling. An export's predictions are not labels."""
    labels = {}
    for task in Task:
        value = row.get(task, "").lower().replace(" and ", " & ")
        if row.get(f"{task}_source", "") not in ("", "analyst"):
            value = ""
        if value and value not in _VALUES[task]:
            known = ", ".join(CLASSES[task])
            raise DatasetError(f"{place}: {row[task]!r} is not a {task}. Use one of: {known}.")
        labels[task.value] = _VALUES[task].get(value, "")
    return labels


def _record(row: Row, entities: Mapping[str, EntityProfile], ids: Mapping[str, str]) -> Record:
    name = row.get("entity") or row.get("entity_id", "")
    entity = entities.get(name) or EntityProfile(name, domain=row.get("domain", ""))
    language = row.get("language", "").lower()
    post = Post(entity, row["text"], row.get("author", ""), language, row.get("urls", ""))
    labels = {task: row[task] for task in Task if row.get(task)}
    entity_id = row.get("entity_id") or ids.get(name, name)
    return Record(entity_id, row.get("tweet_id", ""), Example(post, labels))


def _listed(cell: str) -> tuple[str, ...]:
    parts = cell.replace("|", ",").replace(";", ",").split(",")
    return tuple(filter(None, map(str.strip, parts)))

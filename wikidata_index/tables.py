"""One wiki as PostgreSQL tables: written from a snapshot, and read back to derive one."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import orjson
from psycopg2.extensions import cursor as Cursor
from scipy.sparse import csr_array

from wikidata_index import arrays
from wikidata_index.progress import Progress
from wikidata_index.snapshot import Wiki
from wikidata_index.staging import Staging

# A row for each page and not for each link makes the link table a tenth of the size.
_COLUMNS = {
    "page": 'id int, title text COLLATE "C", redirect_to int, is_disambiguation boolean',
    "category": 'id int, title text COLLATE "C"',
    "membership": "id int, categories int[]",
    "category_parent": "id int, parents int[]",
    "link": "id int, targets int[]",
    "sense": "id int, senses int[]",
    "abstract": "id int, lead_paragraph text",
    "infobox": "id int, tab_separated_terms text",
}
_ROWS_AT_A_TIME = 20_000
_NULL = r"\N"


def schema_of(language: str) -> str:
    return "wikipedia_" + re.sub(r"[^a-z]", "_", language)


def write_tables(cursor: Cursor, schema: str, wiki: Wiki, progress: Progress) -> None:
    categories = range(wiki.memberships.shape[1])
    contents = {
        "page": _page_rows(wiki),
        "category": (f"{n}\t{_escaped(wiki.category_title(n))}\n" for n in categories),
        "membership": _list_rows(wiki.memberships),
        "category_parent": _list_rows(wiki.parents),
        "link": _list_rows(wiki.outlinks),
        "sense": _list_rows(wiki.listed_senses),
        "abstract": (f"{n}\t{_escaped(text)}\n" for n, text in wiki.abstract_lines),
        "infobox": (f"{n}\t{_escaped(text)}\n" for n, text in wiki.infobox_lines),
    }
    cursor.execute(f"CREATE SCHEMA {schema}")
    for done, (table, rows) in enumerate(contents.items()):
        cursor.execute(f"CREATE TABLE {schema}.{table} ({_COLUMNS[table]})")
        while batch := "".join(islice(rows, _ROWS_AT_A_TIME)):
            progress("Writing to PostgreSQL", done / len(contents))
            cursor.copy_expert(f"COPY {schema}.{table} FROM STDIN", io.BytesIO(batch.encode()))
        cursor.execute(f"ALTER TABLE {schema}.{table} ADD PRIMARY KEY (id)")
    for table in "page", "category":
        cursor.execute(f"CREATE UNIQUE INDEX ON {schema}.{table} (title)")


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\r", "\\r")


def _page_rows(wiki: Wiki) -> Iterator[str]:
    pages = zip(wiki.targets.data, wiki.disambiguations.data, strict=True)
    for page, (target, is_disambiguation) in enumerate(pages):
        redirect = _NULL if target == page else target
        yield f"{page}\t{_escaped(wiki.title(page))}\t{redirect}\t{is_disambiguation:d}\n"


def _list_rows(matrix: csr_array) -> Iterator[str]:
    for number in np.flatnonzero(np.diff(matrix.indptr)).data:
        listed = orjson.dumps(arrays.row(matrix, number), option=orjson.OPT_SERIALIZE_NUMPY)
        yield f"{number}\t{{{listed[1:-1].decode()}}}\n"


def lock_tables(cursor: Cursor, schema: str) -> None:
    """Keeps a load from replacing this wiki until the transaction ends."""
    names = ", ".join(f"{schema}.{table}" for table in _COLUMNS)
    cursor.execute(f"LOCK {names} IN ACCESS SHARE MODE")


def read_tables(cursor: Cursor, schema: str, staging: Staging) -> None:
    """The stored wiki as a source like any other."""

    def batches(table: str) -> Iterator[list[tuple]]:
        query = f"SELECT * FROM {schema}.{table} WHERE id > %s ORDER BY id LIMIT %s"
        cursor.execute(query, [-1, _ROWS_AT_A_TIME])
        while rows := cursor.fetchall():
            yield rows
            cursor.execute(query, [rows[-1][0], _ROWS_AT_A_TIME])

    categories = _joined(staging.categories.define(_column(b, 1)) for b in batches("category"))
    page_keys, targets = [], []
    for rows in batches("page"):
        page_keys.append(staging.pages.define(_column(rows, 1)))
        targets.append(np.array([row[0] if row[2] is None else row[2] for row in rows]))
        staging.disambiguations.add(page_keys[-1][_column(rows, 3)])
    pages = _joined(page_keys)
    staging.redirects.add(pages, pages[_joined(targets)])

    for table, pairs, sources, listed in (
        ("membership", staging.memberships, pages, categories),
        ("category_parent", staging.parents, categories, categories),
        ("link", staging.links, pages, pages),
        ("sense", staging.senses, pages, pages),
    ):
        for rows in batches(table):
            lists = _column(rows, 1)
            owners = np.repeat(sources[_column(rows, 0)], list(map(len, lists)))
            pairs.add(owners, listed[np.fromiter(chain.from_iterable(lists), np.int32)])
    for table, texts in ("abstract", staging.abstracts), ("infobox", staging.infoboxes):
        for rows in batches(table):
            texts.add(pages[_column(rows, 0)], _column(rows, 1))


def _column(rows: list[tuple], position: int) -> list:
    return [row[position] for row in rows]


def _joined(blocks: Iterable[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.empty(0, np.int64), *blocks])

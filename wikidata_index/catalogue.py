"""Which wikis are loaded, and which entities' neighbourhoods were fetched to lie over them.

Nothing here commits: the caller owns the transaction.
"""

import json
from dataclasses import dataclass
from datetime import datetime

from psycopg2.extensions import cursor as Cursor

from wikidata_index.sources.graph import Graph
from wikidata_index.tables import schema_of

_CREATE = """
    CREATE SCHEMA IF NOT EXISTS wikipedia_catalogue;
    CREATE TABLE IF NOT EXISTS wikipedia_catalogue.wiki (
        language text PRIMARY KEY,
        version text NOT NULL,
        name text NOT NULL,
        is_sample boolean NOT NULL,
        counts json NOT NULL,
        loaded_at timestamptz NOT NULL
    );
    CREATE TABLE IF NOT EXISTS wikipedia_catalogue.neighbourhood (
        language text,
        title text,
        graph json NOT NULL,
        fetched_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        PRIMARY KEY (language, title)
    )
"""


@dataclass(frozen=True)
class LoadedWiki:
    language: str
    version: str
    name: str
    is_sample: bool
    counts: dict[str, int]
    loaded_at: datetime


def create(cursor: Cursor) -> None:
    if not _exists(cursor):
        cursor.execute(_CREATE)


def _exists(cursor: Cursor) -> bool:
    cursor.execute("SELECT WHERE to_regclass('wikipedia_catalogue.wiki') IS NOT NULL")
    return bool(cursor.fetchall())


def loaded_wikis(cursor: Cursor) -> dict[str, LoadedWiki]:
    if not _exists(cursor):
        return {}
    cursor.execute(
        "SELECT language, version, name, is_sample, counts, loaded_at"
        " FROM wikipedia_catalogue.wiki ORDER BY language"
    )
    return {row[0]: LoadedWiki(*row) for row in cursor.fetchall()}


def remove_wiki(cursor: Cursor, language: str) -> None:
    cursor.execute(f"DROP SCHEMA IF EXISTS {schema_of(language)} CASCADE")
    cursor.execute("DELETE FROM wikipedia_catalogue.wiki WHERE language = %s", [language])


def swap_in(cursor: Cursor, wiki: LoadedWiki, new_schema: str) -> None:
    remove_wiki(cursor, wiki.language)
    cursor.execute(f"ALTER SCHEMA {new_schema} RENAME TO {schema_of(wiki.language)}")
    cursor.execute(
        "INSERT INTO wikipedia_catalogue.wiki VALUES (%(language)s, %(version)s, %(name)s,"
        " %(is_sample)s, %(counts)s, %(loaded_at)s)",
        vars(wiki) | {"counts": json.dumps(wiki.counts)},
    )


def save_neighbourhood(cursor: Cursor, language: str, title: str, graph: Graph) -> None:
    cursor.execute(
        "INSERT INTO wikipedia_catalogue.neighbourhood VALUES (%s, %s, %s)"
        " ON CONFLICT (language, title)"
        " DO UPDATE SET graph = excluded.graph, fetched_at = excluded.fetched_at",
        [language, title, json.dumps(graph)],
    )


def remove_neighbourhoods(cursor: Cursor, language: str) -> None:
    cursor.execute("DELETE FROM wikipedia_catalogue.neighbourhood WHERE language = %s", [language])


def neighbourhoods(cursor: Cursor, language: str) -> dict[str, datetime]:
    """When each was fetched, by its article's title, oldest first."""
    if not _exists(cursor):
        return {}
    cursor.execute(
        "SELECT title, fetched_at FROM wikipedia_catalogue.neighbourhood"
        " WHERE language = %s ORDER BY fetched_at",
        [language],
    )
    return dict(cursor.fetchall())


def neighbourhood(cursor: Cursor, language: str, title: str) -> Graph:
    cursor.execute(
        "SELECT graph FROM wikipedia_catalogue.neighbourhood WHERE language = %s AND title = %s",
        [language, title],
    )
    return cursor.fetchall()[0][0]

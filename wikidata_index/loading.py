"""The one loader. A load is one transaction, so any failure leaves the old index serving."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

import psycopg2
from psycopg2.extensions import connection as Connection
from psycopg2.extensions import cursor as Cursor

from wikidata_index import catalogue, tables
from wikidata_index.build import build_snapshot
from wikidata_index.cache import SnapshotCache
from wikidata_index.catalogue import LoadedWiki
from wikidata_index.errors import LoadError, writing_to
from wikidata_index.progress import Progress, part, silent
from wikidata_index.snapshot import DEFAULT_LANGUAGE, Wiki
from wikidata_index.sources.graph import Graph, read_graph
from wikidata_index.staging import Staging

_LOCK = 0x57494B49  # an advisory lock: one change to the index at a time, on any machine


class Source(Protocol):
    @property
    def language(self) -> str: ...

    @property
    def name(self) -> str: ...

    @property
    def read(self) -> Callable[[Staging, Progress], None]: ...


@dataclass(frozen=True)
class _Reading:
    language: str
    name: str
    read: Callable[[Staging, Progress], None]


class Loader:
    """Changes the index, and commits each change on `connection`, which it should have to itself.

    A caller that is in a transaction already passes `commit=False`, and commits when it likes.
    """

    def __init__(self, connection: Connection, cache: SnapshotCache, commit: bool = True) -> None:
        self._connection = connection
        self._cache = cache
        self._commit = commit

    def load(self, sources: Sequence[Source], progress: Progress = silent) -> list[LoadedWiki]:
        """Replaces the wikis of these languages, all at once. Other languages stay."""
        with self._change() as cursor:
            return self._replace(cursor, sources, progress)

    def add_neighbourhoods(
        self, language: str, graphs: dict[str, Graph], progress: Progress = silent
    ) -> LoadedWiki:
        """Lays graphs, by their articles' titles, over this and each later wiki of a language."""
        with self._change() as cursor:
            for title, graph in graphs.items():
                catalogue.save_neighbourhood(cursor, language, title, graph)
            old = catalogue.loaded_wikis(cursor).get(language)

            def read_old(staging: Staging, progress: Progress) -> None:
                if old and not old.is_sample:
                    progress("Reading the loaded wiki", 0)
                    tables.read_tables(cursor, tables.schema_of(language), staging)

            name = old.name if old and not old.is_sample else "Fetched articles"
            return self._replace(cursor, [_Reading(language, name, read_old)], progress)[0]

    def load_sample(self, graph: Graph) -> bool:
        """Does nothing, and says so, when a real wiki is loaded or being loaded."""
        with self._change(wait=False) as cursor:
            if not self._try_lock(cursor):
                return False
            catalogue.create(cursor)
            if any(not wiki.is_sample for wiki in catalogue.loaded_wikis(cursor).values()):
                return False
            source = _Reading(DEFAULT_LANGUAGE, "Sample", lambda to, _: read_graph(graph, to))
            self._replace(cursor, [source], silent, is_sample=True)
            return True

    def remove_sample(self) -> None:
        with self._change(wait=False) as cursor:
            # A load that is under way removes the sample itself.
            if self._try_lock(cursor):
                self._remove_samples(cursor)

    def remove(self, language: str) -> None:
        """Removes a wiki, with what was fetched in its language."""
        with self._change(wait=False) as cursor:
            if not self._try_lock(cursor):
                raise LoadError("A wiki is being loaded. Try again when it has finished.")
            if language in catalogue.loaded_wikis(cursor):
                catalogue.remove_wiki(cursor, language)
                catalogue.remove_neighbourhoods(cursor, language)
                self._cache.remove_superseded(language)

    def _replace(
        self, cursor: Cursor, sources: Sequence[Source], progress: Progress, is_sample: bool = False
    ) -> list[LoadedWiki]:
        with writing_to(self._cache.folder), self._cache.workspace() as workspace:
            built = []
            for done, source in enumerate(sources):
                share = part(progress, done / len(sources), (done + 1) / len(sources))
                built.append(self._build(cursor, source, workspace, share, is_sample))
            progress("Switching to the new index", 1)
            self._remove_samples(cursor)
            for wiki in built:
                catalogue.swap_in(cursor, wiki, _new_schema(wiki.language))
                self._cache.publish(workspace / wiki.version)
        if self._commit:
            self._connection.commit()
        for wiki in built:
            self._cache.remove_superseded(wiki.language, wiki.version)
        return built

    def _build(
        self, cursor: Cursor, source: Source, workspace: Path, progress: Progress, is_sample: bool
    ) -> LoadedWiki:
        version = f"{source.language}.{secrets.token_hex(6)}"
        staging = Staging(workspace / f"{version}.staging")
        source.read(staging, part(progress, 0, 0.6))
        for title in catalogue.neighbourhoods(cursor, source.language):
            read_graph(catalogue.neighbourhood(cursor, source.language, title), staging)
        build_snapshot(staging, workspace / version, part(progress, 0.6, 0.8))
        staging.discard()
        wiki = Wiki(workspace / version)
        old = catalogue.loaded_wikis(cursor).get(source.language)
        if old and not old.is_sample and old.counts["memberships"] and not wiki.memberships.nnz:
            raise LoadError(
                f"The source gives no article a category, so it would be a poor exchange for "
                f"{old.name}. A load replaces the whole wiki: name all of its files together."
            )
        tables.write_tables(cursor, _new_schema(source.language), wiki, part(progress, 0.8, 1))
        now = datetime.now(UTC)
        return LoadedWiki(source.language, version, source.name, is_sample, wiki.counts(), now)

    def _remove_samples(self, cursor: Cursor) -> None:
        for wiki in catalogue.loaded_wikis(cursor).values():
            if wiki.is_sample:
                catalogue.remove_wiki(cursor, wiki.language)

    def _try_lock(self, cursor: Cursor) -> bool:
        cursor.execute("SELECT WHERE pg_try_advisory_xact_lock(%s)", [_LOCK])
        return bool(cursor.fetchall())

    @contextmanager
    def _change(self, wait: bool = True) -> Iterator[Cursor]:
        transaction = self._connection if self._commit else nullcontext()
        try:
            with transaction, self._connection.cursor() as cursor:
                if wait:
                    # The transaction lies idle while the files are read.
                    cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
                    cursor.execute("SET LOCAL statement_timeout = 0")
                    cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
                    catalogue.create(cursor)
                yield cursor
        except psycopg2.errors.DiskFull as error:
            raise LoadError("PostgreSQL's disk is full. Free some space and try again.") from error


def _new_schema(language: str) -> str:
    return f"{tables.schema_of(language)}_new"

"""The installation's Wikipedia index."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import psycopg2
from django.conf import settings
from django.db import connection, transaction

from repweb.errors import UserError
from wikidata_index import catalogue
from wikidata_index.cache import SnapshotCache
from wikidata_index.errors import LoadError
from wikidata_index.loading import Loader
from wikidata_index.snapshot import Wikipedia

FOLDER = settings.CACHE_DIR / "wikipedia"
_cache = SnapshotCache(FOLDER / "snapshots")


def current_wikipedia() -> Wikipedia:
    """The live version, even with nothing loaded. Ask once for each piece of work, and keep it."""
    with connection.cursor() as cursor:
        return _cache.current(cursor.connection)


def loaded_wikis() -> list[catalogue.LoadedWiki]:
    with connection.cursor() as cursor:
        return list(catalogue.loaded_wikis(cursor).values())


def fetched_articles(language: str) -> list[str]:
    with connection.cursor() as cursor:
        return sorted(catalogue.neighbourhoods(cursor, language))


@contextmanager
def load_errors_shown() -> Iterator[None]:
    try:
        yield
    except LoadError as error:
        raise UserError(str(error)) from error


@contextmanager
def job_loader() -> Iterator[Loader]:
    """On a connection of its own, so that progress shows while its transaction is open."""
    with closing(psycopg2.connect(**connection.get_connection_params())) as own:
        own.set_client_encoding("UTF8")
        yield Loader(own, _cache)


@contextmanager
def quick_loader() -> Iterator[Loader]:
    """For small changes, which join the caller's transaction."""
    with load_errors_shown(), transaction.atomic():
        yield Loader(connection.connection, _cache, commit=False)

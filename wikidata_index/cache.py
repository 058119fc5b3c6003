"""This machine's folder of snapshots. Any of them can be derived again from PostgreSQL."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from psycopg2.extensions import connection as Connection
from psycopg2.extensions import cursor as Cursor

from wikidata_index import catalogue, tables
from wikidata_index.build import build_snapshot
from wikidata_index.progress import silent
from wikidata_index.snapshot import Wiki, Wikipedia
from wikidata_index.staging import Staging

_FORMAT = "format-1"  # a new format gets a new folder, and its snapshots are derived afresh


class SnapshotCache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder / _FORMAT
        self._open = Wikipedia({})

    def current(self, connection: Connection) -> Wikipedia:
        """What is loaded now. While that stays the same, so does the object."""
        with connection.cursor() as cursor:
            while True:
                loaded = catalogue.loaded_wikis(cursor)
                if self._open.version == "+".join(loaded[key].version for key in sorted(loaded)):
                    return self._open
                try:
                    wikis = {key: self._wiki(wiki.version) for key, wiki in loaded.items()}
                except FileNotFoundError:
                    self._derive_missing(cursor)
                else:
                    self._open = Wikipedia(wikis)

    def _wiki(self, version: str) -> Wiki:
        already_open = (wiki for wiki in self._open.wikis.values() if wiki.version == version)
        return next(already_open, None) or Wiki(self.folder / version)

    def _derive_missing(self, cursor: Cursor) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        # One process derives a snapshot, and the others wait for it.
        with FileLock(self.folder / "deriving.lock"), _transaction(cursor):
            for language in catalogue.loaded_wikis(cursor):
                tables.lock_tables(cursor, tables.schema_of(language))
            for wiki in catalogue.loaded_wikis(cursor).values():
                try:
                    self._wiki(wiki.version)
                except FileNotFoundError:
                    with self.workspace() as workspace:
                        staging = Staging(workspace / "staging")
                        tables.read_tables(cursor, tables.schema_of(wiki.language), staging)
                        build_snapshot(staging, workspace / wiki.version, silent)
                        self.publish(workspace / wiki.version)
                    self.remove_superseded(wiki.language, wiki.version)

    @contextmanager
    def workspace(self) -> Iterator[Path]:
        """A scratch folder on the snapshots' disk. Those of killed processes are cleared first."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "workspaces.lock"):
            for other in self.folder.glob("workspace-*"):
                _remove_if_abandoned(other)
            folder = Path(tempfile.mkdtemp(prefix="workspace-", dir=self.folder))
            in_use = FileLock(folder / "in-use.lock")
            in_use.acquire()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            in_use.release()

    def publish(self, snapshot: Path) -> None:
        """Moves a finished snapshot in, whole or not at all, even if the power fails."""
        for path in snapshot.iterdir():
            with path.open("rb") as file:
                os.fsync(file.fileno())
        shutil.rmtree(self.folder / snapshot.name, ignore_errors=True)
        snapshot.rename(self.folder / snapshot.name)

    def remove_superseded(self, language: str, live_version: str = "") -> None:
        """Processes that still map these files keep them until they move on."""
        for snapshot in self.folder.glob(f"{language}.*"):
            if snapshot.name != live_version:
                shutil.rmtree(snapshot, ignore_errors=True)


def _remove_if_abandoned(workspace: Path) -> None:
    try:
        with FileLock(workspace / "in-use.lock", blocking=False):
            shutil.rmtree(workspace, ignore_errors=True)
    except Timeout, FileNotFoundError:
        pass


@contextmanager
def _transaction(cursor: Cursor) -> Iterator[None]:
    """For reading only. Within the caller's transaction, it gives its locks back at the end."""
    outermost = cursor.connection.autocommit
    cursor.execute("BEGIN" if outermost else "SAVEPOINT deriving")
    try:
        yield
    finally:
        cursor.execute("ROLLBACK" if outermost else "ROLLBACK TO SAVEPOINT deriving")

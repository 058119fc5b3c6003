"""Wikimedia's SQL dumps, whether links name their targets or refer to `linktarget`."""

from collections.abc import Callable, Iterator

import numpy as np

from wikidata_index.arrays import IntegerMap
from wikidata_index.errors import LoadError
from wikidata_index.progress import Progress
from wikidata_index.sources.files import with_progress
from wikidata_index.sources.namespaces import ARTICLE, CATEGORY
from wikidata_index.sources.sql_rows import Rows, SqlDump
from wikidata_index.staging import NOTHING, Staging, keys

# In the order in which they are read: the later ones refer to the first two.
TABLES = ("page", "linktarget", "redirect", "page_props", "categorylinks", "pagelinks")
_TITLE_COLUMNS = {"categorylinks": "cl_to", "pagelinks": "pl_title"}


class _KeysById:
    """The keys of the titles in one namespace, by their ids in one table."""

    def __init__(self) -> None:
        self._ids = [np.empty(0, np.int64)]
        self._keys = [np.empty(0, np.int64)]
        self._map: IntegerMap | None = None

    def add(self, ids: np.ndarray, found: np.ndarray) -> None:
        self._ids.append(ids)
        self._keys.append(found)

    def __getitem__(self, ids: np.ndarray) -> np.ndarray:
        if self._map is None:
            self._map = IntegerMap(np.concatenate(self._ids), np.concatenate(self._keys), NOTHING)
            self._ids, self._keys = [], []
        return self._map[ids]


def check_complete(dumps: list[SqlDump]) -> None:
    """Refuses a set of tables that cannot be joined, before any time is spent on it."""
    tables = [dump.table for dump in dumps]
    for dump in dumps:
        if "page" not in tables:
            raise dump.file.error("needs the dump of the page table (page.sql.gz) beside it")
        by_id = dump.table in _TITLE_COLUMNS and _TITLE_COLUMNS[dump.table] not in dump.columns
        if by_id and "linktarget" not in tables:
            raise dump.file.error("needs the linktarget table (linktarget.sql.gz) beside it")
        if tables.count(dump.table) > 1:
            names = " and ".join(other.file.name for other in dumps if other.table == dump.table)
            raise LoadError(f"{names} hold the same table. Load the files of one dump.")
    if len(wikis := sorted({dump.wiki for dump in dumps} - {""})) > 1:
        raise LoadError(f"The SQL files come from different wikis: {', '.join(wikis)}.")


def read_sql(dumps: list[SqlDump], staging: Staging, progress: Progress) -> None:
    reader = _Reader(staging, with_links=any(dump.table == "pagelinks" for dump in dumps))
    ordered = sorted(dumps, key=lambda dump: TABLES.index(dump.table))
    parts = with_progress([dump.file for dump in ordered], progress)
    for dump, (_, file_progress) in zip(ordered, parts, strict=True):
        read_table: Callable[[SqlDump, Progress], None] = getattr(reader, f"read_{dump.table}")
        read_table(dump, file_progress)


class _Reader:
    def __init__(self, staging: Staging, with_links: bool) -> None:
        self.staging = staging
        self.with_links = with_links
        self.pages = {ARTICLE: _KeysById(), CATEGORY: _KeysById()}
        self.targets = {ARTICLE: _KeysById(), CATEGORY: _KeysById()}

    def read_page(self, dump: SqlDump, progress: Progress) -> None:
        columns = ["page_id", "page_namespace", "page_title", "page_is_redirect"]
        for rows in dump.rows(columns, progress):
            ids, namespaces = rows.integers("page_id"), rows.integers("page_namespace")
            chosen = namespaces == CATEGORY
            found = self.staging.categories.define(rows.titles("page_title", chosen))
            self.pages[CATEGORY].add(ids[chosen], found)
            chosen = namespaces == ARTICLE
            found = self.staging.pages.define(rows.titles("page_title", chosen))
            self.pages[ARTICLE].add(ids[chosen], found)
            # A redirect leads nowhere until the redirect table says otherwise.
            redirects = found[rows.integers("page_is_redirect")[chosen] != 0]
            self.staging.redirects.add(redirects, np.full_like(redirects, NOTHING))

    def read_linktarget(self, dump: SqlDump, progress: Progress) -> None:
        for rows in dump.rows(["lt_id", "lt_namespace", "lt_title"], progress):
            ids, namespaces = rows.integers("lt_id"), rows.integers("lt_namespace")
            chosen = namespaces == CATEGORY
            found = self.staging.categories.define(rows.titles("lt_title", chosen))
            self.targets[CATEGORY].add(ids[chosen], found)
            if self.with_links:
                chosen = namespaces == ARTICLE
                self.targets[ARTICLE].add(ids[chosen], keys(rows.titles("lt_title", chosen)))

    def read_redirect(self, dump: SqlDump, progress: Progress) -> None:
        interwiki = [column for column in dump.columns if column == "rd_interwiki"]
        for rows in dump.rows(["rd_from", "rd_namespace", "rd_title", *interwiki], progress):
            chosen = rows.integers("rd_namespace") == ARTICLE
            if interwiki:
                chosen &= rows.equals("rd_interwiki", "", "NULL")
            sources = self.pages[ARTICLE][rows.integers("rd_from")[chosen]]
            targets = keys(rows.titles("rd_title", chosen))
            self.staging.redirects.add(sources, np.where(targets == sources, NOTHING, targets))

    def read_page_props(self, dump: SqlDump, progress: Progress) -> None:
        for rows in dump.rows(["pp_page", "pp_propname"], progress):
            ids = rows.integers("pp_page")
            marked = ids[rows.equals("pp_propname", "disambiguation")]
            self.staging.disambiguations.add(self.pages[ARTICLE][marked])
            marked = ids[rows.equals("pp_propname", "hiddencat")]
            self.staging.hidden_categories.add(self.pages[CATEGORY][marked])

    def read_categorylinks(self, dump: SqlDump, progress: Progress) -> None:
        for ids, categories in self._links(dump, "cl", CATEGORY, progress):
            self.staging.memberships.add(self.pages[ARTICLE][ids], categories)
            self.staging.parents.add(self.pages[CATEGORY][ids], categories)

    def read_pagelinks(self, dump: SqlDump, progress: Progress) -> None:
        for ids, targets in self._links(dump, "pl", ARTICLE, progress):
            self.staging.links.add(self.pages[ARTICLE][ids], targets)

    def _links(
        self, dump: SqlDump, prefix: str, namespace: int, progress: Progress
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Page ids and the keys that they link to. Dumps from the changeover have both forms."""
        source, target_id = f"{prefix}_from", f"{prefix}_target_id"
        title = _TITLE_COLUMNS[dump.table]
        columns = [name for name in (title, target_id, "pl_namespace") if name in dump.columns]
        for rows in dump.rows([source, *(columns or [target_id])], progress):
            ids = rows.integers(source)
            if target_id in columns:
                targets = self.targets[namespace][rows.integers(target_id)]
            else:
                targets = np.full_like(ids, NOTHING)
            if title in columns:
                chosen = (targets == NOTHING) & ~rows.equals(title, "", "NULL")
                targets[chosen] = self._named_targets(rows, title, chosen, namespace)
            yield ids[targets != NOTHING], targets[targets != NOTHING]

    def _named_targets(
        self, rows: Rows, column: str, chosen: np.ndarray, namespace: int
    ) -> np.ndarray:
        titles = rows.titles(column, chosen)
        if namespace == CATEGORY:
            self.staging.categories.define(list(set(titles)))
            return keys(titles)
        return np.where(rows.integers("pl_namespace")[chosen] == ARTICLE, keys(titles), NOTHING)

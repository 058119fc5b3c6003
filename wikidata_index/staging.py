"""Where every source puts what it reads: append-only files, so memory stays flat.

Until all titles are known, a page or category goes by its key, the 64-bit hash of its title.
Sources may therefore name things in any order, and before or without defining them. Among
English Wikipedia's titles, two share a key in about one load in 100,000.
"""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import batched
from pathlib import Path

import numpy as np

from wikidata_index.arrays import BLOCK, mapped
from wikidata_index.titles import tidy

NOTHING = 0  # the key of no page
TERM_SEPARATOR = "\t"
_PAGES_AT_A_TIME = 2000


def keys(titles: Sequence[str]) -> np.ndarray:
    """Good within this process only, since Python seeds its hashes afresh at each start."""
    return np.fromiter(map(hash, titles), np.int64, len(titles))


class _Spool:
    def __init__(self, path: Path) -> None:
        self.path = path
        path.touch()

    def append(self, data: bytes) -> None:
        with self.path.open("ab") as file:
            file.write(data)


class Keys(_Spool):
    def add(self, found: np.ndarray) -> None:
        self.append(found.tobytes())

    def read(self) -> np.ndarray:
        return mapped(self.path, np.int64)


class Pairs(_Spool):
    def add(self, sources: np.ndarray, targets: np.ndarray) -> None:
        self.append(np.column_stack((sources, targets))[sources != NOTHING].tobytes())

    def add_titles(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.add(keys([pair[0] for pair in pairs]), keys([pair[1] for pair in pairs]))

    def blocks(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        with self.path.open("rb") as file:
            while data := file.read(16 * BLOCK):
                block = np.frombuffer(data, np.int64)
                yield block[0::2], block[1::2]


class Texts(_Spool):
    """Lines of text, each with the key that it belongs to."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.owners = Keys(path.with_suffix(".keys"))

    def add(self, owners: np.ndarray, lines: Sequence[str]) -> None:
        if lines:
            self.owners.add(owners)
            self.append(("\n".join(lines) + "\n").encode())

    def __iter__(self) -> Iterator[str]:
        with self.path.open(encoding="utf-8", newline="\n") as file:
            for line in file:
                yield line[:-1]


class Titles(Texts):
    def define(self, titles: Sequence[str]) -> np.ndarray:
        """Says that these exist, and returns their keys."""
        found = keys(titles)
        self.add(found, titles)
        return found


@dataclass
class Page:
    """All that a source knows of one article or redirect."""

    title: str
    redirect_to: str = ""
    redirects: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    is_disambiguation: bool = False
    senses: list[str] = field(default_factory=list)
    abstract: str = ""
    infobox: list[str] = field(default_factory=list)
    # Known only from other pages' lists, so a redirect of this title from another source stays.
    is_partial: bool = False


class Staging:
    """One wiki as its sources tell it, before redirects are resolved and anything is dropped."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self._folder = folder
        self.pages = Titles(folder / "pages")
        self.categories = Titles(folder / "categories")
        # A page's last pair counts. A pair of a page with itself says that it is an article.
        self.redirects = Pairs(folder / "redirects")
        self.memberships = Pairs(folder / "memberships")  # page, category
        self.parents = Pairs(folder / "parents")  # category, its parent
        self.links = Pairs(folder / "links")
        self.senses = Pairs(folder / "senses")
        self.disambiguations = Keys(folder / "disambiguations")
        self.hidden_categories = Keys(folder / "hidden")
        self.abstracts = Texts(folder / "abstracts")
        self.infoboxes = Texts(folder / "infoboxes")

    def discard(self) -> None:
        shutil.rmtree(self._folder)

    def add_redirects(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.pages.define([source for source, _ in pairs])
        # A redirect to itself is the shortest loop, and leads nowhere.
        self.redirects.add_titles([(source, "" if to == source else to) for source, to in pairs])

    def add_memberships(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.categories.define(list({category for _, category in pairs}))
        self.memberships.add_titles(pairs)

    def add_parents(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.categories.define(list({category for pair in pairs for category in pair}))
        self.parents.add_titles(pairs)

    def add_senses(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.disambiguations.add(keys(list({page for page, _ in pairs})))
        self.senses.add_titles(pairs)

    def add_abstracts(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.abstracts.add(keys([page for page, _ in pairs]), [tidy(text) for _, text in pairs])

    def add_infobox_terms(self, pairs: Sequence[tuple[str, str]]) -> None:
        terms: dict[str, list[str]] = {}
        for page, term in pairs:
            terms.setdefault(page, []).append(tidy(term))
        self.infoboxes.add(keys(list(terms)), [TERM_SEPARATOR.join(t) for t in terms.values()])

    def add_pages(self, pages: Iterable[Page]) -> None:
        for batch in batched(pages, _PAGES_AT_A_TIME, strict=False):
            articles = [page for page in batch if not page.redirect_to]
            self.pages.define([page.title for page in articles])
            self.add_redirects([(p.title, p.redirect_to) for p in batch if p.redirect_to])
            self.add_redirects([(name, p.title) for p in articles for name in p.redirects])
            self.redirects.add_titles([(p.title, p.title) for p in articles if not p.is_partial])
            self.add_memberships([(p.title, name) for p in articles for name in p.categories])
            self.links.add_titles([(p.title, name) for p in articles for name in p.links])
            self.add_senses([(p.title, name) for p in articles for name in p.senses])
            self.disambiguations.add(keys([p.title for p in articles if p.is_disambiguation]))
            self.add_abstracts([(p.title, p.abstract) for p in articles if p.abstract])
            self.add_infobox_terms([(p.title, term) for p in articles for term in p.infobox])

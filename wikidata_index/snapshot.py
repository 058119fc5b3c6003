"""Reads a snapshot: one version of one wiki, mapped from a folder, with no database."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import marisa_trie
import numpy as np
from scipy.sparse import csr_array

from wikidata_index.arrays import Lines, mapped, mapped_matrix, row, row_lengths
from wikidata_index.staging import TERM_SEPARATOR
from wikidata_index.titles import DISAMBIGUATION_SUFFIXES, canonical, spaced

DEFAULT_LANGUAGE = "en"
_SEARCH_CANDIDATES = 3000


class Wiki:
    """One language's Wikipedia. Titles have spaces, and categories no prefix.

    Pages and categories are numbered from 0, afresh at each load. A redirect has a number of
    its own, but its rows are empty and no look-up returns it. Every file is opened here, so the
    object goes on working after a newer version has replaced its folder.
    """

    def __init__(self, folder: Path | str, version: str = "") -> None:
        folder = Path(folder)
        self.version = version or folder.name
        self.targets = mapped(folder / "targets", np.int32)
        self.disambiguations = mapped(folder / "disambiguations", np.bool_)
        self._titles = _mapped_trie(folder / "titles.trie")
        self._categories = _mapped_trie(folder / "categories.trie")
        self._phrases = _mapped_trie(folder / "phrases.trie")
        self._phrase_pages = mapped(folder / "phrase-pages", np.int32).data
        self._lowered_titles = Lines(folder, "titles-lowered")
        self._lowered_categories = Lines(folder, "categories-lowered")
        self.abstract_lines = Lines(folder, "abstracts")
        self.infobox_lines = Lines(folder, "infoboxes")

        pages, categories = len(self._titles), len(self._categories)
        self.memberships = mapped_matrix(folder, "memberships", categories)
        self.members = mapped_matrix(folder, "members", pages)
        self.subcategories = mapped_matrix(folder, "subcategories", categories)
        self.parents = mapped_matrix(folder, "parents", categories)
        self.outlinks = mapped_matrix(folder, "outlinks", pages)
        self.inlinks = mapped_matrix(folder, "inlinks", pages)
        self.redirects = mapped_matrix(folder, "redirects", pages)
        self.listed_senses = mapped_matrix(folder, "senses", pages)

        # The chunker's hot path: the trie's own method saves a Python call for each word.
        self.prefixes: Callable[..., list[str]] = self._phrases.prefixes

    def page_for_phrase(self, phrase: str) -> int | None:
        """Prefers an article to a redirect, then the more linked page."""
        number = self._phrases.get(phrase)
        return None if number is None else self._phrase_pages[number]

    def page_for_title(self, title: str) -> int | None:
        """The page with this title, after redirects."""
        number = _number(self._titles, title)
        return None if number is None else int(self.targets[number])

    def page_for_name(self, name: str) -> int | None:
        """Like `page_for_title`, but failing that ignores case."""
        page = self.page_for_title(name)
        return self.page_for_phrase(spaced(name).lower()) if page is None else page

    def title(self, page: int) -> str:
        return self._titles.restore_key(page)

    def category_for_title(self, title: str) -> int | None:
        return _number(self._categories, title)

    def category_title(self, category: int) -> str:
        return self._categories.restore_key(category)

    def senses(self, name: str) -> list[int]:
        """The name's disambiguation page; failing that, `Name (qualifier)` and the bare name."""
        phrase = spaced(name).lower()
        bare = _known([self.page_for_name(name)])
        suffixed = _known(self.page_for_phrase(phrase + end) for end in DISAMBIGUATION_SUFFIXES)
        found = [sense for page in bare + suffixed for sense in self._listed_by(page)]
        if not found:
            # In another language, one of these may itself be the disambiguation page.
            qualified = sorted(self._phrases.items(f"{phrase} ("))
            found = [self._phrase_pages[n] for title, n in qualified if title.endswith(")")]
            found += [sense for page in found for sense in self._listed_by(page)]
        # A disambiguation page may leave out the main sense, which has the bare name.
        return [page for page in dict.fromkeys(bare + found) if not self.disambiguations[page]]

    def _listed_by(self, page: int) -> list[int]:
        if not self.disambiguations[page]:
            return []
        # SQL dumps mark the page, but do not tell its senses from its other links.
        return row(self.listed_senses, page).tolist() or row(self.outlinks, page).tolist()

    def abstract(self, page: int) -> str:
        """The lead paragraph, or an empty string."""
        return self.abstract_lines.get(page)

    def pages_with_abstracts(self) -> np.ndarray:
        return self.abstract_lines.numbers

    def infobox_terms(self, page: int) -> list[str]:
        terms = self.infobox_lines.get(page)
        return terms.split(TERM_SEPARATOR) if terms else []

    def search(self, query: str, limit: int = 20) -> list[int]:
        """Articles with `query` in their title or a redirect's: the exact one, then by inlinks."""
        found = [self.targets[group] for group in _matches(self._lowered_titles, query)]
        return _ranked(self.page_for_name(query), found, self.inlinks, limit)

    def search_categories(self, query: str, limit: int = 20) -> list[int]:
        """Categories with `query` in their title: the exact one, then by their articles."""
        found = _matches(self._lowered_categories, query)
        return _ranked(self.category_for_title(query), found, self.members, limit)

    def largest_categories(self, limit: int) -> list[int]:
        return np.argsort(-np.diff(self.members.indptr), kind="stable")[:limit].tolist()

    def counts(self) -> dict[str, int]:
        return {
            "articles": len(self.targets) - self.redirects.nnz,
            "redirects": self.redirects.nnz,
            "disambiguations": int(self.disambiguations.sum()),
            "categories": len(self._categories),
            "memberships": self.memberships.nnz,
            "subcategories": self.subcategories.nnz,
            "links": self.outlinks.nnz,
            "abstracts": len(self.abstract_lines),
            "infoboxes": len(self.infobox_lines),
        }


class Wikipedia:
    """Every loaded wiki by its language, as of one moment."""

    def __init__(self, wikis: Mapping[str, Wiki]) -> None:
        self.wikis = dict(sorted(wikis.items()))
        self.version = "+".join(wiki.version for wiki in self.wikis.values())
        self._default = self.wikis.get(DEFAULT_LANGUAGE) or next(iter(self.wikis.values()), None)

    def for_language(self, language: str) -> Wiki | None:
        """That language's wiki, else the default one; None when nothing is loaded."""
        code = language.lower()
        return self.wikis.get(code) or self.wikis.get(code.partition("-")[0]) or self._default


def _mapped_trie(path: Path) -> marisa_trie.Trie:
    path.stat()  # a missing file is then a FileNotFoundError, as for the arrays
    return marisa_trie.Trie().mmap(str(path))


def _known(pages: Iterable[int | None]) -> list[int]:
    return [page for page in pages if page is not None]


def _number(trie: marisa_trie.Trie, title: str) -> int | None:
    number = trie.get(title)
    return trie.get(canonical(title)) if number is None else number


def _matches(lowered: Lines, query: str) -> list[np.ndarray]:
    """The lines that start with the query, and those with a later word that does."""
    text = spaced(query).lower()
    return [lowered.find(before + text, _SEARCH_CANDIDATES) for before in "\n " if text]


def _ranked(exact: int | None, groups: list[np.ndarray], sizes: csr_array, limit: int) -> list[int]:
    ranked = [] if exact is None else [exact]
    if groups:
        found = np.concatenate(groups)
        ranked += found[np.argsort(-row_lengths(sizes, found), kind="stable")].tolist()
    return list(dict.fromkeys(ranked))[:limit]

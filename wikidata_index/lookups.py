"""Articles and categories by title, as plain data. Lists are in alphabetical order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from wikidata_index.arrays import row, row_lengths
from wikidata_index.snapshot import Wiki
from wikidata_index.sources.namespaces import CATEGORY, Namespaces
from wikidata_index.titles import DISAMBIGUATION_SUFFIXES, spaced


@dataclass(frozen=True)
class Article:
    title: str
    is_disambiguation: bool
    categories: list[str]
    redirects: list[str]
    senses: list[str]
    inlinks: list[str]
    outlinks: list[str]
    abstract: str
    infobox: list[str]
    inlink_count: int
    outlink_count: int


@dataclass(frozen=True)
class Category:
    title: str
    parents: list[str]
    subcategories: list[str]
    articles: list[str]
    article_count: int


def find_article(wiki: Wiki, name: str, limit: int | None = None) -> Article | None:
    """Follows redirects. With a `limit`, the lists of links keep their most linked pages."""
    page = wiki.page_for_name(name)
    if page is None:
        return None
    title = ambiguous = wiki.title(page)
    for suffix in DISAMBIGUATION_SUFFIXES:
        ambiguous = ambiguous.removesuffix(suffix)
    senses = wiki.senses(ambiguous)
    return Article(
        title=title,
        is_disambiguation=bool(wiki.disambiguations[page]),
        categories=_sorted(wiki.category_title, row(wiki.memberships, page)),
        redirects=_sorted(wiki.title, row(wiki.redirects, page)),
        senses=[] if senses == [page] else _sorted(wiki.title, senses),
        inlinks=_most_linked(wiki, wiki.inlinks, page, limit),
        outlinks=_most_linked(wiki, wiki.outlinks, page, limit),
        abstract=wiki.abstract(page),
        infobox=wiki.infobox_terms(page),
        inlink_count=len(row(wiki.inlinks, page)),
        outlink_count=len(row(wiki.outlinks, page)),
    )


def find_category(wiki: Wiki, name: str, limit: int | None = None) -> Category | None:
    """The name may start with `Category:`. With a `limit`, the most linked articles are kept."""
    category = wiki.category_for_title(name)
    namespace, bare_name = Namespaces().split(spaced(name))
    if category is None and namespace == CATEGORY:
        category = wiki.category_for_title(bare_name)
    if category is None:
        return None
    return Category(
        title=wiki.category_title(category),
        parents=_sorted(wiki.category_title, row(wiki.parents, category)),
        subcategories=_sorted(wiki.category_title, row(wiki.subcategories, category)),
        articles=_most_linked(wiki, wiki.members, category, limit),
        article_count=len(row(wiki.members, category)),
    )


def _sorted(title: Callable[[int], str], numbers: Iterable[int]) -> list[str]:
    return sorted(map(title, numbers))


def _most_linked(wiki: Wiki, matrix: csr_array, number: int, limit: int | None) -> list[str]:
    pages = row(matrix, number)
    by_inlinks = np.argsort(-row_lengths(wiki.inlinks, pages), kind="stable")
    return _sorted(wiki.title, pages[by_inlinks[:limit]])

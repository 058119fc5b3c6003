"""A small wiki described in JSON: the sample graph, and what is fetched for one entity.

    {"articles": [{"title": "", "abstract": "", "categories": [], "links": [], "redirects": [],
                   "infobox": []}],
     "category_parents": {"Child": ["Parent"]},
     "disambiguations": {"Name": ["Title"]}}

Everything but an article's title is optional. An article may also have the flags
`is_disambiguation` and `partial`.
"""

from pathlib import Path
from typing import Any

from wikidata_index.build import build_snapshot
from wikidata_index.progress import silent
from wikidata_index.snapshot import Wiki
from wikidata_index.staging import Page, Staging
from wikidata_index.titles import spaced

type Graph = dict[str, Any]


def read_graph(graph: Graph, staging: Staging) -> None:
    def titles(names: list[str]) -> list[str]:
        return [spaced(name) for name in names]

    staging.add_pages(
        Page(
            spaced(article["title"]),
            redirects=titles(article.get("redirects", [])),
            categories=titles(article.get("categories", [])),
            links=titles(article.get("links", [])),
            abstract=article.get("abstract", ""),
            infobox=article.get("infobox", []),
            is_disambiguation=article.get("is_disambiguation", False),
            is_partial=article.get("partial", False),
        )
        for article in graph.get("articles", [])
    )
    # A name that is an article's, or redirects to one, keeps that meaning.
    taken = {spaced(name) for a in graph.get("articles", []) for name in _names(a)}
    for name, senses in graph.get("disambiguations", {}).items():
        title = spaced(name) + (" (disambiguation)" if spaced(name) in taken else "")
        staging.add_pages([Page(title, is_disambiguation=True, senses=titles(senses))])
    parents = graph.get("category_parents", {})
    staging.add_parents([(spaced(c), parent) for c in parents for parent in titles(parents[c])])


def _names(article: dict[str, Any]) -> list[str]:
    if article.get("partial") or article.get("is_disambiguation"):
        return []
    return [article["title"], *article.get("redirects", [])]


def wiki_from_graph(graph: Graph, folder: Path) -> Wiki:
    """A wiki with no database behind it, built in `folder`, which must not exist yet."""
    staging = Staging(folder / "staging")
    read_graph(graph, staging)
    build_snapshot(staging, folder / "snapshot", silent)
    return Wiki(folder / "snapshot", version=str(folder))

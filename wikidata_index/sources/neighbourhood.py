"""Fetches what the live Wikipedia knows of one entity. Only titles are ever sent.

The limits keep a fetch to a few hundred requests, of which Wikimedia allows 200 a minute.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from wikidata_index.errors import LoadError
from wikidata_index.progress import Progress
from wikidata_index.sources import wikitext
from wikidata_index.sources.graph import Graph
from wikidata_index.sources.mediawiki_api import Json, MediaWikiApi, merged_pages
from wikidata_index.sources.namespaces import ARTICLE, CATEGORY
from wikidata_index.titles import DISAMBIGUATION_SUFFIXES, is_maintenance

DEPTH = 2
MAX_SENSES_WITH_LINKS = 25
MAX_CATEGORIES_LISTED = 150
MAX_DESCRIBED_LINKS = 1500
# In parts of an answer, each of up to 500 titles.
_PARTS_FOR_THE_ARTICLE, _PARTS_FOR_A_SENSE, _PARTS_FOR_A_CATEGORY = 20, 1, 2

_CATEGORIES = {"clshow": "!hidden", "cllimit": "max"}
_REDIRECTS = {"rdnamespace": ARTICLE, "rdprop": "title", "rdlimit": "max"}
_MARKUP = {"rvprop": "content", "rvslots": "main"}
_IS_DISAMBIGUATION = {"ppprop": "disambiguation"}


class ArticleNotFound(LoadError):
    pass


@dataclass(frozen=True)
class Neighbourhood:
    title: str
    graph: Graph
    categories_left: int  # within reach, but past MAX_CATEGORIES_LISTED


def fetch_neighbourhood(
    api: MediaWikiApi,
    titles: Sequence[str],
    name: str,
    first_categories: Sequence[str],
    progress: Progress,
) -> Neighbourhood:
    """Around the first of `titles` that is an article, with the senses of `name`."""
    fetch = _Fetch(api)
    progress(f"Finding the article on {name}", 0)
    title = fetch.first_article(titles)
    senses = fetch.senses(name)
    fetch.describe([title, *senses], with_text=True)

    progress(f"Fetching the links of {title}", 0.05)
    links = fetch.links(title, _PARTS_FOR_THE_ARTICLE)
    fetch.describe(links[:MAX_DESCRIBED_LINKS], with_text=False)
    rivals = [sense for sense in senses if sense != title][:MAX_SENSES_WITH_LINKS]
    for done, sense in enumerate(rivals):
        progress(f"Fetching the links of {sense}", 0.3 + 0.2 * done / len(rivals))
        fetch.links(sense, _PARTS_FOR_A_SENSE)

    own = fetch.articles[title]["categories"]
    fetch.ancestors(own)
    # The categories that the analyst chose, or that bear the entity's name, are walked first.
    first = [*first_categories, *(c for c in own if name.lower() in c.lower() or c == title)]
    left = fetch.descendants([first, own], progress)
    graph = {
        "articles": list(fetch.articles.values()),
        "category_parents": fetch.parents,
        "disambiguations": fetch.disambiguations,
    }
    return Neighbourhood(title, graph, left)


class _Fetch:
    def __init__(self, api: MediaWikiApi) -> None:
        self.api = api
        self.namespaces = api.namespaces()
        self.articles: dict[str, Json] = {}
        self.parents: dict[str, list[str]] = {}
        self.disambiguations: dict[str, list[str]] = {}

    def first_article(self, titles: Sequence[str]) -> str:
        pages = self.api.pages(titles, prop="pageprops", **_IS_DISAMBIGUATION)
        for page in (pages[title] for title in titles if title in pages):
            if page["ns"] == ARTICLE and "pageprops" not in page:
                return page["title"]
        cause = "has several meanings" if pages else "is not an article"
        raise ArticleNotFound(
            f"“{titles[0]}” {cause} on Wikipedia. Give the entity its article's exact title."
        )

    def senses(self, name: str) -> list[str]:
        """Senses with a qualifier come first: they are the name's closest rivals."""
        titles = [name, *(name + suffix for suffix in DISAMBIGUATION_SUFFIXES)]
        pages = self.api.pages(titles, prop="pageprops|revisions", **_IS_DISAMBIGUATION, **_MARKUP)
        senses = []
        for page in pages.values():
            if "pageprops" not in page:
                senses.append(page["title"])
            elif page["title"] not in self.disambiguations:
                text = wikitext.without_comments(_markup(page))
                listed = self.api.pages(wikitext.listed_senses(text, self.namespaces))
                found = [sense["title"] for sense in listed.values()]
                self.disambiguations[page["title"]] = found
                senses += sorted(found, key=lambda title: not title.startswith(f"{name} ("))
        return list(dict.fromkeys(senses))

    def describe(self, titles: Iterable[str], with_text: bool) -> None:
        wanted = {"prop": "categories|redirects|pageprops", **_CATEGORIES, **_REDIRECTS}
        if with_text:
            wanted |= {"prop": f"{wanted['prop']}|revisions", "rvsection": 0, **_MARKUP}
        for page in self.api.pages(titles, **wanted, **_IS_DISAMBIGUATION).values():
            article = self._article(page["title"])
            article["partial"] = False
            article["is_disambiguation"] = "pageprops" in page
            article["categories"] = self._category_names(page.get("categories", []))
            article["redirects"] = [redirect["title"] for redirect in page.get("redirects", [])]
            if with_text:
                lead = wikitext.read_article(page["title"], _markup(page), self.namespaces)
                article |= {"abstract": lead.abstract, "infobox": lead.infobox}

    def links(self, title: str, parts: int) -> list[str]:
        """Notes the links in both directions, and returns the outgoing ones."""
        outgoing = self.api.query(
            titles=title, generator="links", gplnamespace=ARTICLE, gpllimit="max", redirects=1
        )
        pages = merged_pages(islice(outgoing, parts)).values()
        links = [page["title"] for page in pages if page["ns"] == ARTICLE]
        self._article(title)["links"] += links
        for link in links:
            self._article(link)

        incoming = self.api.query(
            list="backlinks", bltitle=title, blnamespace=ARTICLE, blredirect=1, bllimit="max"
        )
        for answer in islice(incoming, parts):
            for link in answer.get("backlinks", []):
                for source in link.get("redirlinks", []) if link.get("redirect") else [link]:
                    if not source.get("redirect"):
                        self._article(source["title"])["links"].append(title)
        return links

    def ancestors(self, categories: list[str]) -> None:
        for _ in range(DEPTH):
            titles = (f"Category:{name}" for name in categories if name not in self.parents)
            categories = []
            for page in self.api.pages(titles, prop="categories", **_CATEGORIES).values():
                parents = self._category_names(page.get("categories", []))
                self.parents[self.namespaces.split(page["title"])[1]] = parents
                categories += parents

    def descendants(self, groups_of_roots: list[list[str]], progress: Progress) -> int:
        """Lists categories down to DEPTH, breadth first. Returns how many it had to leave."""
        depths: dict[str, int] = {}
        subcategories: dict[str, list[str]] = {}
        for roots in groups_of_roots:
            waiting = deque((root, 0) for root in roots)
            while waiting:
                category, depth = waiting.popleft()
                if depth >= depths.get(category, DEPTH + 1):
                    continue
                depths[category] = depth
                if category not in subcategories and len(subcategories) < MAX_CATEGORIES_LISTED:
                    share = 0.5 + 0.5 * len(subcategories) / MAX_CATEGORIES_LISTED
                    progress(f"Fetching the category {category}", share)
                    subcategories[category] = self._list(category)
                waiting += [(child, depth + 1) for child in subcategories.get(category, [])]
        return len(depths) - len(subcategories)

    def _list(self, category: str) -> list[str]:
        """Notes a category's members, and returns its subcategories."""
        answers = self.api.query(
            generator="categorymembers",
            gcmtitle=f"Category:{category}",
            gcmnamespace=f"{ARTICLE}|{CATEGORY}",
            gcmlimit="max",
            prop="info|categoryinfo",
        )
        members = merged_pages(islice(answers, _PARTS_FOR_A_CATEGORY)).values()
        for page in members:
            if page["ns"] == ARTICLE and not page.get("redirect"):
                self._article(page["title"])["categories"].append(category)
        visible = [page for page in members if not page.get("categoryinfo", {}).get("hidden")]
        children = self._category_names(page for page in visible if page["ns"] == CATEGORY)
        for child in children:
            self.parents.setdefault(child, []).append(category)
        return children

    def _article(self, title: str) -> Json:
        blank = {"title": title, "partial": True, "categories": [], "links": []}
        return self.articles.setdefault(title, blank)

    def _category_names(self, pages: Iterable[Json]) -> list[str]:
        names = (self.namespaces.split(page["title"])[1] for page in pages)
        return [name for name in names if not is_maintenance(name)]


def _markup(page: Json) -> str:
    return "".join(r["slots"]["main"].get("content", "") for r in page.get("revisions", [])[:1])

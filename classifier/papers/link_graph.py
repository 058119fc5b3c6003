"""Link overlap between an entity's senses and a post's context phrases (2013, Table 1)."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from classifier.papers.caching import cached_on_index
from classifier.papers.chunking import context_phrases
from classifier.papers.phrase_counts import count_phrases, ones, rows_by, rows_by_wiki
from classifier.papers.senses import entity_senses, in_related
from classifier.posts import EntityProfile, Post
from classifier.wikipedia import Wiki, Wikipedia

LINK_MEASURES = (
    *(
        f"{scale}shared {links}{duplicates}"
        for links in ("inlinks", "outlinks", "links")
        for duplicates in (", with duplicates", "")
        for scale in ("", "normalised ")
    ),
    "ratio of shared inlinks to shared outlinks",
)
GRAPH_FEATURES = (
    *LINK_MEASURES,
    *(f"the entity is the best sense by {measure}" for measure in LINK_MEASURES),
)

MAX_SENSES = 16  # of an entity or a phrase; the most linked are kept
_PHRASES_AT_ONCE = 2_000
_CACHE_BYTES, _ENTRY_BYTES = 4_000_000, 200  # for each entity; an entry's cost beside its numbers
_NORMALISED = np.array([measure.startswith("normalised") for measure in LINK_MEASURES])


def graph_features(posts: Sequence[Post], wikipedia: Wikipedia | None) -> np.ndarray:
    """Posts by `GRAPH_FEATURES`.

    A measure is averaged over the post's phrases and given for the best sense in
    ARelated; its boolean says whether that sense also beats every rival. Counts
    come as log(1 + count), and normalised ones as their square root.
    """
    features = np.zeros((len(posts), len(GRAPH_FEATURES)), np.float32)
    for wiki, rows in rows_by_wiki((post.language for post in posts), wikipedia):
        for entity, positions in rows_by(posts[row].entity for row in rows).items():
            graph = entity_graph(wiki, entity)
            if graph.related.any():
                own_rows = [rows[position] for position in positions]
                features[own_rows] = graph.features([posts[row].text for row in own_rows])
    return features


class EntityGraph:
    """An entity's senses with their links, and the measures of the phrases seen so far."""

    def __init__(self, entity: EntityProfile, wiki: Wiki) -> None:
        self._wiki = wiki
        self._name = entity.name.lower()
        senses = entity_senses(entity, wiki)
        self.senses = list(dict.fromkeys(senses[:1] + _most_linked(wiki, senses)))[:MAX_SENSES]
        self.related = in_related(entity, wiki, self.senses)
        self._links = [_SenseLinks(links) for links in _links(wiki, self.senses)]
        self._nothing = np.zeros(len(self.senses) * len(LINK_MEASURES), np.float32)
        self._known: dict[str, np.ndarray] = {}

    def features(self, texts: Sequence[str]) -> np.ndarray:
        averages = self.averages(texts)
        own = averages[:, self.related].max(axis=1, initial=0)
        rival = averages[:, ~self.related].max(axis=1, initial=0)
        return np.hstack([np.where(_NORMALISED, np.sqrt(own), np.log1p(own)), own > rival])

    def averages(self, texts: Sequence[str]) -> np.ndarray:
        """Texts by senses by `LINK_MEASURES`."""
        matched = count_phrases(texts, self._wiki, context_phrases)
        present = ones(matched.counts)
        # The name stands for every sense at once, so it would only favour the largest.
        if self._name in matched.phrases:
            present.data[present.indices == matched.phrases.index(self._name)] = 0
        totals = present @ self._measures(matched.phrases)
        averages = totals / np.maximum(present.sum(axis=1), 1)[:, None]
        return averages.reshape(len(texts), len(self.senses), len(LINK_MEASURES))

    def _measures(self, phrases: list[str]) -> np.ndarray:
        if len(self._known) * (self._nothing.nbytes + _ENTRY_BYTES) > _CACHE_BYTES:
            self._known = {}
        known = self._known
        new = [phrase for phrase in phrases if phrase not in known]
        for start in range(0, len(new), _PHRASES_AT_ONCE):
            some = new[start : start + _PHRASES_AT_ONCE]
            measures = self._measure(some)
            overlapping = np.flatnonzero(measures.any(axis=1))
            found = dict.fromkeys(some, self._nothing)
            found.update(zip([some[at] for at in overlapping], measures[overlapping], strict=True))
            known.update(found)
        rows = np.array([known[phrase] for phrase in phrases], np.float32)
        return rows.reshape(len(phrases), len(self._nothing))

    def _measure(self, phrases: list[str]) -> np.ndarray:
        meanings = [phrase_senses(self._wiki, phrase) for phrase in phrases]
        pages = [page for senses in meanings for page in senses]
        starts = np.cumsum([0, *map(len, meanings)])
        measures = []
        for own, links in zip(self._links, _links(self._wiki, pages), strict=True):
            # Joins the rows of each phrase's senses into one.
            pooled = csr_array(
                (links.data, links.indices, links.indptr[starts]),
                shape=(len(phrases), links.shape[1]),
            )
            pooled.sum_duplicates()
            measures += own.overlaps(pooled)
        shared_in, shared_out = measures[2], measures[6]
        measures.append(shared_in / (shared_out + 1))
        return np.stack(measures, axis=2).reshape(len(phrases), -1).astype(np.float32)


class _SenseLinks:
    """One kind of link for every sense, over only the articles that any of them has."""

    def __init__(self, links: csr_array) -> None:
        self._articles, columns = np.unique(links.indices, return_inverse=True)
        self._sizes = np.diff(links.indptr)
        shape = (links.shape[0], len(self._articles))
        self._senses = csr_array(csr_array((links.data, columns, links.indptr), shape=shape).T)

    def overlaps(self, pooled: csr_array) -> list[np.ndarray]:
        """Intersection and normalised intersection, with duplicates and then without."""
        shared = pooled[:, self._articles]
        overlaps = []
        for links, sizes in ((shared, pooled.sum(axis=1)), (ones(shared), np.diff(pooled.indptr))):
            intersection = (links @ self._senses).toarray()
            overlaps += [intersection, intersection / np.maximum(sizes[:, None] + self._sizes, 1)]
        return overlaps


@cached_on_index(128)
def entity_graph(wiki: Wiki, entity: EntityProfile) -> EntityGraph:
    return EntityGraph(entity, wiki)


@cached_on_index(100_000)
def phrase_senses(wiki: Wiki, phrase: str) -> tuple[int, ...]:
    page = wiki.page_for_phrase(phrase)
    senses = wiki.senses(phrase)
    return tuple(_most_linked(wiki, senses if page is None or page in senses else [page, *senses]))


def _most_linked(wiki: Wiki, pages: list[int]) -> list[int]:
    """Leaves out pages with no links, whose every measure is 0."""
    into, out = wiki.inlinks.indptr, wiki.outlinks.indptr
    sizes = {page: into[page + 1] - into[page] + out[page + 1] - out[page] for page in pages}
    return sorted((page for page in pages if sizes[page]), key=lambda p: -sizes[p])[:MAX_SENSES]


def _links(wiki: Wiki, pages: list[int]) -> tuple[csr_array, csr_array, csr_array]:
    """The pages' inlinks, outlinks and both."""
    rows = np.array(pages, np.int64)
    inlinks, outlinks = ones(wiki.inlinks[rows]), ones(wiki.outlinks[rows])
    return inlinks, outlinks, ones(inlinks + outlinks)

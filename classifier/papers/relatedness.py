"""Relatedness of posts to category taxonomies (2017, Eq. 1 to 9), as sparse products."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from classifier.papers.phrase_counts import (
    PhraseCounts,
    count_phrases,
    ones,
    rows_by_wiki,
    selector,
    with_values,
)
from classifier.papers.stand_ins import categorised_phrases
from classifier.papers.taxonomy import depth_weights, path_to_root
from classifier.posts import Post
from classifier.wikipedia import Wiki, Wikipedia

MEASURES = ("depth significance", "category significance", "relatedness")


@dataclass(frozen=True, slots=True)
class PhraseScore:
    """One phrase against one taxonomy."""

    phrase: str
    page: int
    category: str
    path: list[str]  # from a category of the phrase's article up to `category`
    depth_significance: float  # Eq. 1
    category_significance: float  # Eq. 2
    phrase_significance: float  # Eq. 3

    @property
    def relatedness(self) -> float:  # Eq. 5
        return self.depth_significance * self.category_significance * self.phrase_significance


def relatedness_features(
    posts: Sequence[Post], categories: Sequence[str], wikipedia: Wikipedia | None
) -> csr_array:
    """Posts by features: Eq. 6, 7 and 9 for the first category, then the second, and so on."""
    features = csr_array((len(posts), len(MEASURES) * len(categories)), dtype=np.float32)
    if not categories:
        return features
    interleaved = np.arange(features.shape[1]).reshape(len(MEASURES), -1).T.ravel()
    for wiki, rows in rows_by_wiki((post.language for post in posts), wikipedia):
        matched = count_phrases((posts[row].text for row in rows), wiki, categorised_phrases)
        depth, category = _significances(wiki, matched.pages(wiki), categories)
        present = ones(matched.counts)
        sums = [
            present @ depth,
            present @ category,
            _phrase_significance(matched) @ depth.multiply(category),
        ]
        in_place = csr_array(selector(rows, len(posts)).T)
        features = features + in_place @ hstack(sums, format="csr")[:, interleaved]
    features.sort_indices()
    return features


def phrase_scores(text: str, categories: Sequence[str], wiki: Wiki) -> list[PhraseScore]:
    """The terms that `relatedness_features` adds up for one post, strongest first."""
    matched = count_phrases([text], wiki, categorised_phrases)
    if not categories or not matched.phrases:
        return []
    pages = matched.pages(wiki).tolist()
    depth, category = _significances(wiki, np.array(pages), categories)
    significance = _phrase_significance(matched).toarray()[0]
    scores = [
        PhraseScore(
            matched.phrases[row],
            pages[row],
            categories[column],
            path_to_root(wiki, pages[row], categories[column]),
            float(depth[row, column]),
            float(category[row, column]),
            float(significance[row]),
        )
        for row, column in zip(*depth.nonzero(), strict=True)
    ]
    return sorted(scores, key=lambda score: (-score.relatedness, score.category))


def _significances(
    wiki: Wiki, pages: np.ndarray, roots: Sequence[str]
) -> tuple[csr_array, csr_array]:
    """Eq. 1 and Eq. 2, each as pages by taxonomies."""
    weights = depth_weights(wiki, tuple(roots))
    memberships = ones(wiki.memberships[pages])
    shared = memberships @ ones(weights)
    # Every category of a matched page is in WC, so the denominator is their count.
    totals = np.repeat(np.diff(memberships.indptr), np.diff(shared.indptr))
    category = (shared.data / totals * np.log1p(shared.data)).astype(np.float32)
    return memberships @ weights, with_values(shared, category)


def _phrase_significance(matched: PhraseCounts) -> csr_array:
    """Eq. 3 and 4, as posts by phrases."""
    words = np.array([phrase.count(" ") + 1 for phrase in matched.phrases], np.float32)
    counts = matched.counts
    return with_values(counts, np.log1p(words)[counts.indices] * np.log1p(counts.data))

"""Which categories dominate each dimension (2017, Eq. 10 to 13)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr

from classifier.papers.phrase_counts import count_phrases, ones, rows_by_wiki, selector
from classifier.papers.stand_ins import categorised_phrases
from classifier.posts import Example
from classifier.tasks import DIMENSIONS, Task
from classifier.wikipedia import Wiki, Wikipedia

# The forests have nothing else to read, and do better with more.
PER_DIMENSION, FOREST_PER_DIMENSION = 200, 600
# Added to a category's votes in every dimension. Without it a category seen once has
# entropy 0 and an infinite score.
SMOOTHING = 0.5


@dataclass(frozen=True, slots=True)
class CategoryChoices:
    """The analyst's say: titles that are always dominant, and titles that never are."""

    pinned: frozenset[str] = frozenset()
    banned: frozenset[str] = frozenset()


NO_CHOICES = CategoryChoices()


def associativity(votes: np.ndarray) -> np.ndarray:
    """Eq. 10, for votes as dimensions by categories."""
    return votes / np.maximum(votes.sum(axis=1, keepdims=True), 1)


def content_entropy(votes: np.ndarray) -> np.ndarray:
    """Eq. 11 and 12 on smoothed votes, one value for each category."""
    smoothed = votes + SMOOTHING
    return entr(smoothed / smoothed.sum(axis=0)).sum(axis=0)


def relative_associativity(votes: np.ndarray) -> np.ndarray:
    """Eq. 13."""
    return associativity(votes) / content_entropy(votes)


def with_dimension(examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if example.labels.get(Task.DIMENSION) in DIMENSIONS]


def dominant_categories(
    examples: Sequence[Example],
    wikipedia: Wikipedia | None,
    choices: CategoryChoices = NO_CHOICES,
    *,
    relative: bool = True,
    per_dimension: int = PER_DIMENSION,
) -> list[str]:
    """The top categories of every dimension, and the pinned ones, in alphabetical order."""
    examples = with_dimension(examples)
    chosen = set(choices.pinned)
    for wiki, rows in rows_by_wiki((example.post.language for example in examples), wikipedia):
        titles, votes = _votes([examples[row] for row in rows], wiki)
        allowed = np.array([title not in choices.banned for title in titles], bool)
        for scores in (relative_associativity if relative else associativity)(votes):
            ranked = np.argsort(-scores, kind="stable")
            ranked = ranked[(scores[ranked] > 0) & allowed[ranked]]
            chosen.update(titles[column] for column in ranked[:per_dimension])
    return sorted(chosen - choices.banned)


def _votes(examples: Sequence[Example], wiki: Wiki) -> tuple[list[str], np.ndarray]:
    """Each occurrence of a phrase votes for every category of its article."""
    matched = count_phrases((example.post.text for example in examples), wiki, categorised_phrases)
    dimensions = [DIMENSIONS.index(example.labels[Task.DIMENSION]) for example in examples]
    titles, memberships = titled_memberships(wiki, matched.pages(wiki))
    votes = selector(dimensions, len(DIMENSIONS)).T @ matched.counts @ memberships
    return titles, votes.toarray().astype(np.float64)


def titled_memberships(wiki: Wiki, pages: np.ndarray) -> tuple[list[str], csr_array]:
    """The pages' categories, in order of title so that ties fall the same way after a reload."""
    memberships = ones(wiki.memberships[pages])
    seen = {wiki.category_title(number): number for number in set(memberships.indices.tolist())}
    titles = sorted(seen)
    return titles, memberships[:, np.array([seen[title] for title in titles], np.int64)]

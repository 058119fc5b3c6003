"""Adds a chunk of texts to the stories so far, at a cost that does not depend on their number."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from classifier.stories.sketches import Background, Sketches

# Chosen on RepLab's training set; see benchmarks/stories.py.
SIMILAR_ENOUGH = 0.25
TIME_PENALTY = 0.75
# A muted story must catch its subject whenever that returns, but hiding a post wrongly is worse.
MUTED_PENALTY = 0.2
CHUNK_POSTS = 1500
# Beyond this a story keeps its identity: people have seen it, and it is costly to move.
SETTLED_TEXTS = 100


class Standing(IntEnum):
    """Two groups may join only if their standings add up to less than `_TOO_FIRM`."""

    NEW = 0  # texts that have no story yet
    LOOSE = 1  # a small story, which may still turn out to be part of another
    SETTLED = 3
    MUTED = 4  # takes only new texts, so that no story that was in sight disappears


_TOO_FIRM = 5


class Known(NamedTuple):
    """A story so far."""

    sketch: bytes
    texts: int  # distinct ones
    is_kept: bool = False  # never becomes part of another
    muted: bool = False


def agglomerate(
    products: np.ndarray, times: np.ndarray, weights: np.ndarray, standings: np.ndarray
) -> np.ndarray:
    """Joins the two groups whose means are most alike, until none are alike enough.

    `products` holds the rows' dot products, and is overwritten. For each row, the result names
    the row that leads its group: the one with the firmest standing, and then the heaviest.
    """
    size = len(weights)
    leaders, weights, times = np.arange(size), weights.astype(float), times.copy()
    scales = np.maximum(products.diagonal(), 1e-9) ** -0.5  # 0 once a row has joined another
    allowed = {standing: standings + standing < _TOO_FIRM for standing in Standing}
    muted = standings == Standing.MUTED
    # Never below a row's best match among older groups, so the largest is the next to check.
    best = np.full(size, np.inf)

    while size and best[row := int(best.argmax())] >= SIMILAR_ENOUGH:
        cosines = products[row] * scales * scales[row] * allowed[standings[row]]
        cosines[row] = 0
        near = np.flatnonzero(cosines >= SIMILAR_ENOUGH)
        if not len(near):
            best[row] = 0
            continue
        penalties = TIME_PENALTY * _apart(times, weights, row, near)
        penalties[muted[near] | muted[row]] = MUTED_PENALTY
        likeness = cosines[near] * (1 - penalties)
        if likeness.max() < best[row]:
            best[row] = likeness.max()
            continue
        pair = (row, int(near[likeness.argmax()]))
        keep, drop = sorted(pair, key=lambda at: (-standings[at], -weights[at], at))
        share = float(weights[drop] / (weights[keep] + weights[drop]))
        mean = (1 - share) * products[keep] + share * products[drop]
        mean[keep] = (1 - share) * mean[keep] + share * mean[drop]
        products[keep] = products[:, keep] = mean
        times[keep] += share * (times[drop] - times[keep])
        weights[keep] += weights[drop]
        scales[keep], scales[drop] = max(mean[keep], 1e-9) ** -0.5, 0
        best[keep], best[drop] = np.inf, -np.inf
        leaders[leaders == drop] = keep
    return leaders


def _apart(times: np.ndarray, weights: np.ndarray, row: int, others: np.ndarray) -> np.ndarray:
    """From 0 to 1: how surely the groups ran at different times.

    It keeps a day's news from sinking into a broad subject that is always there. Each group is
    taken as a bell curve at least a day wide, and their overlap is Bhattacharyya's.
    """
    (middle, square), (middles, squares) = times[row], times[others].T
    own, theirs = square - middle**2 + 1, squares - middles**2 + 1
    both = own + theirs
    overlap = np.sqrt(2 * np.sqrt(own * theirs) / both) * np.exp(
        (middles - middle) ** 2 / -4 / both
    )
    evidence = np.minimum(weights[others], weights[row])
    return (1 - overlap) * evidence / (evidence + 2)


@dataclass(frozen=True)
class Group:
    """A story after a chunk. Its rows count the known stories first, and then the new texts."""

    leader: int
    rows: list[int]
    texts: int
    sketch: bytes


def regroup(known: Sequence[Known], texts: Sketches, background: Background) -> list[Group]:
    """The stories that are new or have grown. `background` learns from the texts."""
    background.learn(texts)
    sketches = Sketches.unpack([story.sketch for story in known]) + texts
    weights = np.array([*(story.texts for story in known), *[1] * len(texts)])
    standings = np.array([*map(_standing, known), *[Standing.NEW] * len(texts)])
    products = background.products(sketches, sketches)
    leaders = agglomerate(products, sketches.times, weights, standings)

    heads, groups = np.unique(leaders, return_inverse=True)
    means = sketches.means(groups, weights)
    members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    return [
        Group(int(leader), rows.tolist(), int(weights[rows].sum()), means.pack(number))
        for number, (leader, rows) in enumerate(zip(heads, members, strict=True))
        if len(rows) > 1 or leader >= len(known)
    ]


def _standing(story: Known) -> Standing:
    if story.muted:
        return Standing.MUTED
    return Standing.SETTLED if story.is_kept or story.texts > SETTLED_TEXTS else Standing.LOOSE

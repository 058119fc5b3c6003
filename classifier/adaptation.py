"""Learns from labels how to correct the starter: for everyone, each domain and each entity."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from classifier.features import EVERYONE, Block, Features
from classifier.heads import Weights, narrowed
from classifier.solver import fit_coefficients
from classifier.tasks import Task

# How far each block's weights may stray from zero (the prior's standard deviation), in each
# kind of scope. Chosen on held-out parts of the training sets.
SPREADS: dict[Task, dict[str, dict[str, float]]] = {
    Task.RELEVANCE: {
        "entity": {
            "bias": 0.3,
            "meaning": 2.5,
            "sense": 2,
            "words": 3,
            "phrase": 1.8,
            "sources": 0.8,
            "signs": 1,
            "graph": 0.2,
        },
    },
    Task.DIMENSION: {
        EVERYONE: {"bias": 0.2, "meaning": 0.7, "words": 1.5, "sources": 0.4, "categories": 0.3},
        "domain": {"bias": 0.2, "meaning": 0.4},
        "entity": {"bias": 0.2, "meaning": 0.5, "words": 1.5},
    },
    Task.POLARITY: {
        EVERYONE: {"bias": 0.2, "meaning": 0.3, "words": 0.4, "sources": 0.15},
        "domain": {"bias": 0.2, "meaning": 0.15},
        "entity": {"bias": 0.2, "meaning": 1, "words": 2.4},
    },
}
# Rare classes weigh (1 / their share) to this power: they are what an analyst is looking for.
BALANCE = {Task.RELEVANCE: 1.0, Task.DIMENSION: 0.0, Task.POLARITY: 0.6}
SHARE_SPREAD = 0.3
# Sparse weights below this share of their spread change nothing, and are most of the bytes.
NEGLIGIBLE = 0.004


@dataclass(frozen=True)
class Lessons:
    """For one task, a row for every post. Posts of weight zero play no part."""

    offsets: np.ndarray  # the starter's scores
    targets: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class _Part:
    scope: str
    block: str
    spread: float
    rows: np.ndarray  # among the posts that play a part
    matrix: Block
    columns: np.ndarray | None


def adapt(
    task: Task, features: Features, lessons: Lessons, spreads: Mapping[str, Mapping[str, float]]
) -> list[Weights]:
    used = lessons.weights > 0
    if not used.any():
        return []
    places = np.cumsum(used) - 1
    parts = []
    for scope, rows in features.scope_rows.items():
        rows = rows[used[rows]]
        for block, spread in spreads.get(scope.partition(":")[0], {}).items():
            matrix, columns = features[block][rows], None
            if not isinstance(matrix, np.ndarray):
                columns = np.flatnonzero(np.bincount(matrix.indices)).astype(np.int32)
                matrix = narrowed(matrix, columns)
            if matrix.size and (columns is not None or matrix.any()):
                parts.append(_Part(scope, block, spread, places[rows], matrix, columns))
    transposed = [part.matrix.T for part in parts]

    def kernel(values: np.ndarray) -> np.ndarray:
        products = np.zeros_like(values)
        for part, turned in zip(parts, transposed, strict=True):
            products[part.rows] += part.spread**2 * (part.matrix @ (turned @ values[part.rows]))
        return products

    coefficients = fit_coefficients(
        kernel, lessons.offsets[used], lessons.targets[used], lessons.weights[used]
    )
    learnt = []
    for part, turned in zip(parts, transposed, strict=True):
        values, columns = part.spread**2 * (turned @ coefficients[part.rows]), part.columns
        if columns is not None:
            kept = np.abs(values).max(axis=1) > NEGLIGIBLE * part.spread
            values, columns = values[kept], columns[kept]
        if values.size:
            learnt.append(Weights(task, part.scope, part.block, values, columns))
    return learnt


def share_of(shift: np.ndarray, lessons: Lessons) -> float:
    """How much of `shift`, from none to all, to add to the starter's scores."""
    used = lessons.weights > 0
    offsets, shift = lessons.offsets[used], shift[used]
    targets = lessons.weights[used, None] * lessons.targets[used]

    def loss(share: float) -> float:
        fit = np.sum(targets * log_softmax(offsets + share * shift, axis=1), dtype=float)
        return (share / SHARE_SPREAD) ** 2 / 2 - fit

    return float(min(np.linspace(0, 1, 21), key=loss))


def class_weights(task: Task, labels: np.ndarray) -> np.ndarray:
    """A weight for each label, with a mean of one."""
    weights = (np.bincount(labels)[labels] + 2.0) ** -BALANCE[task]
    return weights / weights.mean()

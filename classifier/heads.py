"""Linear heads. A post's scores are the sum of the weights of every scope that it is in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from classifier.encoder import STARTER_DIR
from classifier.features import EVERYONE, Block, Features
from classifier.packing import unpack
from classifier.tasks import CLASSES, Task

HEADS_FILE = "heads.safetensors"
# The scope of the weights that turn the starter's polarity into that of an analyst who calls a
# plain mention positive. No post is in it: a model takes as much of them as its labels call for.
LENIENT = "lenient"


@dataclass(frozen=True)
class Weights:
    """One block's weights, for one task and one scope."""

    task: Task
    scope: str
    block: str
    values: np.ndarray  # features by classes
    columns: np.ndarray | None = None  # the features that `values` is for; None for all

    def apply(self, features: Block) -> np.ndarray:
        if self.columns is None:
            return features @ self.values
        return narrowed(features, self.columns) @ self.values

    def of(self, columns: np.ndarray) -> np.ndarray:
        """The weights of these features, by classes."""
        count = len(columns)
        width = max(columns.max(initial=0), 0 if self.columns is None else self.columns.max()) + 1
        width = len(self.values) if self.columns is None else width
        picker = (np.ones(count, np.float32), columns, np.arange(count + 1))
        return self.apply(csr_array(picker, (count, width)))


def narrowed(matrix: csr_array, columns: np.ndarray) -> csr_array:
    """`matrix[:, columns]`, several times faster: other columns' entries become zeros."""
    places = np.zeros(matrix.shape[1], np.int32)
    places[columns] = np.arange(1, len(columns) + 1)
    found = places.take(matrix.indices)
    entries = matrix.data * (found > 0), np.maximum(found - 1, 0), matrix.indptr
    return csr_array(entries, (matrix.shape[0], len(columns)))


def scores(weights: Sequence[Weights], features: Features) -> dict[Task, np.ndarray]:
    count = len(features.posts)
    totals = {task: np.zeros((count, len(CLASSES[task])), np.float32) for task in Task}
    parts: dict[tuple[str, str], Block] = {}
    for part, rows in applicable(weights, features):
        key = part.scope, part.block
        if key not in parts:
            block = features[part.block]
            parts[key] = block if len(rows) == count else block[rows]
        totals[part.task][rows] += part.apply(parts[key])
    return totals


def applicable(
    weights: Sequence[Weights], features: Features
) -> Iterator[tuple[Weights, np.ndarray]]:
    for part in weights:
        if part.scope in features.scope_rows:
            yield part, features.scope_rows[part.scope]


def weights_state(weights: Sequence[Weights]) -> tuple[list[list[str]], dict[str, np.ndarray]]:
    arrays = {}
    for number, part in enumerate(weights):
        large = part.values.size > 10_000
        arrays[f"values.{number}"] = part.values.astype(np.float16) if large else part.values
        if part.columns is not None:
            arrays[f"columns.{number}"] = part.columns
    return [[part.task, part.scope, part.block] for part in weights], arrays


def load_weights(names: Sequence[Sequence[str]], arrays: Mapping[str, np.ndarray]) -> list[Weights]:
    return [
        Weights(
            Task(task),
            scope,
            block,
            arrays[f"values.{number}"].astype(np.float32),
            arrays.get(f"columns.{number}"),
        )
        for number, (task, scope, block) in enumerate(names)
    ]


@dataclass(frozen=True)
class Starter:
    weights: list[Weights]
    rarity: np.ndarray  # of each bucket of n-grams
    about: dict[str, Any]

    def lenient(self, share: float) -> list[Weights]:
        parts = (part for part in self.weights if part.scope == LENIENT and share)
        return [replace(part, scope=EVERYONE, values=share * part.values) for part in parts]


@cache
def starter() -> Starter:
    about, arrays = unpack((STARTER_DIR / HEADS_FILE).read_bytes())
    weights = load_weights(about.pop("weights"), arrays)
    return Starter(weights, arrays["rarity"].astype(np.float32), about)

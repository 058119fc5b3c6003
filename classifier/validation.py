"""Scores a way of training by cross-validation on the labels."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from classifier.encoder import unit_vectors
from classifier.evaluation.metrics import class_scores, classification_scores, confusion
from classifier.posts import Example
from classifier.tasks import CLASSES, Task
from classifier.training import DEFAULTS, NO_BACKGROUND, Background, Settings, train
from classifier.wikipedia import Wikipedia

NEAR_DUPLICATE = 0.92
# Beyond this the figures hardly sharpen, and the wait grows.
MAX_EXAMPLES = 6000


class ClassScores(TypedDict):
    name: str
    labels: int
    precision: float
    recall: float
    f1: float


class TaskScores(TypedDict):
    labels: int
    accuracy: float
    macro_f1: float
    classes: list[ClassScores]
    confusion: list[list[int]]  # a row for each true class, a column for each predicted one


def cross_validate(
    examples: Sequence[Example],
    embeddings: np.ndarray,
    wikipedia: Wikipedia | None = None,
    settings: Settings = DEFAULTS,
    background: Background = NO_BACKGROUND,
    folds: int = 3,
) -> dict[Task, TaskScores]:
    """Plain JSON values, for the tasks that have labels; none if all posts are near-duplicates.

    Each fold chooses its own categories and fits its own methods. Of more than `MAX_EXAMPLES`
    examples, a random sample is used.
    """
    random = np.random.default_rng(0)
    sample = random.permutation(len(examples))[:MAX_EXAMPLES]
    examples, embeddings = [examples[row] for row in sample.tolist()], embeddings[sample]
    fold_of = duplicate_groups(embeddings) % folds
    if not fold_of.any():
        return {}
    verdicts: dict[Task, list[tuple[str, str]]] = {}
    for fold in np.unique(fold_of):
        fit, scored = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        model = train(
            [examples[row] for row in fit], embeddings[fit], wikipedia, settings, background
        )
        chances = model.predict(
            [examples[row].post for row in scored], embeddings[scored], wikipedia
        )
        for place, row in enumerate(scored):
            for task, label in examples[row].labels.items():
                answer = CLASSES[task][chances[task][place].argmax()]
                verdicts.setdefault(task, []).append((label, answer))
    return {task: task_scores(task, verdicts[task]) for task in Task if task in verdicts}


def task_scores(task: Task, verdicts: Sequence[tuple[str, str]]) -> TaskScores:
    """`verdicts` are pairs of the true class and the predicted one."""
    gold, predicted = [pair[0] for pair in verdicts], [pair[1] for pair in verdicts]
    matrix = confusion(gold, predicted, CLASSES[task])
    overall = classification_scores(matrix)
    columns = (scores.tolist() for scores in (matrix.sum(axis=1), *class_scores(matrix)))
    return {
        "labels": len(verdicts),
        "accuracy": overall["accuracy"],
        "macro_f1": overall["macro_f1"],
        "classes": [
            {"name": name, "labels": labels, "precision": precision, "recall": recall, "f1": f1}
            for name, labels, precision, recall, f1 in zip(CLASSES[task], *columns, strict=True)
        ],
        "confusion": matrix.tolist(),
    }


def duplicate_groups(embeddings: np.ndarray, block: int = 500) -> np.ndarray:
    """A number for each post, shared by posts that a chain of near-duplicates joins."""
    if not len(embeddings):
        return np.empty(0, np.int64)
    distinct, places = np.unique(embeddings, axis=0, return_inverse=True)
    vectors = unit_vectors(distinct)
    pairs = np.concatenate(
        [
            np.argwhere(vectors[start : start + block] @ vectors[start:].T > NEAR_DUPLICATE) + start
            for start in range(0, len(vectors), block)
        ]
    )
    links = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), (len(vectors), len(vectors)))
    return connected_components(links, directed=False)[1][places.ravel()]

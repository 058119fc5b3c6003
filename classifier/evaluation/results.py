"""A method's scores as plain JSON values: overall, by domain and by language, with intervals."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from classifier.evaluation.metrics import (
    bootstrap_intervals,
    classification_scores,
    confusion,
    confusions,
    reliability_scores,
    resample_posts,
)
from classifier.papers.phrase_counts import rows_by
from classifier.posts import Example
from classifier.tasks import CLASSES, DIMENSIONS, Task

# With fewer entities than this, resampling them says little, so their posts are resampled.
ENOUGH_ENTITIES = 10


class Measured(TypedDict):
    posts: int
    scores: dict[str, float]
    intervals: dict[str, tuple[float, float]]  # 95%, by bootstrap


class Result(Measured):
    task: str
    classes: int
    method: str
    by_domain: dict[str, Measured]
    by_language: dict[str, Measured]


def results(
    method: str, task: Task, examples: Sequence[Example], scores: np.ndarray
) -> list[Result]:
    """Dimensions are scored twice: on all eight classes, and on the paper's seven.

    For seven, posts with no dimension are left out and that answer is not allowed.
    """
    found = []
    for classes in (DIMENSIONS, CLASSES[task]) if task == Task.DIMENSION else (CLASSES[task],):
        rows = [row for row, each in enumerate(examples) if each.labels.get(task) in classes]
        if not rows:
            continue
        answers = scores[rows, : len(classes)].argmax(axis=1)
        pairs = [(examples[row], classes[code]) for row, code in zip(rows, answers, strict=True)]
        posts = [example.post for example, _ in pairs]
        by_domain, by_language = (
            {
                key or "unknown": _measure(task, classes, [pairs[at] for at in positions])
                for key, positions in sorted(rows_by(keys).items())
            }
            for keys in ([p.entity.domain for p in posts], [p.language for p in posts])
        )
        found.append(
            Result(
                task=task.value,
                classes=len(classes),
                method=method,
                **_measure(task, classes, pairs),
                by_domain=by_domain,
                by_language=by_language,
            )
        )
    return found


def _measure(task: Task, classes: Sequence[str], pairs: list[tuple[Example, str]]) -> Measured:
    gold = [example.labels[task] for example, _ in pairs]
    answers = [answer for _, answer in pairs]
    if task == Task.RELEVANCE:
        matrices = confusions(gold, answers, classes, [each.post.entity.name for each, _ in pairs])
        scores = reliability_scores(matrices)
        intervals = bootstrap_intervals(lambda rng: reliability_scores(_redraw(matrices, rng)))
    else:
        matrix = confusion(gold, answers, classes)
        scores = classification_scores(matrix)
        intervals = bootstrap_intervals(
            lambda rng: classification_scores(resample_posts(matrix, rng))
        )
    return {"posts": len(pairs), "scores": scores, "intervals": intervals}


def _redraw(matrices: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    if len(matrices) >= ENOUGH_ENTITIES:
        return generator.choice(matrices, len(matrices))
    return np.array([resample_posts(matrix, generator) for matrix in matrices])

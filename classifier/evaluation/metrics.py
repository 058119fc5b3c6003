"""The measures of both papers. Each works on confusion matrices, so that they bootstrap fast."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from classifier.tasks import CLASSES, Task

RESAMPLES = 1000


def confusion(gold: Sequence[str], predicted: Sequence[str], classes: Sequence[str]) -> np.ndarray:
    """Counts, with a row for each gold class and a column for each predicted one."""
    return confusions(gold, predicted, classes, [0] * len(gold)).sum(axis=0)


def confusions(
    gold: Sequence[str],
    predicted: Sequence[str],
    classes: Sequence[str],
    groups: Sequence[Hashable],
) -> np.ndarray:
    """One confusion matrix for each group."""
    codes = {name: code for code, name in enumerate(classes)}
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    matrices = np.zeros((len(numbers), len(classes), len(classes)), np.int64)
    for group, truth, answer in zip(groups, gold, predicted, strict=True):
        matrices[numbers[group], codes[truth], codes[answer]] += 1
    return matrices


def class_scores(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Precision, recall and F1 of each class; 0 where one is undefined."""
    correct = np.diagonal(matrix, axis1=-2, axis2=-1)
    precision = correct / np.maximum(matrix.sum(axis=-2), 1)
    recall = correct / np.maximum(matrix.sum(axis=-1), 1)
    return precision, recall, harmonic_mean(precision, recall)


def classification_scores(matrix: np.ndarray) -> dict[str, float]:
    """Means are over the classes that the gold has. `paper_f` is Table 4's F-measure (2017)."""
    present = matrix.sum(axis=1) > 0
    precision, recall, f1 = (
        scores[present].sum() / max(present.sum(), 1) for scores in class_scores(matrix)
    )
    return {
        "accuracy": float(np.trace(matrix) / max(matrix.sum(), 1)),
        "precision": float(precision),
        "recall": float(recall),
        "macro_f1": float(f1),
        "paper_f": float(harmonic_mean(precision, recall)),
    }


def filtering_scores(
    gold: Sequence[str], predicted: Sequence[str], entities: Sequence[Hashable]
) -> dict[str, float]:
    """RepLab's official measures: for each entity, then the mean over entities."""
    return reliability_scores(confusions(gold, predicted, CLASSES[Task.RELEVANCE], entities))


def reliability_scores(matrices: np.ndarray) -> dict[str, float]:
    """`filtering_scores` from one 2 by 2 confusion matrix for each entity."""
    precision, recall, _ = class_scores(matrices)
    one_answer = (matrices.sum(axis=1) == 0).any(axis=1)
    one_truth = (matrices.sum(axis=2) == 0).any(axis=1)
    reliability = np.where(one_answer, 1, precision.prod(axis=1))
    sensitivity = np.where(one_truth, 1, recall.prod(axis=1))
    entities = max(len(matrices), 1)
    return {
        "accuracy": float(np.trace(matrices.sum(axis=0)) / max(matrices.sum(), 1)),
        "reliability": float(reliability.sum() / entities),
        "sensitivity": float(sensitivity.sum() / entities),
        "f": float(harmonic_mean(reliability, sensitivity).sum() / entities),
    }


def harmonic_mean(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return 2 * first * second / np.maximum(first + second, np.finfo(float).tiny)


def calibration_error(
    confidence: Sequence[float] | np.ndarray, correct: Sequence[bool] | np.ndarray, bins: int = 10
) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, by equal bins."""
    stated = np.asarray(confidence, float)
    positions = np.minimum((stated * bins).astype(int), bins - 1)
    gaps = np.bincount(positions, stated - np.asarray(correct, float), bins)
    return float(np.abs(gaps).sum() / max(len(stated), 1))


def bootstrap_intervals(
    resample: Callable[[np.random.Generator], dict[str, float]], resamples: int = RESAMPLES
) -> dict[str, tuple[float, float]]:
    """The middle 95% of each score over seeded resamples."""
    generator = np.random.default_rng(0)
    draws = [resample(generator) for _ in range(resamples)]
    intervals = {}
    for name in draws[0]:
        low, high = np.percentile([draw[name] for draw in draws], [2.5, 97.5])
        intervals[name] = (float(low), float(high))
    return intervals


def resample_posts(matrix: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """The confusion matrix of as many posts, drawn with replacement."""
    total = matrix.sum()
    return generator.multinomial(total, matrix.ravel() / total).reshape(matrix.shape)

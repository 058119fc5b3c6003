"""Joins the student's heads to n-gram weights, calibrated on the held-out texts."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from classifier.encoder import WIDTH, normalized
from classifier.features import EVERYONE
from classifier.heads import Weights
from classifier.tasks import Task
from starter_build.course import Course
from starter_build.student import Student
from starter_build.teacher import fit_linear

WORD_SPREAD = {"dimension": 4.0, "polarity": 2.5, "replab_polarity": 2.0}
# The starter's polarity is a blend of the two conventions.
SHARES = {
    Task.DIMENSION: {"dimension": 1.0},
    Task.POLARITY: {"polarity": 0.65, "replab_polarity": 0.35},
}
# Rare dimensions are what an analyst looks for: scores lose this much of log(the class's share).
TILT = 0.2


def word_weights(course: Course, usable: np.ndarray) -> dict[str, list[np.ndarray]]:
    """For each head, the weights and bias of a model that reads n-grams alone."""
    fitted = {}
    for head, targets in course.lessons(usable).targets.items():
        weights, spread = targets.sum(axis=1), WORD_SPREAD[head]
        shares = targets / np.maximum(weights, 1e-9)[:, None]
        if head == "dimension":  # a guess is worth less to a model that learns texts by heart
            weights = np.where(course.labelled, weights, weights**2 / 2)
        words, bias = fit_linear([spread * course.words], shares, weights)
        fitted[head] = [spread * words, bias]
    return fitted


def student_weights(student: Student, head: str) -> list[np.ndarray]:
    layer = student.heads[head]
    return [layer.weight.detach().numpy().T * WIDTH**0.5, layer.bias.detach().numpy()[None]]


def fit_blend(
    course: Course, student: Student, words: dict[str, list[np.ndarray]], embeddings: np.ndarray
) -> dict[str, list[float]]:
    """How much to trust the student and the n-grams. `embeddings` are of the held-out texts."""
    rows = np.flatnonzero(course.corpus.held_out)
    blend = {}
    for head, labels in course.corpus.labels.items():
        known = (labels[rows] >= 0) & ~course.corpus.relabelled[rows]
        weights, bias = student_weights(student, head)
        scores = np.stack(
            [
                normalized(embeddings[known]) @ weights + bias,
                course.words[rows[known]] @ words[head][0] + words[head][1],
            ],
            axis=-1,
        )
        blend[head] = minimize(_log_loss, [0.5, 0.5], (scores, labels[rows[known]])).x.tolist()
    return blend


def _log_loss(mix: np.ndarray, scores: np.ndarray, labels: np.ndarray) -> float:
    return -log_softmax(scores @ mix, axis=1)[np.arange(len(labels)), labels].mean()


def task_weights(
    course: Course,
    student: Student,
    words: dict[str, list[np.ndarray]],
    blend: dict[str, list[float]],
) -> list[Weights]:
    weights = []
    for task, shares in SHARES.items():
        totals = dict.fromkeys(("embedding", "words", "bias"), np.zeros((1, 1), np.float32))
        for head, share in shares.items():
            parts = (("embedding", student_weights(student, head)), ("words", words[head]))
            for (block, (values, bias)), trust in zip(parts, blend[head], strict=True):
                totals[block] = totals[block] + share * trust * values
                totals["bias"] = totals["bias"] + share * trust * bias
        if task == Task.DIMENSION:
            counts = course.corpus.targets("dimension").sum(axis=0)
            totals["bias"] -= TILT * np.log(counts / counts.mean())
        weights += [Weights(task, EVERYONE, block, v) for block, v in totals.items()]
    return weights


def space(student: Student, embeddings: np.ndarray) -> dict[str, np.ndarray]:
    """The arrays that `classifier.encoder` reads embeddings by, from typical embeddings."""
    vectors = normalized(embeddings)
    variances, axes = np.linalg.eigh(np.cov(vectors.T))
    similarity = student.similarity.weight.detach().numpy().T
    *dimensions, none = student_weights(student, "dimension")[0].T
    arrays = {
        "similarity": similarity,
        "common": normalized(vectors @ similarity).mean(axis=0),
        "chatter": (none - np.mean(dimensions, axis=0)) / 10,  # about the size of a cosine
        "centre": vectors.mean(axis=0),
        "whitening": axes / np.sqrt(variances + variances.mean()),
    }
    return {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}

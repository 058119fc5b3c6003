"""Joins the student's heads to n-gram weights, calibrated on the held-out posts."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from classifier.encoder import WIDTH, normalized
from classifier.features import EVERYONE
from classifier.heads import LENIENT, Weights
from classifier.lexical import BUCKETS, grams, wording
from classifier.solver import fit_coefficients
from classifier.tasks import Task
from starter_build.student import Student

WORD_SPREAD = {"dimension": 4.0, "polarity": 2.5, "replab_polarity": 2.0}
WRITTEN_WORTH = 0.5
# Each task's and scope's weights, as a sum of heads.
SHARES = {
    (Task.DIMENSION, EVERYONE): {"dimension": 1},
    (Task.POLARITY, EVERYONE): {"polarity": 1},
    (Task.POLARITY, LENIENT): {"replab_polarity": 1, "polarity": -1},
}
# Rare dimensions are what an analyst looks for: scores lose this much of log(the class's share).
TILT = 0.2
Linear = tuple[np.ndarray, np.ndarray]  # weights and bias


class Assembly:
    def __init__(self, student: Student) -> None:
        """The student has not seen the held-out posts, so they show how far to trust it."""
        self.corpus = corpus = student.lessons.corpus
        found = grams([wording(post.text, post.urls) for post in corpus.posts])
        counts = np.bincount(found.buckets, minlength=BUCKETS)
        self.rarity = (1 + np.log1p(len(corpus) / (counts + 10))).astype("f2").astype("f")
        self._words = found.matrix(self.rarity)
        rows = np.flatnonzero(corpus.held_out & ~corpus.written)
        embeddings = normalized(student.encoder().embed([corpus.posts[row] for row in rows]))
        self._trust = {}
        for head in WORD_SPREAD:
            weights, bias = head_of(student, head)
            words, word_bias = self._word_head(head, ~corpus.held_out)
            parts = embeddings @ weights + bias, self._words[rows] @ words + word_bias
            self._trust[head] = _best_mix(np.stack(parts, axis=-1), corpus.labels(head)[rows])

    def weights(self, student: Student) -> list[Weights]:
        everything = np.ones(len(self.corpus), bool)
        words = {head: self._word_head(head, everything) for head in WORD_SPREAD}
        weights = []
        for (task, scope), shares in SHARES.items():
            totals = {"embedding": 0, "words": 0, "bias": self._tilt(task)}
            for head, share in shares.items():
                parts = {"embedding": head_of(student, head), "words": words[head]}
                for block, trust in zip(parts, self._trust[head], strict=True):
                    totals[block] = totals[block] + share * trust * parts[block][0]
                    totals["bias"] = totals["bias"] + share * trust * parts[block][1]
            weights += [Weights(task, scope, key, np.float32(v)) for key, v in totals.items()]
        return weights

    def _tilt(self, task: Task) -> np.ndarray:
        counts = self.corpus.targets[task].sum(axis=0, keepdims=True)
        return -TILT * np.log(counts / counts.mean()) * (task == Task.DIMENSION)

    def _word_head(self, head: str, usable: np.ndarray) -> Linear:
        rows, spread = np.flatnonzero(usable & (self.corpus.labels(head) >= 0)), WORD_SPREAD[head]
        targets, words = self.corpus.targets[head][rows], spread * self._words[rows]
        weights = targets.sum(axis=1)
        coefficients = fit_coefficients(
            lambda values: words @ (words.T @ values) + values.sum(axis=0),
            np.zeros(targets.shape),
            targets / weights[:, None],
            weights * np.where(self.corpus.written[rows], WRITTEN_WORTH, 1),
        )
        return spread * (words.T @ coefficients), coefficients.sum(axis=0)[None]


def head_of(student: Student, head: str) -> Linear:
    """For embeddings of unit length."""
    weights, bias = (part.detach().numpy() for part in student.heads[head].parameters())
    return weights.T * WIDTH**0.5, bias[None]


def _best_mix(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(labels >= 0)

    def loss(mix: np.ndarray) -> float:
        return -log_softmax(scores @ mix, axis=1)[known, labels[known]].mean()

    return minimize(loss, [0.5, 0.5]).x

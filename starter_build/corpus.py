"""Every post that the starter learns from, with its labels."""

import zlib
from collections import Counter
from collections.abc import Iterable

import numpy as np

from classifier.marking import split_at_name
from classifier.tasks import CLASSES, RELATED, UNRELATED, Task
from starter_build.tables import WRITTEN, Row

HELD_OUT_PERCENT = 10
# Of the names: the student never learns what these stand for, so they can play new entities.
STRANGERS_PERCENT = {"real": 45, WRITTEN: 20}
# RepLab's annotators call most plain mentions positive, and the other sets call them neutral.
# One head cannot serve both without guessing from the industry, so each has its own.
HEADS = {
    "dimension": Task.DIMENSION,
    "polarity": Task.POLARITY,
    "replab_polarity": Task.POLARITY,
    "organisation": Task.RELEVANCE,  # whether the name stands for one, whichever it is
}
# A sense with more posts than this counts for no more.
POSTS_A_SENSE = 100


class Corpus:
    def __init__(self, rows: list[Row]) -> None:
        self.rows, self.posts = rows, [row.post for row in rows]
        self.texts = [post.text for post in self.posts]
        self.parts = [split_at_name(post) for post in self.posts]
        self.source = np.array([row.source for row in rows])
        self.domain = np.array([post.entity.domain for post in self.posts])
        self.related = np.array([row.related for row in rows])
        self.written = self.source == WRITTEN
        groups = (row.group or row.post.text[:40].lower() for row in rows)
        self.held_out = _lots(groups) < HELD_OUT_PERCENT
        names = _lots(post.entity.name.lower().partition(" ")[0] for post in self.posts)
        self.stranger = names < np.where(self.written, *reversed(STRANGERS_PERCENT.values()))

        cases = [(row.post.entity.name, row.sense) for row in rows]
        counts = Counter(cases)
        known = np.array([bool(row.sense) or not row.related for row in rows])
        known &= ~self.stranger
        self.sense_weights = known * np.minimum([POSTS_A_SENSE / counts[c] for c in cases], 1)
        self.targets = self._targets()  # a row's sum is its weight, and zero without a label

    def __len__(self) -> int:
        return len(self.rows)

    def labels(self, head: str) -> np.ndarray:
        """Each post's class with the most votes, or -1."""
        return np.where(self.targets[head].any(axis=1), self.targets[head].argmax(axis=1), -1)

    def _targets(self) -> dict[str, np.ndarray]:
        votes = {head: np.zeros((len(self), len(CLASSES[t])), "f") for head, t in HEADS.items()}
        for number, (row, weight) in enumerate(zip(self.rows, self.sense_weights, strict=True)):
            relevance = ("organisation", RELATED if row.related else UNRELATED, weight)
            for head, name, worth in (*row.votes, relevance):
                votes[head][number, CLASSES[HEADS[head]].index(name)] += worth
        return {head: v / v.sum(axis=1, keepdims=True).clip(1) for head, v in votes.items()}


def _lots(keys: Iterable[str]) -> np.ndarray:
    """A number under 100 for each key, the same in every build."""
    return np.array([zlib.crc32(key.encode()) % 100 for key in keys])

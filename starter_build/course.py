"""The student's training, in stages.

The first sees RepLab and the written posts. The second adds the other sources, and can be
repeated with one of them left out to measure how the student does on one it has never seen.
The third makes it faster, and the last adds the posts that were held out.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_model, save_model

from classifier.vocabulary import Vocabulary
from starter_build.corpus import Corpus
from starter_build.lessons import Lessons
from starter_build.pairing import PAIR_AT, pair
from starter_build.student import Student
from starter_build.tables import REPLAB

# How often a stage shows a post of average worth.
FIRST, SECOND_OLD, SECOND_NEW, BRIEF_OLD, BRIEF_NEW = 4.5, 2.2, 3.5, 0.2, 1.2
PAIRING, LAST_OLD, LAST_NEW = 2.4, 0.8, 3.5
LAST_LABELS = 1.5
# Keeping close to the full model is what carries over to industries with no training data.
FIRST_IMITATION, IMITATION = 12.0, 20.0


class Course:
    def __init__(self, corpus: Corpus, vocabulary: Vocabulary, work: Path) -> None:
        torch.manual_seed(0)
        self.corpus, self.work = corpus, work
        self.lessons = Lessons(corpus, vocabulary, work)
        # Universities wait, since one of the sources to be left out is about them.
        self.early = corpus.written | (corpus.source == REPLAB) & (corpus.domain != "university")
        # Real posts with a dimension, or with an uncommon sense, teach the most.
        telling = (corpus.labels("dimension") >= 0) | (corpus.sense_weights > 0.5)
        self.worth = np.where(corpus.written, 0.9, np.where(telling, 1.15, 0.65))

    def first_stage(self) -> Student:
        def train() -> Student:
            student = Student(self.lessons)
            student.align()
            repeats = FIRST * (self.early & ~self.corpus.held_out)
            student.study(self._by_worth(repeats), 9e-4, FIRST_IMITATION)
            return student

        return self._remembered("first", train)

    def second_stage(self) -> Student:
        repeats = np.where(self.early, SECOND_OLD, SECOND_NEW) * ~self.corpus.held_out
        return self._after_first("second", repeats, 5e-4)

    def brief_stage(self, usable: np.ndarray, name: str) -> Student:
        """The second stage at a fifth of its cost."""
        return self._after_first(name, np.where(self.early, BRIEF_OLD, BRIEF_NEW) * usable, 3e-4)

    def paired_stage(self) -> Student:
        return self._paired("paired", self.second_stage, PAIRING * ~self.corpus.held_out, 0)

    def last_stage(self) -> Student:
        """Once the held-out posts have served to calibrate, the student learns them too."""
        repeats = np.where(self.corpus.held_out, LAST_NEW, LAST_OLD)
        return self._paired("last", self.paired_stage, repeats, LAST_LABELS)

    def _paired(
        self, name: str, before: Callable[[], Student], repeats: np.ndarray, labels: float
    ) -> Student:
        def train() -> Student:
            student = before()
            pair(student, self.second_stage().encoder(), self._by_worth(repeats), labels)
            return student

        student = self._remembered(name, train)
        student.network.pair_at = PAIR_AT
        return student

    def _after_first(self, name: str, repeats: np.ndarray, rate: float) -> Student:
        def train() -> Student:
            student = self.first_stage()
            student.study(self._by_worth(repeats), rate, IMITATION)
            return student

        return self._remembered(name, train)

    def _by_worth(self, repeats: np.ndarray) -> np.ndarray:
        """For the posts, and then the descriptions."""
        return np.append(repeats * self.worth, np.full(len(self.lessons.senses), repeats.mean()))

    def _remembered(self, name: str, train: Callable[[], Student]) -> Student:
        path = self.work / f"{name}.safetensors"
        if path.exists():
            student = Student(self.lessons)
            load_model(student, path)
        else:
            student = train()
            save_model(student, str(path))
        return student

"""The student's training, in stages.

The first sees RepLab alone. The second adds the other sources, and can be repeated with
one of them left out to measure how the starter does in an industry it has never seen.
"""

from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_model, save_model

from classifier.lexical import grams
from classifier.vocabulary import Vocabulary
from starter_build.corpus import HEADS, REPLAB, Corpus
from starter_build.student import Lessons, Student, token_neighbours
from starter_build.teacher import full_vectors, gram_rarity, guess_dimensions

DIMENSION_DOMAINS = ("automotive", "banking")
GUESS_WEIGHT = 0.6


class Course:
    def __init__(self, corpus: Corpus, vocabulary: Vocabulary, work: Path) -> None:
        torch.manual_seed(0)
        self.corpus, self.vocabulary, self.work = corpus, vocabulary, work
        self.tokens = vocabulary.tokenize(corpus.texts)
        self.typical = vocabulary.tokenize(corpus.texts[:60_000:60])
        self.vectors = full_vectors(corpus.texts, vocabulary, work)
        self.rarity = gram_rarity(corpus.wordings)
        self.words = grams(corpus.wordings).matrix(self.rarity)
        self.replab = corpus.source == REPLAB
        self.labelled = corpus.labels["dimension"] >= 0
        self.related = corpus.labels["replab_polarity"] >= 0

    @cached_property
    def neighbours(self) -> np.ndarray:
        path = self.work / "neighbours.npy"
        if not path.exists():
            np.save(path, token_neighbours(self.vocabulary, self.tokens))
        return np.load(path)

    def lessons(self, usable: np.ndarray) -> Lessons:
        targets = {head: self.corpus.targets(head) * usable[:, None] for head in HEADS}
        guesses = guess_dimensions(self.corpus, self.vectors, self.words, self.rarity, usable)
        # Guesses are trusted less in domains that have few labels, and not for unrelated tweets.
        familiar = np.isin(self.corpus.domain, DIMENSION_DOMAINS)
        trust = GUESS_WEIGHT * np.where(familiar, 1, 0.3) * (self.related | ~self.replab)
        targets["dimension"] = (
            np.where(
                self.labelled[:, None],
                0.8 * targets["dimension"] + 0.2 * guesses,
                trust[:, None] * guesses,
            ).astype(np.float32)
            * usable[:, None]
        )
        targets["dimension"][self.corpus.relabelled] *= 0.7
        return Lessons(self.tokens, self.vectors, targets, self.neighbours)

    def first_stage(self) -> Student:
        student, path = Student(self.vocabulary, self.typical), self.work / "first.safetensors"
        if path.exists():
            load_model(student, path)
            return student
        usable = self.replab & ~self.corpus.held_out
        repeats = np.where(self.labelled, 4, 2.5) * usable
        lessons = self.lessons(usable)
        student.align(lessons)
        student.study(lessons, repeats, rate=9e-4)
        save_model(student, str(path))
        return student

    def second_stage(self, usable: np.ndarray, name: str, length: float = 1) -> Student:
        student, path = self.first_stage(), self.work / f"{name}.safetensors"
        if path.exists():
            load_model(student, path)
            return student
        repeats = np.where(self.labelled, 4, 1.8)
        repeats[self.replab] = np.where(self.labelled, 1.5, 0.6)[self.replab]
        student.study(self.lessons(usable), length * repeats * usable, rate=5e-4)
        save_model(student, str(path))
        return student

    def last_stage(self, student: Student) -> Student:
        """Once the held-out texts have served to calibrate, the student learns them too."""
        path = self.work / "last.safetensors"
        if path.exists():
            load_model(student, path)
            return student
        repeats = np.where(self.labelled, 0.8, 0.2)
        repeats[self.corpus.held_out] = np.where(self.labelled, 4, 1.8)[self.corpus.held_out]
        student.study(self.lessons(np.ones(len(self.corpus), bool)), repeats, rate=2.5e-4)
        save_model(student, str(path))
        return student

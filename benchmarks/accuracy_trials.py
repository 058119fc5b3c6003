"""Scoring, and simulated analysts, for benchmarks/accuracy.py."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classifier.audit import share_estimates
from classifier.evaluation.metrics import (
    calibration_error,
    classification_scores,
    confusion,
    filtering_scores,
)
from classifier.model import Model
from classifier.papers.phrase_counts import rows_by
from classifier.posts import Example, Post
from classifier.review import review_order, uncertainty
from classifier.tasks import CLASSES, RELATED, Task
from classifier.training import NO_BACKGROUND, Background, label_numbers, train
from classifier.wikipedia import Wikipedia

QUEUE_ROUND = 25


@dataclass(frozen=True)
class Labelled:
    examples: list[Example]
    embeddings: np.ndarray
    wikipedia: Wikipedia | None

    @cached_property
    def posts(self) -> list[Post]:
        return [example.post for example in self.examples]

    @cached_property
    def entity_rows(self) -> list[np.ndarray]:
        return list(map(np.array, rows_by(post.entity.name for post in self.posts).values()))

    def subset(self, rows: Sequence[int] | np.ndarray) -> Labelled:
        return Labelled([self.examples[row] for row in rows], self.embeddings[rows], self.wikipedia)

    def only(self, task: Task) -> Labelled:
        rows = np.flatnonzero(label_numbers(self.examples, task) >= 0)
        examples = [
            Example(self.posts[row], {task: self.examples[row].labels[task]}) for row in rows
        ]
        return Labelled(examples, self.embeddings[rows], self.wikipedia)

    def fit(self, background: Background = NO_BACKGROUND) -> Model:
        return train(self.examples, self.embeddings, self.wikipedia, background=background)

    def predict(self, model: Model) -> dict[Task, np.ndarray]:
        return model.predict(self.posts, self.embeddings, self.wikipedia)

    def correct(self, model: Model, task: Task) -> np.ndarray:
        return self.predict(model)[task].argmax(axis=1) == label_numbers(self.examples, task)

    def background(self, rows: np.ndarray) -> Background:
        sample = self.subset(rows)
        return Background(sample.posts, sample.embeddings)


def score(model: Model, table: Labelled, task: Task) -> dict[str, float]:
    table, classes = table.only(task), np.array(CLASSES[task])
    chances = table.predict(model)[task]
    gold, answers = classes[label_numbers(table.examples, task)], classes[chances.argmax(axis=1)]
    scores = classification_scores(confusion(gold, answers, classes))
    if task == Task.RELEVANCE:
        scores |= filtering_scores(gold, answers, [post.entity.name for post in table.posts])
        scores["kept"] = float(np.mean(answers[gold == RELATED] == RELATED))
    return scores | {"calibration": calibration_error(chances.max(axis=1), gold == answers)}


def queue_curve(pool: Labelled, counts: Iterable[int]) -> Iterator[tuple[int, Model]]:
    """The model after each number of labels an entity, retrained after every round of them."""
    pool = pool.only(Task.RELEVANCE)
    model, done, chosen = Model.starter(), 0, np.zeros(len(pool.posts), bool)
    for count in counts:
        while done < count:
            doubt = uncertainty(pool.predict(model)[Task.RELEVANCE])
            for rows in pool.entity_rows:
                rows = rows[~chosen[rows]]
                order = review_order(doubt[rows], pool.embeddings[rows], limit=QUEUE_ROUND)
                chosen[rows[order]] = True
            model, done = pool.subset(np.flatnonzero(chosen)).fit(), done + QUEUE_ROUND
        yield count, model


def corrections_gain(table: Labelled, task: Task, count: int, by_entity: bool) -> float:
    """The mean change in accuracy on one half of the posts, from correcting mistakes in the other.

    The corrections are of one entity's posts, each entity in turn, or else of all, twenty times.
    An entity with fewer mistakes than `count` has all of them corrected.
    """
    table, random = table.only(task), np.random.default_rng(0)
    before = table.correct(Model.starter(), task)
    gains = []
    for rows in table.entity_rows if by_entity else [np.arange(len(before))] * 20:
        seen, others = np.array_split(random.permutation(rows), 2)
        mistakes = seen[~before[seen]][:count]
        if len(mistakes):
            sample = random.permutation(seen)[: 300 if by_entity else None]
            model = table.subset(mistakes).fit(table.background(sample))
            gains.append(table.subset(others).correct(model, task).mean() - before[others].mean())
    return float(np.mean(gains))


def audit_coverage(table: Labelled, task: Task, size: int, audits: int = 1000) -> np.ndarray:
    """For each class, how often an audit's interval holds its true share."""
    table, classes = table.only(task), CLASSES[task]
    gold = [example.labels[task] for example in table.examples]
    answers = [classes[code] for code in table.predict(Model.starter())[task].argmax(axis=1)]
    counts = dict.fromkeys(classes, 0) | Counter(answers)
    shares = {name: gold.count(name) / len(gold) for name in classes}
    random, hits = np.random.default_rng(0), np.zeros(len(classes))
    for _ in range(audits):
        # With replacement, as if the posts were far more than the sample.
        sample = [(gold[row], answers[row]) for row in random.integers(len(gold), size=size)]
        estimates = share_estimates(counts, sample)
        hits += [estimates[name].low <= shares[name] <= estimates[name].high for name in classes]
    return hits / audits

"""Trains and tests any of the methods on the same posts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from classifier.context import with_contexts
from classifier.encoder import Encoder
from classifier.evaluation.baselines import BASELINES, baseline_scores
from classifier.papers.chunking import copy_words
from classifier.papers.dominance import NO_CHOICES, CategoryChoices
from classifier.papers.methods import fit_method
from classifier.posts import Example, Post
from classifier.tasks import CLASSES, DIMENSION_METHODS, FILTER_METHODS, HYBRID, Task
from classifier.training import Settings, train
from classifier.wikipedia import Wikipedia

HYBRID_ALONE = "hybrid-no-wikipedia"
HYBRIDS = (HYBRID, HYBRID_ALONE)
METHODS = {
    Task.RELEVANCE: (*HYBRIDS, *FILTER_METHODS[1:], *BASELINES),
    Task.DIMENSION: (*HYBRIDS, *DIMENSION_METHODS[1:], *BASELINES),
    Task.POLARITY: (*HYBRIDS, *BASELINES),
}

Split = tuple[list[int], list[int]]  # rows to fit on, and rows to answer for


@dataclass
class Comparison:
    """One pool of examples, so that each post is embedded once whatever the methods and splits."""

    examples: Sequence[Example]
    wikipedia: Wikipedia | None
    load_encoder: Callable[[], Encoder]
    use_starter: bool = True
    choices: CategoryChoices = NO_CHOICES

    def scores(self, method: str, task: Task, splits: Sequence[Split]) -> np.ndarray:
        """A score for each of the task's classes, for each tested row of each split in turn."""
        return np.vstack([self._scores(method, task, *split) for split in splits])

    def _scores(self, method: str, task: Task, fitted: list[int], tested: list[int]) -> np.ndarray:
        posts = self._posts(method)
        fitted = [row for row in fitted if task in self.examples[row].labels]
        examples = [Example(posts[row], {task: self.examples[row].labels[task]}) for row in fitted]
        unknown = [posts[row] for row in tested]
        if method in HYBRIDS:
            wikipedia = self.wikipedia if method == HYBRID else None
            settings = Settings(choices=self.choices, use_starter=self.use_starter)
            model = train(examples, self._embeddings[fitted], wikipedia, settings)
            return model.predict(unknown, self._embeddings[tested], wikipedia)[task]
        if method in BASELINES and examples:
            return baseline_scores(method, task, examples, unknown, self.wikipedia)
        if examples and (paper := fit_method(method, examples, self.wikipedia, self.choices)):
            return paper.predict_proba(unknown, self.wikipedia)
        return np.zeros((len(tested), len(CLASSES[task])))

    def _posts(self, method: str) -> list[Post]:
        if method == HYBRID:
            return self._posts_in_context
        if method == HYBRID_ALONE:
            return self._posts_without_wikipedia
        return [example.post for example in self.examples]

    @cached_property
    def _posts_in_context(self) -> list[Post]:
        return self._with_contexts(self.wikipedia)

    @cached_property
    def _posts_without_wikipedia(self) -> list[Post]:
        return self._with_contexts(None)

    def _with_contexts(self, wikipedia: Wikipedia | None) -> list[Post]:
        posts = [example.post for example in self.examples]
        blank = {entity: replace(entity, context=b"") for entity in {p.entity for p in posts}}
        posts = [replace(post, entity=blank[post.entity]) for post in posts]
        return with_contexts(posts, self._embeddings, self._encoder, wikipedia)

    @cached_property
    def _encoder(self) -> Encoder:
        return self.load_encoder()

    @cached_property
    def _embeddings(self) -> np.ndarray:
        return self._encoder.embed([example.post for example in self.examples])


def cross_validation(examples: Sequence[Example], folds: int) -> list[Split]:
    """Splits in which copies of a text stay together, so that none is tested on itself."""
    groups: dict[tuple[str, ...], int] = {}
    numbers = [groups.setdefault(copy_words(e.post.text), len(groups)) for e in examples]
    fold_of = np.random.default_rng(0).permutation(len(groups))[numbers] % folds
    return [
        (np.flatnonzero(fold_of != fold).tolist(), np.flatnonzero(fold_of == fold).tolist())
        for fold in np.unique(fold_of)
    ]

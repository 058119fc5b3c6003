"""The 2017 paper's two runs: a random forest for each domain, over relatedness features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from classifier.papers.dominance import (
    FOREST_PER_DIMENSION,
    CategoryChoices,
    dominant_categories,
    with_dimension,
)
from classifier.papers.estimator import Reason, State, arrays_under, strongest_first
from classifier.papers.forest import Forest
from classifier.papers.phrase_counts import rows_by
from classifier.papers.relatedness import MEASURES, relatedness_features
from classifier.posts import Example, Post
from classifier.tasks import CLASSES, Task
from classifier.wikipedia import Wikipedia

_CLASSES = CLASSES[Task.DIMENSION]


@dataclass(frozen=True)
class _DomainForest:
    domain: str | None  # None: fitted on all domains, for those that had no labels
    categories: list[str]
    forest: Forest


class DimensionRun:
    task = Task.DIMENSION

    def __init__(self, method: str, forests: list[_DomainForest]) -> None:
        self.method = method
        self._forests = forests

    @classmethod
    def fit(
        cls,
        method: str,
        examples: Sequence[Example],
        wikipedia: Wikipedia | None,
        choices: CategoryChoices,
    ) -> DimensionRun | None:
        examples = with_dimension(examples)
        if not examples:
            return None
        groups: dict[str | None, list[int]] = rows_by(e.post.entity.domain for e in examples)
        if len(groups) > 1:
            groups[None] = list(range(len(examples)))
        forests = []
        for domain, rows in groups.items():
            own = [examples[row] for row in rows]
            categories = dominant_categories(
                own,
                wikipedia,
                choices,
                relative=method == "relative-associativity",
                per_dimension=FOREST_PER_DIMENSION,
            )
            features = relatedness_features([e.post for e in own], categories, wikipedia)
            codes = np.array([_CLASSES.index(e.labels[Task.DIMENSION]) for e in own])
            forest = Forest.fit(features, codes, len(_CLASSES))
            forests.append(_DomainForest(domain, categories, forest))
        return cls(method, forests)

    @classmethod
    def load(cls, description: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> DimensionRun:
        forests = [
            _DomainForest(**each, forest=Forest(arrays_under(f"{number}.", arrays)))
            for number, each in enumerate(description["forests"])
        ]
        return cls(description["method"], forests)

    def state(self) -> State:
        forests = [{"domain": each.domain, "categories": each.categories} for each in self._forests]
        arrays = {
            f"{number}.{name}": array
            for number, each in enumerate(self._forests)
            for name, array in each.forest.arrays.items()
        }
        return {"method": self.method, "forests": forests}, arrays

    @property
    def categories(self) -> list[str]:
        return sorted({title for each in self._forests for title in each.categories})

    def predict_proba(self, posts: Sequence[Post], wikipedia: Wikipedia | None) -> np.ndarray:
        probabilities = np.zeros((len(posts), len(_CLASSES)), np.float32)
        for domain, rows in rows_by(post.entity.domain for post in posts).items():
            fitted = self._for_domain(domain)
            features = relatedness_features([posts[r] for r in rows], fitted.categories, wikipedia)
            probabilities[rows] = fitted.forest.predict_proba(features)
        return probabilities

    def reasons(self, post: Post, wikipedia: Wikipedia | None, label: str) -> list[Reason]:
        fitted = self._for_domain(post.entity.domain)
        features = relatedness_features([post], fitted.categories, wikipedia)
        moved = fitted.forest.contributions(features, _CLASSES.index(label))
        # Splits on categories that the post lacks count too, but explain nothing to a reader.
        moved *= features.toarray()[0] > 0
        names = [("category", title) for title in fitted.categories]
        return strongest_first(names, moved.reshape(-1, len(MEASURES)).sum(axis=1))

    def _for_domain(self, domain: str) -> _DomainForest:
        return next((each for each in self._forests if each.domain == domain), self._forests[-1])

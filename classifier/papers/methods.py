"""Fits and loads the papers' methods by name."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from classifier.papers.dimension_runs import DimensionRun
from classifier.papers.dominance import NO_CHOICES, CategoryChoices
from classifier.papers.estimator import PaperModel
from classifier.papers.filter_runs import RUNS, FilterRun
from classifier.posts import Example
from classifier.tasks import DIMENSION_METHODS, HYBRID
from classifier.wikipedia import Wikipedia

__all__ = ["PaperModel", "fit_method", "load_method"]


def fit_method(
    method: str,
    examples: Sequence[Example],
    wikipedia: Wikipedia | None,
    choices: CategoryChoices = NO_CHOICES,
) -> PaperModel | None:
    """None when no example has a label that the method can learn from."""
    if method in RUNS:
        return FilterRun.fit(method, examples, wikipedia)
    if method in DIMENSION_METHODS and method != HYBRID:
        return DimensionRun.fit(method, examples, wikipedia, choices)
    raise ValueError(f"{method!r} is not one of the papers' methods.")


def load_method(description: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> PaperModel:
    """The inverse of `PaperModel.state`."""
    if description["method"] in RUNS:
        return FilterRun(description, arrays)
    return DimensionRun.load(description, arrays)

"""What every method of the papers offers once it is fitted."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from classifier.posts import Post
from classifier.tasks import Task
from classifier.wikipedia import Wikipedia

Reason = tuple[str, str, float]  # kind, name, weight
State = tuple[dict[str, Any], dict[str, np.ndarray]]  # JSON, and arrays


class PaperModel(Protocol):
    method: str
    task: Task

    @property
    def categories(self) -> list[str]:
        """The dominant categories that it reads."""

    def predict_proba(self, posts: Sequence[Post], wikipedia: Wikipedia | None) -> np.ndarray:
        """Posts by the task's classes."""

    def reasons(self, post: Post, wikipedia: Wikipedia | None, label: str) -> list[Reason]:
        """What moved the post towards the label (or, if negative, away), strongest first."""

    def state(self) -> State: ...


def strongest_first(kind_names: Sequence[tuple[str, str]], weights: np.ndarray) -> list[Reason]:
    order = np.argsort(-np.abs(weights), kind="stable")
    return [(*kind_names[at], float(weights[at])) for at in map(int, order) if weights[at]]


def arrays_under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {
        name.removeprefix(prefix): array
        for name, array in arrays.items()
        if name.startswith(prefix)
    }

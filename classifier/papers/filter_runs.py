"""The 2013 paper's six runs: a class-weighted SVM for each entity or each domain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from classifier.papers.estimator import Reason, State, strongest_first
from classifier.papers.link_graph import GRAPH_FEATURES, graph_features
from classifier.papers.phrase_counts import rows_by
from classifier.papers.term_scores import SCORE_FEATURES, Propagated, fit_scores, score_features
from classifier.posts import Example, Post
from classifier.tasks import RELATED, Task
from classifier.wikipedia import Wikipedia

SVM_COST = 1.0
# Hiding a related post is the worse error, so it takes this many labels, all of them
# "unrelated", to hide everything.
_BENEFIT_OF_THE_DOUBT = 10


@dataclass(frozen=True)
class Run:
    graph: bool
    scores: bool
    per_entity: bool

    @property
    def features(self) -> list[tuple[str, str]]:
        graph = [("graph", name) for name in GRAPH_FEATURES if self.graph]
        return graph + [("score", name) for name in SCORE_FEATURES if self.scores]

    def group(self, post: Post) -> str:
        return post.entity.name if self.per_entity else post.entity.domain


RUNS = {
    "cirg-1": Run(graph=True, scores=True, per_entity=True),
    "cirg-2": Run(graph=True, scores=False, per_entity=True),
    "cirg-3": Run(graph=False, scores=True, per_entity=True),
    "cirg-4": Run(graph=True, scores=True, per_entity=False),
    "cirg-5": Run(graph=True, scores=False, per_entity=False),
    "cirg-6": Run(graph=False, scores=True, per_entity=False),
}


class FilterRun:
    """Row n of each array is the SVM of group n; the last row is fitted on all groups."""

    task = Task.RELEVANCE

    def __init__(self, description: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        self.method: str = description["method"]
        self._run = RUNS[self.method]
        self._groups: dict[str, int] = description["groups"]
        self._propagated: Propagated = description["propagated"]
        self._description, self._arrays = dict(description), dict(arrays)

    @classmethod
    def fit(
        cls, method: str, examples: Sequence[Example], wikipedia: Wikipedia | None
    ) -> FilterRun | None:
        examples = [example for example in examples if Task.RELEVANCE in example.labels]
        if not examples:
            return None
        run, posts = RUNS[method], [example.post for example in examples]
        related = np.array([example.labels[Task.RELEVANCE] == RELATED for example in examples])
        propagated: Propagated = {}
        blocks = [graph_features(posts, wikipedia)] if run.graph else []
        if run.scores:
            propagated, scores = fit_scores(posts, wikipedia)
            blocks.append(scores)
        features = np.hstack(blocks)
        groups = rows_by(map(run.group, posts))
        machines = [_fit_svm(features[rows], related[rows]) for rows in groups.values()]
        machines.append(_fit_svm(features, related))
        centres, weights, biases = map(np.array, zip(*machines, strict=True))
        description = {
            "method": method,
            "groups": {group: row for row, group in enumerate(groups)},
            "propagated": propagated,
        }
        return cls(description, {"centres": centres, "weights": weights, "biases": biases})

    def state(self) -> State:
        return self._description, self._arrays

    @property
    def categories(self) -> list[str]:
        return []

    def predict_proba(self, posts: Sequence[Post], wikipedia: Wikipedia | None) -> np.ndarray:
        terms, biases = self._log_odds(posts, wikipedia)
        related = expit(terms.sum(axis=1) + biases)
        return np.column_stack([related, 1 - related]).astype(np.float32)

    def reasons(self, post: Post, wikipedia: Wikipedia | None, label: str) -> list[Reason]:
        terms, _ = self._log_odds([post], wikipedia)
        return strongest_first(self._run.features, terms[0] if label == RELATED else -terms[0])

    def _log_odds(
        self, posts: Sequence[Post], wikipedia: Wikipedia | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's part in the log-odds of "related", and the constant part."""
        blocks = [graph_features(posts, wikipedia)] if self._run.graph else []
        if self._run.scores:
            blocks.append(score_features(posts, wikipedia, self._propagated))
        rows = np.array([self._groups.get(self._run.group(post), -1) for post in posts], int)
        centred = np.hstack(blocks) - self._arrays["centres"][rows]
        return centred * self._arrays["weights"][rows], self._arrays["biases"][rows]


def _fit_svm(features: np.ndarray, related: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The features' centres, and weights and a bias that give log-odds."""
    scaler = StandardScaler().fit(features)
    if related.all() or not related.any() or not scaler.var_.any():
        odds = (related.sum() + _BENEFIT_OF_THE_DOUBT) / ((~related).sum() + 0.5)
        return scaler.mean_, np.zeros(features.shape[1]), float(np.log(odds))
    scaled = scaler.transform(features)
    svm = LinearSVC(C=SVM_COST, class_weight="balanced", dual=False).fit(scaled, related)
    # Platt scaling without an intercept, which would undo the class weights.
    margins = svm.decision_function(scaled)[:, None]
    platt = LogisticRegression(fit_intercept=False, class_weight="balanced").fit(margins, related)
    slope = platt.coef_.item()
    return scaler.mean_, slope * svm.coef_[0] / scaler.scale_, slope * svm.intercept_.item()

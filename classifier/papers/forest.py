"""A fitted random forest as plain arrays, which can be stored without pickle."""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree._tree import NODE_DTYPE, Tree

TREES = 100
# Smaller nodes are not split, unless there are so few labels that the trees would be stumps.
SMALLEST_SPLIT = 30
_NODE_FIELDS = {
    "left_child": np.int32,
    "right_child": np.int32,
    "feature": np.int32,
    "threshold": np.float64,
}


class Forest:
    """The trees' nodes end to end, with the share of each class at every node."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays = dict(arrays)

    @classmethod
    def fit(cls, features: csr_array, codes: np.ndarray, classes: int) -> Forest:
        fitted = unfitted_forest(len(codes))
        trees = [each.tree_ for each in fitted.fit(_readable(features), codes).estimators_]
        nodes = np.concatenate([tree.__getstate__()["nodes"] for tree in trees])
        shares = np.zeros((len(nodes), classes), np.float16)
        shares[:, fitted.classes_] = np.concatenate([tree.value[:, 0] for tree in trees])
        return cls(
            {
                **{field: nodes[field].astype(kind) for field, kind in _NODE_FIELDS.items()},
                "shares": shares,
                "starts": np.cumsum([0, *(tree.node_count for tree in trees)]),
            }
        )

    def predict_proba(self, features: csr_array) -> np.ndarray:
        readable = _readable(features)
        total = np.zeros((features.shape[0], self.arrays["shares"].shape[1]), np.float32)
        for start, tree in self._trees:
            total += self.arrays["shares"][start + tree.apply(readable)]
        return total / total.sum(axis=1, keepdims=True)

    def contributions(self, features: csr_array, code: int) -> np.ndarray:
        """For one post: how far the splits on each feature moved the class's probability."""
        readable = _readable(features)
        moved = np.zeros(readable.shape[1])
        for start, tree in self._trees:
            path = start + tree.decision_path(readable).indices
            steps = np.diff(self.arrays["shares"][path, code].astype(float))
            np.add.at(moved, self.arrays["feature"][path[:-1]], steps)
        return moved[: features.shape[1]] / len(self._trees)

    @cached_property
    def _trees(self) -> list[tuple[int, Tree]]:
        """scikit-learn's own trees, only for their compiled walk from root to leaf."""
        width = max(int(self.arrays["feature"].max()) + 1, 1)
        trees = []
        for start, end in pairwise(self.arrays["starts"].tolist()):
            nodes = np.zeros(end - start, NODE_DTYPE)
            for field in _NODE_FIELDS:
                nodes[field] = self.arrays[field][start:end]
            tree = Tree(width, np.ones(1, np.intp), 1, np.full(width, -1, np.intp))  # -1: numeric
            tree.__setstate__(
                {
                    "max_depth": len(nodes),  # an upper bound, which sizes decision paths
                    "node_count": len(nodes),
                    "nodes": nodes,
                    "values": np.zeros((len(nodes), 1, 1)),
                }
            )
            trees.append((start, tree))
        return trees


def unfitted_forest(labels: int) -> RandomForestClassifier:
    split = max(2, min(SMALLEST_SPLIT, labels // 50))
    return RandomForestClassifier(TREES, min_samples_split=split, random_state=0)


def _readable(features: csr_array) -> csr_array:
    """scikit-learn's trees want 32-bit indices and at least one column."""
    return csr_array(
        (features.data, features.indices.astype(np.int32), features.indptr.astype(np.int32)),
        shape=(features.shape[0], max(features.shape[1], 1)),
        dtype=np.float32,
    )

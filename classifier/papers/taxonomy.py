"""A category with its subcategories down to depth two: the 2017 paper's RC."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from classifier.papers.caching import cached_on_index
from classifier.papers.phrase_counts import ones, selector
from classifier.wikipedia import Wiki

MAX_DEPTH = 2


def taxonomies(wiki: Wiki, roots: Sequence[str]) -> csr_array:
    """Roots by categories: 1 / (least depth + 1) for the categories in each root's taxonomy."""
    width = wiki.subcategories.shape[0]
    level = weights = selector([wiki.category_for_title(root) for root in roots], width)
    for depth in range(1, MAX_DEPTH + 1):
        parents = np.unique(level.indices)
        level = ones(level[:, parents] @ ones(wiki.subcategories[parents]))
        weights = weights.maximum(level / (depth + 1))
    return weights


@cached_on_index(32)
def depth_weights(wiki: Wiki, roots: tuple[str, ...]) -> csr_array:
    """The transpose of `taxonomies`, kept because every batch of posts needs the same one."""
    return csr_array(taxonomies(wiki, roots).T, dtype=np.float32)


def row_of(matrix: csr_array, row: int) -> np.ndarray:
    """The columns that one row has, without building a matrix."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def path_to_root(wiki: Wiki, page: int, root: str) -> list[str]:
    """The shortest chain of categories from the page up to the root; empty if there is none."""
    top = wiki.category_for_title(root)
    if top is None:
        return []
    categories = set(row_of(wiki.memberships, page).tolist())
    paths = [[top]]
    for depth in range(MAX_DEPTH + 1):
        if depth:
            paths = [
                [child, *path]
                for path in paths
                for child in row_of(wiki.subcategories, path[0]).tolist()
            ]
        for path in paths:
            if path[0] in categories:
                return [wiki.category_title(category) for category in path]
    return []

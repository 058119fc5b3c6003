"""A batch of posts as named blocks of features, each computed when first asked for."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from classifier.context import context_of
from classifier.cues import CUES
from classifier.encoder import WIDTH, normalized, sense_vectors, task_vectors
from classifier.lexical import grams, source_matrix, wording
from classifier.marking import around_name
from classifier.naming import SIGNS
from classifier.papers.link_graph import graph_features
from classifier.papers.phrase_counts import rows_by
from classifier.papers.relatedness import relatedness_features
from classifier.posts import EntityProfile, Post
from classifier.wikipedia import Wikipedia

type Block = np.ndarray | csr_array
EVERYONE = "all"


def scopes_of(entity: EntityProfile) -> dict[str, str]:
    """The names of the groups that an entity shares weights with, by kind of group."""
    scopes = {
        EVERYONE: EVERYONE,
        "knowledge": f"knowledge:{context_of(entity).knowledge}",
        "entity": f"entity:{entity.name}",
    }
    if domain := entity.domain.strip().lower():
        scopes["domain"] = f"domain:{domain}"
    return scopes


class Features:
    def __init__(
        self,
        posts: Sequence[Post],
        embeddings: np.ndarray,
        rarity: np.ndarray,
        wikipedia: Wikipedia | None = None,
        category_titles: Sequence[str] = (),
    ) -> None:
        if np.shape(embeddings) != (len(posts), WIDTH):
            raise ValueError(
                f"{len(posts)} posts need embeddings of shape {(len(posts), WIDTH)}, "
                f"not {np.shape(embeddings)}"
            )
        self.posts, self._embeddings, self._rarity = posts, embeddings, rarity
        self._wikipedia, self._category_titles = wikipedia, category_titles
        self.entity_rows = rows_by(post.entity for post in posts)

    def __getitem__(self, block: str) -> Block:
        return getattr(self, block)

    @cached_property
    def scope_rows(self) -> dict[str, np.ndarray]:
        rows: dict[str, list[int]] = {}
        for entity, own in self.entity_rows.items():
            for scope in scopes_of(entity).values():
                rows.setdefault(scope, []).extend(own)
        return {scope: np.sort(own) for scope, own in rows.items()}

    @cached_property
    def bias(self) -> np.ndarray:
        return np.ones((len(self.posts), 1), np.float32)

    @cached_property
    def embedding(self) -> np.ndarray:
        return normalized(self._embeddings)

    @cached_property
    def meaning(self) -> np.ndarray:
        return task_vectors(self._embeddings)

    @cached_property
    def words(self) -> csr_array:
        return grams([wording(post.text, post.urls) for post in self.posts]).matrix(self._rarity)

    @cached_property
    def sense(self) -> np.ndarray:
        return sense_vectors(self._embeddings)

    @cached_property
    def phrase(self) -> csr_array:
        return grams([around_name(post) for post in self.posts]).matrix(self._rarity)

    @cached_property
    def sources(self) -> csr_array:
        return source_matrix(self.posts)

    @cached_property
    def cues(self) -> np.ndarray:
        cues = np.empty((len(self.posts), len(CUES)), np.float32)
        for entity, rows in self.entity_rows.items():
            posts = [self.posts[row] for row in rows]
            cues[rows] = context_of(entity).cues(posts, self._embeddings[rows])
        return cues

    @cached_property
    def signs(self) -> np.ndarray:
        """The cues that stay the same when the entity's context is computed anew."""
        return self.cues[:, : len(SIGNS)]

    @cached_property
    def categories(self) -> csr_array:
        """Eq. 6, 7 and 9 for each dominant category, in rows of at most unit length."""
        matrix = relatedness_features(self.posts, self._category_titles, self._wikipedia)
        lengths = np.sqrt(matrix.power(2).sum(axis=1) + 1)
        matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
        return matrix

    @cached_property
    def graph(self) -> np.ndarray:
        return np.tanh(graph_features(self.posts, self._wikipedia))

"""A model: the starter's weights, what labels have added to them, and the papers' methods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from classifier import heads
from classifier.encoder import encoder_version
from classifier.features import Features
from classifier.packing import pack, under, unpack
from classifier.posts import EntityProfile, Post
from classifier.reasons import Reason, hybrid_reasons
from classifier.solver import softmax
from classifier.tasks import CLASSES, HYBRID, Task
from classifier.wikipedia import Wikipedia

if TYPE_CHECKING:
    from classifier.papers.methods import PaperModel

FORMAT = 2
# Features of this many posts fit in the processor's cache, and bound the memory in use.
CHUNK = 1000


class UnreadableModel(Exception):
    """The bytes are damaged or from another release. Train again from the labels."""


class Methods(NamedTuple):
    filter_method: str = HYBRID
    dimension_method: str = HYBRID

    def of(self, task: Task) -> str:
        named = {Task.RELEVANCE: self.filter_method, Task.DIMENSION: self.dimension_method}
        return named.get(task, HYBRID)


@dataclass(frozen=True, eq=False)
class Model:
    learnt: Sequence[heads.Weights] = ()
    use_starter: bool = True
    hybrid_categories: Sequence[str] = ()
    methods: Methods = field(default_factory=Methods)
    entity_methods: Mapping[str, Methods] = field(default_factory=dict)  # by the entity's name
    papers: Mapping[str, PaperModel] = field(default_factory=dict)  # by method
    sharpness: Mapping[Task, float] = field(default_factory=dict)  # multiplies the scores
    leniency: float = 0  # see `heads.LENIENT`

    @classmethod
    def starter(cls) -> Model:
        return cls()

    def methods_for(self, entity: EntityProfile) -> Methods:
        """The methods really used: hybrid stands in for one that had no labels to learn from."""
        return self._available(self.entity_methods.get(entity.name, self.methods))

    @property
    def categories(self) -> list[str]:
        """The dominant Wikipedia categories that the default dimension method reads."""
        paper = self.papers.get(self.methods.dimension_method)
        return list(paper.categories if paper else self.hybrid_categories)

    def predict(
        self, posts: Sequence[Post], embeddings: np.ndarray, wikipedia: Wikipedia | None = None
    ) -> dict[Task, np.ndarray]:
        """For each task, posts by `CLASSES[task]`. The likeliest class is the decision."""
        whole = self._features(posts, embeddings, wikipedia)
        chances = {task: np.empty((len(posts), len(CLASSES[task])), np.float32) for task in Task}
        # An entity's posts go together, since its weights cost the same for one post as for many.
        order = [row for rows in whole.entity_rows.values() for row in rows]
        for start in range(0, len(order), CHUNK):
            rows = order[start : start + CHUNK]
            features = self._features([posts[row] for row in rows], embeddings[rows], wikipedia)
            for task, scores in heads.scores(self._weights, features).items():
                chances[task][rows] = softmax(scores * self.sharpness.get(task, 1))
        for method, paper in self.papers.items():
            rows = [
                row
                for entity, own in whole.entity_rows.items()
                if method in self.methods_for(entity)
                for row in own
            ]
            if rows:
                chances[paper.task][rows] = paper.predict_proba([posts[r] for r in rows], wikipedia)
        return chances

    def reasons(
        self,
        post: Post,
        embedding: np.ndarray,
        wikipedia: Wikipedia | None,
        task: Task,
        label: str | None = None,
    ) -> list[Reason]:
        """What spoke for (weight above 0) or against `label`, strongest first.

        `label` is by default the predicted class. The hybrid's weights are in log-odds, and add
        up to the label's lead over the other classes.
        """
        embeddings = np.reshape(embedding, (1, -1))
        chances = self.predict([post], embeddings, wikipedia)[task][0]
        label = label or CLASSES[task][chances.argmax()]
        if paper := self.papers.get(self.methods_for(post.entity).of(task)):
            return [Reason(*reason) for reason in paper.reasons(post, wikipedia, label)]
        reasons = hybrid_reasons(
            [part for part in self._weights if part.task == task],
            self._features([post], embeddings, wikipedia),
            self.hybrid_categories,
            chances,
            CLASSES[task].index(label),
        )
        return [each._replace(weight=each.weight * self.sharpness.get(task, 1)) for each in reasons]

    def explain(
        self, post: Post, embedding: np.ndarray, wikipedia: Wikipedia | None = None
    ) -> dict[Task, list[Reason]]:
        return {task: self.reasons(post, embedding, wikipedia, task) for task in Task}

    def to_bytes(self) -> bytes:
        names, arrays = heads.weights_state(self.learnt)
        papers = {}
        for method, paper in self.papers.items():
            papers[method], state = paper.state()
            arrays |= {f"{method}/{name}": array for name, array in state.items()}
        about = {
            "stamp": starter_stamp(),
            "weights": names,
            "use_starter": self.use_starter,
            "categories": list(self.hybrid_categories),
            "methods": self.methods,
            "entity_methods": dict(self.entity_methods),
            "papers": papers,
            "sharpness": dict(self.sharpness),
            "leniency": self.leniency,
        }
        return pack(about, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Model:
        try:
            about, arrays = unpack(data)
            if about["stamp"] != starter_stamp():
                raise UnreadableModel(f"The model is for {about['stamp']}, not {starter_stamp()}.")
            papers = {}
            for method, description in about["papers"].items():
                from classifier.papers.methods import load_method  # slow to import

                papers[method] = load_method(description, under(f"{method}/", arrays))
            return cls(
                heads.load_weights(about["weights"], arrays),
                about["use_starter"],
                about["categories"],
                Methods(*about["methods"]),
                {name: Methods(*pair) for name, pair in about["entity_methods"].items()},
                papers,
                {Task(task): value for task, value in about["sharpness"].items()},
                about["leniency"],
            )
        except (ValueError, KeyError, TypeError) as error:
            raise UnreadableModel(f"The model cannot be read: {error}") from error

    @cached_property
    def _weights(self) -> list[heads.Weights]:
        starter = heads.starter()
        shipped = [*starter.weights, *starter.lenient(self.leniency)] if self.use_starter else []
        return [*shipped, *self.learnt]

    def _available(self, methods: Methods) -> Methods:
        return Methods(*(method if method in self.papers else HYBRID for method in methods))

    def _features(
        self, posts: Sequence[Post], embeddings: np.ndarray, wikipedia: Wikipedia | None
    ) -> Features:
        return Features(
            posts, embeddings, heads.starter().rarity, wikipedia, self.hybrid_categories
        )


def starter_stamp() -> str:
    """Learnt weights are corrections to one starter, over one encoder's embeddings."""
    return (
        f"format {FORMAT}, encoder {encoder_version()}, starter {heads.starter().about['version']}"
    )

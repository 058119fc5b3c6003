"""Splits a hybrid prediction exactly into the parts that made it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classifier.cues import CUES, POST_CUES
from classifier.features import Features
from classifier.heads import Weights, applicable
from classifier.lexical import KINDS, grams, sources, wording
from classifier.marking import around_name
from classifier.papers.link_graph import GRAPH_FEATURES
from classifier.papers.relatedness import MEASURES

PRIOR = ("prior", "what is usual for this entity")
MEANING = ("meaning", "the meaning of the whole post")
SENSE = ("meaning", "what the name stands for in this post")


class Reason(NamedTuple):
    kind: str  # word, meaning, category, graph, cue, author, link or prior
    name: str
    weight: float


def hybrid_reasons(
    weights: Sequence[Weights],
    features: Features,
    categories: Sequence[str],
    chances: np.ndarray,
    label: int,
) -> list[Reason]:
    """For the one post in `features`. The other classes count by how likely they are."""
    others = np.maximum(chances, 1e-12)
    others[label] = 0
    contrast = np.eye(len(chances))[label] - others / others.sum()
    totals: dict[tuple[str, str], float] = defaultdict(float)
    for part, _ in applicable(weights, features):
        block = features[part.block]
        if isinstance(block, np.ndarray):
            columns, values = np.arange(block.shape[1]), block[0]
        else:
            columns, values = block.indices, block.data
        pulls = values * (part.of(columns) @ contrast)
        names = _names(part.block, columns, features, categories)
        for name, pull in zip(names, pulls.tolist(), strict=True):
            totals[name] += pull
    reasons = [Reason(*name, weight) for name, weight in totals.items() if abs(weight) > 1e-6]
    return sorted(reasons, key=lambda reason: -abs(reason.weight))


def _names(
    block: str, columns: np.ndarray, features: Features, categories: Sequence[str]
) -> list[tuple[str, str]]:
    post = features.posts[0]
    match block:
        case "words":
            return [("word", word) for word in _gram_words(wording(post.text, post.urls))]
        case "phrase":
            return [("word", around_name(post).lower())] * len(columns)
        case "sense":
            return [SENSE] * len(columns)
        case "sources":
            return sources(post)
        case "categories":
            return [("category", categories[column // len(MEASURES)]) for column in columns]
        case "graph":
            return [("graph", name) for name in GRAPH_FEATURES]
        case "cues" | "signs":
            return [
                ("cue", CUES[column]) if column < len(POST_CUES) else PRIOR for column in columns
            ]
        case "bias":
            return [PRIOR]
    return [MEANING] * len(columns)


def _gram_words(text: str) -> list[str]:
    """For each n-gram of the text, the word in which it starts."""
    found = grams([text])
    words = found.line.split()
    numbers = np.cumsum([character == " " for character in found.line]) - 1
    return [words[number] for number in numbers[found.slots // KINDS]]

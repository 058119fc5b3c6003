"""Picks a story's typical posts, and the words from them that best name it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from classifier.stories.sketches import Background, Sketches, word_bucket
from classifier.vocabulary import readable

LONGEST_NAME = 80
MOST_WORDS = 9
TEXTS_SEARCHED = 12
WORD_COST = 0.13  # of the weight of the story's most telling word
WHOLE_CLAUSE_BONUS = 0.2
SAME_POST = 0.7

# Handles end a clause too, so that no name is about a private person's account.
_CLAUSE_END = re.compile(r"[.,:;](?!\d)|[!?¡¿|()\[\]{}\"“”«»…—–]|\s-+\s|@\w+|\bRT\b|\bvia\b")
_TRAILING_TAGS = re.compile(r"(?:\s#\w+){2,}\s*$|\w+(?:\.\.\.|…)")
_TOKEN = re.compile(r"[$£€]?\w+(?:[.,'’&/-]\w+)*%?|&")


def most_typical(sketches: Sketches, copies: np.ndarray, background: Background) -> list[int]:
    """Rows, the most typical first. Rewordings of an earlier one come last."""
    products = background.products(sketches, sketches)
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-9))
    cosines = products / lengths / lengths[:, None]
    distinct: list[int] = []
    repeats: list[int] = []
    for row in np.argsort(-(cosines @ np.sqrt(copies)), kind="stable").tolist():
        (repeats if (cosines[row, distinct] > SAME_POST).any() else distinct).append(row)
    return distinct + repeats


def story_name(
    texts: Sequence[str], sketches: Sketches, background: Background, order: Sequence[int]
) -> tuple[str, int]:
    """A run of words from one of the first texts in `order`, and that text's row."""
    shares = np.bincount(sketches.words.indices, minlength=sketches.words.shape[1]) / len(texts)
    # A word that one text alone uses says nothing of the rest.
    weights = np.maximum(shares - 0.8 / len(texts), 0) * np.sqrt(background.rarity())
    weights /= max(weights.max(), 1e-9)
    clauses = [list(_clauses(text)) for text in texts]
    pairs = Counter(
        pair for text in clauses for pair in {pair for words in text for pair in _pairs(words)}
    )
    candidates = [
        (merit, -place, name, row)
        for place, row in enumerate(order[:TEXTS_SEARCHED])
        for words in clauses[row]
        for merit, name in _runs(words, weights, pairs)
    ]
    _, _, name, row = max(candidates, default=(0, 0, readable(texts[order[0]]), order[0]))
    name = name[:LONGEST_NAME]
    if name.isupper() and " " in name:
        name = name.title()
    return (name[:1].upper() + name[1:] if name.split(" ")[0].islower() else name), row


def _clauses(text: str) -> Iterator[list[str]]:
    for clause in _CLAUSE_END.split(_TRAILING_TAGS.sub("|", readable(text))):
        if words := _TOKEN.findall(clause):
            yield words


def _pairs(words: Sequence[str]) -> list[tuple[str, str]]:
    return list(pairwise(word.lower() for word in words))


def _runs(
    words: Sequence[str], weights: np.ndarray, pairs: Counter[tuple[str, str]]
) -> Iterator[tuple[float, str]]:
    buckets = [None if word == "&" else word_bucket(word.lstrip("$£€")) for word in words]
    values = [0.0 if bucket is None else float(weights[bucket]) for bucket in buckets]
    # Cutting between two words that often stand together would leave half a phrase.
    bonds = [0.0, *(min(pairs[pair] - 1, 2) / 2 for pair in _pairs(words)), 0.0]
    edges = [-WORD_COST * bond for bond in bonds]
    edges[0] = edges[-1] = WHOLE_CLAUSE_BONUS
    for start in range(len(words)):
        if buckets[start] is None and start:
            continue
        for end in range(start + 1, min(start + MOST_WORDS, len(words)) + 1):
            if buckets[end - 1] is not None:
                told = sum(dict(zip(buckets[start:end], values[start:end], strict=True)).values())
                length_cost = WORD_COST * (abs(end - start - 4) + 3 * (end - start == 1))
                yield told - length_cost + edges[start] + edges[end], " ".join(words[start:end])

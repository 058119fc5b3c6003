"""Picks a story's typical posts, and the words from them that best name it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from string import capwords

import numpy as np

from classifier.stories.sketches import Background, Sketches, word_bucket
from classifier.vocabulary import readable

LONGEST_NAME = 80
MOST_WORDS = 14
TEXTS_SEARCHED = 15
# A run's merit, in units of the story's most telling word.
WORD_COST = 0.15
WHOLE_CLAUSE_BONUS = 0.45  # at each end
ENTITY_BONUS = 0.4
PLACE_COST = 0.03  # for each post that is more typical
# If no word is in this share of a story's texts, no one post's words can stand for the rest.
LEAST_COMMON_WORD = 0.2
KEY_WORDS = 4
SAME_POST = 0.7

# Handles end a clause too, so that no name is about a private person's account.
_CLAUSE_END = re.compile(r"[.,:;](?!\d)|[!?¡¿|()\[\]{}\"“”«»…—–]|\s-+\s|@\w+|\bRT\b|\bvia\b")
# Tags that stand outside the sentence, and a word that was cut short.
_PACKAGING = re.compile(
    r"^(?:#\w+\s+)+(?=[A-Z¿¡])|(?:\s#\w+){2,}|#[a-z]*[A-Z]\w*[A-Z]\w*$|\w+(?:\.{3}|…)"
)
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
    """Words from the first texts in `order`, and the row of the text that most are from."""
    shares = np.bincount(sketches.words.indices, minlength=sketches.words.shape[1]) / len(texts)
    rarity = background.rarity()
    # A word that one text alone uses says nothing of the rest.
    weights = np.sqrt(np.maximum(shares - 0.9 / len(texts), 0) * rarity)
    weights /= max(weights.max(), 1e-9)
    clauses = [list(_clauses(text)) for text in texts]
    if 0 < shares[rarity > 0].max() < LEAST_COMMON_WORD:
        return _capitalised(_key_words(clauses, weights)), order[0]

    weights[(rarity == 0) & (shares > 0)] = ENTITY_BONUS
    candidates = [
        (merit - PLACE_COST * place, name, row)
        for place, row in enumerate(order[:TEXTS_SEARCHED])
        for words in clauses[row]
        for merit, name in _runs(words, weights)
        if len(name) <= LONGEST_NAME
    ]
    _, name, row = max(candidates, default=(0, readable(texts[order[0]])[:LONGEST_NAME], order[0]))
    return _capitalised(name), row


def _clauses(text: str) -> Iterator[list[str]]:
    for clause in _CLAUSE_END.split(_PACKAGING.sub("|", readable(text))):
        if words := _TOKEN.findall(clause):
            yield words


def _bucket(word: str) -> int | None:
    return None if word == "&" else word_bucket(word.lstrip("$£€"))


def _runs(words: Sequence[str], weights: np.ndarray) -> Iterator[tuple[float, str]]:
    buckets = [_bucket(word) for word in words]
    values = [0.0 if bucket is None else float(weights[bucket]) for bucket in buckets]
    for start in range(len(words)):
        if start and buckets[start] is None:
            continue
        told: dict[int | None, float] = {}
        for end in range(start + 1, min(start + MOST_WORDS, len(words)) + 1):
            told[buckets[end - 1]] = values[end - 1]
            is_cut = end < len(words)
            if buckets[end - 1] is not None or not is_cut:
                length = end - start
                cost = WORD_COST * (abs(length - 4) + 2 * max(0, length - 9) + 4 * (length == 1))
                bonus = WHOLE_CLAUSE_BONUS * ((start == 0) + (not is_cut))
                yield sum(told.values()) - cost + bonus, " ".join(words[start:end]) + "…" * is_cut


def _key_words(clauses: Sequence[Sequence[Sequence[str]]], weights: np.ndarray) -> str:
    """The most telling words, each in its commonest spelling."""
    counts = Counter(word for text in clauses for words in text for word in words)
    spellings = {
        bucket: word
        for word, _ in reversed(counts.most_common())
        if 2 < len(word) <= LONGEST_NAME // KEY_WORDS - 2 and (bucket := _bucket(word)) is not None
    }
    best = sorted(spellings, key=lambda bucket: -weights[bucket])[:KEY_WORDS]
    return ", ".join(spellings[bucket] for bucket in best)


def _capitalised(name: str) -> str:
    if name.isupper() and " " in name:
        return capwords(name)
    return name[:1].upper() + name[1:] if name.split(" ")[0].islower() else name

"""What the student is shown: posts in ever new variations, and what to answer for each."""

import re
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from classifier.encoder import normalized
from classifier.papers.stop_words import STOP_WORDS
from classifier.vocabulary import MARKED, Vocabulary, plain
from starter_build.corpus import Corpus
from starter_build.network import equal_length_batches
from starter_build.tables import WRITTEN
from starter_build.teacher import full_vectors

DROPPED_TOKENS = 0.1
SWAPPED_POSTS, SWAPPED_TOKENS, NEIGHBOURS = 0.2, 0.5, 24
# This share of posts gets another name, so that answers come from the wording around it.
RENAMED = 0.25
# In this share an ordinary word is marked in place of the name. Without these decoys, the
# student takes any rare word for the name of an organisation.
DECOYS = 0.1
# An analyst's file may never use the entity's name.
UNMARKED = 0.05
_WORD = re.compile(r"\b[^\W\d_]{4,}\b")


class Batch(NamedTuple):
    rows: np.ndarray
    tokens: np.ndarray
    renamed: np.ndarray
    decoys: np.ndarray  # the marked word's place in `Lessons.words`, or -1


class Lessons:
    """Rows are the corpus's posts, then the descriptions of senses, which are only imitated."""

    def __init__(self, corpus: Corpus, vocabulary: Vocabulary, work: Path) -> None:
        self.corpus, self.vocabulary, self.work = corpus, vocabulary, work
        taught = [row for row in corpus.rows if row.sense]
        senses = sorted({r.sense for r in taught} | {r.post.entity.domain for r in taught} - {""})
        self.parts = [*corpus.parts, *([plain(sense)] for sense in senses)]
        self.typical = vocabulary.tokenize(corpus.parts[:: len(corpus) // 1000])
        self.words = ordinary_words(corpus)
        vectors = full_vectors([*corpus.texts, *senses, *self.words], vocabulary, work)
        self.vectors, self.word_vectors = np.split(vectors, [len(self.parts)])
        self.senses = self.vectors[len(corpus) :]
        self._names = [
            sorted({row.post.entity.name for row in corpus.rows if not row.related}),
            sorted({row.post.entity.name for row in corpus.rows if row.source == WRITTEN}),
            [word.title() for word in self.words],
        ]

        numbers = {sense: number for number, sense in enumerate(senses)}
        # A post's sense, and that in brief: all that some analysts give is a domain.
        wanted = ((r.sense, r.related * r.post.entity.domain or r.sense) for r in corpus.rows)
        self.sense_numbers = np.array([[numbers.get(each, 0) for each in pair] for pair in wanted])
        self.sense_weights = corpus.sense_weights * [bool(row.sense) for row in corpus.rows]

    def batches(self, repeats: np.ndarray, random: np.random.Generator, size: int) -> list[Batch]:
        """Each row `repeats` times on average, in random order."""
        counts = np.floor(repeats + random.random(len(repeats))).astype(int)
        seen = random.permutation(np.repeat(np.arange(len(repeats)), counts))
        texts, *changes = zip(*(self._variation(row, random) for row in seen), strict=True)
        tokens, (renamed, decoys) = self.vocabulary.tokenize(texts), map(np.array, changes)
        batches = []
        for part in equal_length_batches(tokens, size):
            varied = self._varied(np.array([tokens[place] for place in part]), random)
            batches.append(Batch(seen[part], varied, renamed[part], decoys[part]))
        return [batches[number] for number in random.permutation(len(batches))]

    def _variation(self, row: int, random: np.random.Generator) -> tuple[list[str], bool, int]:
        """The text in parts, whether it is renamed, and its decoy."""
        parts, draw = self.parts[row].copy(), random.random()
        text = "".join(parts)
        if draw < DECOYS and row < len(self.corpus):
            found = [match for match in _WORD.finditer(text) if match[0].lower() in self.words]
            if found:  # the rarer words come first in `words`
                match = min(found, key=lambda m: self.words[m[0].lower()] * random.random())
                word = match[0].title() if random.random() < 0.3 else match[0]
                parts = [text[: match.start()], word, text[match.end() :]]
                return parts, False, self.words[word.lower()]
        elif draw < DECOYS + UNMARKED:
            parts = [text]
        elif draw < DECOYS + UNMARKED + RENAMED and len(parts) > 1:
            names = self._names[random.integers(len(self._names))]
            name = names[random.integers(len(names))]
            parts[1::2] = [name.lower() if old.islower() else name for old in parts[1::2]]
            return parts, True, -1
        return parts, False, -1

    def _varied(self, tokens: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Drops some tokens and swaps others, so that texts are not learnt by heart."""
        draws = random.random(tokens.shape) + (tokens >= MARKED)
        draws[:, [0, -1]] = 2
        dropped = random.binomial(tokens.shape[1] - 2, random.uniform(0, 2 * DROPPED_TOKENS))
        tokens = np.take_along_axis(tokens, np.sort(draws.argsort()[:, dropped:]), axis=1)
        swap = (random.random(tokens.shape) < SWAPPED_TOKENS) & (tokens < MARKED)
        swap &= random.random((len(tokens), 1)) < SWAPPED_POSTS
        others = self._neighbours[tokens % MARKED, random.integers(NEIGHBOURS, size=tokens.shape)]
        return np.where(swap, others, tokens)

    @cached_property
    def _neighbours(self) -> np.ndarray:
        """For each common token, the nearest others: mostly its translations.

        Swapping them in keeps the student usable in languages that have little training data.
        """
        path = self.work / "neighbours.npy"
        if path.exists():
            return np.load(path)
        numbers = np.arange(len(self.vocabulary), dtype=np.int32)
        table = torch.from_numpy(normalized(self.vocabulary.vectors(numbers))).bfloat16()
        neighbours = np.repeat(numbers[:, None], NEIGHBOURS, axis=1)
        counts = np.bincount(np.concatenate(self.vocabulary.tokenize(self.parts)) % MARKED)
        counts[:4] = 0  # the special tokens
        for part in np.array_split(np.argsort(-counts)[:12_000], 40):
            closeness, nearest = (table[part] @ table.T).topk(NEIGHBOURS)
            neighbours[part] = np.where((closeness > 0.36).numpy(), nearest, part[:, None])
        np.save(path, neighbours)
        return neighbours


def ordinary_words(corpus: Corpus) -> dict[str, int]:
    """Words that are mostly in lower case and are nobody's name, numbered from the rarest."""
    uses = Counter(word for parts in corpus.parts for word in _WORD.findall(" ".join(parts[::2])))
    names = {post.entity.name.lower() for post in corpus.posts if post.entity.description}
    words = [
        word
        for word, count in uses.items()
        if word == word.title().lower() and count >= max(uses[word.title()], 2)
        if word not in STOP_WORDS and word not in names
    ]
    return {word: number for number, word in enumerate(sorted(words, key=lambda w: (uses[w], w)))}

"""What a post or a story is about, and when, in a form that can be averaged and compared."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array, vstack

from classifier.encoder import MEANING_WIDTH, unit_vectors
from classifier.papers.stop_words import STOP_WORDS
from classifier.vocabulary import readable

BUCKETS = 1 << 16
STEM_LETTERS = 5  # enough to join inflections, and many English and Spanish cognates
WORDS_KEPT = 96
# Chosen on RepLab's training set; see benchmarks/stories.py.
CENTRING = 0.8
WORD_WEIGHT = 2.5
# The background starts as if this many unlike texts had been seen, and forgets beyond `MEMORY`.
ASSUMED_TEXTS = 30
MEMORY = 5000

_HEAD = np.dtype([("times", "<f8", 2), ("meaning", "<f2", MEANING_WIDTH)])
_TAIL = np.dtype([("bucket", "<u2"), ("weight", "<f2")])
_WORD = re.compile(r"\w+(?:'\w+)?")


@lru_cache(maxsize=100_000)
def word_bucket(word: str) -> int | None:
    """None for a function word. Only hashes are kept, so a sketch holds no text."""
    word = word.lower().replace("’", "'")
    if word in STOP_WORDS:
        return None
    letters = unicodedata.normalize("NFKD", word.removesuffix("'s"))
    stem = "".join(sign for sign in letters if not unicodedata.combining(sign))[:STEM_LETTERS]
    return zlib.crc32(stem.encode()) % BUCKETS


def word_buckets(text: str) -> set[int]:
    words = _WORD.findall(readable(text).replace("’", "'"))
    return {bucket for word in words if (bucket := word_bucket(word)) is not None}


@dataclass(frozen=True)
class Sketches:
    """One row for each text, or for the mean of a story's texts."""

    meaning: np.ndarray
    words: csr_array
    times: np.ndarray  # the time in days, and its square, so that a mean also gives the spread

    @classmethod
    def of(
        cls, texts: Sequence[str], embeddings: np.ndarray, moments: Sequence[datetime]
    ) -> Sketches:
        rows = [np.fromiter(word_buckets(text), np.int32) for text in texts]
        weights = [np.full(len(row), max(len(row), 1) ** -0.5, np.float32) for row in rows]
        days = np.array([moment.timestamp() for moment in moments]) / 86_400
        return cls(
            unit_vectors(embeddings), _sparse(rows, weights), np.column_stack([days, days**2])
        )

    @classmethod
    def unpack(cls, packed: Sequence[bytes]) -> Sketches:
        heads = np.frombuffer(b"".join(row[: _HEAD.itemsize] for row in packed), _HEAD)
        tails = [np.frombuffer(row[_HEAD.itemsize :], _TAIL) for row in packed]
        words = _sparse([tail["bucket"] for tail in tails], [tail["weight"] for tail in tails])
        return cls(heads["meaning"].astype(np.float32), words, heads["times"])

    def pack(self, row: int) -> bytes:
        span = slice(*self.words.indptr[row : row + 2])
        buckets, weights = self.words.indices[span], self.words.data[span]
        kept = np.argsort(-weights, kind="stable")[:WORDS_KEPT]
        tail = np.empty(len(kept), _TAIL)
        tail["bucket"], tail["weight"] = buckets[kept], weights[kept]
        return np.array((self.times[row], self.meaning[row]), _HEAD).tobytes() + tail.tobytes()

    def __len__(self) -> int:
        return len(self.meaning)

    def __getitem__(self, rows: slice | np.ndarray) -> Sketches:
        return Sketches(self.meaning[rows], self.words[rows], self.times[rows])

    def __add__(self, other: Sketches) -> Sketches:
        return Sketches(
            np.vstack([self.meaning, other.meaning]),
            vstack([self.words, other.words], format="csr"),
            np.vstack([self.times, other.times]),
        )

    def means(self, groups: np.ndarray, weights: np.ndarray) -> Sketches:
        """Row `g` is the weighted mean of the rows whose group is `g`."""
        shares = weights / np.bincount(groups, weights)[groups]
        exact = csr_array((shares, (groups, np.arange(len(self)))))
        mixing = exact.astype(np.float32)
        return Sketches(mixing @ self.meaning, mixing @ self.words, exact @ self.times)


def _sparse(buckets: Sequence[np.ndarray], weights: Sequence[np.ndarray]) -> csr_array:
    ends = np.cumsum([0, *map(len, buckets)], dtype=np.int32)
    columns = np.concatenate([np.empty(0, np.int32), *buckets], dtype=np.int32)
    values = np.concatenate([np.empty(0, np.float32), *weights], dtype=np.float32)
    return csr_array((values, columns, ends), (len(buckets), BUCKETS))


@dataclass
class Background:
    """What is usual in an entity's posts, and so says nothing about a post's story."""

    names: str = ""  # what the entity is called
    # How many texts were seen, the sum of their meanings, and how many had each word.
    totals: np.ndarray = field(
        default_factory=lambda: np.zeros(1 + MEANING_WIDTH + BUCKETS, np.float32)
    )

    @classmethod
    def unpack(cls, names: str, packed: bytes) -> Background:
        return cls(names, np.frombuffer(packed, "<f4").copy()) if packed else cls(names)

    def pack(self) -> bytes:
        return self.totals.astype("<f4").tobytes()

    def learn(self, sketches: Sketches) -> None:
        counts = np.bincount(sketches.words.indices, minlength=BUCKETS)
        self.totals += np.concatenate([[len(sketches)], sketches.meaning.sum(axis=0), counts])
        self.totals *= MEMORY / max(MEMORY, self.totals[0])

    def rarity(self) -> np.ndarray:
        """For each bucket: 0 for the entity's name, and near 1 for a word seen once."""
        texts = self.totals[0] + ASSUMED_TEXTS
        rarity = np.log(texts / (self.totals[1 + MEANING_WIDTH :] + 1)) / np.log(texts)
        rarity[list(word_buckets(self.names))] = 0
        return rarity

    def products(self, left: Sketches, right: Sketches) -> np.ndarray:
        """Dot products, which unlike cosines stay valid when rows are averaged."""
        usual = self.totals[1 : 1 + MEANING_WIDTH] / (self.totals[0] + ASSUMED_TEXTS)
        spread = 1 - CENTRING * (2 - CENTRING) * float(usual @ usual)
        centre = CENTRING * usual
        products = ((left.meaning - centre) / spread) @ (right.meaning - centre).T
        weighted = left.words.copy()
        weighted.data *= WORD_WEIGHT * self.rarity()[weighted.indices]
        products += (weighted @ right.words.T).toarray()
        return products

"""Hashed word and character n-grams, computed for many texts at once.

Only hashes are kept, so no post and no author can be read back from a model.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from classifier.posts import Post
from classifier.vocabulary import LINK, readable

BITS = 18
BUCKETS = 1 << BITS
# The n-grams that can start at a character: 3, 4 and 5 characters, a word, and two words.
KIND_WEIGHTS = np.array([1, 1, 1, 2, 1.5], np.float32)
KINDS = len(KIND_WEIGHTS)

WORD = re.compile(r"\w+|[^\w\s]")
HOST = re.compile(r"https?://(?:www\.)?([^/\s]+)")
_ADDRESS_NOISE = re.compile(r"https?://(?:www\.)?|\?\S*")
_ADDRESS_WORD = re.compile(r"(?<![a-z0-9])[a-z]{3,}(?![a-z0-9])")
_MULTIPLIER = np.uint32(0x9E3779B1)
_POWERS = np.cumprod(np.full(32, 0x01000193, np.uint32), dtype=np.uint32)
_SPACE, _NEWLINE, _ZERO = ord(" "), ord("\n"), np.uint32(ord("0"))


@dataclass(frozen=True)
class Grams:
    line: str  # every text's words, each text between spaces and ended by a newline
    slots: np.ndarray  # for each n-gram: KINDS * (its start in `line`) + its kind
    buckets: np.ndarray
    boundaries: np.ndarray  # where each text's n-grams start

    def matrix(self, rarity: np.ndarray) -> csr_array:
        """Texts by buckets, weighted by `rarity`, in rows of about unit length."""
        values = rarity.take(self.buckets) * KIND_WEIGHTS.take(self.slots % KINDS)
        counts = np.diff(self.boundaries)
        filled = counts > 0
        lengths = np.sqrt(np.add.reduceat(values * values, self.boundaries[:-1][filled]))
        values /= np.repeat(lengths, counts[filled])
        return csr_array((values, self.buckets, self.boundaries), (len(counts), BUCKETS))


def wording(text: str, urls: str = "") -> str:
    """A post's own words, then those in its links' addresses, which often hold a headline."""
    addresses = _ADDRESS_NOISE.sub(" ", (urls or " ".join(LINK.findall(text)))[:600].lower())
    return " ".join([readable(text), *_ADDRESS_WORD.findall(addresses)[:14]])


def grams(texts: Sequence[str]) -> Grams:
    lines = [f" {' '.join(WORD.findall(text.lower()))} \n" for text in texts]
    line = "".join(lines)
    codes = np.frombuffer(line.encode("utf-32-le"), np.uint32)
    codes = np.where(codes - _ZERO < 10, _ZERO, codes)
    size = len(codes)
    hashes = np.zeros((size, KINDS), np.uint32)
    valid = np.zeros((size, KINDS), bool)

    inside = codes != _NEWLINE
    rolling, whole = codes, inside
    for extra in range(1, 5):
        rolling = (rolling[:-1] * _MULTIPLIER) ^ codes[extra:]
        whole = whole[:-1] & inside[extra:]
        if extra >= 2:
            hashes[: len(rolling), extra - 2] = rolling
            valid[: len(whole), extra - 2] = whole

    letters = inside & (codes != _SPACE)
    starts = np.flatnonzero(letters[1:] & ~letters[:-1]) + 1
    if len(starts):
        spans = np.diff(starts, append=size)
        places = np.arange(starts[0], size) - np.repeat(starts, spans)
        terms = (codes * letters)[starts[0] :] * _POWERS.take(places & 31)
        words = np.add.reduceat(terms, starts - starts[0], dtype=np.uint32)
        hashes[starts, 3], valid[starts, 3] = words, True
        hashes[starts[1:], 4] = (words[:-1] * _MULTIPLIER) ^ words[1:]
        valid[starts[1:], 4] = inside[starts[1:] - 2]

    slots = np.flatnonzero(valid).astype(np.int32)
    mixed: np.ndarray = hashes.ravel().take(slots)
    mixed = ((mixed ^ (mixed >> 15)) * _MULTIPLIER) >> (32 - BITS)
    ends = np.cumsum([0, *map(len, lines)]) * KINDS
    return Grams(line, slots, mixed.view(np.int32), slots.searchsorted(ends).astype(np.int32))


def sources(post: Post) -> list[tuple[str, str]]:
    """Where a post comes from and points to, as (kind, name)."""
    hosts = dict.fromkeys(HOST.findall((post.urls or post.text).lower()))
    found = [("link", host) for host in hosts if host != "t.co"]
    return [*found, ("author", post.author.lower())] if post.author else found


def source_matrix(posts: Sequence[Post]) -> csr_array:
    """Posts by buckets, with a one for each of `sources`, in their order."""
    rows = [sources(post) for post in posts]
    buckets = [
        zlib.crc32(f"{kind} {name}".encode(errors="replace")) % BUCKETS
        for row in rows
        for kind, name in row
    ]
    boundaries = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    entries = np.ones(len(buckets), np.float32), np.array(buckets, np.int32), boundaries
    return csr_array(entries, (len(posts), BUCKETS))

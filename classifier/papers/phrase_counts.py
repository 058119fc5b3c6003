"""Posts as sparse matrices of phrases, one matrix for each wiki in play."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from classifier.wikipedia import Wiki, Wikipedia

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class PhraseCounts:
    phrases: list[str]
    counts: csr_array  # posts by phrases

    def pages(self, wiki: Wiki) -> np.ndarray:
        return np.fromiter(map(wiki.page_for_phrase, self.phrases), np.int64, len(self.phrases))


def count_phrases(
    texts: Iterable[str], wiki: Wiki, find: Callable[[str, Wiki], list[str]]
) -> PhraseCounts:
    found = [find(text, wiki) for text in texts]
    columns: dict[str, int] = defaultdict(count().__next__)
    indices = np.fromiter(map(columns.__getitem__, chain.from_iterable(found)), np.int32)
    starts = np.cumsum([0, *map(len, found)], dtype=np.int32)
    counts = csr_array(
        (np.ones(len(indices), np.float32), indices, starts), shape=(len(found), len(columns))
    )
    counts.sum_duplicates()
    return PhraseCounts(list(columns), counts)


def rows_by[Key: Hashable](keys: Iterable[Key]) -> dict[Key, list[int]]:
    """The positions at which each key occurs."""
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return dict(rows)


def rows_by_wiki(
    languages: Iterable[str], wikipedia: Wikipedia | None
) -> Iterator[tuple[Wiki, list[int]]]:
    """Each wiki with the positions of the languages that it serves."""
    if wikipedia is None:
        return
    rows = defaultdict(list)
    for language, positions in rows_by(languages).items():
        if (wiki := wikipedia.for_language(language)) is not None:
            rows[wiki].extend(positions)
    for wiki, positions in rows.items():
        yield wiki, sorted(positions)


def ones(matrix: csr_array) -> csr_array:
    """1 wherever the matrix has an entry."""
    return with_values(matrix, np.ones(matrix.nnz, np.float32))


def with_values(matrix: csr_array, values: np.ndarray) -> csr_array:
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def selector(columns: Sequence[int | None], width: int) -> csr_array:
    """One row for each item, with a 1 in its column; an empty row for None."""
    present = [column for column in columns if column is not None]
    starts = np.cumsum([0, *(column is not None for column in columns)], dtype=np.int32)
    return csr_array(
        (np.ones(len(present), np.float32), np.array(present, np.int32), starts),
        shape=(len(columns), width),
    )

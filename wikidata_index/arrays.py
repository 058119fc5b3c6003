"""The snapshot's file formats. All are mapped, so processes share one copy in memory."""

import mmap
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

BLOCK = 1 << 21  # items handled at a time, so that memory does not grow with the links
_ONES = "ones.float32"


def save(path: Path, blocks: Iterable[np.ndarray]) -> None:
    # `ndarray.tofile` would hide the reason for a failed write, such as a full disk.
    with path.open("wb") as file:
        for block in blocks:
            file.write(np.ascontiguousarray(block).data)


def mapped(path: Path, dtype: DTypeLike, count: int | None = None) -> np.ndarray:
    if count == 0 or not path.stat().st_size:
        return np.empty(0, dtype)
    return np.frombuffer(mapped_bytes(path), dtype, -1 if count is None else count)


def mapped_bytes(path: Path) -> mmap.mmap | bytes:
    if not path.stat().st_size:
        return b""
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def in_blocks(values: np.ndarray) -> Iterator[np.ndarray]:
    return (values[start : start + BLOCK] for start in range(0, len(values), BLOCK))


class IntegerMap:
    """A dictionary from integers to integers that is asked a whole array at a time."""

    def __init__(self, keys: np.ndarray, values: np.ndarray, missing: int) -> None:
        order = np.argsort(keys, kind="stable")
        self._keys = keys[order]
        self._values = values[order]
        self._missing = missing

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        found = np.full(len(keys), self._missing, self._values.dtype)
        if len(self._keys):
            order = np.argsort(keys)  # searching in order is several times faster
            wanted = keys[order]
            places = np.searchsorted(self._keys, wanted).clip(max=len(self._keys) - 1)
            hit = self._keys[places] == wanted
            found[order[hit]] = self._values[places[hit]]
        return found


def save_matrix(
    folder: Path, name: str, height: int, pairs: Iterable[tuple[np.ndarray, np.ndarray]]
) -> None:
    """Writes blocks of (rows, columns), in any order and with repeats, as a sparse matrix."""
    scratch = folder / f"{name}.unsorted"
    save(scratch, (rows.astype(np.int64) << 32 | columns for rows, columns in pairs))
    row_lengths = np.zeros(height + 1, np.int64)

    def distinct_columns() -> Iterator[np.ndarray]:
        if not scratch.stat().st_size:
            return
        cells = np.memmap(scratch, np.int64, "r+")
        cells.sort()
        previous = -1
        for block in in_blocks(cells):
            distinct = block[np.diff(block, prepend=previous) != 0]
            previous = block[-1]
            np.add.at(row_lengths, (distinct >> 32) + 1, 1)
            yield distinct.astype(np.int32)

    save(folder / f"{name}.indices", distinct_columns())
    save(folder / f"{name}.indptr", [row_lengths.cumsum().astype(np.int32)])
    scratch.unlink()
    _extend_ones(folder / _ONES, int(row_lengths.sum()))


def _extend_ones(path: Path, count: int) -> None:
    """SciPy wants a value for each cell, so all the matrices share one file of ones."""
    with path.open("ab") as file:
        for start in range(file.tell() // 4, count, BLOCK):
            file.write(np.ones(min(BLOCK, count - start), np.float32).data)


def mapped_matrix(folder: Path, name: str, width: int) -> csr_array:
    indices = mapped(folder / f"{name}.indices", np.int32)
    indptr = mapped(folder / f"{name}.indptr", np.int32)
    # The constructor may copy the arrays that it is given, so they are set afterwards.
    matrix = csr_array((1, 1), dtype=np.float32)
    matrix._shape = (len(indptr) - 1, width)
    matrix.data = mapped(folder / _ONES, np.float32, len(indices))
    matrix.indices, matrix.indptr = indices, indptr
    matrix.has_canonical_format = True
    return matrix


def row(matrix: csr_array, number: int) -> np.ndarray:
    """The columns that are set in one row."""
    return matrix.indices[matrix.indptr[number] : matrix.indptr[number + 1]]


def row_lengths(matrix: csr_array, rows: np.ndarray) -> np.ndarray:
    return matrix.indptr[rows + 1] - matrix.indptr[rows]


def cells(matrix: csr_array) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of (rows, columns)."""
    for start in range(0, matrix.nnz, BLOCK):
        places = np.arange(start, min(start + BLOCK, matrix.nnz), dtype=np.int32)
        yield np.searchsorted(matrix.indptr, places, "right") - 1, matrix.indices[places]


class Lines:
    """Numbered lines of text, in rising order of their numbers."""

    def __init__(self, folder: Path, name: str) -> None:
        self._text = mapped_bytes(folder / f"{name}.text")
        self.numbers = mapped(folder / f"{name}.numbers", np.int32)
        self._starts = mapped(folder / f"{name}.starts", np.int64)

    @staticmethod
    def save(folder: Path, name: str, lines: Iterable[tuple[int, str]]) -> None:
        numbers, starts = array("i"), array("q", [0])
        with (folder / f"{name}.text").open("wb") as file:
            for number, line in lines:
                numbers.append(number)
                starts.append(starts[-1] + file.write(f"\n{line}".encode()))
        save(folder / f"{name}.numbers", [np.asarray(numbers)])
        save(folder / f"{name}.starts", [np.asarray(starts)])

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[tuple[int, str]]:
        return ((int(number), self._line(place)) for place, number in enumerate(self.numbers))

    def get(self, number: int) -> str:
        place = int(self.numbers.searchsorted(np.int32(number)))
        return self._line(place) if place < len(self) and self.numbers[place] == number else ""

    def find(self, text: str, limit: int) -> np.ndarray:
        """The numbers of the first lines that hold `text`. Every line starts with a newline."""
        needle = text.encode()
        places: list[int] = []
        position = self._text.find(needle, 0)
        while position >= 0 and len(places) < limit:
            places.append(int(self._starts.searchsorted(position, "right")) - 1)
            position = self._text.find(needle, self._starts[places[-1] + 1])
        return self.numbers[places]

    def _line(self, place: int) -> str:
        return self._text[self._starts[place] + 1 : self._starts[place + 1]].decode()

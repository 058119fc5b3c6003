"""Finds the header among a table's first rows, and fits the rest to it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from repweb.imports.reading.layouts import FIELDS, KNOWN, column_key
from repweb.imports.reading.records import Outcome, Row, SetAside

SEARCHED_ROWS = 60

_KNOWN = frozenset(KNOWN)
_TEXT = frozenset(FIELDS["text"].names)
_VALUE = re.compile(r"[\d\W]+$|\d{4}-\d\d|https?://|.{61}", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Header:
    names: list[str]
    rows_before_data: int
    score: float  # 1 or more if a name is known; below that, how regular the rows are

    def titles(self, rows: Sequence[list[str]]) -> str:
        return " ".join(map(" ".join, rows[: max(self.rows_before_data - 1, 0)]))


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def find_header(rows: Sequence[list[str]], known: frozenset[str] = frozenset()) -> Header:
    """The row with the most known names; failing that, the first full row."""
    widths = Counter(len(cells) for cells in rows if _filled(cells))
    width, count = widths.most_common(1)[0] if widths else (1, 0)
    regularity = 0.9 * count / widths.total() if width > 1 else 0
    best, best_score, widest = 0, 0.0, 0
    for index, cells in enumerate(rows[:SEARCHED_ROWS]):
        filled = _filled(cells)
        keys = {column_key(cell) for cell in cells if len(cell) < 100} & (_KNOWN | known)
        score = len(keys) + bool(keys & (_TEXT | known)) + min(filled, 50) / 100
        if keys and score > best_score and _may_head(rows, index, len(keys), widest):
            best, best_score = index, score
        if best_score and keys & _TEXT and best == index and filled >= width:
            break  # rows below that happen to hold known words are data
        widest = max(widest, filled)
    if best_score:
        return Header(_unique(rows[best]), best + 1, best_score + regularity)
    for index, cells in enumerate(rows[:SEARCHED_ROWS]):
        if len(cells) == width and _filled(cells) * 2 > widest:
            if not any(_VALUE.match(cell) or cell.count(" ") > 3 for cell in cells):
                return Header(_unique(cells), index + 1, regularity)
            break
    return Header(_unique([""] * width), 0, regularity)


def _may_head(rows: Sequence[list[str]], index: int, known: int, widest_above: int) -> bool:
    """One known word may just be a value, or the name of a detail above the table."""
    if known > 1:
        return True
    filled = _filled(rows[index])
    if filled == 1:
        return not widest_above or (index < 6 and not _filled(rows[index - 1]))
    below = rows[index + 1 : index + SEARCHED_ROWS]
    too_wide = sum(_filled(cells) > len(rows[index]) for cells in below)
    return (
        filled > widest_above
        and too_wide * 2 <= len(below)
        and not any(_VALUE.match(cell) for cell in rows[index][:2] if len(cell) < 61)
    )


def _unique(cells: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for number, cell in enumerate(cells, 1):
        name = " ".join(cell.replace("\x00", "").split()) or f"Column {number}"
        name = name.encode(errors="replace").decode()[:200]
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def fit(rows: Iterable[Row], header: Sequence[str], separator: str) -> Iterator[Row]:
    """Leaves out blank rows, pads short ones and rejects those that overflow."""
    width = len(header)
    for row in rows:
        if isinstance(row, SetAside):
            yield row
            continue
        line, cells = row
        if not any(map(str.strip, cells)):
            continue
        if len(cells) == width:
            yield row
        elif width == 1:
            yield line, [separator.join(cells)]
        elif _filled(cells[width:]):
            reason = (
                f"The row has {len(cells)} cells but the header has {width}. "
                f"A text with {separator!r} in it needs quotes around it."
            )
            yield SetAside(line, Outcome.REJECTED, reason, separator.join(cells))
        else:
            yield line, (cells + [""] * width)[:width]

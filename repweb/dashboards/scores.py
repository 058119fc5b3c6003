"""Net sentiment, and how far it can be trusted."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import hypot, sqrt
from typing import Any

from classifier.tasks import CLASSES, Task

# A row of `MentionFilter.counts`. Weighted by reach, it also has `reach` and `square`.
type Cell = Mapping[str, Any]

POLARITIES = CLASSES[Task.POLARITY]
Z_95 = 1.96
FEWEST_CERTAIN = 30
NEUTRAL_POSTS_ASSUMED = 10


@dataclass(frozen=True)
class Score:
    posts: int = 0  # also those whose polarity is not yet known
    positive: int = 0
    neutral: int = 0
    negative: int = 0
    # Positive, neutral and negative again, in posts or in reach.
    weights: tuple[float, ...] = (0, 0, 0)
    # The number of equally weighted posts that would say as much.
    evidence: float = 0

    @property
    def weight(self) -> float:
        return sum(self.weights)

    @property
    def net(self) -> float | None:
        """Positive less negative, as a share of all: from −1 to +1."""
        return (self.weights[0] - self.weights[2]) / self.weight if self.weight else None

    @property
    def negative_share(self) -> float | None:
        return self.weights[2] / self.weight if self.weight else None

    @property
    def is_uncertain(self) -> bool:
        return self.evidence < FEWEST_CERTAIN

    @property
    def margin(self) -> float:
        """Half of the 95% interval.

        One positive and one negative post are added, so that unanimity among few is no certainty.
        """
        scale = self.evidence / self.weight if self.weight else 0
        size = self.evidence + 2
        positive, negative = ((self.weights[side] * scale + 1) / size for side in (0, 2))
        return Z_95 * sqrt(max(0, positive + negative - (positive - negative) ** 2) / size)

    @property
    def low(self) -> float:
        return max(-1, min(self._shrunk(2) - self.margin, self.net or 0))

    @property
    def high(self) -> float:
        return min(1, max(self._shrunk(2) + self.margin, self.net or 0))

    @property
    def standing(self) -> float:
        """For ranking: net sentiment drawn towards zero, the more so the fewer the posts."""
        return self._shrunk(NEUTRAL_POSTS_ASSUMED)

    def differs_from(self, other: Score) -> bool:
        """Whether chance alone would seldom put the two so far apart."""
        return abs(self._shrunk(2) - other._shrunk(2)) > hypot(self.margin, other.margin)

    def _shrunk(self, added: int) -> float:
        return (self.net or 0) * self.evidence / (self.evidence + added)


def score(cells: Iterable[Cell]) -> Score:
    posts, squares = 0, 0.0
    counts, weights = [0, 0, 0], [0, 0, 0]
    for cell in cells:
        posts += cell["posts"]
        if (polarity := cell["polarity"]) is not None:
            counts[polarity] += cell["posts"]
            weights[polarity] += cell.get("reach", cell["posts"])
            squares += cell.get("square", cell["posts"])
    evidence = sum(weights) ** 2 / squares if squares else 0  # Kish's effective sample size
    return Score(posts, counts[0], counts[1], counts[2], tuple(weights), evidence)


def grouped(cells: Iterable[Cell], field: str) -> defaultdict[Any, list[Cell]]:
    groups: defaultdict[Any, list[Cell]] = defaultdict(list)
    for cell in cells:
        groups[cell[field]].append(cell)
    return groups


def signed(value: float | None) -> str:
    """Such as +0.67, with a true minus sign."""
    if value is None:
        return "–"
    return f"{value:+.2f}".replace("-", "−") if round(value, 2) else "0.00"

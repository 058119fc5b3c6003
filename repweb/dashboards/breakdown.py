"""The headline and each dimension: share, net sentiment and change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from classifier.tasks import CLASSES, NO_DIMENSION, Task
from repweb.dashboards.cells import entity_cells, scope_cells
from repweb.dashboards.scope import DEFAULT_SCOPE, Scope
from repweb.dashboards.scores import POLARITIES, Cell, Score, grouped, score
from repweb.mentions.codes import class_slug
from repweb.mentions.filters import MentionFilter

DIMENSION_SLUGS = {name: class_slug(name) for name in CLASSES[Task.DIMENSION]}
FEWEST_FOR_WEAKEST = 3
FEWEST_FOR_CHANGE = 5
SUSPECT_GROWTH = 5
_FIELDS = ("dimension", "polarity")


@dataclass(frozen=True)
class Change:
    """On the previous period."""

    net: float | None  # a difference; None if either period has too few posts
    volume: float | None  # in posts for each covered day: 0.5 is half as many again
    share: float | None  # a difference
    is_clear: bool  # the change in net sentiment is more than chance would give


@dataclass(frozen=True)
class Figures:
    """Of one dimension, or with an empty name, of all."""

    scope: Scope
    name: str
    score: Score
    share: float | None
    previous: Score | None = None
    change: Change | None = None

    @property
    def parameters(self) -> dict[str, str]:
        return {"dimension": DIMENSION_SLUGS[self.name]} if self.name else {}

    @cached_property
    def link(self) -> str:
        return self.scope.link(**self.parameters)

    @property
    def negative_link(self) -> str:
        return self.scope.link(**self.parameters, polarity="negative")

    @property
    def polarities(self) -> list[tuple[str, int, str]]:
        """Each one's name, posts and link, negative first."""
        return [
            (name, getattr(self.score, name), self.scope.link(**self.parameters, polarity=name))
            for name in reversed(POLARITIES)
        ]

    @property
    def previous_link(self) -> str:
        period = self.scope.previous
        return self.scope.link(**self.parameters, **period.parameters) if period else ""

    @property
    def dashboard_link(self) -> str:
        return self.scope.page_link(**self.parameters)


@dataclass(frozen=True)
class Breakdown:
    scope: Scope
    headline: Figures
    dimensions: list[Figures]  # in their fixed order, "No dimension" last
    withheld: str  # why there is no change; empty if there is one
    volume_withheld: str  # why there is no change in volume

    @cached_property
    def weakest(self) -> Figures | None:
        candidates = [
            figures
            for figures in self.dimensions
            if figures.name != NO_DIMENSION
            and figures.score.posts >= FEWEST_FOR_WEAKEST
            and figures.score.weight
        ]
        return min(candidates, key=lambda figures: figures.score.standing, default=None)

    @cached_property
    def driver(self) -> Figures | None:
        """The dimension that did most towards a clear change in the headline."""
        change, before = self.headline.change, self.headline.previous
        if not (change and change.is_clear and change.net and before):
            return None
        direction, usual = change.net, before.net or 0

        def pull(part: Score | None, whole: Score) -> float:
            # From the earlier headline, so that a dimension gets no blame for being diluted.
            return ((part.net or 0) - usual) * part.weight / whole.weight if part else 0

        return max(
            self.dimensions,
            key=lambda figures: (
                direction
                * (pull(figures.score, self.headline.score) - pull(figures.previous, before))
            ),
        )


def breakdown(scope: Scope, cells: Sequence[Cell] | None = None) -> Breakdown:
    """`cells` saves a query for a caller that has them, by dimension and polarity at least."""
    earlier = _earlier(scope)
    return _assemble(
        scope,
        scope_cells(scope, *_FIELDS) if cells is None else cells,
        scope_cells(earlier, *_FIELDS) if earlier else [],
    )


def breakdowns(scopes: Sequence[Scope]) -> list[Breakdown]:
    """For many entities under one filter, in two queries. Always weighted by posts."""
    now = entity_cells(scopes, *_FIELDS)
    before = entity_cells([earlier for scope in scopes if (earlier := _earlier(scope))], *_FIELDS)
    return [_assemble(scope, now[scope.entity.pk], before[scope.entity.pk]) for scope in scopes]


def _withheld(scope: Scope) -> str:
    if not scope.period:
        return "The posts have no dates."
    if not scope.previous:
        return "All dates are shown, so there is no earlier period."
    return scope.coverage.incomparable(scope.period, scope.previous)


def _earlier(scope: Scope) -> Scope | None:
    return scope.during(scope.previous) if scope.previous and not _withheld(scope) else None


def _assemble(scope: Scope, now: Sequence[Cell], before: Sequence[Cell]) -> Breakdown:
    withheld = volume_withheld = _withheld(scope)
    whole, whole_before = score(now), score(before)
    day_ratio = 0.0
    if scope.period and scope.previous and not withheld:
        coverage = scope.coverage
        volume_withheld = coverage.uneven(scope.period, scope.previous) or _suspect(
            scope, whole, whole_before
        )
        day_ratio = coverage.covered_days(scope.previous) / coverage.covered_days(scope.period)

    def figures(name: str, current: Score, previous: Score) -> Figures:
        share = current.weight / whole.weight if whole.weight else None
        if withheld:
            return Figures(scope, name, current, share)
        share_before = previous.weight / whole_before.weight if whole_before.weight else None
        is_enough = min(current.posts, previous.posts) >= FEWEST_FOR_CHANGE
        net = _difference(current.net, previous.net) if is_enough else None
        has_volume = previous.posts >= FEWEST_FOR_CHANGE and not volume_withheld
        change = Change(
            net=net,
            volume=day_ratio * current.posts / previous.posts - 1 if has_volume else None,
            share=_difference(share, share_before),
            is_clear=net is not None and current.differs_from(previous),
        )
        return Figures(scope, name, current, share, previous, change)

    parts, parts_before = grouped(now, "dimension"), grouped(before, "dimension")
    dimensions = [
        figures(name, score(parts[code]), score(parts_before[code]))
        for code, name in enumerate(DIMENSION_SLUGS)
    ]
    return Breakdown(scope, figures("", whole, whole_before), dimensions, withheld, volume_withheld)


def _suspect(scope: Scope, now: Score, before: Score) -> str:
    """An event changes what is said. A wider search brings more of the same."""
    low, high = sorted((now.posts, before.posts))
    if low < FEWEST_FOR_CHANGE or high < SUSPECT_GROWTH * low or now.differs_from(before):
        return ""
    if scope.base.parameters != DEFAULT_SCOPE:  # within one class or story, events look alike too
        usual = MentionFilter(scope.base.user, DEFAULT_SCOPE)
        return breakdown(replace(scope, base=usual, by_reach=False)).volume_withheld
    return (
        f"One period has {high / low:.0f} times the posts of the other at much the same "
        "sentiment, so they may have been collected differently."
    )


def _difference(now: float | None, before: float | None) -> float | None:
    return None if now is None or before is None else now - before

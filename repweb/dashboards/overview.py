"""Every entity on one page, worst first."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from classifier.tasks import NEGATIVE, Task
from repweb.accounts.models import User
from repweb.alerts.models import Alert
from repweb.alerts.selectors import open_alerts
from repweb.dashboards.breakdown import Breakdown, breakdowns
from repweb.dashboards.cells import entity_cells
from repweb.dashboards.scope import Scope, address, entity_scopes
from repweb.dashboards.scores import Cell
from repweb.dashboards.series import drawn_period
from repweb.entities.models import Entity
from repweb.mentions.codes import class_code

_MOST_BARS = 28
_FEWEST_BARS = 7
_NEGATIVE = class_code(Task.POLARITY, NEGATIVE)


@dataclass(frozen=True)
class Sparkline:
    """SVG paths, in a box one unit wide for each bar and 100 high."""

    bars: int
    posts: str
    negative: str
    covered: str


@dataclass(frozen=True)
class Standing:
    breakdown: Breakdown
    alerts: list[Alert]
    sparkline: Sparkline | None
    link: str  # its dashboard, for the same period

    @property
    def entity(self) -> Entity:
        return self.breakdown.scope.entity


def _worst(standing: Standing) -> tuple[Any, ...]:
    score = standing.breakdown.headline.score
    return not standing.alerts, score.net is None, score.standing


def _fall(standing: Standing) -> tuple[Any, ...]:
    change = standing.breakdown.headline.change
    return (1, 0) if change is None or change.net is None else (0, change.net)


ORDERS: dict[str, Callable[[Standing], Any]] = {
    "worst": _worst,
    "name": lambda standing: standing.entity.name.casefold(),
    "posts": lambda standing: -standing.breakdown.headline.score.posts,
    "change": _fall,
}


def standings(
    user: User | None,
    entities: Sequence[Entity],
    parameters: Mapping[str, Any] | None = None,
    order: str = "worst",
) -> list[Standing]:
    """By default those with open alerts come first, and then the lowest net sentiment."""
    asked = {name: value for name, value in (parameters or {}).items() if value}
    scopes = entity_scopes(user, entities, asked | {"weight": None})
    alerts = open_alerts([entity.pk for entity in entities])
    days = entity_cells(scopes, "day", "polarity")
    rows = [
        Standing(
            result,
            alerts.get(scope.entity.pk, []),
            _sparkline(scope, days[scope.entity.pk]),
            address(scope.entity.get_absolute_url(), asked),
        )
        for scope, result in zip(scopes, breakdowns(scopes), strict=True)
    ]
    return sorted(rows, key=ORDERS[order])


def _sparkline(scope: Scope, cells: list[Cell]) -> Sparkline | None:
    period = drawn_period(scope)
    if not period or not cells:
        return None
    days_in_bar = -(-period.days // _MOST_BARS)
    bars = max(_FEWEST_BARS, -(-period.days // days_in_bar))
    posts, negative = [0] * bars, [0] * bars
    for cell in cells:
        if cell["day"] and cell["day"] in period:
            bar = (cell["day"] - period.start).days // days_in_bar
            posts[bar] += cell["posts"]
            negative[bar] += cell["posts"] * (cell["polarity"] == _NEGATIVE)
    tallest = max(*posts, 1)

    def path(counts: list[int]) -> str:
        return "".join(
            f"M{bar}.1 100v-{100 * count / tallest:.0f}h.8V100z"
            for bar, count in enumerate(counts)
            if count
        )

    covered = "".join(
        f"M{(part.start - period.start).days / days_in_bar:.2f} 100h{part.days / days_in_bar:.2f}"
        for whole in scope.coverage.periods
        if (part := whole.overlap(period))
    )
    return Sparkline(bars, path(posts), path(negative), covered)

"""What the filter bar and the coverage strip offer for a scope."""

from dataclasses import dataclass
from typing import Any

from repweb.dashboards.breakdown import DIMENSION_SLUGS
from repweb.dashboards.periods import Period
from repweb.dashboards.scope import ANY, NO_DATES, Scope, address
from repweb.dashboards.scores import POLARITIES
from repweb.mentions.models import Batch, DailyCount
from repweb.training.languages import language_name

LENGTHS = (1, 7, 14, 28, 90)
type Choices = list[tuple[str, str]]


@dataclass(frozen=True)
class Select:
    name: str
    label: str
    choices: Choices
    value: str


def _selects(scope: Scope, current: dict[str, Any]) -> list[Select]:
    used = DailyCount.objects.filter(entity_id=scope.entity.pk).exclude(language="")
    languages = [
        (code, language_name(code)) for code in used.values_list("language", flat=True).distinct()
    ]
    dimensions = [(slug, name) for name, slug in DIMENSION_SLUGS.items()]
    menus: dict[str, tuple[str, Choices]] = {
        "dimension": ("All dimensions", dimensions),
        "polarity": ("Any polarity", [(name, name.capitalize()) for name in POLARITIES]),
        "language": ("All languages", sorted(languages, key=lambda choice: choice[1])),
        "retweets": ("With retweets", [("exclude", "No retweets"), ("only", "Only retweets")]),
        "voice": ("By others", [("own", "Its own"), (ANY, "By anyone")]),
    }
    user = scope.base.user
    if user and user.is_analyst:  # a batch's name may name other clients
        ids = DailyCount.objects.filter(entity_id=scope.entity.pk).values("batch_id")
        batches = Batch.objects.filter(pk__in=ids).order_by("-pk")[:200]
        menus["batch"] = ("All uploads", [(str(batch.pk), batch.name) for batch in batches])
    selects = []
    for name, (default, choices) in menus.items():
        value = str(current.get(name, ""))
        unlisted = [(value, value)] if value and value not in dict(choices) else []
        selects.append(Select(name, name.capitalize(), [("", default), *choices, *unlisted], value))
    return selects


def filter_bar(scope: Scope, path: str, asked: dict[str, Any], weighted: bool) -> dict[str, Any]:
    """`asked` is the page's query. Its dates stay as written, so a bookmark stays current."""
    dates = {name: asked.get(name) or None for name in NO_DATES}
    current = scope.page_parameters(**dates, basis=asked.get("basis"))
    selects = _selects(scope, current)
    shown = {*NO_DATES, *(select.name for select in selects), "weight", "basis"}

    def link(**changes: Any) -> str:
        return address(path, current | changes)

    presets = [("Fitted to the data", link(**NO_DATES))]
    presets += [(last_days(days), link(**NO_DATES | {"days": days})) for days in LENGTHS]
    presets.append(("All dates", link(**NO_DATES | {"dates": "all"})))
    earlier, later = _neighbours(scope)
    return {
        "scope": scope,
        "path": path,
        "presets": presets,
        "earlier": earlier and link(**NO_DATES | earlier.parameters),
        "later": later and link(**NO_DATES | later.parameters),
        "selects": selects,
        "kept_by_dates": {name: current[name] for name in current if name not in NO_DATES},
        "kept_by_selects": {
            name: current[name] for name in current if name not in [each.name for each in selects]
        },
        "extras": [
            (name, value, link(**{name: None}))
            for name, value in current.items()
            if name not in shown
        ],
        "weights": weighted and {"posts": link(weight=None), "reach": link(weight="reach")},
        "is_filtered": bool(current.keys() - {"basis"}),
    }


def last_days(days: int) -> str:
    return "Last day of data" if days == 1 else f"Last {days} days of data"


def _neighbours(scope: Scope) -> tuple[Period | None, Period | None]:
    """The nearest periods of the same length that have data, on either side."""
    period, covered = scope.period, scope.coverage.periods
    if not period or scope.all_dates:
        return None, None
    before = [part.end for part in covered if part.start < period.start]
    after = [part.start for part in covered if part.end > period.end]
    earlier = later = None
    if before:
        earlier = Period.ending(min(before[-1], period.previous().end), period.days)
    if after:
        first = max(after[0].toordinal(), period.end.toordinal() + 1)
        last = min(first + period.days - 1, covered[-1].end.toordinal())
        later = Period.ending(period.end.fromordinal(last), period.days)
    return earlier, later


@dataclass(frozen=True)
class Stretch:
    """A period's place on the coverage strip, in percent."""

    period: Period
    left: float
    width: float
    is_sampled: bool
    link: str


def stretches(scope: Scope, periods: list[Period], bounds: Period) -> list[Stretch]:
    return [
        Stretch(
            part,
            round(100 * (part.start - bounds.start).days / bounds.days, 2),
            round(100 * part.days / bounds.days, 2),
            scope.coverage.is_sampled(part),
            scope.page_link(dates=None, **part.parameters),
        )
        for period in periods
        if (part := period.overlap(bounds))
    ]

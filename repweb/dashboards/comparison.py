"""An entity beside its competitors: share of voice, and net sentiment by dimension."""

from collections import Counter
from dataclasses import dataclass, replace

from django.db.models import QuerySet

from repweb.accounts.models import User
from repweb.dashboards.breakdown import Breakdown, breakdowns
from repweb.dashboards.coverage import MISSING_SHARE_ALLOWED, coverages
from repweb.dashboards.periods import Period, clipped, merged, total_days
from repweb.dashboards.scope import Scope
from repweb.entities.models import Entity

BASES = COMPETITORS, DOMAIN = "competitors", "domain"
FEWEST_SHARED_DAYS = 7


@dataclass(frozen=True)
class Row:
    entity: Entity
    breakdown: Breakdown
    voice_share: float | None  # among the rows that have one
    withheld: str  # why it has none


@dataclass(frozen=True)
class Comparison:
    scope: Scope
    basis: str  # COMPETITORS or DOMAIN
    rows: list[Row]  # the entity itself first, then the best net sentiment first
    shared_period: Period | None  # dates on which more of them could be compared

    @property
    def voices(self) -> list[Row]:
        rows = [row for row in self.rows if row.voice_share is not None]
        return sorted(rows, key=lambda row: -(row.voice_share or 0))

    @property
    def withheld(self) -> list[Row]:
        return [row for row in self.rows if row.withheld]

    @property
    def rank(self) -> tuple[int, int] | None:
        """The entity's place by net sentiment, and among how many."""
        own = self.rows[0].breakdown.headline.score.net
        nets = [net for row in self.rows if (net := row.breakdown.headline.score.net) is not None]
        if own is None or len(nets) < 2:
            return None
        return 1 + sum(net > own for net in nets), len(nets)


def possible_competitors(user: User | None, entity: Entity) -> QuerySet[Entity]:
    visible = user.entities() if user else Entity.objects.all()
    return visible.filter(is_sample=entity.is_sample).exclude(pk=entity.pk).defer("context")


def peers(user: User | None, entity: Entity, basis: str = "") -> tuple[str, list[Entity]]:
    """The saved competitors if `user` may see any, and otherwise the rest of the domain."""
    others = possible_competitors(user, entity)
    if basis != DOMAIN and (saved := list(others.filter(pk__in=entity.competitors.all()))):
        return COMPETITORS, saved
    return DOMAIN, list(others.filter(domain__iexact=entity.domain)) if entity.domain else []


def compare(scope: Scope, basis: str = "", *, fit_period: bool = False) -> Comparison:
    """Weighted by posts. With `fit_period`, the period narrows to dates that more of them cover."""
    basis, others = peers(scope.base.user, scope.entity, basis)
    covered = coverages((other.pk for other in others), scope.base.values.get("batch"))
    scope = replace(scope, by_reach=False)
    scopes = [scope, *(replace(scope, entity=peer, coverage=covered[peer.pk]) for peer in others)]
    shared = _shared_period(scopes)
    if shared and fit_period:
        scopes, shared = [each.during(shared) for each in scopes], None

    results = breakdowns(scopes)
    reasons = _reasons(scopes)
    posts = [result.headline.score.posts for result in results]
    total = sum(count for count, reason in zip(posts, reasons, strict=True) if not reason)
    rows = [
        Row(result.scope.entity, result, count / total if total and not reason else None, reason)
        for result, count, reason in zip(results, posts, reasons, strict=True)
    ]
    rows[1:] = sorted(rows[1:], key=_best_first)
    return Comparison(scopes[0], basis, rows, shared)


def _best_first(row: Row) -> tuple[bool, float]:
    net = row.breakdown.headline.score.net
    return net is None, -(net or 0)


def _reasons(scopes: list[Scope]) -> list[str]:
    """For each, why its volume cannot be set against the first's."""
    reasons = [_mismatch(scopes[0], scope) for scope in scopes]
    if reasons[0]:
        return [reason or f"{scopes[0].entity} itself cannot be compared." for reason in reasons]
    if all(reasons[1:]):
        reasons[0] = "No other entity is covered on the same dates."
    return reasons


def _covered(scope: Scope) -> list[Period]:
    periods = scope.coverage.periods
    return clipped(periods, scope.period) if scope.period and not scope.all_dates else periods


def _mismatch(own: Scope, other: Scope) -> str:
    ours, theirs = _covered(own), _covered(other)
    if other.all_dates and other.coverage.undated:
        return "Some of its posts have no date."
    if not theirs:
        return "No upload covers these dates."
    if any(map(other.coverage.is_sampled, theirs)):
        return "An upload holds only a sample of its posts."
    either = total_days(merged([*ours, *theirs]))
    both = total_days(ours) + total_days(theirs) - either
    if ours and either - both > MISSING_SHARE_ALLOWED * either:
        return f"Only {both} of {either} days are covered for both it and {own.entity}."
    return ""


def _shared_period(scopes: list[Scope]) -> Period | None:
    """The longest run of the period's days on which more of them can be compared, if any."""
    reasons = _reasons(scopes)
    if not any(reasons):
        return None
    own = _covered(scopes[0])
    parts = [
        part for scope in scopes for period in own for part in clipped(_covered(scope), period)
    ]
    shortest = min(FEWEST_SHARED_DAYS, total_days(own))
    starts, ends = (
        [day for day, _ in Counter(days).most_common(20)]
        for days in ([part.start for part in parts], [part.end for part in parts])
    )
    candidates = [Period(start, end) for start in starts for end in ends]

    def merit(period: Period) -> tuple[int, int, Period]:
        inside = sum(part.start <= period.start and period.end <= part.end for part in parts)
        return inside, period.days, period

    best = max(
        (period for period in candidates if period.days >= shortest), key=merit, default=None
    )
    if not best:
        return None
    comparable = _reasons([scope.during(best) for scope in scopes]).count("")
    return best if comparable > reasons.count("") else None

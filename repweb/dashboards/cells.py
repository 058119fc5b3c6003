"""Counts a scope's posts, from the aggregate table wherever the filter allows."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Q

from repweb.dashboards.periods import Period
from repweb.dashboards.reach import Audience, audiences
from repweb.dashboards.scope import Scope
from repweb.dashboards.scores import Cell, grouped


def scope_cells(scope: Scope, *fields: str, **computed: Any) -> list[Cell]:
    """A cell for each combination of these fields, and expressions, of `Mention`."""
    fields = (*fields, *computed)
    mentions = scope.filter.mentions().annotate(**computed)
    cells: list[Any] = (
        list(mentions.values(*fields).annotate(posts=Count("*")))
        if computed
        else scope.filter.counts(*fields)
    )
    if scope.by_reach and cells:
        found = audiences(mentions, sum(cell["posts"] for cell in cells), *fields)
        for cell in cells:
            cell |= vars(found.get(tuple(cell[field] for field in fields), Audience()))
    return cells


def entity_cells(scopes: Sequence[Scope], *fields: str) -> defaultdict[int, list[Cell]]:
    """In one query, by entity, for scopes that differ only in entity and period. Unweighted."""
    if not scopes:
        return defaultdict(list)
    entities: dict[Period | None, list[int]] = defaultdict(list)
    for scope in scopes:
        entities[None if scope.all_dates else scope.period].append(scope.entity.pk)
    within = Q()
    for period, ids in entities.items():
        dates = Q(day__range=(period.start, period.end)) if period else Q()
        within |= Q(entity_id__in=ids) & dates
    return grouped(scopes[0].base.counts("entity_id", *fields, within=within), "entity_id")

"""What a dashboard looks at: an entity, a period and a filter, with the defaults filled in."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode

from classifier.tasks import RELATED
from repweb.accounts.models import User
from repweb.dashboards.coverage import Coverage, coverages
from repweb.dashboards.periods import Period
from repweb.entities.models import Entity
from repweb.errors import field_problems
from repweb.mentions.filters import MentionFilter

DEFAULT_SCOPE = {"relevance": RELATED, "voice": "others", "muted": "exclude"}
ANY = "any"  # lifts one of those defaults
NO_DATES = dict.fromkeys(("start", "end", "days", "dates"))


class ViewForm(forms.Form):
    """The parameters that a dashboard has beyond the filter's."""

    days = forms.IntegerField(required=False, min_value=1, max_value=36_500)
    dates = forms.ChoiceField(required=False, choices=[("all", "all")])
    weight = forms.ChoiceField(required=False, choices=[("posts", "posts"), ("reach", "reach")])


@dataclass(frozen=True)
class Scope:
    entity: Entity
    coverage: Coverage
    base: MentionFilter  # everything but the entity and the period
    period: Period | None  # None if no post has a date
    all_dates: bool  # then undated posts count too
    by_reach: bool

    @cached_property
    def parameters(self) -> dict[str, Any]:
        dates = self.period.parameters if self.period and not self.all_dates else {}
        return {"entity": self.entity.pk, **self.base.parameters, **dates}

    @cached_property
    def filter(self) -> MentionFilter:
        return MentionFilter(self.base.user, self.parameters)

    @property
    def previous(self) -> Period | None:
        return self.period.previous() if self.period and not self.all_dates else None

    @property
    def days_stale(self) -> int:
        if self.entity.is_sample:  # nobody will ever upload more of it
            return 0
        return self.coverage.days_stale(timezone.localdate(timezone=self.entity.zone))

    def during(self, period: Period) -> Scope:
        return replace(self, period=period, all_dates=False)

    def link(self, **changes: Any) -> str:
        """The list of exactly these tweets. Changes are written as in a URL; None removes one.

        Empty for a class that the filter already rules out, which has no tweets to list.
        """
        for name in changes.keys() & self.parameters.keys() & {"dimension", "polarity"}:
            if changes[name] not in (None, self.parameters[name]):
                return ""
        return address(self._tweets_path, self.parameters | {"entity": None} | changes)

    def page_parameters(self, **changes: Any) -> dict[str, Any]:
        """What makes another dashboard page, or a report, look at the same."""
        spelled = dict.fromkeys(DEFAULT_SCOPE, ANY) | self.parameters | {"entity": None}
        spelled |= {"dates": self.all_dates and "all", "weight": self.by_reach and "reach"}
        return {
            name: value
            for name, value in (spelled | changes).items()
            if value and value != DEFAULT_SCOPE.get(name)
        }

    def page_link(self, view: str = "dashboards:entity", **changes: Any) -> str:
        return address(reverse(view, args=[self.entity.pk]), self.page_parameters(**changes))

    @cached_property
    def _tweets_path(self) -> str:
        return reverse("labelling:entity_tweets", args=[self.entity.pk])


def address(path: str, parameters: Mapping[str, Any]) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value is not None})
    return f"{path}?{query}" if query else path


def entity_scope(
    user: User | None, entity: Entity, parameters: Mapping[str, Any] | None = None
) -> Scope:
    """The caller checks that `user` may see `entity`."""
    return entity_scopes(user, [entity], parameters)[0]


def entity_scopes(
    user: User | None, entities: Iterable[Entity], parameters: Mapping[str, Any] | None = None
) -> list[Scope]:
    """Unless dates are given, each entity gets the period that fits its own data."""
    given = {name: value for name, value in (parameters or {}).items() if value not in (None, "")}
    view = ViewForm(given)
    if not view.is_valid():
        raise BadRequest(field_problems(view.errors))
    lifted = {name: None for name in DEFAULT_SCOPE if given.get(name) == ANY}
    asked = MentionFilter(user, DEFAULT_SCOPE | given | lifted)
    start, end = asked.values.get("start"), asked.values.get("end")
    if start and end and start > end:
        raise BadRequest("The period ends before it starts.")

    base = asked.where(entity=None, start=None, end=None)
    entities = list(entities)
    covered = coverages((entity.pk for entity in entities), base.values.get("batch"))
    options = view.cleaned_data
    scopes = []
    for entity in entities:
        coverage = covered[entity.pk]
        period = None if options["dates"] else _period(coverage, start, end, options["days"])
        by_reach = options["weight"] == "reach"
        scopes.append(
            Scope(entity, coverage, base, period or coverage.extent, not period, by_reach)
        )
    return scopes


def _period(
    coverage: Coverage, start: date | None, end: date | None, days: int | None
) -> Period | None:
    extent = coverage.extent
    if start:
        return Period(start, end or max(start, extent.end if extent else start))
    if days and (last := end or coverage.last_day):
        return Period.ending(last, days)
    if end:
        return Period(min(end, extent.start if extent else end), end)
    return coverage.default_period()

"""The one filter behind every chart, list, export and API read.

It lives in the query string and has no hidden defaults, so a number and the
tweets that it links to are selected by the same code.
"""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from typing import Any

from django import forms
from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum
from django.http import QueryDict
from django.utils.http import urlencode

from classifier.tasks import CLASSES, Task
from repweb.accounts.models import User
from repweb.errors import field_problems
from repweb.mentions.codes import Source, class_slug
from repweb.mentions.counts import COUNTED_FIELDS
from repweb.mentions.models import DailyCount, Label, Mention
from repweb.mentions.search import matching, tagged

BIGGEST_ID = 2**63 - 1


def _class_field(task: Task) -> forms.TypedChoiceField:
    codes = {class_slug(name): code for code, name in enumerate(CLASSES[task])}
    choices = [("", "Any"), *zip(codes, CLASSES[task], strict=True)]
    return forms.TypedChoiceField(choices=choices, coerce=codes.__getitem__, empty_value=None)


def _flag_field(yes: str, no: str) -> forms.TypedChoiceField:
    choices = [("", "Any"), (yes, yes), (no, no)]
    return forms.TypedChoiceField(choices=choices, coerce=yes.__eq__, empty_value=None)


class FilterForm(forms.Form):
    entity = forms.IntegerField()
    start = forms.DateField(input_formats=["%Y-%m-%d"])
    end = forms.DateField(input_formats=["%Y-%m-%d"], help_text="Included.")
    since = forms.DateTimeField()
    until = forms.DateTimeField(help_text="Not included.")
    undated = _flag_field("only", "exclude")
    language = forms.CharField(max_length=20)
    relevance = _class_field(Task.RELEVANCE)
    dimension = _class_field(Task.DIMENSION)
    polarity = _class_field(Task.POLARITY)
    batch = forms.IntegerField()
    retweets = _flag_field("only", "exclude")
    voice = _flag_field("own", "others")
    muted = _flag_field("only", "exclude")
    author = forms.CharField(max_length=200)
    story = forms.IntegerField()
    copies = forms.IntegerField(min_value=-BIGGEST_ID - 1, max_value=BIGGEST_ID)
    q = forms.CharField(max_length=500)
    hashtag = forms.RegexField(r"^#?\w+$", max_length=200)
    source = forms.TypedChoiceField(
        choices=[("", "Any"), *((source.label, source.label) for source in Source)],
        coerce=lambda label: Source[label.upper()],
        empty_value=None,
    )
    confidence_below = forms.FloatField(min_value=0, max_value=1)
    reviewer = forms.CharField(max_length=150)

    def __init__(self, data: Mapping[str, Any]) -> None:
        super().__init__(data)
        for field in self.fields.values():
            field.required = False


# Parameters that `DailyCount` can answer, since it has the same columns as `Mention`.
_COUNTED_LOOKUPS = {
    "entity": "entity_id",
    "start": "day__gte",
    "end": "day__lte",
    "undated": "day__isnull",
    "language": "language",
    "relevance": "relevance",
    "dimension": "dimension",
    "polarity": "polarity",
    "batch": "batch_id",
    "retweets": "is_retweet",
    "voice": "is_own",
    "muted": "muted",
}


def _any_task(lookup: str, value: object) -> Q:
    return Q(*((lookup.format(task), value) for task in Task), _connector=Q.OR)


def _from_source(source: Source) -> Q:
    condition = _any_task("{}_source", source)
    # It selects nothing new, but few mentions have labels, so starting from those is faster.
    labelled = Q(pk__in=Label.objects.values("mention"))
    return condition & labelled if source == Source.ANALYST else condition


def _reviewed_by(username: str) -> Q:
    return Q(Exists(Label.objects.filter(mention=OuterRef("pk"), user__username=username)))


_OTHER_CONDITIONS = {
    "author": lambda name: Q(voice=name.lstrip("@").lower()),
    "story": lambda story_id: Q(story_id=story_id),
    "copies": lambda key: Q(copy_key=key),
    "since": lambda moment: Q(created_at__gte=moment),
    "until": lambda moment: Q(created_at__lt=moment),
    "q": matching,
    "hashtag": tagged,
    "source": _from_source,
    "confidence_below": lambda level: _any_task("prediction__{}_confidence__lt", level),
    "reviewer": _reviewed_by,
}


class MentionFilter:
    """The mentions that match `parameters` and that `user` may see; None sees all."""

    def __init__(self, user: User | None, parameters: Mapping[str, Any] | QueryDict) -> None:
        self.user = user
        self.parameters = {
            name: str(parameters[name])
            for name in FilterForm.base_fields
            if parameters.get(name) not in (None, "")
        }
        if "reviewer" in self.parameters and user and not user.is_analyst:
            raise PermissionDenied  # it would tell a viewer who the other users are
        self.form = FilterForm(self.parameters)
        if not self.form.is_valid():
            raise BadRequest(field_problems(self.form.errors))
        self.values = {name: self.form.cleaned_data[name] for name in self.parameters}

    def where(self, **changes: Any) -> MentionFilter:
        """A copy with other parameters, written as in a URL; None removes one."""
        return MentionFilter(self.user, self.parameters | changes)

    def query_string(self, **changes: Any) -> str:
        changed = self.parameters | changes
        return urlencode(
            {name: value for name, value in changed.items() if value not in (None, "")}
        )

    def mentions(self) -> QuerySet[Mention]:
        others = [
            condition(self.values[name])
            for name, condition in _OTHER_CONDITIONS.items()
            if name in self.values
        ]
        return Mention.objects.filter(self._counted_condition, self._time_bounds(), *others)

    def counts(self, *fields: str, within: Q | None = None) -> list[dict[str, Any]]:
        """A row with `posts` for each combination of these `Mention` fields' values.

        `within` narrows the filter, by fields that `DailyCount` has too.
        """
        within = within or Q()
        if self.is_counted(fields):
            cells = DailyCount.objects.filter(self._counted_condition, within).values(*fields)
            rows = cells.annotate(total=Sum("posts")).filter(total__gt=0)
            return [{"posts": row.pop("total"), **row} for row in rows]
        return list(self.mentions().filter(within).values(*fields).annotate(posts=Count("*")))

    def total(self) -> int:
        if self.is_counted():
            cells = DailyCount.objects.filter(self._counted_condition)
            return cells.aggregate(total=Sum("posts", default=0))["total"]
        return self.mentions().count()

    def is_counted(self, fields: Iterable[str] = ()) -> bool:
        """Whether counting can use the aggregate table, and so takes no scan of the mentions."""
        return self.values.keys() <= _COUNTED_LOOKUPS.keys() and set(fields) <= set(COUNTED_FIELDS)

    @cached_property
    def _counted_condition(self) -> Q:
        lookups = {
            lookup: self.values[name]
            for name, lookup in _COUNTED_LOOKUPS.items()
            if name in self.values
        }
        if self.user and not self.user.is_analyst:
            lookups["entity_id__in"] = list(self.user.entities().values_list("pk", flat=True))
        return Q(**lookups)

    def _time_bounds(self) -> Q:
        """Selects nothing new: it only lets the index on time serve a filter on days."""
        bounds = Q()
        for name, lookup, margin in (("start", "gte", -1), ("end", "lt", 2)):
            day = self.values.get(name)
            if day and date.min.year < day.year < date.max.year:
                moment = datetime.combine(day + timedelta(margin), time(), UTC)
                bounds &= Q(**{f"created_at__{lookup}": moment})
        return bounds

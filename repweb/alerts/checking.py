"""Looks for events in an entity's posts, and keeps one alert for each."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta

from django.db import transaction
from django.db.models import BigIntegerField, Count, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from classifier.tasks import NEGATIVE, POSITIVE, Task
from repweb.alerts import detection
from repweb.alerts.detection import Day, Event, Kind
from repweb.alerts.models import Alert, Check, Delivery
from repweb.dashboards.scope import Scope, entity_scope
from repweb.dashboards.scores import Cell, grouped
from repweb.entities.models import Entity
from repweb.mentions.codes import class_code
from repweb.mentions.models import Mention
from repweb.stories.models import Backdrop, Story

CURRENT_DAYS = 28  # before the entity's newest posts
FRESH_DAYS = 7  # before today; nothing older is sent
FEWEST_ACCOUNTS = 3
_NEGATIVE, _POSITIVE = (class_code(Task.POLARITY, name) for name in (NEGATIVE, POSITIVE))


@transaction.atomic
def check_entity(entity: Entity) -> None:
    """Its stories should be up to date."""
    Backdrop.lock(entity.pk)  # no story may be merged away meanwhile
    today = timezone.localdate(timezone=entity.zone)
    scope = entity_scope(None, entity, {"dates": "all", "undated": "exclude"})
    days = _days(scope.filter.counts("day", "dimension", "polarity"))
    figures = [(day, n.posts, n.positive, sorted(n.negative.items())) for day, n in days.items()]
    fingerprint = hashlib.sha256(repr(sorted(figures)).encode()).hexdigest()
    if Check.objects.filter(entity=entity, fingerprint=fingerprint).exists():
        return
    newest = scope.coverage.last_day or today
    channels = [] if entity.is_sample else Delivery.current().channels
    for alert in _record(entity, find_events(scope, days)):
        alert.is_current = (min(newest, today) - alert.end).days < CURRENT_DAYS
        if is_fresh(alert) and not alert.is_announced:
            alert.is_announced, alert.unsent = True, [*channels]
            alert.save()
        else:  # `unsent` is the sender's to change
            alert.save(update_fields=None if alert.pk is None else [*_FOUND, *_DERIVED])
    Check.objects.update_or_create(entity=entity, defaults={"fingerprint": fingerprint})


def is_fresh(alert: Alert) -> bool:
    today = timezone.localdate(timezone=alert.entity.zone)
    return alert.start <= today + timedelta(1) and (today - alert.end).days <= FRESH_DAYS


def find_events(scope: Scope, days: dict[date, Day]) -> list[Event]:
    mentions = scope.filter.mentions()
    events = [*detection.spikes(days), *detection.bad_levels(days)]
    negative = mentions.filter(polarity=_NEGATIVE).exclude(story_id=None).values("story_id")
    large = negative.annotate(posts=Count("*")).filter(posts__gte=detection.FEWEST_NEGATIVE)
    members = mentions.filter(story_id__in=[row["story_id"] for row in large])
    cells = members.values("story_id", "day", "dimension", "polarity").annotate(posts=Count("*"))
    for story_id, group in grouped(cells, "story_id").items():
        if event := detection.new_story(days, story_id, _days(group)):
            events.append(event)
    return detection.distinct_events(filter(None, (_with_story(scope, each) for each in events)))


def _days(cells: Iterable[Cell]) -> dict[date, Day]:
    days: dict[date, Day] = defaultdict(Day)
    for cell in cells:
        if cell["polarity"] is not None and cell["dimension"] is not None:
            day = days[cell["day"]]
            day.posts += cell["posts"]
            if cell["polarity"] == _NEGATIVE:
                day.negative[cell["dimension"]] += cell["posts"]
            elif cell["polarity"] == _POSITIVE:
                day.positive += cell["posts"]
    return dict(days)


def _posts_of(scope: Scope, event: Event) -> QuerySet[Mention]:
    mentions = scope.during(event.period).filter.mentions().filter(polarity=_NEGATIVE)
    if event.kind == Kind.STORY:
        return mentions.filter(story_id=event.story_id)
    return mentions.filter(dimension=event.dimension) if event.kind == Kind.SPIKE else mentions


def _with_story(scope: Scope, event: Event) -> Event | None:
    """None if it is only one or two accounts posting over and over."""
    posts = _posts_of(scope, event)
    accounts = posts.values_list(
        Coalesce("account", "tweet_id", output_field=BigIntegerField())
    ).distinct()[:FEWEST_ACCOUNTS]
    if len(accounts) < FEWEST_ACCOUNTS:
        return None
    stories = posts.exclude(story_id=None).values_list("story_id").annotate(posts=Count("*"))
    largest = stories.order_by("-posts", "story_id")[:1]
    return replace(event, story_id=largest[0][0] if largest else None)


_FOUND = ("kind", "dimension", "story_id", "peak", "negative", "posts", "usual")
_DERIVED = ("start", "end", "is_current", "is_withdrawn")


def _record(entity: Entity, events: list[Event]) -> list[Alert]:
    """The alerts for these events, not yet saved. All others are withdrawn."""
    unmatched = list(entity.alerts.order_by("pk"))
    alerts = []
    for event in events:
        matches = [alert for alert in unmatched if _is_same(alert, event)]
        if matches:
            unmatched.remove(alert := max(matches, key=lambda alert: _likeness(alert, event)))
        else:
            alert = Alert(entity=entity)
        for name in _FOUND:
            setattr(alert, name, getattr(event, name))
        alert.start, alert.end, alert.is_withdrawn = event.period.start, event.period.end, False
        alerts.append(alert)
    Alert.objects.filter(pk__in=[alert.pk for alert in unmatched]).update(is_withdrawn=True)
    Story.objects.filter(pk__in=[e.story_id for e in events if e.story_id]).update(is_kept=True)
    return alerts


def _is_same(alert: Alert, event: Event) -> bool:
    """More posts may stretch an event, or turn a new story into a spike."""
    kinds = {alert.kind, event.kind}
    same_story = event.story_id is not None and alert.story_id == event.story_id
    if kinds == {Kind.STORY}:
        return same_story
    if not detection.are_close(alert.dates, event.period):
        return False
    if Kind.LEVEL in kinds:
        return len(kinds) == 1
    return same_story or alert.dimension == event.dimension


def _likeness(alert: Alert, event: Event) -> tuple[bool, ...]:
    overlaps = alert.dates.overlap(event.period) is not None
    return overlaps, alert.story_id == event.story_id, alert.dimension == event.dimension

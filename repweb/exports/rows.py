"""The columns of an export."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from django.db.models import CharField, Func, QuerySet

from classifier.tasks import Task
from repweb.entities.models import Entity
from repweb.imports.reading.labels import stamped_confidence
from repweb.mentions.codes import Source, class_name
from repweb.mentions.models import Mention
from repweb.training.live import methods_of_prediction

COLUMNS = (
    *("entity", "tweet_id", "created_at", "author", "text"),
    *(f"{task}{suffix}" for task in Task for suffix in ("", "_source", "_confidence")),
    *("filter_method", "dimension_method"),
)
DETAILS = ("language", "link", "urls", "followers", "likes", "reposts", "original_author")

_TASKS = tuple(Task)
_ISO_TIME = Func(
    "created_at",
    template="""to_char(%(expressions)s AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')""",
    output_field=CharField(),
)


@lru_cache(maxsize=16384)
def _verdict(task: Task, code: int | None, source: int, confidence: float) -> tuple[Any, ...]:
    if code is None:
        return "", "", None
    label = class_name(task, code)
    if source == Source.ANALYST:
        return label, Source.ANALYST.label, 1
    level = confidence if source == Source.MODEL else 1
    return label, Source(source).label, float(stamped_confidence(task, label, level))


def export_rows(mentions: QuerySet[Mention], details: bool) -> Iterator[list[Any]]:
    entities = Entity.objects.in_bulk()
    methods = cache(methods_of_prediction)
    stored = (
        mentions.filter(entity__in=list(entities))
        .order_by("pk")
        .values_list(
            "entity_id",
            "prediction__version_id",
            *("tweet__tweet_id", _ISO_TIME, "tweet__author", "tweet__text"),
            *(
                column
                for task in Task
                for column in (task.value, f"{task}_source", f"prediction__{task}_confidence")
            ),
            *(f"tweet__{column}" for column in DETAILS if details),
        )
    )
    for values in stored.iterator(2000):
        row = [entities[values[0]].name, *values[2:6]]
        for task, at in zip(_TASKS, (6, 9, 12), strict=True):
            row += _verdict(task, values[at], values[at + 1], round(values[at + 2] or 0, 3))
        yield [*row, *methods(values[0], values[1]), *values[15:]]

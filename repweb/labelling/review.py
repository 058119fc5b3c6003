"""The review queue: the tweets whose labels would teach the model the most."""

from collections.abc import Sequence

import numpy as np
from django.db.models import Q, QuerySet

from classifier.review import review_order
from classifier.tasks import RELATED, UNRELATED, Task
from repweb.entities.models import Entity
from repweb.mentions.codes import Source, class_code
from repweb.mentions.models import Label, Mention
from repweb.training.embeddings import embeddings_for
from repweb.training.live import live_version

POOL = 10_000  # the newest mentions that still need a label
CANDIDATES = 1500
RECENT_LABELS = 500


def review_queue(
    entity: Entity, task: Task | None = None, *, seen: Sequence[int] = (), limit: int = 20
) -> list[int]:
    """Mention ids, best first, for one task or for all.

    `seen` are those already served. Their copies are left out, and their like come later.
    """
    seen_keys = Mention.objects.filter(pk__in=seen).values("copy_key")
    pool = _open(entity, task).exclude(copy_key__in=seen_keys).order_by(*Mention.NEWEST_FIRST)
    columns = [column for t in Task for column in (f"{t}_source", f"prediction__{t}_confidence")]
    rows = list(pool.values_list("pk", "copy_key", "relevance", *columns)[:POOL])
    if not rows:
        return []
    keys = np.array([row[1] for row in rows])
    _, firsts, copies = np.unique(keys, return_index=True, return_counts=True)
    doubt = _doubt(np.array([rows[row][2:] for row in firsts], float), task)
    shortlist = np.argsort(-doubt * (1 + np.log(copies)))[:CANDIDATES]
    ids = [rows[row][0] for row in firsts[shortlist]]
    known = embeddings_for([*_lately_labelled(entity), *seen[-RECENT_LABELS:]])
    order = review_order(doubt[shortlist], embeddings_for(ids), copies[shortlist], known, limit)
    return [ids[row] for row in order]


def _open(entity: Entity, task: Task | None) -> QuerySet[Mention]:
    by_model = {task: Q(**{f"{task}_source": Source.MODEL}) for task in Task}
    related = Q(relevance=class_code(Task.RELEVANCE, RELATED))
    if task is None:
        open_ = related & (by_model[Task.DIMENSION] | by_model[Task.POLARITY])
        open_ |= by_model[Task.RELEVANCE]
    else:
        open_ = by_model[task] if task == Task.RELEVANCE else by_model[task] & related
    return Mention.objects.filter(open_, entity=entity, muted=False)


def _doubt(table: np.ndarray, task: Task | None) -> np.ndarray:
    """`table` holds the relevance, then a source and a confidence for each task."""
    relevance, dimension, polarity = (
        np.nan_to_num(1 - table[:, 2::2]) * (table[:, 1::2] == Source.MODEL)
    ).T
    if task:
        return dict(zip(Task, (relevance, dimension, polarity), strict=True))[task]
    shown = table[:, 0] != class_code(Task.RELEVANCE, UNRELATED)
    # A wrong relevance hides a tweet or spoils both of its other classes, so it counts double.
    return np.maximum(2 * relevance, shown * (dimension + polarity) / 2)


def _lately_labelled(entity: Entity) -> list[int]:
    """Mentions whose lesson the live model has not learnt yet."""
    version = live_version(entity)
    labels = Label.objects.filter(mention__entity=entity, value__isnull=False)
    unlearnt = labels.filter(pk__gt=version.last_label_id if version else 0).order_by("-pk")
    return list(set(unlearnt.values_list("mention_id", flat=True)[: 3 * RECENT_LABELS]))

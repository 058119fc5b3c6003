"""Compares a new model with the live one, on audit labels that neither was fitted to."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

import numpy as np

from classifier.audit import clearly_worse
from classifier.model import Model
from classifier.tasks import CLASSES, Task
from repweb.entities.models import Entity
from repweb.training.live import live_versions
from repweb.training.models import AuditDraw
from repweb.training.posts import stored_posts
from repweb.training.scoring import predict
from repweb.wikipedia.index import current_wikipedia


class Comparison(TypedDict):
    task: str
    labels: int
    new: float  # accuracy
    live: float
    clearly_worse: bool


def pack_keys(copy_keys: Iterable[int]) -> bytes:
    return np.array(sorted(set(copy_keys)), "<i8").tobytes()


def compare_with_live(
    model: Model, fitted_keys: Sequence[int], entities: Sequence[Entity]
) -> list[Comparison]:
    """An entry for each task that has such labels. A copy of a fitted text counts as fitted."""
    versions = live_versions(entities)
    fitted = set(fitted_keys)
    for version in filter(None, set(versions.values())):
        fitted.update(np.frombuffer(version.fitted_keys, "<i8").tolist())
    draws = AuditDraw.objects.filter(mention__entity__in=entities).exclude(answers={})
    rows = draws.values_list("mention__entity_id", "mention__copy_key", "mention_id", "answers")
    # One of each text: the test takes its cases to be independent.
    distinct = {(entity, key): (pk, given) for entity, key, pk, given in rows if key not in fitted}
    answers = dict(distinct.values())
    stored = stored_posts(list(answers))
    if not stored.posts:
        return []
    new = model.predict(stored.posts, stored.embeddings(), current_wikipedia())
    live = predict(stored, {pk: versions[pk] for pk in stored.entities})
    comparisons = []
    for task in Task:
        truth = np.array([answers[pk].get(task, "") for pk in stored.mention_ids])
        if (asked := truth != "").any():
            new_right, live_right = (
                (np.array(CLASSES[task])[chances[task].argmax(axis=1)] == truth)[asked].tolist()
                for chances in (new, live)
            )
            comparisons.append(
                Comparison(
                    task=task.value,
                    labels=len(new_right),
                    new=float(np.mean(new_right)),
                    live=float(np.mean(live_right)),
                    clearly_worse=clearly_worse(new_right, live_right),
                )
            )
    return comparisons

"""Classifies mentions with the live model.

Whatever changes a model or a context does so under the scoring lock, and then re-scores what
is stored. A step checks, sharing that lock, that its own are still current, or starts again.
So a step that was in flight during a change cannot leave old predictions behind.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from django.db import IntegrityError, transaction
from django.db.models import F

from classifier.posts import Post
from classifier.tasks import CLASSES, Task
from repweb.entities.models import Entity
from repweb.jobs.locks import Lock, transaction_lock
from repweb.jobs.models import Job
from repweb.mentions.models import Mention
from repweb.mentions.store import mentions_classified
from repweb.training.contexts import update_contexts
from repweb.training.embeddings import encoder
from repweb.training.live import live_model, live_versions, model_of, version_id
from repweb.training.models import ModelVersion
from repweb.training.posts import StoredPosts, stored_posts
from repweb.training.predictions import save_predictions
from repweb.training.steps import classify_later
from repweb.wikipedia.index import current_wikipedia

__all__ = ["classify_later", "classify_now", "classify_text", "predict"]


def classify_text(
    entity: Entity, text: str, author: str = "", language: str = ""
) -> dict[Task, tuple[str, float]]:
    """Each task's class and confidence. Nothing is stored."""
    post = Post(entity.profile(), text, author, language)
    chances = live_model(entity).predict([post], encoder().embed([post]), current_wikipedia())
    return {
        task: (CLASSES[task][rows[0].argmax()], float(rows[0].max()))
        for task, rows in chances.items()
    }


def classify_now(
    mention_ids: Sequence[int], job: Job | None = None, *, new: bool = True, tally: bool = False
) -> None:
    """`new` mentions have a text that was just stored. `tally` credits changes to the version."""
    while True:
        stored = stored_posts(mention_ids)
        storing = job and Job.objects.filter(pk=job.root_id, state=Job.State.RUNNING).exists()
        if update_contexts(stored.entities.values(), job, resample=new and not storing):
            stored = stored_posts(mention_ids)
        if not stored.posts:
            return
        try:
            if _classify(stored, new, tally):
                return
        except IntegrityError:
            if stored_posts(mention_ids).mention_ids == stored.mention_ids:
                raise  # the cause is not that a mention was erased meanwhile


def predict(
    stored: StoredPosts, versions: Mapping[int, ModelVersion | None]
) -> dict[Task, np.ndarray]:
    """Each post by the version that `versions` gives for its entity."""
    embeddings, wikipedia = stored.embeddings(), current_wikipedia()
    chances = {task: np.empty((len(embeddings), len(CLASSES[task])), np.float32) for task in Task}
    for version in set(versions.values()):
        served = [entity_id for entity_id, own in versions.items() if own == version]
        rows = np.flatnonzero(np.isin(stored.entity_ids, served))
        posts = [stored.posts[row] for row in rows]
        for task, part in model_of(version).predict(posts, embeddings[rows], wikipedia).items():
            chances[task][rows] = part
    return chances


def _classify(stored: StoredPosts, new: bool, tally: bool) -> bool:
    versions = live_versions(stored.entities.values())
    basis = _basis(stored.entities.values(), versions)
    chances = predict(stored, versions)
    version_ids = [version_id(versions[entity_id]) for entity_id in stored.entity_ids]
    with transaction.atomic():
        transaction_lock(Lock.SCORING, shared=True)
        entities = Entity.objects.filter(pk__in=stored.entities)
        if _basis(entities, live_versions(entities)) != basis:
            return False
        outcome = save_predictions(stored.mention_ids, version_ids, chances)
        if announced := stored.mention_ids if new else outcome.first:
            mentions_classified.send(Mention, mention_ids=announced)
        if tally:
            scored_by = dict(zip(stored.mention_ids, version_ids, strict=True))
            for pk, count in sorted(Counter(scored_by[pk] for pk in outcome.changed).items()):
                ModelVersion.objects.filter(pk=pk).update(changed=F("changed") + count)
    return True


def _basis(entities: Iterable[Entity], versions: Mapping[int, ModelVersion | None]) -> object:
    """All that a prediction depends on, apart from the post."""
    profiles = {entity.pk: entity.profile() for entity in entities}
    return profiles, versions, current_wikipedia().version

"""Names stories and picks their typical posts, from a sample of their texts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import Count, Min, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from classifier.stories.naming import most_typical, story_name
from classifier.stories.sketches import Background, Sketches
from classifier.tasks import RELATED, Task
from repweb.dashboards.sampling import draw
from repweb.entities.models import Entity
from repweb.mentions.codes import class_code
from repweb.mentions.models import Mention
from repweb.stories.models import FEWEST_POSTS, Backdrop, Story
from repweb.training.embeddings import embeddings_for

STORIES_AT_ONCE = 100
TEXTS_SAMPLED = 100
TYPICAL_KEPT = 12
_DESCRIBED = ["suggested_name", "named_from", "typical_ids", "described_posts", "is_stale"]


@dataclass(frozen=True)
class Sample:
    """Distinct texts of one story, each by its original if that is stored."""

    mention_ids: list[int]
    texts: list[str]
    copies: np.ndarray
    sketches: Sketches


def background_of(entity: Entity, backdrop: Backdrop) -> Background:
    return Background.unpack(" ".join([entity.name, *entity.handles]), bytes(backdrop.totals))


def describe(stories: QuerySet[Story], background: Background) -> bool:
    """Brings some of these stories up to date; returns whether there were any."""
    due = {story.pk: story for story in stories[:STORIES_AT_ONCE]}
    if not due:
        return False
    members = Mention.objects.filter(story_id__in=due)
    samples = sample_stories(members)
    posts = dict(members.values_list("story_id").annotate(Count("pk")))
    for story_id, sample in samples.items():
        story = due[story_id]
        story.posts = story.described_posts = posts[story_id]
        story.is_stale = False
        if not story.sketch:
            size = len(sample.texts)
            story.sketch = sample.sketches.means(np.zeros(size, int), np.ones(size)).pack(0)
            story.texts = min(story.texts, story.posts)
        order = most_typical(sample.sketches, sample.copies, background)
        story.typical_ids = [sample.mention_ids[row] for row in order[:TYPICAL_KEPT]]
        if story.posts >= FEWEST_POSTS:
            name, row = story_name(sample.texts, sample.sketches, background, order)
            story.suggested_name, story.named_from = name, sample.mention_ids[row]
    Story.objects.bulk_create(
        [due[story_id] for story_id in samples],
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=[*_DESCRIBED, "sketch", "texts", "posts"],
    )
    Story.objects.filter(pk__in=due.keys() - samples.keys()).delete()
    return True


def typical_mentions(
    mentions: QuerySet[Mention], entity: Entity, each: int
) -> dict[int, list[int]]:
    """For each story among these mentions, the most typical of them."""
    backdrop = Backdrop.objects.filter(entity=entity).first() or Backdrop()
    background = background_of(entity, backdrop)
    return {
        story_id: [
            sample.mention_ids[row]
            for row in most_typical(sample.sketches, sample.copies, background)[:each]
        ]
        for story_id, sample in sample_stories(mentions).items()
    }


def sample_stories(mentions: QuerySet[Mention]) -> dict[int, Sample]:
    """Posts that dashboards count are preferred, and among them the most repeated."""
    counted = Q(relevance=class_code(Task.RELEVANCE, RELATED), is_own=False)
    distinct = mentions.values_list("story_id", "copy_key").annotate(
        counted=Count("pk", filter=counted),
        original=Coalesce(Min("pk", filter=Q(is_retweet=False)), Min("pk")),
    )
    chosen: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for story_id, _, copies, mention_id in distinct.order_by("-counted", draw("copy_key")):
        rows = chosen[story_id]
        if len(rows) < TEXTS_SAMPLED and (copies or not rows or not rows[0][1]):
            rows.append((mention_id, copies))

    ids = [mention_id for rows in chosen.values() for mention_id, _ in rows]
    found = Mention.objects.filter(pk__in=ids).values_list("pk", "tweet__text", "created_at")
    posts = {pk: (text, at or timezone.now()) for pk, text, at in found}
    # A mention may have been erased this instant, unless the caller holds the backdrop's lock.
    texts = [posts[pk][0] if pk in posts else "" for pk in ids]
    moments = [posts[pk][1] if pk in posts else timezone.now() for pk in ids]
    return _split(chosen, texts, Sketches.of(texts, embeddings_for(ids), moments)) if ids else {}


def _split(
    chosen: dict[int, list[tuple[int, int]]], texts: Sequence[str], sketches: Sketches
) -> dict[int, Sample]:
    samples, start = {}, 0
    for story_id, rows in chosen.items():
        span = slice(start, start := start + len(rows))
        mention_ids, copies = zip(*rows, strict=True)
        weights = np.maximum(copies, 1)
        samples[story_id] = Sample(list(mention_ids), list(texts[span]), weights, sketches[span])
    return samples

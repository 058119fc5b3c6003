"""Gives stories to an entity's related mentions, one chunk at a time."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.db import connection, transaction
from django.utils import timezone

from classifier.encoder import encoder_version
from classifier.stories.grouping import CHUNK_POSTS, Group, Known, regroup
from classifier.stories.sketches import Background, Sketches
from repweb.entities.models import Entity
from repweb.mentions.models import Mention, Tweet
from repweb.mentions.store import id_array
from repweb.stories import describing, muting
from repweb.stories.models import FEWEST_POSTS, Backdrop, Story
from repweb.stories.updates import ungrouped
from repweb.training.embeddings import embeddings_for

# The stories that a chunk is compared with. Their fixed number keeps the time a tweet flat.
LARGEST, JUST_BEFORE, JUST_AFTER, KEPT = 300, 700, 300, 300
GROWTH_BEFORE_NEW_NAME = 1.5
MOST_AWAITING_NAMES = 1000
_GROUPING_FIELDS = ["sketch", "texts", "posts", "last_at", "is_stale"]


@dataclass(frozen=True, slots=True)
class Arrival:
    mention_id: int
    tweet_id: int
    copy_key: int
    at: datetime


@transaction.atomic
def advance(entity: Entity) -> int | None:
    """Does a short piece of the work; returns the mentions grouped, or None if nothing was due."""
    backdrop = Backdrop.lock(entity.pk)
    if backdrop.encoder != encoder_version():
        entity.stories.update(sketch=b"", is_stale=True)
        backdrop.encoder = encoder_version()
        backdrop.save()
    background = describing.background_of(entity, backdrop)
    stale = entity.stories.filter(is_stale=True)
    # A story without a sketch would be passed over, so those come first.
    if describing.describe(stale.filter(sketch=b""), background):
        return 0
    if stale[MOST_AWAITING_NAMES:].exists():
        describing.describe(stale, background)
        return 0
    if arrivals := _arrivals(entity):
        _group(entity, arrivals, background)
        backdrop.totals = background.pack()
        backdrop.save()
        return len(arrivals)
    return 0 if describing.describe(stale, background) else None


def _arrivals(entity: Entity) -> list[Arrival]:
    """A mention that another job is writing is left for the update that follows that job."""
    waiting = ungrouped().filter(entity=entity).order_by("created_at")
    rows = waiting.select_for_update(no_key=True, skip_locked=True)[:CHUNK_POSTS]
    now = timezone.now()
    return [
        Arrival(mention_id, tweet_id, key, at or now)
        for mention_id, tweet_id, key, at in rows.values_list(
            "pk", "tweet_id", "copy_key", "created_at"
        )
    ]


def _group(entity: Entity, arrivals: list[Arrival], background: Background) -> None:
    distinct = {arrival.copy_key: arrival for arrival in arrivals}
    earlier = _stories_of_copies(entity, list(distinct))
    new = [arrival for key, arrival in distinct.items() if key not in earlier]
    known = _candidates(entity, max(each.at for each in new)) if new else []
    stories = {story.pk: story for story in known}
    stories |= entity.stories.in_bulk(set(earlier.values()) - set(stories))
    story_of = {key: stories[story_id] for key, story_id in earlier.items()}

    changed: list[Story] = []
    if new:
        texts = dict(
            Tweet.objects.filter(pk__in=[each.tweet_id for each in new]).values_list("pk", "text")
        )
        embeddings = embeddings_for([each.mention_id for each in new])
        sketches = Sketches.of(
            [texts[each.tweet_id] for each in new], embeddings, [each.at for each in new]
        )
        so_far = [Known(bytes(s.sketch), s.texts, s.is_kept, s.muted) for s in known]
        changed = _apply(entity, regroup(so_far, sketches, background), known, new, story_of)

    for arrival in arrivals:
        story = story_of[arrival.copy_key]
        story.last_at = max(story.last_at, arrival.at)
    for story, count in Counter(story_of[arrival.copy_key] for arrival in arrivals).items():
        story.posts += count
    touched = {*changed, *story_of.values()}
    for story in touched:
        due = max(FEWEST_POSTS, GROWTH_BEFORE_NEW_NAME * story.described_posts)
        story.is_stale |= story.posts >= due
    Story.objects.bulk_create(
        touched, update_conflicts=True, unique_fields=["id"], update_fields=_GROUPING_FIELDS
    )
    _assign([each.mention_id for each in arrivals], [story_of[a.copy_key].pk for a in arrivals])


def _apply(
    entity: Entity,
    groups: list[Group],
    known: list[Story],
    new: list[Arrival],
    story_of: dict[int, Story],
) -> list[Story]:
    """Makes, grows and merges the stories, and enters the new texts in `story_of`."""
    fresh_ids = iter(_new_ids(sum(group.leader >= len(known) for group in groups)))
    stories: list[Story] = []
    merged: dict[int, Story] = {}
    for group in groups:
        if group.leader < len(known):
            story = known[group.leader]
        else:
            story = Story(next(fresh_ids), entity=entity, last_at=new[group.leader - len(known)].at)
        story.sketch, story.texts = group.sketch, group.texts
        stories.append(story)
        for row in group.rows:
            if row >= len(known):
                story_of[new[row - len(known)].copy_key] = story
            elif row != group.leader:
                merged[known[row].pk] = story
                story.posts += known[row].posts
                story.last_at = max(story.last_at, known[row].last_at)
    story_of.update({key: merged.get(story.pk, story) for key, story in story_of.items()})
    _move(merged)
    return stories


def _candidates(entity: Entity, last: datetime) -> list[Story]:
    stories = entity.stories.all()
    parts = [
        stories.order_by("-texts")[:LARGEST],
        stories.filter(last_at__lte=last).order_by("-last_at")[:JUST_BEFORE],
        stories.filter(last_at__gt=last).order_by("last_at")[:JUST_AFTER],
        stories.filter(is_kept=True).order_by("-muted", "-last_at")[:KEPT],
    ]
    ids = {story_id for part in parts for story_id in part.values_list("pk", flat=True)}
    return list(Story.objects.filter(pk__in=ids).order_by("pk"))


def _stories_of_copies(entity: Entity, keys: list[int]) -> dict[int, int]:
    """A copy or a retweet joins its original, however long ago that was."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT key, story_id FROM unnest(%s::bigint[]) AS key, LATERAL (
                   SELECT story_id FROM mentions_mention
                   WHERE entity_id = %s AND copy_key = key AND story_id IS NOT NULL LIMIT 1) m""",
            [id_array(keys), entity.pk],
        )
        return dict(cursor.fetchall())


def _new_ids(count: int) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT nextval('stories_story_id_seq') FROM generate_series(1, %s)", [count]
        )
        return [story_id for (story_id,) in cursor.fetchall()]


def _move(merged: dict[int, Story]) -> None:
    """Empties small stories into those that they have turned out to be part of."""
    if merged:
        moving = dict(Mention.objects.filter(story_id__in=merged).values_list("pk", "story_id"))
        _assign(list(moving), [merged[story_id or 0].pk for story_id in moving.values()])
        Story.objects.filter(pk__in=merged).only("pk").delete()


def _assign(mention_ids: list[int], story_ids: list[int]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            f"""UPDATE mentions_mention m
                SET story_id = pair.story_id, muted = {muting.is_muted("pair.story_id")}
                FROM unnest(%s::bigint[], %s::int[]) AS pair (mention_id, story_id)
                WHERE m.id = pair.mention_id""",
            [id_array(mention_ids), id_array(story_ids)],
        )

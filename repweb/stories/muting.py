"""Mutes stories and authors. `Mention.muted` follows from the two lists, so nothing is lost."""

from collections.abc import Sequence

from django.db import connection, transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from repweb.accounts.models import User
from repweb.entities.models import Entity
from repweb.errors import UserError
from repweb.jobs.models import Job
from repweb.jobs.queue import enqueue
from repweb.mentions.models import Mention
from repweb.mentions.store import id_array
from repweb.stories.models import Backdrop, MutedAuthor, Story

MUTE_JOB = "stories.mute"
AT_ONCE = 3000  # more mentions than this are left to a job

# Sent when a mute has changed mentions without a job.
mutes_applied = Signal()


def is_muted(story_id: str = "m.story_id") -> str:
    """SQL for a mention `m`."""
    return f"""(EXISTS (SELECT FROM stories_story WHERE id = {story_id} AND is_kept AND muted)
                OR EXISTS (SELECT FROM stories_mutedauthor
                           WHERE entity_id = m.entity_id AND author = m.voice))"""


def apply_mutes(mention_ids: Sequence[int]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            f"""UPDATE mentions_mention m SET muted = NOT muted
                WHERE m.id = ANY(%s::bigint[]) AND m.muted <> {is_muted()}""",
            [id_array(mention_ids)],
        )


@transaction.atomic
def mute_story(story: Story, muted: bool, user: User | None = None) -> Job | None:
    """Returns the job that is still to reach the story's mentions, if they are many."""
    change_story(story, muted=muted)
    return _spread(story.entity, muted, user, story_id=story.pk)


@transaction.atomic
def change_story(story: Story, **fields: object) -> None:
    """A story that a person has touched keeps its identity from then on."""
    Backdrop.lock(story.entity_id)
    if not Story.objects.filter(pk=story.pk).update(is_kept=True, **fields):
        raise UserError("This story has just become part of a larger one.")


@transaction.atomic
def mute_author(entity: Entity, author: str, muted: bool, user: User | None = None) -> Job | None:
    """Covers the author's posts about this entity, and others' retweets of them."""
    Backdrop.lock(entity.pk)
    author = author.strip().lstrip("@").lower()
    if not author:
        raise UserError("Name the author.")
    if muted:
        MutedAuthor.objects.get_or_create(entity=entity, author=author)
    else:
        entity.muted_authors.filter(author=author).delete()
    return _spread(entity, muted, user, voice=author)


def affected(entity_id: int, which: dict[str, object]) -> QuerySet[Mention]:
    return Mention.objects.filter(entity=entity_id, **which)


def _spread(entity: Entity, muted: bool, user: User | None, **which: object) -> Job | None:
    mention_ids = list(affected(entity.pk, which).values_list("pk", flat=True)[: AT_ONCE + 1])
    if len(mention_ids) > AT_ONCE:
        title = f"{'Mute' if muted else 'Unmute'} tweets about {entity.name}"
        arguments = {"entity_id": entity.pk, **which}
        return enqueue(MUTE_JOB, arguments, title=title, user=user, serial=MUTE_JOB)
    apply_mutes(mention_ids)
    mutes_applied.send(Entity)
    return None

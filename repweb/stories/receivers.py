"""Keeps stories and mutes in step with the mentions."""

from typing import Any

from django.db.models import Exists, OuterRef
from django.dispatch import receiver

from repweb.imports.erasing import mentions_erasing
from repweb.jobs.models import Job
from repweb.jobs.queue import job_finished
from repweb.mentions.labels import labels_saved
from repweb.mentions.models import Label, Mention
from repweb.mentions.store import mentions_classified
from repweb.stories import muting, updates
from repweb.stories.models import Backdrop, MutedAuthor, Story


@receiver(job_finished)
def follow_job(job: Job, **_: Any) -> None:
    if job.kind != updates.UPDATE_JOB:
        updates.update_later()


@receiver(labels_saved)
def follow_labels(origin: str, **_: Any) -> None:
    """A label may make a mention related. Those from a file are followed with their import."""
    if origin != Label.Origin.FILE:
        updates.update_later()


@receiver(mentions_classified)
def mute_new_mentions(mention_ids: list[int], **_: Any) -> None:
    if MutedAuthor.objects.exists():
        muting.apply_mutes(mention_ids)


@receiver(mentions_erasing)
def forget_mentions(mention_ids: list[int], **_: Any) -> None:
    """Whatever their stories took from any mention goes now, and is made again from the rest."""
    going = Mention.objects.filter(pk__in=mention_ids)
    for entity_id in sorted(set(going.values_list("entity", flat=True))):
        Backdrop.lock(entity_id)
    stories = Story.objects.filter(pk__in=going.values("story_id"))
    stories.update(sketch=b"", suggested_name="", named_from=None, typical_ids=[], is_stale=True)
    staying = Mention.objects.exclude(pk__in=mention_ids)
    stories.filter(~Exists(staying.filter(story_id=OuterRef("pk")))).only("pk").delete()
    # A muted author's name goes with the last of their posts.
    theirs = {"entity": OuterRef("entity"), "voice": OuterRef("author")}
    MutedAuthor.objects.filter(
        Exists(going.filter(**theirs)), ~Exists(staying.filter(**theirs))
    ).delete()

"""Deletes batches, and erases a tweet, an author or an entity for good."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Lower
from django.dispatch import Signal
from django.utils import timezone

from repweb.accounts.models import User
from repweb.entities.models import Entity
from repweb.imports.chunks import lock_tweets
from repweb.imports.models import Holding, Problem, Upload
from repweb.jobs import queue
from repweb.jobs.models import Job
from repweb.mentions.models import Batch, Label, Mention, Tweet
from repweb.mentions.store import id_chunks, id_list

ERASE_JOB = "imports.erase"
# Sent with `mention_ids`, in the transaction that deletes them, while they still exist.
mentions_erasing = Signal()


def _other_holders(batch_id: int) -> QuerySet[Holding]:
    return Holding.objects.filter(mention=OuterRef("pk")).exclude(batch=batch_id)


def only_in_batch(batch_id: int) -> QuerySet[Mention]:
    return Mention.objects.filter(~Exists(_other_holders(batch_id)), batch=batch_id)


def mentions_by(author: str) -> QuerySet[Mention]:
    """Their posts and their retweets, and other people's retweets of them."""
    return Mention.objects.filter(
        Q(voice=Lower(Value(author)))
        | Q(account=RawSQL("hashtextextended(lower(%s), 0)", [author]))
    )


@dataclass(frozen=True)
class Loss:
    mentions: int
    labels: int  # those in force, not their history


def loss(mentions: QuerySet[Mention]) -> Loss:
    latest = Label.objects.filter(mention__in=mentions).order_by("mention", "task", "-pk")
    in_force = Label.objects.filter(pk__in=latest.distinct("mention", "task").values("pk"))
    return Loss(mentions.count(), in_force.exclude(value=None).count())


def _start(title: str, user: User | None, **target: Any) -> Job:
    return queue.enqueue(ERASE_JOB, target, title=title, user=user, serial=ERASE_JOB)


def delete_batch(batch: Batch, user: User | None = None) -> Job:
    """Stops the batch if it is running. A mention that another batch also holds stays."""
    if batch.job:
        queue.cancel(batch.job)
    return _start(f"Delete {batch.name}", user, batch_id=batch.pk)


def erase_entity(entity: Entity, user: User | None = None) -> Job:
    return _start("Erase an entity", user, entity_id=entity.pk)


def erase_author(author: str, user: User | None = None) -> Job:
    return _start("Erase an author", user, author=author)


def erase_tweet(tweet: Tweet, user: User | None = None) -> Job:
    return _start("Erase a tweet", user, tweet_pk=tweet.pk)


def _delete(mentions: QuerySet[Mention]) -> None:
    """With the tweets that nothing else mentions. The caller holds the import lock."""
    tweet_of = dict(mentions.values_list("pk", "tweet_id"))
    mentions_erasing.send(Mention, mention_ids=list(tweet_of))
    Mention.objects.filter(pk__in=id_list(list(tweet_of))).only("pk").delete()
    tweets = Tweet.objects.filter(pk__in=id_list(list(tweet_of.values())))
    tweets.filter(mentions=None).only("pk").delete()


def erase_mentions(job: Job, mentions: QuerySet[Mention], batch_id: int | None = None) -> None:
    job.report(done=0, total=mentions.count())
    for mention_ids in id_chunks(mentions):
        with transaction.atomic():
            lock_tweets()
            _remove(Mention.objects.filter(pk__in=id_list(mention_ids)), batch_id)
            job.report(advance=len(mention_ids))


def _remove(mentions: QuerySet[Mention], batch_id: int | None) -> None:
    if batch_id:
        holders = _other_holders(batch_id).order_by("batch").values("batch")[:1]
        mentions.filter(Exists(holders)).update(batch=Subquery(holders))
        mentions = mentions.filter(batch=batch_id)
    _delete(mentions)


def _mistaken_entities(batch_id: int) -> QuerySet[Entity]:
    """A wrong column can make hundreds. An older one may have rules or reports, so it stays."""
    made = Upload.new_entities.through.objects.filter(upload__batch=batch_id).values("entity")
    bare = {"full_name": "", "domain": "", "description": "", "aliases": [], "handles": []}
    recently = timezone.now() - timedelta(hours=1)
    return Entity.objects.filter(pk__in=made, mentions=None, created_at__gt=recently, **bare)


def _delete_batch(job: Job, batch_id: int) -> None:
    mentions = Mention.objects.filter(batch=batch_id)
    erase_mentions(job, mentions, batch_id)
    with transaction.atomic():
        lock_tweets()
        _remove(mentions, batch_id)  # any that were being stored when it was cancelled
        _mistaken_entities(batch_id).delete()
        Batch.objects.filter(pk=batch_id).delete()


def _blank_problems(pattern: str) -> None:
    """A row that was set aside may repeat what has been erased."""
    Problem.objects.filter(content__iregex=pattern).update(content="")


def run_erasure(
    job: Job, batch_id: int = 0, entity_id: int = 0, author: str = "", tweet_pk: int = 0
) -> None:
    if batch_id:
        _delete_batch(job, batch_id)
    elif entity := Entity.objects.filter(pk=entity_id).first():
        _erase_entity(job, entity)
    elif author:
        mentions = mentions_by(author)
        Problem.objects.filter(content__in=mentions.values("tweet__text")).update(content="")
        _blank_problems(rf"(^|\W){re.escape(author)}(\W|$)")
        erase_mentions(job, mentions)
        Job.objects.filter(pk=job.pk).update(arguments={})  # the name goes too
    elif tweet := Tweet.objects.filter(pk=tweet_pk).first():
        long_id = [tweet.tweet_id] if len(tweet.tweet_id) > 9 else []
        _blank_problems("|".join(map(re.escape, [tweet.text[:200], *long_id])))
        erase_mentions(job, tweet.mentions.all())


def _erase_entity(job: Job, entity: Entity) -> None:
    others = Batch.objects.filter(coverage__entity__in=Entity.objects.exclude(pk=entity.pk))
    own_batches = Batch.objects.filter(coverage__entity=entity).exclude(pk__in=others)
    for batch in own_batches.select_related("job"):
        if batch.job:
            queue.cancel(batch.job)
    erase_mentions(job, entity.mentions.all())
    with transaction.atomic():
        lock_tweets()
        _delete(entity.mentions.all())
        Problem.objects.filter(content__icontains=entity.name).update(content="")
        Upload.objects.filter(entity_name__iexact=entity.name, batch=None).delete()
        own_batches.filter(mentions=None).delete()
        entity.delete()

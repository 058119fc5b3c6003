from datetime import UTC, datetime
from uuid import uuid4

from classifier.tasks import Task
from repweb.entities.models import Entity
from repweb.mentions.codes import class_code
from repweb.mentions.copies import copy_key
from repweb.mentions.models import Batch, Mention, Prediction, Tweet
from repweb.mentions.search import index_words
from repweb.mentions.store import add_mentions

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


def make_entity(name="Tidewater Bank", **fields):
    return Entity.objects.create(name=name, **{"domain": "banking", **fields})


def make_mention(
    entity,
    text="The app is down again",
    *,
    relevance="related",
    dimension="Products & Services",
    polarity="neutral",
    batch=None,
    **tweet_fields,
):
    """A stored mention with these predictions; with `relevance=None`, one not yet classified."""
    fields = {"created_at": NOON, "author": "customer", "language": "en", **tweet_fields}
    tweet = Tweet.objects.create(key=uuid4(), text=text, copy_key=copy_key(text), **fields)
    batch = batch or Batch.objects.get_or_create(name="test.csv")[0]
    [mention_id] = add_mentions(batch.pk, [tweet.pk], [entity.pk])
    if relevance:
        classes = zip(Task, (relevance, dimension, polarity), strict=True)
        Mention.objects.filter(pk=mention_id).update(
            **{f"{task}_predicted": class_code(task, name) for task, name in classes}
        )
        confidences = {f"{task}_confidence": 0.8 for task in Task}
        Prediction.objects.create(mention_id=mention_id, version_id=0, **confidences)
        index_words([mention_id])
    return Mention.objects.get(pk=mention_id)

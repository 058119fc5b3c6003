"""Stores many classified posts at once."""

import random
from datetime import UTC, date, datetime, time, timedelta
from uuid import uuid4

from classifier.tasks import CLASSES, Task
from repweb.mentions.codes import class_code
from repweb.mentions.copies import copy_key
from repweb.mentions.models import Batch, Mention, Tweet
from repweb.mentions.search import index_words
from repweb.mentions.store import add_mentions

FIRST_DAY = date(2012, 3, 1)


def day(number):
    return FIRST_DAY + timedelta(number)


def moment(number, hour=12):
    return datetime.combine(day(number), time(hour), UTC)


def store(entity, posts, *, batch=None):
    """Each post is a dict of `Tweet` fields, classes and `muted`."""
    batch = batch or Batch.objects.create(name="posts.csv")
    defaults = {"relevance": "related", "dimension": "Governance", "polarity": "neutral"}
    tweets, verdicts = [], []
    for post in posts:
        fields = {"text": f"Post {uuid4().hex}", "created_at": moment(0), **defaults, **post}
        verdict = {f"{task}_predicted": class_code(task, fields.pop(task)) for task in Task}
        verdicts.append(verdict | {"muted": fields.pop("muted", False)})
        tweets.append(Tweet(key=uuid4(), copy_key=copy_key(fields["text"]), **fields))
    Tweet.objects.bulk_create(tweets)
    ids = add_mentions(batch.pk, [tweet.pk for tweet in tweets], [entity.pk] * len(tweets))
    groups = {}
    for mention_id, verdict in zip(ids, verdicts, strict=True):
        groups.setdefault(tuple(verdict.items()), []).append(mention_id)
    for verdict, group in groups.items():
        Mention.objects.filter(pk__in=group).update(**dict(verdict))
    index_words(ids)
    return batch


def daily(days, count, **fields):
    return [{"created_at": moment(number), **fields} for number in days for _ in range(count)]


def varied(count=260, days=16, seed=1):
    """Some of everything that a dashboard must count, or keep out."""
    rng = random.Random(seed)
    topics = ["hidden fees", "branch closure", "savings rate", "la comisión", "fees #HiddenFees"]
    return [
        {
            "text": f"{rng.choice(topics)}, story {rng.randrange(40)} #tag_{rng.randrange(3)}x",
            "created_at": None if rng.random() < 0.03 else moment(rng.randrange(days), hour),
            "author": rng.choice(["tidewater", *(f"reader{number}" for number in range(12))]),
            "followers": rng.choice([None, 40, 900]),
            "language": rng.choice(["en", "en", "es"]),
            "is_retweet": rng.random() < 0.2,
            "muted": rng.random() < 0.1,
            "relevance": "unrelated" if rng.random() < 0.1 else "related",
            "dimension": rng.choice(CLASSES[Task.DIMENSION][3:]),
            "polarity": rng.choice(CLASSES[Task.POLARITY]),
        }
        for hour in rng.choices(range(24), k=count)
    ]

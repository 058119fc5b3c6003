"""Model-written posts about an invented bank, stored with the classes that a test gives them."""

from datetime import UTC, date, datetime, time, timedelta
from itertools import count, cycle, islice
from uuid import uuid4

from classifier.tasks import Task
from repweb.jobs.models import Job
from repweb.jobs.running import run_jobs
from repweb.mentions.codes import class_code
from repweb.mentions.copies import copy_key
from repweb.mentions.models import Batch, Mention, Tweet
from repweb.mentions.store import add_mentions, mentions_classified, refresh_mentions
from repweb.stories.models import Story
from repweb.stories.updates import update_later

DAY = date(2026, 3, 2)
FINE = [
    "Regulator fines Tidewater Bank 40 million for hiding fees from customers",
    "Tidewater Bank fined 40 million by the regulator over hidden fees",
    "A 40 million fine for Tidewater Bank: the regulator says it hid fees for years",
    "Hidden fees cost Tidewater Bank a 40 million fine from the regulator",
    "The regulator has fined Tidewater Bank for hidden fees charged to customers",
]
FINE_IN_SPANISH = [
    "El regulador multa a Tidewater Bank con 40 millones por comisiones ocultas",
    "Multa de 40 millones a Tidewater Bank por ocultar comisiones a sus clientes",
]
FOOTBALL = [
    "What a goal to win the Tidewater Bank football cup final",
    "Tickets for the Tidewater Bank football cup final are on sale",
    "Our team is through to the final of the Tidewater Bank football cup",
    "Two late goals settle the Tidewater Bank football cup match",
]
APP = [
    "The new Tidewater Bank mobile app makes paying by phone easy",
    "Paying by phone with the Tidewater Bank app works well",
    "I like the new design of the Tidewater Bank mobile app",
    "Just installed the Tidewater Bank mobile app on my phone",
]
_authors = count()


def add_posts(entity, texts, day=DAY, *, size=None, **given):
    """With `size`, the texts are repeated to make that many posts. Each has its own author."""
    classes = {"relevance": "related", "dimension": "Products & Services", "polarity": "neutral"}
    codes = {f"{t}_predicted": class_code(t, given.pop(t, classes[t])) for t in Task}
    noon = day and datetime.combine(day, time(12), UTC)
    tweets = Tweet.objects.bulk_create(
        Tweet(
            **{"author": f"user{next(_authors)}", "created_at": noon, "language": "en", **given},
            key=uuid4(),
            text=text,
            copy_key=copy_key(text),
        )
        for text in islice(cycle(texts), len(texts) if size is None else size)
    )
    batch = Batch.objects.get_or_create(name="test.csv")[0]
    ids = add_mentions(batch.pk, [tweet.pk for tweet in tweets], [entity.pk] * len(tweets))
    Mention.objects.filter(pk__in=ids).update(**codes)
    mentions_classified.send(Mention, mention_ids=ids)
    return sorted(ids)


def add_crisis(entity, last_day=DAY, size=20):
    """Two calm weeks that end with a fine; returns the fine's mentions."""
    for back in range(14):
        add_posts(entity, APP + FOOTBALL, last_day - timedelta(back), polarity="positive")
    return add_posts(entity, FINE, last_day, size=size, dimension="Governance", polarity="negative")


def attribute(ids, author):
    Tweet.objects.filter(mentions__in=ids).update(author=author)
    refresh_mentions(ids)


def catch_up():
    update_later()
    run_jobs()
    assert not list(Job.objects.exclude(state=Job.State.DONE).values_list("kind", "error"))


def story_of(ids):
    """The one story that all these mentions have."""
    [story_id] = set(Mention.objects.filter(pk__in=ids).values_list("story_id", flat=True))
    return Story.objects.get(pk=story_id)


def muted_ids():
    return sorted(Mention.objects.filter(muted=True).values_list("pk", flat=True))

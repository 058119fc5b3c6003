"""Completes retweets that were cut short, from originals in any batch."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import batched

from django.db.models import Q

from repweb.imports.reading.text import uncut
from repweb.mentions.copies import copy_key
from repweb.mentions.models import Mention, Tweet
from repweb.mentions.store import id_list, refresh_mentions

SHORTEST_START = 40  # fewer characters may also begin a tweet that was never imported
_AT_ONCE = 5000
_IS_CUT = Q(tweet__text__endswith="…") | Q(tweet__text__endswith="...")

type Completions = dict[str, list[int]]  # the tweets that each full text belongs to


def _only_text_starting(texts: list[str], start: str) -> str | None:
    """`texts` is sorted."""
    at = bisect_left(texts, start)
    fitting = [text for text in texts[at : at + 2] if text.startswith(start)]
    return fitting[0] if len(fitting) == 1 and len(start) >= SHORTEST_START else None


def find_completions(batch_id: int) -> Iterator[Completions]:
    retweets = Mention.objects.filter(_IS_CUT, batch=batch_id, is_retweet=True).exclude(voice="")
    fields = ("entity", "voice", "tweet", "tweet__text")
    rows = retweets.order_by("entity", "voice").values_list(*fields).iterator(_AT_ONCE)
    for cut in batched(rows, _AT_ONCE, strict=False):
        whole = Mention.objects.filter(
            ~_IS_CUT, entity__in={row[0] for row in cut}, voice__in={row[1] for row in cut}
        )
        found = defaultdict(set)
        for voice, text in whole.values_list("voice", "tweet__text").distinct():
            found[voice].add(uncut(text))
        texts = {voice: sorted(own) for voice, own in found.items()}
        completions = defaultdict(list)
        for _, voice, tweet_id, text in cut:
            if full := _only_text_starting(texts.get(voice, []), uncut(text)):
                completions[full].append(tweet_id)
        if completions:
            yield completions


def complete(completions: Completions) -> list[int]:
    """Returns the mentions, which need classifying again."""
    for text, tweet_ids in completions.items():
        Tweet.objects.filter(pk__in=id_list(tweet_ids)).update(text=text, copy_key=copy_key(text))
    tweets = id_list([pk for tweet_ids in completions.values() for pk in tweet_ids])
    mention_ids = list(Mention.objects.filter(tweet__in=tweets).values_list("pk", flat=True))
    refresh_mentions(mention_ids)
    return mention_ids

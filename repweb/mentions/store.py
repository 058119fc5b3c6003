"""Writes mentions in bulk."""

from collections.abc import Iterator, Sequence
from itertools import batched

from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from django.dispatch import Signal

from repweb.mentions.models import Mention

# Sent with `mention_ids`, in the transaction that stores their first predictions.
mentions_classified = Signal()

_VOICE = "left(lower(coalesce(nullif(t.original_author, ''), t.author)), 200)"
# What a mention repeats of its tweet `t` and its entity `e`.
_DERIVED = {
    "created_at": "t.created_at",
    "day": "(t.created_at AT TIME ZONE e.time_zone)::date",
    "copy_key": "t.copy_key",
    "language": "t.language",
    "voice": _VOICE,
    "is_retweet": "t.is_retweet",
    "is_own": f"{_VOICE} = ANY(e.handles)",
    "account": "hashtextextended(lower(nullif(t.author, '')), 0)",
    "followers": "t.followers",
}
_COLUMNS = ", ".join(_DERIVED)
_VALUES = ", ".join(_DERIVED.values())


def id_array(ids: Sequence[int]) -> str:
    """A literal for a `%s::bigint[]` parameter, which PostgreSQL parses faster than a list."""
    return "{" + ",".join(map(str, ids)) + "}"


def id_list(ids: Sequence[int]) -> RawSQL:
    """For `pk__in`, where a Python list of thousands would be slow to compile."""
    return RawSQL("SELECT unnest(%s::bigint[])", [id_array(ids)])


def add_mentions(batch_id: int, tweet_ids: Sequence[int], entity_ids: Sequence[int]) -> list[int]:
    """Pairs each tweet with the entity at the same position; returns the mentions that are new."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"""INSERT INTO mentions_mention (batch_id, tweet_id, entity_id, {_COLUMNS})
                SELECT %s, t.id, e.id, {_VALUES}
                FROM unnest(%s::bigint[], %s::int[]) AS pair (tweet_id, entity_id)
                JOIN mentions_tweet t ON t.id = pair.tweet_id
                JOIN entities_entity e ON e.id = pair.entity_id
                ORDER BY t.id, e.id
                ON CONFLICT (tweet_id, entity_id) DO NOTHING
                RETURNING id""",
            [batch_id, id_array(tweet_ids), id_array(entity_ids)],
        )
        return [mention_id for (mention_id,) in cursor.fetchall()]


def refresh_mentions(mention_ids: Sequence[int]) -> None:
    """Call after changing these mentions' tweets or entity."""
    stored = ", ".join(f"m.{column}" for column in _DERIVED)
    with connection.cursor() as cursor:
        cursor.execute(
            f"""UPDATE mentions_mention m SET ({_COLUMNS}) = ({_VALUES})
                FROM mentions_tweet t, entities_entity e
                WHERE m.id = ANY(%s::bigint[]) AND t.id = m.tweet_id AND e.id = m.entity_id
                  AND ({stored}) IS DISTINCT FROM ({_VALUES})""",
            [id_array(mention_ids)],
        )


def id_chunks(mentions: QuerySet[Mention], size: int = 2000) -> Iterator[list[int]]:
    """The ids in order, in pieces small enough that a label never waits long for a locked row."""
    ids = mentions.order_by("pk").values_list("pk", flat=True)
    yield from map(list, batched(ids, size, strict=False))

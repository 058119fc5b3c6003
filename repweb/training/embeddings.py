"""Embeds each distinct text once, and keeps the result."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from django.conf import settings
from django.db import connection
from django.db.models import Exists, OuterRef

from classifier.encoder import WIDTH, Encoder, EncoderUnavailable, encoder_version
from repweb.errors import UserError
from repweb.mentions.models import Mention
from repweb.mentions.store import id_array
from repweb.training.models import Embedding


@cache
def encoder() -> Encoder:
    try:
        return Encoder.load(settings.CACHE_DIR, settings.ENCODER_SOURCE)
    except EncoderUnavailable as error:
        raise UserError(str(error)) from error


def embeddings_for(mention_ids: Sequence[int]) -> np.ndarray:
    """An int8 row for each mention, in order; zeros for one that has been erased."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT m.id, m.copy_key, e.vector,
                      CASE WHEN e.key IS NULL
                           THEN (SELECT text FROM mentions_tweet WHERE id = m.tweet_id) END
               FROM mentions_mention m
               LEFT JOIN training_embedding e ON e.key = m.copy_key AND e.encoder = %s
               WHERE m.id = ANY(%s::bigint[]) ORDER BY m.id DESC""",
            [encoder_version(), id_array(mention_ids)],
        )
        rows = cursor.fetchall()
    new = _embed({key: text for _, key, vector, text in rows if vector is None})
    vectors = {mention_id: vector or new[key] for mention_id, key, vector, _ in rows}
    erased = bytes(WIDTH)
    joined = bytearray().join(vectors.get(mention_id, erased) for mention_id in mention_ids)
    return np.frombuffer(joined, np.int8).reshape(-1, WIDTH)


def _embed(texts: dict[int, str]) -> dict[int, bytes]:
    if not texts:
        return {}
    keys = sorted(texts)  # so that two workers lock rows in the same order
    vectors = encoder().embed([texts[key] for key in keys])
    with connection.cursor() as cursor:
        cursor.execute(
            f"""INSERT INTO training_embedding AS stored (key, encoder, vector)
                SELECT key, %s, substring(%s FROM (place::int - 1) * {WIDTH} + 1 FOR {WIDTH})
                FROM unnest(%s::bigint[]) WITH ORDINALITY AS new (key, place)
                ON CONFLICT (key) DO UPDATE SET encoder = excluded.encoder, vector = excluded.vector
                WHERE stored.encoder <> excluded.encoder""",
            [encoder_version(), vectors.tobytes(), id_array(keys)],
        )
    return dict(zip(keys, map(bytes, vectors), strict=True))


def forget_embeddings(mention_ids: Sequence[int]) -> None:
    """For mentions about to be erased: deletes the embeddings that no other mention shares."""
    with connection.cursor() as cursor:
        cursor.execute(
            """DELETE FROM training_embedding
               WHERE key IN (SELECT copy_key FROM mentions_mention
                             WHERE id = ANY(%(ids)s::bigint[]))
                 AND NOT EXISTS (SELECT FROM mentions_mention
                                 WHERE copy_key = key AND id <> ALL(%(ids)s::bigint[]))""",
            {"ids": id_array(mention_ids)},
        )


def forget_unused() -> None:
    """Deletes the embeddings of texts that are gone, such as one since replaced by a fuller one."""
    in_use = Mention.objects.filter(copy_key=OuterRef("key"))
    Embedding.objects.filter(~Exists(in_use)).delete()

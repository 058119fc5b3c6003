"""Embeds each distinct text of an entity once, and keeps the result."""

import zlib
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from django.conf import settings
from django.db import connection
from django.db.models import Exists, OuterRef

from classifier.encoder import WIDTH, Encoder, EncoderUnavailable, encoder_version
from classifier.marking import names_of
from classifier.posts import EntityProfile, Post
from repweb.entities.models import Entity
from repweb.errors import UserError
from repweb.mentions.models import Mention
from repweb.mentions.store import id_array, id_list
from repweb.training.models import Embedding

Key = tuple[int, int]  # the entity's id and the text's `copy_key`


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
            """SELECT m.id, m.entity_id, m.copy_key, e.stamp, e.vector
               FROM mentions_mention m
               LEFT JOIN training_embedding e ON e.entity_id = m.entity_id AND e.key = m.copy_key
               WHERE m.id = ANY(%s::bigint[]) ORDER BY m.id DESC""",
            [id_array(mention_ids)],
        )
        rows = cursor.fetchall()
    entities = Entity.objects.filter(pk__in={row[1] for row in rows}).defer("context")
    profiles = {entity.pk: entity.profile(with_context=False) for entity in entities}
    stamps = {pk: _stamp(profile) for pk, profile in profiles.items()}
    keys, vectors, missing = {}, {}, {}
    for mention_id, entity_id, copy_key, stamp, vector in rows:
        if entity_id in stamps:
            key = keys[mention_id] = entity_id, copy_key
            if stamp == stamps[entity_id]:
                vectors[key] = vector
            else:
                missing[key] = mention_id
    if missing:
        vectors |= _embed(missing, profiles, stamps)
    found = {pk: vectors[key] for pk, key in keys.items() if key in vectors}
    erased = bytes(WIDTH)
    joined = bytearray().join(found.get(pk, erased) for pk in mention_ids)
    return np.frombuffer(joined, np.int8).reshape(-1, WIDTH)


def _stamp(entity: EntityProfile) -> int:
    return zlib.crc32(ascii((encoder_version(), names_of(entity))).encode())


def _embed(
    mention_ids: Mapping[Key, int], profiles: Mapping[int, EntityProfile], stamps: Mapping[int, int]
) -> dict[Key, bytes]:
    mentions = Mention.objects.filter(pk__in=id_list(list(mention_ids.values())))
    texts = dict(mentions.values_list("pk", "tweet__text"))
    # In order, so that two workers lock rows in the same order.
    keys = sorted(key for key, pk in mention_ids.items() if pk in texts)
    vectors = encoder().embed([Post(profiles[key[0]], texts[mention_ids[key]]) for key in keys])
    columns = [key[0] for key in keys], [key[1] for key in keys], [stamps[key[0]] for key in keys]
    with connection.cursor() as cursor:
        cursor.execute(
            f"""INSERT INTO training_embedding AS stored (entity_id, key, stamp, vector)
                SELECT entity_id, key, stamp,
                       substring(%s FROM (place::int - 1) * {WIDTH} + 1 FOR {WIDTH})
                FROM unnest(%s::int[], %s::bigint[], %s::bigint[])
                     WITH ORDINALITY AS new (entity_id, key, stamp, place)
                ON CONFLICT (entity_id, key)
                DO UPDATE SET stamp = excluded.stamp, vector = excluded.vector
                WHERE stored.stamp <> excluded.stamp""",
            [vectors.tobytes(), *map(id_array, columns)],
        )
    return dict(zip(keys, map(bytes, vectors), strict=True))


def forget_embeddings(mention_ids: Sequence[int]) -> None:
    """For mentions about to be erased: deletes the embeddings that no other mention shares."""
    with connection.cursor() as cursor:
        cursor.execute(
            """DELETE FROM training_embedding e
               WHERE (entity_id, key) IN (SELECT entity_id, copy_key FROM mentions_mention
                                          WHERE id = ANY(%(ids)s::bigint[]))
                 AND NOT EXISTS (SELECT FROM mentions_mention m
                                 WHERE m.entity_id = e.entity_id AND m.copy_key = e.key
                                   AND m.id <> ALL(%(ids)s::bigint[]))""",
            {"ids": id_array(mention_ids)},
        )


def forget_unused() -> None:
    """Deletes the embeddings of texts that are gone, such as one since replaced by a fuller one."""
    in_use = Mention.objects.filter(entity=OuterRef("entity_id"), copy_key=OuterRef("key"))
    Embedding.objects.filter(~Exists(in_use)).delete()

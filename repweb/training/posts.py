"""Reads stored mentions as the classifier wants them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db import connection

from classifier.posts import Post
from repweb.entities.models import Entity
from repweb.mentions.store import id_array
from repweb.training.embeddings import embeddings_for


@dataclass(frozen=True)
class StoredPosts:
    """Lists of equal length, in the order of the ids. Erased mentions are left out."""

    mention_ids: list[int]
    entity_ids: list[int]
    posts: list[Post]
    entities: dict[int, Entity]

    def embeddings(self) -> np.ndarray:
        return embeddings_for(self.mention_ids)


def stored_posts(mention_ids: Sequence[int]) -> StoredPosts:
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT m.id, m.entity_id, t.text, t.author, t.language, t.urls
               FROM mentions_mention m JOIN mentions_tweet t ON t.id = m.tweet_id
               WHERE m.id = ANY(%s::bigint[]) ORDER BY m.id""",
            [id_array(mention_ids)],
        )
        rows = cursor.fetchall()
    entities = Entity.objects.in_bulk({row[1] for row in rows})
    profiles = {pk: entity.profile() for pk, entity in entities.items()}
    rows = [row for row in rows if row[1] in profiles]
    return StoredPosts(
        [row[0] for row in rows],
        [row[1] for row in rows],
        [Post(profiles[row[1]], *row[2:]) for row in rows],
        entities,
    )

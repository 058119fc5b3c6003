"""More like this: an entity's tweets that are closest in meaning to one of them."""

import re

import numpy as np

from classifier.encoder import unit_vectors
from classifier.vocabulary import readable
from repweb.labelling.listing import with_details
from repweb.mentions.models import Mention
from repweb.mentions.search import matching
from repweb.training.embeddings import embeddings_for

# How many mentions each source of candidates gives. An entity this small is searched in full.
POOL = 2000
LEAST_SIMILARITY = 0.4
TELLING_WORDS = 3


def similar_mentions(mention: Mention, limit: int = 20) -> list[tuple[Mention, float]]:
    """With their cosine similarity, closest first; one of each text, and no copy of its own."""
    candidates = _candidates(mention)
    candidates.pop(mention.copy_key, None)
    ids = list(candidates.values())
    vectors = unit_vectors(embeddings_for([mention.pk, *ids]))
    scores = vectors[1:] @ vectors[0]
    best = {
        ids[row]: float(scores[row])
        for row in np.argsort(-scores)[:limit]
        if scores[row] >= LEAST_SIMILARITY
    }
    return [(other, best[other.pk]) for other in with_details(list(best))]


def _candidates(mention: Mention) -> dict[int, int]:
    """A mention for each text that is near in time, in the same story, or shares a long word."""
    own = Mention.objects.filter(entity=mention.entity_id, relevance_predicted__isnull=False)
    rows = own.values_list("copy_key", "pk")
    newest = list(rows.order_by(*Mention.NEWEST_FIRST)[: 2 * POOL])
    if len(newest) < 2 * POOL:
        return dict(newest)
    pools = []
    if moment := mention.created_at:
        newest = []
        earlier = rows.filter(created_at__lte=moment).order_by(*Mention.NEWEST_FIRST)
        later = rows.filter(created_at__gt=moment).order_by(*Mention.NEWEST_FIRST).reverse()
        pools += [earlier[: POOL // 2], later[: POOL // 2]]
    if mention.story_id:
        pools.append(rows.filter(story_id=mention.story_id)[:POOL])
    names = mention.entity.name.lower()
    words = set(re.findall(r"\w{5,}", readable(mention.tweet.text).lower()))
    longest = sorted((word for word in words if word not in names), key=lambda w: (-len(w), w))
    if longest:
        pools.append(rows.filter(matching(" or ".join(longest[:TELLING_WORDS])))[:POOL])
    return dict([*newest, *(row for pool in pools for row in pool)])

"""What is known of an entity before any label: its description, rival senses and its own posts.

The context is computed once from a sample and stored with the entity, so that a
post's prediction does not depend on which posts happen to be classified with it.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from classifier.abstracts import from_wikipedia
from classifier.cues import (
    CUES,
    EVIDENCE,
    SAMPLE_CUES,
    own_cues,
    sample_cues,
    spread_of,
    vouched,
)
from classifier.encoder import (
    SENSE_WIDTH,
    WIDTH,
    Encoder,
    described_senses,
    encoder_version,
    normalized,
    senses,
    unit_vectors,
)
from classifier.naming import NameReader, as_written, usual_name
from classifier.packing import pack, unpack
from classifier.papers.phrase_counts import rows_by
from classifier.posts import EntityProfile, Post
from classifier.vocabulary import to_int8
from classifier.wikipedia import Wikipedia

SAMPLE_SIZE = 400
LONGEST_DESCRIPTION = 600
SAME_BUSINESS, DOMAIN_HANDICAP = 0.4, 0.1
# How much is known of the entity. The starter has relevance weights for each.
DESCRIBED, DOMAIN_ONLY, NAME_ONLY, NO_CONTEXT = KNOWLEDGE = ("described", "domain", "name", "none")


@dataclass(frozen=True)
class Context:
    knowledge: str
    reader: NameReader
    name: np.ndarray  # the embedding of the name by itself
    descriptions: np.ndarray  # embeddings: of the entity, then of the name's other senses
    centre: np.ndarray  # of the sample's `senses`
    neighbours: np.ndarray  # the sample's posts, as directions from there
    evidence: np.ndarray  # how far each of those speaks for the entity, above their mean
    sample_cues: np.ndarray

    def cues(self, posts: Sequence[Post], embeddings: np.ndarray) -> np.ndarray:
        """Posts by `CUES`."""
        directions = normalized(senses(embeddings) - self.centre)
        return np.column_stack(
            [
                own_cues(posts, embeddings, self.reader, self.name, self.descriptions),
                vouched(directions, self.neighbours, self.evidence),
                np.broadcast_to(self.sample_cues, (len(posts), len(self.sample_cues))),
            ]
        )


def entity_context(
    entity: EntityProfile,
    posts: Sequence[Post],
    embeddings: np.ndarray,
    encoder: Encoder,
    wikipedia: Wikipedia | None,
) -> bytes:
    """The value for `EntityProfile.context`, from a random sample of the entity's posts.

    Give up to `SAMPLE_SIZE` posts with distinct texts, related or not.
    """
    abstract, rivals = from_wikipedia(entity, wikipedia)
    if not (entity.description.strip() or entity.domain):
        # An abstract says much besides the line of business, so even a domain serves better.
        entity = replace(entity, description=abstract)
    return context_among(rivals, entity, posts, embeddings, encoder)


def context_among(
    rivals: Sequence[str],
    entity: EntityProfile,
    posts: Sequence[Post],
    embeddings: np.ndarray,
    encoder: Encoder,
) -> bytes:
    """`rivals` describe the other senses of the entity's name."""
    name = usual_name(entity, [post.text for post in posts])
    description = entity.description.strip()[:LONGEST_DESCRIPTION]
    about = {"encoder": encoder_version(), "cues": CUES, "name": name, "description": description}
    if not len(posts):
        return pack(about, {})
    own = _best_description(entity, name, embeddings, encoder)
    others = encoder.embed_descriptions(rivals)
    # A sense in the same line of business is likely the entity's product, founder or branch.
    others = others[unit_vectors(others) @ unit_vectors(own) < SAME_BUSINESS]
    descriptions = np.vstack([own, others])
    [bare] = encoder.embed([Post(entity, as_written(entity, name))])
    cues = own_cues(posts, embeddings, NameReader(entity, name, description), bare, descriptions)
    located, evidence = senses(embeddings), (cues - cues.mean(axis=0)) @ EVIDENCE
    neighbours = normalized(located - located.mean(axis=0))
    spread = spread_of(vouched(neighbours, neighbours, evidence))
    arrays = {
        "name": bare,
        "descriptions": descriptions,
        "centre": located.mean(axis=0),
        # Where posts fall into clear kinds, a post's kind says more.
        "evidence": evidence * (1 + spread),
        "sample_cues": sample_cues(posts, embeddings, bare, cues),
    }
    about["knowledge"] = DESCRIBED if description else DOMAIN_ONLY if entity.domain else NAME_ONLY
    # Small, since it is read with the entity.
    arrays = {key: array.astype(np.float16) for key, array in arrays.items()}
    return pack(about, arrays | {"neighbours": to_int8(neighbours)[0]})


def _best_description(
    entity: EntityProfile, name: str, embeddings: np.ndarray, encoder: Encoder
) -> np.ndarray:
    """Posts are not hidden over a description's wording if the domain fits them better."""
    known = (entity.description.strip()[:LONGEST_DESCRIPTION], entity.domain)
    texts = [re.sub(rf"\b{re.escape(name)}\b", "", text, flags=re.I) for text in known if text]
    choices = encoder.embed_descriptions(texts or ["a company"])
    fits = np.quantile(senses(embeddings) @ described_senses(choices).T, 0.75, axis=0)
    return choices[np.argmax(fits - DOMAIN_HANDICAP * np.arange(len(fits)))]


def with_contexts(
    posts: Sequence[Post], embeddings: np.ndarray, encoder: Encoder, wikipedia: Wikipedia | None
) -> list[Post]:
    """The same posts, each entity given a context from its own posts among them."""
    entities = {}
    for entity, rows in rows_by(post.entity for post in posts).items():
        distinct = list({posts[row].text: row for row in rows}.values())
        sample = np.random.default_rng(0).permutation(distinct)[:SAMPLE_SIZE]
        chosen = [posts[row] for row in sample.tolist()]
        context = entity_context(entity, chosen, embeddings[sample], encoder, wikipedia)
        entities[entity] = replace(entity, context=context)
    return [replace(post, entity=entities[post.entity]) for post in posts]


@lru_cache(maxsize=128)
def context_of(entity: EntityProfile) -> Context:
    """A missing or outdated context leaves only what each post says by itself."""
    with suppress(ValueError, KeyError):
        about, arrays = unpack(entity.context)
        if about["encoder"] == encoder_version() and about["cues"] == list(CUES):
            reader = NameReader(entity, about["name"], about["description"])
            exact = {key: array.astype(np.float32) for key, array in arrays.items()}
            exact["neighbours"] = normalized(exact["neighbours"])
            return Context(about["knowledge"], reader, **exact)
    return Context(
        NO_CONTEXT,
        NameReader(entity, entity.name.lower().strip(), entity.description[:LONGEST_DESCRIPTION]),
        name=np.zeros(WIDTH, np.float32),
        descriptions=np.zeros((1, WIDTH), np.float32),
        centre=np.zeros(SENSE_WIDTH, np.float32),
        neighbours=np.zeros((0, SENSE_WIDTH), np.float32),
        evidence=np.zeros(0, np.float32),
        sample_cues=np.zeros(len(SAMPLE_CUES), np.float32),
    )

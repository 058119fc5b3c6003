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

from classifier.encoder import (
    WIDTH,
    Encoder,
    apart_from,
    chatter,
    encoder_version,
    normalized,
    unit_vectors,
)
from classifier.naming import SIGNS, NameReader, usual_name
from classifier.packing import pack, unpack
from classifier.papers.phrase_counts import rows_by
from classifier.papers.senses import entity_article, entity_senses, in_related
from classifier.posts import EntityProfile, Post
from classifier.wikipedia import Wikipedia

SAMPLE_SIZE = 400
MAX_RIVALS = 12
SAME_BUSINESS = 0.4
# How much is known of the entity. The starter has relevance weights for each.
DESCRIBED, DOMAIN_ONLY, NAME_ONLY, NO_CONTEXT = KNOWLEDGE = ("described", "domain", "name", "none")

COMMERCE = "{}: the company, its brand, products, prices, customers and sales"
LIKENESSES = (
    "likeness to the bare name",
    "likeness to the entity's description",
    "likeness to its line of business",
    "likeness to talk about a company",
    "likeness to the entity's typical post",
    "likeness to the posts that fit its description",
    "likeness to the posts that name it clearly",
    "likeness to another sense of the name",
    "likeness to the description, the name aside",
    "likeness to its line of business, the name aside",
    "small talk that bears on no reputation",
)
# The first likenesses are each to one vector. The vectors after those are the other senses.
_PROBES = 7
POST_CUES = (*SIGNS, *LIKENESSES)
# A sample that fits the description better than this says no more about its other posts.
CEILINGS = {
    "words of the description": 0.29,
    "likeness to the entity's description": 0.41,
    "likeness to its line of business": 0.27,
    "likeness to the description, the name aside": 0.12,
    "likeness to its line of business, the name aside": 0.08,
}
NAME_CUES = (
    "the name is a common word",
    "the name has several words",
    "the name is an abbreviation",
    "the name is short for a longer one",
    "the name suggests its line of business",
    "the name suggests a company",
)
CUES = (*POST_CUES, *(f"across its posts: {cue}" for cue in POST_CUES), *NAME_CUES)


@dataclass(frozen=True)
class Context:
    knowledge: str
    reader: NameReader
    probes: np.ndarray
    entity_cues: np.ndarray

    def cues(self, posts: Sequence[Post], embeddings: np.ndarray) -> np.ndarray:
        """Posts by `CUES`."""
        shared = np.broadcast_to(self.entity_cues, (len(posts), len(self.entity_cues)))
        return np.hstack([self.reader.read(posts), _likenesses(embeddings, self.probes), shared])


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
    name = usual_name(entity, [post.text for post in posts])
    abstract, rivals = _from_wikipedia(entity, wikipedia)
    # An abstract says much besides the line of business, and hid more related posts than a domain.
    description = entity.description.strip()[:600] or ("" if entity.domain else abstract)
    shown, full_name = name.title(), entity.full_name or entity.name
    business = description or entity.domain
    sentences = [
        shown,
        f"{full_name}: {business}" if business else full_name,
        re.sub(re.escape(name), "", business or full_name, flags=re.IGNORECASE),
        COMMERCE.format(shown),
        COMMERCE.format(""),
        *rivals,
    ]
    bare, described, topic, commerce, any_company, *others = unit_vectors(encoder.embed(sentences))
    # A sense in the same line of business is likely the entity's product, founder or branch.
    others = [other for other in others if other @ topic < SAME_BUSINESS]

    reader = NameReader(entity, name, description)
    vectors, signs = unit_vectors(embeddings), reader.read(posts)
    centre = vectors.sum(axis=0) / max(len(posts), 1)
    probes = np.array(
        [
            bare,
            described,
            topic,
            commerce,
            _typical(vectors),
            _direction(vectors - centre, vectors @ topic * 5),
            _direction(vectors - centre, signs[:, :3].sum(axis=1)),
            *others,
        ],
        np.float16,
    )
    post_cues = np.hstack([signs, _likenesses(embeddings, probes)])
    means = post_cues.sum(axis=0) / max(len(posts), 1)
    means[:4] **= 0.5  # clear signs are rare, and the step from none to a few says most
    means = np.minimum(means, [CEILINGS.get(cue, 1) for cue in POST_CUES])
    pieces = len(encoder.vocabulary.tokenize([name])[0]) - 2
    name_cues = [
        1 / max(pieces, 1),
        " " in name,
        len(name) <= 4 and name.upper() in entity.name,
        reader.has_longer_name,
        bare @ topic,
        bare @ any_company,
    ]
    knowledge = DESCRIBED if description else DOMAIN_ONLY if entity.domain else NAME_ONLY
    return pack(
        {
            "encoder": encoder_version(),
            "knowledge": knowledge if len(posts) else NO_CONTEXT,
            "cues": len(CUES),
            "name": name,
            "description": description,
        },
        {"probes": probes, "entity_cues": np.concatenate([means, name_cues], dtype=np.float32)},
    )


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


@lru_cache(maxsize=512)
def context_of(entity: EntityProfile) -> Context:
    """A missing or outdated context leaves only the signs in the wording."""
    with suppress(ValueError, KeyError):
        about, arrays = unpack(entity.context)
        if about["encoder"] == encoder_version() and about["cues"] == len(CUES):
            reader = NameReader(entity, about["name"], about["description"])
            return Context(about["knowledge"], reader, arrays["probes"], arrays["entity_cues"])
    return Context(
        NO_CONTEXT,
        NameReader(entity, entity.name.lower().strip(), entity.description[:600]),
        np.zeros((_PROBES, WIDTH), np.float32),
        np.zeros(len(CUES) - len(POST_CUES), np.float32),
    )


def _likenesses(embeddings: np.ndarray, probes: np.ndarray) -> np.ndarray:
    vectors, probes = unit_vectors(embeddings), probes.astype(np.float32)
    aside = apart_from(vectors, probes[0]) @ apart_from(probes, probes[0]).T * probes.any()
    own, rivals = aside[:, 1:3], aside[:, _PROBES:]
    # Faint likenesses are noise, so a rival must be clearly nearer than the entity itself.
    lead = rivals.max(axis=1, initial=0) - own.max(axis=1).clip(0.15) - 0.05
    return np.column_stack([vectors @ probes[:_PROBES].T, lead.clip(0), own, chatter(embeddings)])


def _typical(vectors: np.ndarray) -> np.ndarray:
    """The mean vector, shortened to discount each post's likeness to itself."""
    total = vectors.sum(axis=0)
    return total * max(1 - len(vectors) / max(total @ total, 1e-6), 0) / max(len(vectors), 1)


def _direction(centred: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """Where the posts with more evidence lie. It fades when there are few of them."""
    pull = evidence @ centred
    return normalized(pull) * np.linalg.norm(pull) / (np.linalg.norm(pull) + 8)


def _from_wikipedia(entity: EntityProfile, wikipedia: Wikipedia | None) -> tuple[str, list[str]]:
    """The opening of the entity's article, and of the articles on its name's other senses."""
    wiki = wikipedia.for_language("en") if wikipedia else None
    article = entity_article(entity, wiki) if wiki else None
    if wiki is None or article is None:
        return "", []  # any of the senses could be the entity itself
    senses = entity_senses(entity, wiki)
    rivals = [
        page for page, own in zip(senses, in_related(entity, wiki, senses), strict=True) if not own
    ]
    openings = [opening for page in rivals if (opening := _opening(wiki.abstract(page)))]
    return _opening(wiki.abstract(article)), openings[:MAX_RIVALS]


def _opening(abstract: str) -> str:
    """What the first sentence says the subject is, without its pronunciation and dates."""
    plain = re.sub(r"\s*\([^()]*\)", "", abstract[:800])
    predicate = re.split(r"\b(?:is|was|are|were|es|fue) (?:an?|the|una?|el|la) ", plain, maxsplit=1)
    return re.split(r"(?<=[a-z]{3})\. ", predicate[-1])[0][:200]

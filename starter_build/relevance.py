"""Fits the starter's relevance weights: how far each cue can be trusted for an unseen entity.

RepLab's entities are famous and mostly own their names. Real ones may not, so each is also
seen with other shares of unrelated tweets, and as a made-up small firm of the same name.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from classifier.context import (
    CUES,
    DESCRIBED,
    DOMAIN_ONLY,
    KNOWLEDGE,
    NAME_ONLY,
    NO_CONTEXT,
    POST_CUES,
    context_of,
    entity_context,
)
from classifier.encoder import Encoder
from classifier.heads import Weights
from classifier.posts import EntityProfile, Post
from classifier.tasks import RELATED, Task
from starter_build.corpus import OWN_DATA, read_table

NAMESAKES = (
    ("Mining", "mining", "Canadian company that mines gold and copper"),
    ("Foods", "food", "Maker of frozen meals and snacks"),
    ("Insurance", "insurance", "Seller of home and life insurance"),
    ("Software", "software", "Developer of accounting software for small firms"),
    ("Airways", "airlines", "Regional passenger airline"),
    ("Energy", "energy", "Supplier of electricity and gas"),
    ("Furniture", "retail", "Chain of furniture and carpet shops"),
    ("Pharma", "health", "Maker of generic medicines"),
    ("Brewery", "drinks", "Belgian brewer of beer"),
    ("Telecom", "telecoms", "Provider of broadband and mobile service"),
    ("Publishing", "media", "Publisher of books and newspapers"),
    ("Partners", "consulting", "Recruitment and management consultancy"),
    ("Cosmetics", "beauty", "French brand of make-up and perfume"),
    ("Construction", "construction", "Builder of roads and bridges"),
)
# Added to the log-odds of "related", since hiding a related post is the worse error.
CAUTION = {DESCRIBED: 0.8, DOMAIN_ONLY: 0.9, NAME_ONLY: 1.0, NO_CONTEXT: 1.0}
# Trials with one class only flatten the differences between an entity's posts. This restores some.
CONTRAST = 0.3
# Set, not fitted: no entity of the training data has its rival senses in the Wikipedia at hand.
RIVAL_WEIGHT = -10.0
SCORED_POSTS = 120
# There are thousands of posts but few entities, so cues about a whole entity are held firmer.
PENALTIES = np.where(np.arange(len(CUES)) < len(POST_CUES), 1.0, 6.0)
# Which way each of CUES may count: signs and likenesses of the post, the same across the entity's
# posts, then the name. Left free, some would learn accidents of these few entities.
DIRECTIONS = "++++-?---?" + "?+++?++-++-" + "++++-?---?" + "?++++00-++-" + "-+-0++"
BOUNDS = {"+": (0, None), "-": (None, 0), "?": (None, None), "0": (0, 0)}


@dataclass(frozen=True)
class Collection:
    entity: EntityProfile
    short_name: str
    posts: list[Post]
    embeddings: np.ndarray
    related: np.ndarray


@dataclass(frozen=True)
class Trial:
    """An imagined upload."""

    origin: str
    cues: np.ndarray
    related: np.ndarray
    weight: float


def read_collections(data: Path, encoder: Encoder) -> list[Collection]:
    """RepLab's entities, and companies of other industries whose posts are all about them."""
    known = {row["name"]: row for row in read_table(data / "replab/entities.csv")}
    rows = [
        row
        for name in ("replab/train", "dimensions/extra", "polarity/extra")
        for row in read_table(data / f"{name}.csv.gz")
        if not row.get("source", "").startswith("replab")
    ]
    collections = []
    for profile in read_table(Path(__file__).parent / "profiles.csv"):
        name, about = profile["name"], known.get(profile["name"], {})
        entity = EntityProfile(
            name if about else profile["short"],
            about.get("full_name", ""),
            domain=about.get("domain") or profile["description"].split()[-1],
            description=profile["description"],
        )
        own = [row for row in rows if row.get("entity", row.get("company")) == name]
        own = own[:: len(own) // 400 or 1]
        posts = [Post(entity, r["text"], r.get("author", ""), urls=r.get("urls", "")) for r in own]
        related = np.array([row.get("relevance", RELATED) == RELATED for row in own])
        embeddings = encoder.embed([post.text for post in posts])
        collections.append(Collection(entity, profile["short"], posts, embeddings, related))
    return collections


def written_trials(encoder: Encoder, knowledge: str) -> Iterator[Trial]:
    """Invented companies of many industries, with ambiguous names and a dozen posts each."""
    random = np.random.default_rng(0)
    rows = read_table(OWN_DATA / "written-relevance.csv")
    for name, own in groupby(rows, key=lambda row: row["name"]):
        group = list(own)
        about = {column: group[0][column] for column in ("full_name", "domain", "description")}
        entity = EntityProfile(name, **about)
        posts = [Post(entity, row["text"]) for row in group]
        related = np.array([row["relevance"] == RELATED for row in group])
        collection = Collection(
            entity, name, posts, encoder.embed([p.text for p in posts]), related
        )
        entity = _knowing(entity, knowledge, random)
        cases = [(np.arange(len(posts)), 0.6), (np.flatnonzero(related), 0.3)]
        if knowledge in (DESCRIBED, DOMAIN_ONLY):  # a search for a small firm may find none of it
            cases.append((np.flatnonzero(~related), 0.3))
        for chosen, weight in cases:
            cues = _cues(entity, collection, chosen, encoder, knowledge)
            yield Trial(f"written {name}", cues, related[chosen], weight)


def trials(collections: list[Collection], encoder: Encoder, knowledge: str) -> Iterator[Trial]:
    random = np.random.default_rng(0)
    for collection in collections:
        related, short = collection.related, collection.short_name
        ambiguous = (~related).sum() >= 50
        cases = [(collection.entity, related, None, 1.0)]
        cases.append((replace(collection.entity, name=short), related, None, 1.0))
        # Many analysts search precisely, and bring nothing but related posts.
        cases.append((collection.entity, related, 1.0, 0.5))
        if ambiguous and knowledge in (DESCRIBED, DOMAIN_ONLY):
            shortened = replace(collection.entity, name=short)
            cases += [(shortened, related, share, 0.7) for share in (0.03, 0.15, 0.4)]
            for number in random.choice(len(NAMESAKES), 2, replace=False):
                word, domain, description = NAMESAKES[number]
                namesake = EntityProfile(short, f"{short} {word}", (), (), domain, description)
                cases.append((namesake, np.zeros_like(related), 0.3, 0.5))
        for entity, truth, share, weight in cases:
            chances = np.ones(len(related))
            if share is not None:
                chances = np.where(
                    related, share / related.sum(), (1 - share) / max((~related).sum(), 1)
                )
            size = random.choice([30, 150, 300, 300])
            rows = random.choice(len(related), size, p=chances / chances.sum())
            if share is None:
                rows = random.permutation(len(related))[:size]
            cues = _cues(_knowing(entity, knowledge, random), collection, rows, encoder, knowledge)
            yield Trial(
                collection.entity.name, cues[:SCORED_POSTS], truth[rows[:SCORED_POSTS]], weight
            )


def _knowing(entity: EntityProfile, knowledge: str, random: np.random.Generator) -> EntityProfile:
    if knowledge == DESCRIBED:
        return entity
    if knowledge == DOMAIN_ONLY:
        return replace(entity, description="")
    return EntityProfile(entity.name, entity.full_name if random.random() < 0.3 else "")


def _cues(
    entity: EntityProfile,
    collection: Collection,
    rows: np.ndarray,
    encoder: Encoder,
    knowledge: str,
) -> np.ndarray:
    if knowledge != NO_CONTEXT:
        sample = np.unique(rows)
        posts = [collection.posts[row] for row in sample]
        context = entity_context(entity, posts, collection.embeddings[sample], encoder, None)
        entity = replace(entity, context=context)
    posts = [collection.posts[row] for row in rows]
    return context_of(entity).cues(posts, collection.embeddings[rows])


def fit_cues(seen: list[Trial]) -> tuple[np.ndarray, float]:
    """The log-odds of "related" for each cue, and the intercept."""
    cues = np.concatenate([trial.cues for trial in seen], dtype=float)
    related = np.concatenate([trial.related for trial in seen])
    weights = np.concatenate([[t.weight / len(t.related)] * len(t.related) for t in seen])
    centre, scale = cues.mean(axis=0), cues.std(axis=0) + 0.02
    design = np.column_stack([(cues - centre) / scale, np.ones(len(cues))])
    penalties = np.append(PENALTIES, 0)

    def loss(slopes: np.ndarray) -> tuple[float, np.ndarray]:
        scores = design @ slopes
        value = weights @ (np.logaddexp(0, scores) - related * scores) + penalties @ slopes**2 / 2
        return value, design.T @ (weights * (expit(scores) - related)) + penalties * slopes

    bounds = [BOUNDS[direction] for direction in DIRECTIONS + "?"]
    *fitted, intercept = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    slopes, count = np.array(fitted) / scale, len(POST_CUES)
    intercept -= centre @ slopes
    extra = CONTRAST * slopes[:count]
    slopes[:count] += extra
    slopes[count + 4 : 2 * count] -= extra[
        4:
    ]  # the entity's average stays; the first four are rare
    slopes[CUES.index("likeness to another sense of the name")] = RIVAL_WEIGHT
    return slopes, float(intercept)


def relevance_weights(data: Path, encoder: Encoder) -> list[Weights]:
    collections = read_collections(data, encoder)
    weights = []
    for knowledge in KNOWLEDGE:
        seen = [*trials(collections, encoder, knowledge), *written_trials(encoder, knowledge)]
        slopes, intercept = fit_cues(seen)
        for block, values in (("cues", slopes), ("bias", [intercept + CAUTION[knowledge]])):
            halves = np.outer(values, [0.5, -0.5]).astype(np.float32)
            weights.append(Weights(Task.RELEVANCE, f"knowledge:{knowledge}", block, halves))
    return weights

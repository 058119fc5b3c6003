"""Imagined first uploads about entities that the student has not been taught.

RepLab's entities are famous and mostly own their names. Real ones may not, so each is also seen
with other shares of unrelated posts, and under a name that mostly means something else.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from classifier.encoder import Encoder
from classifier.marking import split_at_name
from classifier.naming import as_written, usual_name
from classifier.posts import EntityProfile, Post
from starter_build.corpus import Corpus
from starter_build.lessons import ordinary_words
from starter_build.tables import REPLAB, WRITTEN, Row

MOST_POSTS, RENAMED_POSTS, FEWEST_UNRELATED = 500, 100, 50
SIZES = (30, 100, 300, 300, 300)
# A handful of posts was typed or picked by hand, so most of them are related.
HANDFULS, HANDFUL_WEIGHT = (1, 3, 8), 0.08
# RepLab has no consumer brands but cars, so the few others count for more.
OTHER_BRANDS = 5
BORROWED_NAMES, BORROWED_WORDS, LOAN_WEIGHT = 3, 3, 0.25
WORD_USES = range(50, 250)
# The share of related posts, and how much such an upload counts.
OWN_NAME_SHARES = {0.85: 0.3, 0.6: 0.4, 0.3: 0.4, 0.08: 0.3}
BORROWED_NAME_SHARES = {0.01: 0.2, 0.05: 0.2, 0.2: 0.2, 0.5: 0.15, 0.8: 0.15, 1.0: 0.1}
# This share of descriptions is cut to two words, since analysts write poor ones too.
TERSE = 0.2
# Written posts are plainer than real ones.
WRITTEN_WEIGHT = 0.06


@dataclass(frozen=True)
class Pile:
    posts: list[Post]
    embeddings: np.ndarray

    def __len__(self) -> int:
        return len(self.posts)

    def __add__(self, other: Pile) -> Pile:
        return Pile(self.posts + other.posts, np.vstack([self.embeddings, other.embeddings]))

    def __getitem__(self, rows: np.ndarray) -> Pile:
        return Pile([self.posts[row] for row in rows], self.embeddings[rows])


# Its kind, a name, posts that use it for something else, and descriptions of those things.
type Loan = tuple[str, str, Pile, list[str]]


@dataclass(frozen=True)
class Trial:
    kind: str
    entity: EntityProfile
    rivals: list[str]  # as a Wikipedia would describe the name's other senses
    pile: Pile
    related: np.ndarray
    weight: float


@dataclass(frozen=True)
class _Stranger:
    entity: EntityProfile
    own: Pile
    others: Pile
    rivals: list[str]
    source: str

    @property
    def name(self) -> str:
        texts = [post.text for post in self.own.posts + self.others.posts]
        return as_written(self.entity, usual_name(self.entity, texts))


def trials(corpus: Corpus, encoder: Encoder) -> Iterator[Trial]:
    random = np.random.default_rng(0)
    strangers = list(_strangers(corpus, encoder, random))
    ambiguous = [s for s in strangers if s.source == REPLAB and len(s.others) >= FEWEST_UNRELATED]

    words = _word_loans(corpus, encoder, random)
    invented = sorted({row.post.entity.name for row in corpus.rows if row.source == WRITTEN})
    invented = sorted(set(invented) - {r.post.entity.name for r in corpus.rows if not r.related})

    def trial(kind: str, about: _Stranger, share: float, weight: float, size: int = 0) -> Trial:
        piles = (about.own, share), (about.others, 1 - share)
        size = min(size or random.choice(SIZES), *(len(p) / part for p, part in piles if part))
        own, others = (p[random.permutation(len(p))[: round(size * s)]] for p, s in piles)
        related = np.arange(len(own) + len(others)) < len(own)
        pile = own + others
        # Many files have no authors, and renamed posts have lost theirs.
        if kind not in ("natural", "mixed") or random.random() < 0.5:
            pile = Pile([replace(post, author="") for post in pile.posts], pile.embeddings)
        entity = about.entity
        if random.random() < TERSE:
            entity = replace(entity, description=" ".join(entity.description.split()[-2:]))
        return Trial(kind, entity, about.rivals, pile, related, weight)

    for each in strangers:
        natural = len(each.own) / (len(each.own) + len(each.others))
        if each.source == WRITTEN:
            for share in (natural, 1, 0):
                yield trial("written", each, share, WRITTEN_WEIGHT)
            continue
        short = replace(each, entity=replace(each.entity, name=each.name))
        yield trial("natural", each, natural, 0.7)
        yield trial("natural", short, natural, 0.7)
        # Many analysts search precisely, and bring nothing but related posts.
        for _ in range(1 if each.source == REPLAB else OTHER_BRANDS):
            yield trial("precise", each, 1, 0.5)
        for size in HANDFULS * 2:
            yield trial("handful", each, max(natural, 0.75), HANDFUL_WEIGHT, size)
        for name in (*random.choice(invented, 2), ""):
            yield trial("precise", _renamed(each, str(name), encoder), 1, 0.15)
        if any(each is other for other in ambiguous):
            for share, weight in OWN_NAME_SHARES.items():
                yield trial("mixed", short, share, weight)
        lenders = [other for other in ambiguous if other.entity.domain != each.entity.domain]
        loans = [_loan(lenders[n]) for n in random.permutation(len(lenders))[:BORROWED_NAMES]]
        loans += [next(words) for _ in range(BORROWED_WORDS)]
        for kind, name, others, rivals in loans:
            borrower = replace(_renamed(each, name, encoder), others=others, rivals=rivals)
            for share, weight in BORROWED_NAME_SHARES.items():
                yield trial(kind, borrower, share, weight * LOAN_WEIGHT)


def _loan(lender: _Stranger) -> Loan:
    """A famous name, with some of its owner's posts among its other uses."""
    famous = lender.own[np.arange(min(len(lender.own), len(lender.others) // 3))]
    return "borrowed", lender.name, lender.others + famous, lender.rivals


def _word_loans(corpus: Corpus, encoder: Encoder, random: np.random.Generator) -> Iterator[Loan]:
    """Ordinary words as names, each with the posts that happen to use it."""
    known, uses = ordinary_words(corpus), defaultdict(list)
    for text in dict.fromkeys(corpus.texts):
        for word in known.keys() & set(text.lower().split()):
            uses[word].append(text)
    for word in random.permutation(sorted(w for w in uses if len(uses[w]) in WORD_USES)):
        posts = [Post(EntityProfile(word.title()), text) for text in uses[word][:RENAMED_POSTS]]
        yield "word", word.title(), Pile(posts, encoder.embed(posts)), []


def _strangers(
    corpus: Corpus, encoder: Encoder, random: np.random.Generator
) -> Iterator[_Stranger]:
    by_name: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for number in random.permutation(np.flatnonzero(corpus.stranger)):
        row = corpus.rows[number]
        by_name[row.source, row.post.entity.name].append(row)

    def pile(rows: list[Row]) -> Pile:
        posts = [row.post for row in rows]
        return Pile(posts, encoder.embed(posts))

    for (source, _), rows in by_name.items():
        entity = next((row.post.entity for row in rows if row.post.entity.description), None)
        own = [row for row in rows[:MOST_POSTS] if row.related and row.post.entity == entity]
        others = [row for row in rows[:MOST_POSTS] if not row.related]
        if entity and (len(others) > 0 if source == WRITTEN else len(own) >= 25):
            senses = Counter(row.sense for row in others if row.sense).most_common(6)
            yield _Stranger(entity, pile(own), pile(others), [sense for sense, _ in senses], source)


def _renamed(stranger: _Stranger, name: str, encoder: Encoder) -> _Stranger:
    """Its own posts as if it had another name, or as replies that never use its name."""
    entity = stranger.entity
    if name:  # with a full name as often as real entities, so that having one says nothing
        full_name = f"{name} {entity.domain.title()}" * bool(entity.full_name)
        entity = replace(entity, name=name, full_name=full_name)
    posts = []
    for post in stranger.own.posts[:RENAMED_POSTS]:
        parts = split_at_name(post)
        parts[1::2] = [name.lower() if old.islower() else name for old in parts[1::2]]
        # Authors and addresses would give the old name away.
        posts += [Post(entity, "".join(parts))] * (len(parts) > 1)
    return replace(stranger, entity=entity, own=Pile(posts, encoder.embed(posts)))

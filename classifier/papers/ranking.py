"""Dominant categories for a reader: the paper's scores, in an order that puts noise last."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import xlogy

from classifier.papers.chunking import copy_words
from classifier.papers.dominance import (
    NO_CHOICES,
    CategoryChoices,
    associativity,
    content_entropy,
    titled_memberships,
)
from classifier.papers.incidental import incidental_phrases, is_name
from classifier.papers.phrase_counts import count_phrases, ones, rows_by_wiki, selector
from classifier.papers.senses import own_names
from classifier.papers.stand_ins import meant_phrases
from classifier.posts import EntityProfile
from classifier.tasks import DIMENSIONS
from classifier.wikipedia import Wikipedia

Row = tuple[str, str, str]  # text, language, dimension

# A category stands out if it is this many times as frequent here as in other dimensions.
MIN_LIFT = 1.5
# The log-likelihood ratio that chance exceeds one time in twenty.
MIN_STRENGTH = 3.84


class Order(StrEnum):
    TELLING = "strength"
    ASSOCIATIVITY = "associativity"
    RELATIVE = "relative"


class SetAside(StrEnum):
    """Why a category does not head the default view, mildest first."""

    REPEAT = "says the same as a category above"
    RARE = "too few different tweets to tell"
    COMMON = "as common in other dimensions"
    OWN_NAME = "comes from the entity's own name"
    INCIDENTAL = "from dates, numbers, or words that are also a title"
    BANNED = "banned"


@dataclass(frozen=True, slots=True)
class RankedCategory:
    title: str
    tweets: int
    votes: int
    associativity: float
    entropy: float
    relative: float
    strength: float  # the default order's score
    phrases: tuple[str, ...]  # those that vote for it, the commonest first
    pinned: bool
    set_aside: SetAside | None

    @property
    def is_noise(self) -> bool:
        return self.set_aside not in (None, SetAside.REPEAT)

    def score(self, order: Order) -> float:
        return getattr(self, order.value)


class CategoryRanking:
    """The categories of some tweets. Building it reads the texts; asking it is quick."""

    def __init__(
        self,
        rows: Sequence[Row],
        wikipedia: Wikipedia | None,
        entities: Sequence[EntityProfile] = (),
    ) -> None:
        self._names = {name for entity in entities for name in own_names(entity)}
        self._match(rows, wikipedia, entities)
        self._columns = {title: column for column, title in enumerate(self._titles)}
        codes = [DIMENSIONS.index(row[2]) if row[2] in DIMENSIONS else None for row in rows]
        self._dimensions = csr_array(selector(codes, len(DIMENSIONS)).T)
        self._in_category = ones(self._counts @ self._memberships)
        self._phrase_votes = (self._dimensions @ self._counts).toarray()
        self._votes = (self._phrase_votes @ self._memberships).astype(float)
        self._tweets = (self._dimensions @ self._in_category).toarray()
        self._associativity = associativity(self._votes)
        self._entropy = content_entropy(self._votes)
        self._phrases_of = csr_array(self._memberships.T)

        # One much-copied tweet should not make its every word dominant.
        distinct = self._dimensions.multiply(_first_copies(rows)[None, :])
        meant = self._memberships.multiply(~(self._own | self._incidental)[:, None]).tocsr()
        self._evidence = (distinct @ ones(self._counts @ meant)).toarray().astype(float)
        self._strength, self._lift = _distinctiveness(self._evidence, distinct.sum(axis=1))

    def ranked(
        self,
        dimension: str,
        choices: CategoryChoices = NO_CHOICES,
        order: Order = Order.TELLING,
        limit: int = 50,
    ) -> list[RankedCategory]:
        """Pinned categories first and banned ones last, whatever the order."""
        code = DIMENSIONS.index(dimension)
        scores = {
            Order.TELLING: self._strength[code],
            Order.ASSOCIATIVITY: self._associativity[code],
            Order.RELATIVE: self._associativity[code] / self._entropy,
        }[order]
        columns = np.lexsort((-self._votes[code], -scores))
        columns = columns[self._votes[code, columns] > 0].tolist()
        # Enough that `limit` remain after the noise has sunk.
        candidates = columns[: 4 * limit]
        candidates += [c for c in columns[4 * limit :] if self._titles[c] in choices.pinned]
        phrases = {column: self._voters(code, column) for column in candidates}
        candidates.sort(
            key=lambda c: (-scores[c], _awkwardness(self._titles[c], self._phrases[phrases[c][0]]))
        )
        categories, explained = [], set[int]()
        for column in candidates:
            title = self._titles[column]
            reason = self._set_aside(code, column, phrases[column], explained)
            if title in choices.banned:
                reason = SetAside.BANNED
            elif reason is None or title in choices.pinned:
                reason = None
                explained.update(phrases[column])
            categories.append(self._category(code, column, phrases[column], choices, reason))
        severity = [None, *SetAside] if order == Order.TELLING else [None, SetAside.BANNED]
        ranks = {reason: rank for rank, reason in enumerate(severity)}
        categories.sort(key=lambda each: (not each.pinned, ranks.get(each.set_aside, 0)))
        return categories[:limit]

    def rows_of(self, title: str, dimension: str) -> list[int]:
        """The positions of the tweets that `RankedCategory.tweets` counts."""
        if title not in self._columns:
            return []
        rows = self._rows_in(dimension)
        return rows[self._in_category[rows][:, [self._columns[title]]].nonzero()[0]].tolist()

    def phrases_of(self, title: str, dimension: str) -> list[str]:
        """The phrases that put those tweets in the category, the commonest first."""
        if title not in self._columns:
            return []
        voters = self._voters(DIMENSIONS.index(dimension), self._columns[title])
        return [self._phrases[phrase] for phrase in voters]

    def shared_tweets(self, titles: Sequence[str], dimension: str) -> np.ndarray:
        """For each pair of the titles, how many of the dimension's tweets are in both."""
        columns = np.array([self._columns[title] for title in titles], int)
        present = self._in_category[self._rows_in(dimension)][:, columns]
        return (present.T @ present).toarray()

    def _rows_in(self, dimension: str) -> np.ndarray:
        return np.sort(self._dimensions[[DIMENSIONS.index(dimension)]].indices)

    def _match(
        self, rows: Sequence[Row], wikipedia: Wikipedia | None, entities: Sequence[EntityProfile]
    ) -> None:
        """Lays the phrases of every wiki side by side, and joins their categories by title."""
        self._phrases: list[str] = []
        columns: dict[str, int] = {}
        counts = [csr_array((len(rows), 0), dtype=np.float32)]
        entries, own, incidental = [np.zeros((2, 0), int)], [], []
        for wiki, positions in rows_by_wiki((row[1] for row in rows), wikipedia):
            matched = count_phrases(
                (rows[position][0] for position in positions), wiki, meant_phrases
            )
            pages = matched.pages(wiki)
            titles, memberships = titled_memberships(wiki, pages)
            joined = np.array([columns.setdefault(title, len(columns)) for title in titles], int)
            phrase, category = memberships.nonzero()
            entries.append(np.array([phrase + len(self._phrases), joined[category]]))
            counts.append(selector(positions, len(rows)).T @ matched.counts)
            own += is_name(matched.phrases, pages, entities, wiki)
            incidental += incidental_phrases(matched.phrases, pages, entities, wiki)
            self._phrases += matched.phrases
        self._titles = list(columns)
        self._counts = hstack(counts, format="csr")
        self._own, self._incidental = np.array(own, bool), np.array(incidental, bool)
        phrase, category = np.hstack(entries)
        self._memberships = csr_array(
            (np.ones(len(phrase), np.float32), (phrase, category)),
            shape=(len(self._phrases), len(self._titles)),
        )

    def _voters(self, code: int, column: int) -> list[int]:
        starts, votes = self._phrases_of.indptr, self._phrase_votes[code]
        phrases = self._phrases_of.indices[starts[column] : starts[column + 1]]
        return sorted(phrases[votes[phrases] > 0].tolist(), key=lambda phrase: -votes[phrase])

    def _set_aside(
        self, code: int, column: int, phrases: list[int], explained: set[int]
    ) -> SetAside | None:
        votes = self._phrase_votes[code]
        half = votes[phrases].sum() / 2
        title = f" {self._titles[column].lower()} "
        if votes[phrases] @ self._own[phrases] > half or any(
            f" {name} " in title for name in self._names
        ):
            return SetAside.OWN_NAME
        if votes[phrases] @ self._incidental[phrases] > half:
            return SetAside.INCIDENTAL
        if self._lift[code, column] < MIN_LIFT:
            return SetAside.COMMON
        if self._evidence[code, column] < 2 or self._strength[code, column] < MIN_STRENGTH:
            return SetAside.RARE
        if sum(votes[phrase] for phrase in phrases if phrase in explained) > half:
            return SetAside.REPEAT
        return None

    def _category(
        self,
        code: int,
        column: int,
        phrases: list[int],
        choices: CategoryChoices,
        set_aside: SetAside | None,
    ) -> RankedCategory:
        share, entropy = float(self._associativity[code, column]), float(self._entropy[column])
        return RankedCategory(
            title=self._titles[column],
            tweets=int(self._tweets[code, column]),
            votes=int(self._votes[code, column]),
            associativity=share,
            entropy=entropy,
            relative=share / entropy,
            strength=float(self._strength[code, column]),
            phrases=tuple(self._phrases[phrase] for phrase in phrases[:5]),
            pinned=self._titles[column] in choices.pinned,
            set_aside=set_aside,
        )


def rank_categories(
    rows: Iterable[Row],
    wikipedia: Wikipedia | None,
    *,
    entities: Sequence[EntityProfile] = (),
    choices: CategoryChoices = NO_CHOICES,
    limit: int = 10,
) -> dict[str, list[RankedCategory]]:
    """For each dimension, the categories fit to head a page: none that is set aside."""
    ranking = CategoryRanking(list(rows), wikipedia, entities)
    return {
        dimension: [c for c in ranking.ranked(dimension, choices) if not c.set_aside][:limit]
        for dimension in DIMENSIONS
    }


def _first_copies(rows: Sequence[Row]) -> np.ndarray:
    keys = [(copy_words(text), name) for text, _, name in rows]
    first = np.zeros(len(rows), bool)
    first[list({key: row for row, key in enumerate(keys)}.values())] = True
    return first


def _distinctiveness(tweets: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each dimension against the rest: the signed log-likelihood ratio, and the ratio of rates."""
    here_total = totals[:, None].astype(float)
    rest, rest_total = tweets.sum(axis=0) - tweets, here_total.sum() - here_total
    here_rate, rest_rate = tweets / np.maximum(here_total, 1), rest / np.maximum(rest_total, 1)
    rate = np.maximum(tweets.sum(axis=0) / max(here_total.sum(), 1), 1e-12)
    ratio = 2 * (xlogy(tweets, here_rate / rate) + xlogy(rest, rest_rate / rate))
    # With one dimension there is nothing to compare, and frequency has to do.
    strength = np.where(rest_total > 0, np.sign(here_rate - rest_rate) * ratio, 2 * tweets)
    return strength, here_rate / np.maximum(rest_rate, 1e-12)


def _awkwardness(title: str, phrase: str) -> tuple[bool, bool, int, str]:
    """Among categories with the same tweets, the plainest name speaks for them."""
    return any(map(str.isdigit, title)), phrase not in title.lower(), len(title), title

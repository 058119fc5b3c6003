"""The five scores of the 2013 paper's section 3.3. It gives no formulas, so these are ours."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from classifier.papers.caching import cached_on_index
from classifier.papers.chunking import WORD, searchable
from classifier.papers.phrase_counts import rows_by
from classifier.papers.senses import entity_article, entity_senses
from classifier.papers.stop_words import STOP_WORDS
from classifier.papers.taxonomy import row_of
from classifier.posts import EntityProfile, Post
from classifier.wikipedia import Wiki, Wikipedia

SCORE_FEATURES = (
    "terms from the entity's article",
    "terms that occur with those",
    "the name's part of speech",
    "links",
    "hashtags",
)
# How many imaginary average posts hold back the score of a rarely seen term.
_PRIOR_POSTS = 2
_HASHTAG = re.compile(r"#\w+")
_HANDLE = re.compile(r"@\w+")
_LINK = re.compile(r"https?://[^\s\[\]]+")

Propagated = Mapping[str, Mapping[str, float]]  # entity name -> term -> score


@dataclass(frozen=True, slots=True)
class _Terms:
    words: frozenset[str]
    hashtags: frozenset[str]
    hosts: frozenset[str]
    first_pass: float

    @property
    def all(self) -> frozenset[str]:
        return self.words | self.hashtags | self.hosts


def score_features(
    posts: Sequence[Post], wikipedia: Wikipedia | None, propagated: Propagated
) -> np.ndarray:
    """Posts by `SCORE_FEATURES`, with the second pass that `fit_scores` learnt."""
    rows = [
        _scores(post, _terms(post, wikipedia), propagated.get(post.entity.name, {}))
        for post in posts
    ]
    return np.array(rows, np.float32).reshape(len(posts), len(SCORE_FEATURES))


def fit_scores(posts: Sequence[Post], wikipedia: Wikipedia | None) -> tuple[Propagated, np.ndarray]:
    """Propagates first-pass scores to the terms beside them, and scores the same posts.

    A term's score is how much more often than average its posts hold a concept
    term. Each post is scored as if it had been left out, as new posts will be.
    """
    propagated = {}
    features = np.zeros((len(posts), len(SCORE_FEATURES)), np.float32)
    for name, rows in rows_by(post.entity.name for post in posts).items():
        terms = [_terms(posts[row], wikipedia) for row in rows]
        seeds = np.array([each.first_pass > 0 for each in terms], float)
        seeds -= seeds.mean()
        seen: Counter[str] = Counter()
        totals: dict[str, float] = {}
        for each, seed in zip(terms, seeds.tolist(), strict=True):
            for term in each.all:
                seen[term] += 1
                totals[term] = totals.get(term, 0) + seed
        propagated[name] = {
            term: round(total / (seen[term] + _PRIOR_POSTS), 4)
            for term, total in sorted(totals.items())
        }
        for row, each, seed in zip(rows, terms, seeds.tolist(), strict=True):
            others = {t: (totals[t] - seed) / (seen[t] - 1 + _PRIOR_POSTS) for t in each.all}
            features[row] = _scores(posts[row], each, others)
    return propagated, features


@cached_on_index(256)
def concept_terms(wiki: Wiki, entity: EntityProfile) -> dict[str, float]:
    """The words of the infobox and the article's proper nouns, each with its specificity."""
    article = entity_article(entity, wiki)
    if article is None:
        return {}
    proper_nouns = [word for word, tag in _tag(wiki.abstract(article)) if tag.startswith("NNP")]
    words = _words(" ".join([*proper_nouns, *wiki.infobox_terms(article)])) - _words(entity.name)
    rivals = Counter(
        word for sense in entity_senses(entity, wiki)[1:] for word in _words(wiki.abstract(sense))
    )
    return {
        word: 1 / ((1 + rivals[word]) * math.log(math.e + _inlinks(word, wiki))) for word in words
    }


def name_part_of_speech(post: Post) -> float:
    """1 for a proper noun, 0.5 for another noun or a name that is not a word here, else 0."""
    last_word = post.entity.name.lower().rpartition(" ")[2]
    tags = [tag for word, tag in _tag(post.text) if word.lower() == last_word]
    if any(tag.startswith("NNP") for tag in tags):
        return 1.0
    return 0.5 if not tags or any(tag.startswith("NN") for tag in tags) else 0.0


def _scores(post: Post, terms: _Terms, propagated: Mapping[str, float]) -> list[float]:
    def spread(some: frozenset[str]) -> float:
        return math.fsum(propagated.get(term, 0) for term in some) / math.sqrt(len(some) or 1)

    name = "".join(WORD.findall(post.entity.name.lower()))
    return [
        math.log1p(terms.first_pass),
        spread(terms.words),
        name_part_of_speech(post),
        any(name in host for host in terms.hosts) + spread(terms.hosts),
        (f"#{name}" in terms.hashtags) + spread(terms.hashtags),
    ]


def _terms(post: Post, wikipedia: Wikipedia | None) -> _Terms:
    wiki = wikipedia.for_language(post.language) if wikipedia else None
    concepts = concept_terms(wiki, post.entity) if wiki else {}
    words, lowered = _words(post.text), post.text.lower()
    return _Terms(
        words.union(_HANDLE.findall(lowered)),
        frozenset(_HASHTAG.findall(lowered)),
        frozenset(f"//{_host(link)}" for link in _LINK.findall(post.urls.lower() or lowered)),
        math.fsum(concepts.get(word, 0) for word in words),
    )


def _host(link: str) -> str:
    return link.split("/")[2].removeprefix("www.")


def _words(text: str) -> frozenset[str]:
    return frozenset(WORD.findall(searchable(text))) - STOP_WORDS


def _inlinks(word: str, wiki: Wiki) -> int:
    page = wiki.page_for_phrase(word)
    return 0 if page is None else len(row_of(wiki.inlinks, page))


def _tag(text: str) -> list[tuple[str, str]]:
    # Importing TextBlob takes a second, which the default methods should not pay.
    from textblob.en import tag

    return tag(text)

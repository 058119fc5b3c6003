"""The phrases and hashtags that a scope's posts use most."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db.models import Count

from repweb.dashboards.sampling import Sample, sample
from repweb.dashboards.scope import Scope
from repweb.dashboards.scores import Cell, Score, score
from repweb.dashboards.stopwords import STOPWORDS
from repweb.entities.models import Entity
from repweb.mentions.search import matching, tagged

SHOWN = 10
EXACT_UP_TO = 5000  # posts
_TEXTS_READ = 1200
_HASHTAG = re.compile(r"(?<![\w/&])#(\w{0,99}[^\W\d_]\w{0,99})(?!\w)")
# A phrase never runs across a link, a handle, a hashtag, a number, a contraction or punctuation.
_BREAK = re.compile(r"https?://\S+|[@#]\w+|\w*\d\w*|\w+(?:['’._/-]\w+)+|[^\w ]|_")
_OR = re.compile(r'\s+or\s+(?=(?:[^"]*"[^"]*")*[^"]*$)', re.IGNORECASE)  # outside quotes
# A longer phrase says more, so it needs fewer posts to earn its place.
_WORTH_BY_LENGTH = {1: 1, 2: 3.5, 3: 4}


@dataclass(frozen=True)
class Term:
    text: str
    score: Score
    posts: int
    link: str


@dataclass(frozen=True)
class Terms:
    phrases: list[Term]
    hashtags: list[Term]
    sampled: int  # how many posts the counts are estimated from; 0 if they are exact


def top_terms(scope: Scope) -> Terms:
    drawn = sample(scope, EXACT_UP_TO)
    # One of each set of copies, or a single viral post would supply every phrase.
    texts = dict(drawn.mentions(_TEXTS_READ).values_list("copy_key", "tweet__text")).values()
    phrases = common_phrases(texts, _own_words(scope.entity))
    searches = [{"q": _also(scope, f'"{phrase}"')} for phrase in phrases]
    # The filter holds one hashtag, so no second one could be linked to.
    hashtags = [] if "hashtag" in scope.parameters else common_hashtags(texts)
    names = [*phrases, *(f"#{hashtag}" for hashtag in hashtags)]
    searches += [{"hashtag": hashtag} for hashtag in hashtags]

    scale = drawn.posts / len(drawn.ids) if drawn.ids else 1
    terms = [
        Term(name, found, round(found.posts * scale), scope.link(**search))
        for name, search, found in zip(names, searches, _scores(drawn, searches), strict=True)
        if found.posts
    ]
    terms.sort(key=lambda term: -term.posts)
    return Terms(
        phrases=[term for term in terms if not term.text.startswith("#")],
        hashtags=[term for term in terms if term.text.startswith("#")],
        sampled=0 if drawn.is_whole else len(drawn.ids),
    )


def _also(scope: Scope, search: str) -> str:
    """The scope's own search, narrowed. A search has no brackets, so each alternative is."""
    alternatives = _OR.split(scope.parameters.get("q", ""))
    return " or ".join(f"{search} {alternative}".strip() for alternative in alternatives)


def _scores(drawn: Sample, searches: list[dict[str, str]]) -> list[Score]:
    """Counted with the filter's own conditions, so each count is that of its link."""
    if not searches:
        return []
    counters = {
        f"term_{number}": Count(
            "id", filter=matching(search["q"]) if "q" in search else tagged(search["hashtag"])
        )
        for number, search in enumerate(searches)
    }
    rows: list[Cell] = list(drawn.mentions().values("polarity").annotate(**counters))
    return [
        score({"polarity": row["polarity"], "posts": row[name]} for row in rows)
        for name in counters
    ]


def _own_words(entity: Entity) -> set[str]:
    names = " ".join([entity.name, entity.full_name, *entity.aliases, *entity.handles])
    return set(re.findall(r"\w+", names.lower()))


def common_hashtags(texts: Iterable[str]) -> list[str]:
    """Each in its most usual spelling."""
    spellings = Counter(tag for text in texts for tag in dict.fromkeys(_HASHTAG.findall(text)))
    counts: Counter[str] = Counter()
    usual: dict[str, str] = {}
    for spelling, count in spellings.most_common():
        counts[usual.setdefault(spelling.lower(), spelling)] += count
    return [hashtag for hashtag, _ in counts.most_common(SHOWN)]


def common_phrases(texts: Iterable[str], own_words: set[str]) -> list[str]:
    """Phrases of up to three words from two or more texts; no two share a word."""
    skipped = STOPWORDS | own_words
    counts = Counter(phrase for text in texts for phrase in set(_phrases(text, skipped)))
    repeated = [phrase for phrase, count in counts.items() if count > 1]
    repeated.sort(key=lambda words: (-(counts[words] - 1) * _WORTH_BY_LENGTH[len(words)], words))
    chosen: list[str] = []
    used: set[str] = set()
    for words in repeated:
        if own_words.isdisjoint(words) and used.isdisjoint(words):
            chosen.append(" ".join(words))
            used |= set(words) - STOPWORDS
            if len(chosen) == SHOWN:
                break
    return chosen


def _phrases(text: str, skipped: frozenset[str]) -> Iterator[tuple[str, ...]]:
    for stretch in _BREAK.split(text[:1000].lower()):
        words = stretch.split()
        ends = [at for at, word in enumerate(words) if 2 < len(word) < 40 and word not in skipped]
        for position, first in enumerate(ends):
            for last in ends[position : position + 3]:
                if last - first < 3:
                    yield tuple(words[first : last + 1])

"""Stand-ins for phrases whose article has no categories, and so can relate to nothing.

A whole Wikipedia has few of those, and redirects its plurals. A small or partial
one has many.
"""

from collections.abc import Iterable

from classifier.papers.caching import cached_on_index
from classifier.papers.chunking import context_phrases, longest_phrases
from classifier.papers.stop_words import STOP_WORDS
from classifier.papers.taxonomy import row_of
from classifier.wikipedia import Wiki

_PLURALS = (("ies", "y"), ("s", ""), ("es", ""))  # English and Spanish
_SENSES, _DEFINING_PHRASES, _DEFINITION_LENGTH = 2, 6, 200


def categorised_phrases(text: str, wiki: Wiki) -> list[str]:
    """What the models read."""
    return [each for phrase in longest_phrases(text, wiki) for each in stand_ins(wiki, phrase)]


def meant_phrases(text: str, wiki: Wiki) -> list[str]:
    """What a reader is shown."""
    return [each for phrase in longest_phrases(text, wiki) for each in meanings(wiki, phrase)]


@cached_on_index(100_000)
def stand_ins(wiki: Wiki, phrase: str) -> tuple[str, ...]:
    """The first that exists of: the phrase's own words, its other senses, its definition."""
    if within := _within(wiki, phrase):
        return within
    senses = (wiki.title(sense).lower() for sense in wiki.senses(phrase))
    if found := _categorised(wiki, senses):
        return found[:_SENSES]
    page = wiki.page_for_phrase(phrase)
    definition = "" if page is None else wiki.abstract(page)[:_DEFINITION_LENGTH]
    return _categorised(wiki, dict.fromkeys(longest_phrases(definition, wiki)))[:_DEFINING_PHRASES]


@cached_on_index(100_000)
def meanings(wiki: Wiki, phrase: str) -> tuple[str, ...]:
    """Only the phrase's own words, and not those of a name: Crystal Palace is no mineral."""
    page = wiki.page_for_phrase(phrase)
    is_proper = page is not None and any(map(str.isupper, wiki.title(page)[1:]))
    return tuple(each for each in _within(wiki, phrase) if each == phrase or not is_proper)


def _within(wiki: Wiki, phrase: str) -> tuple[str, ...]:
    """The phrase itself if it has categories; else the titles inside it, and singulars."""
    if _categorised(wiki, [phrase]):
        return (phrase,)
    inside = _categorised(wiki, context_phrases(phrase, wiki))
    covered = " ".join(inside).split()
    singulars = (_singular(word, wiki) for word in phrase.split() if word not in covered)
    return inside + _categorised(wiki, filter(None, singulars))


def _singular(word: str, wiki: Wiki) -> str:
    """The title of which the word is a regular plural, if there is one."""
    if len(word) > 3 and word not in STOP_WORDS:
        for ending, instead in _PLURALS:
            stem = word.removesuffix(ending) + instead
            if word.endswith(ending) and wiki.page_for_phrase(stem) is not None:
                return "" if stem in STOP_WORDS else stem
    return ""


def _categorised(wiki: Wiki, phrases: Iterable[str]) -> tuple[str, ...]:
    return tuple(
        phrase
        for phrase in phrases
        if (page := wiki.page_for_phrase(phrase)) is not None
        and len(row_of(wiki.memberships, page))
    )

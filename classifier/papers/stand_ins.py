"""Stand-ins for phrases whose article has no categories, and so can relate to nothing.

A whole Wikipedia has few of those, and redirects its plurals. A small or partial
one has many.
"""

from classifier.papers.caching import cached_on_index
from classifier.papers.chunking import context_phrases, longest_phrases
from classifier.papers.stop_words import STOP_WORDS
from classifier.papers.taxonomy import row_of
from classifier.wikipedia import Wiki

_PLURALS = (("ies", "y"), ("s", ""), ("es", ""))  # English and Spanish


def categorised_phrases(text: str, wiki: Wiki) -> list[str]:
    return [each for phrase in longest_phrases(text, wiki) for each in stand_ins(wiki, phrase)]


@cached_on_index(100_000)
def stand_ins(wiki: Wiki, phrase: str) -> tuple[str, ...]:
    """The phrase itself if it has categories; else the titles within it, and singulars."""
    if _has_categories(wiki, phrase):
        return (phrase,)
    inside = [each for each in context_phrases(phrase, wiki) if _has_categories(wiki, each)]
    covered = " ".join(inside).split()
    singulars = [_singular(word, wiki) for word in phrase.split() if word not in covered]
    return (*inside, *(each for each in singulars if each and _has_categories(wiki, each)))


def _singular(word: str, wiki: Wiki) -> str:
    """The title of which the word is a regular plural, if there is one."""
    if len(word) > 3 and word not in STOP_WORDS:
        for ending, instead in _PLURALS:
            stem = word.removesuffix(ending) + instead
            if word.endswith(ending) and wiki.page_for_phrase(stem) is not None:
                return "" if stem in STOP_WORDS else stem
    return ""


def _has_categories(wiki: Wiki, phrase: str) -> bool:
    page = wiki.page_for_phrase(phrase)
    return page is not None and len(row_of(wiki.memberships, page)) > 0

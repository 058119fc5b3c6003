"""Finds the phrases of a post that are Wikipedia titles (2017, section 4.1.1).

A title is matched against the text with its punctuation, so a phrase crosses a
comma or a full stop only where the name itself has one.
"""

import re
from dataclasses import dataclass

from classifier.papers.stop_words import STOP_WORDS
from classifier.wikipedia import Wiki

_CUT = "\n"  # no title holds one
_LONGEST_TITLE = 255
_SENTENCE_ENDS = ".…!?"

# Starting with one character class lets the engine skip ordinary text quickly.
_MARKUP = re.compile(
    r"""[hw@#RM\s](?:
        (?<=h)ttps?://\S* | (?<=\bw)ww\.\S+ | (?<=@)\w+ | (?<=\b[RM])T\b
        | (?<=\#)(?P<hashtag>\w+)
        | (?P<gap>(?<=\s)\s+ | (?<=[^\S \n]))
    )""",
    re.VERBOSE,
)
_HASHTAG_JOINT = re.compile(
    r"_+|(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ0-9])|(?<=[A-ZÀ-Þ0-9])(?=[A-ZÀ-Þ][a-zà-ÿ]{2})"
)
# Holds together AT&T, 3.5 and don't, but lets a possessive go.
_JOINT = r"(?:&|'(?!s\b)|(?<=\d)[.,](?=\d))"
WORD = re.compile(rf"\w+(?:{_JOINT}\w+)*")
_INSIDE_WORD = re.compile(rf"(?<=\w){_JOINT}?\w")


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str  # lower case, as the index spells it
    page: int
    start: int  # offsets into the post as it was written
    end: int


def chunk(text: str, wiki: Wiki) -> list[Phrase]:
    """The longest phrases, left to right, with their place in the text."""
    origins = _origins(text)
    return [
        Phrase(phrase, page, origins[start], origins[start + len(phrase) - 1] + 1)
        for phrase, start in zip(*_longest_matches(searchable(text), wiki), strict=True)
        if (page := wiki.page_for_phrase(phrase)) is not None
    ]


def longest_phrases(text: str, wiki: Wiki) -> list[str]:
    """The phrases of `chunk`, without the cost of offsets."""
    return _longest_matches(searchable(text), wiki)[0]


def context_phrases(text: str, wiki: Wiki) -> list[str]:
    """Every n-gram that is a title, overlapping ones too (2013, section 3.2)."""
    text = searchable(text)
    prefixes = wiki.prefixes
    phrases = []
    for word in WORD.finditer(text):
        start, end = word.span()
        for phrase in reversed(prefixes(text[start : start + _LONGEST_TITLE])):
            stop = start + len(phrase)
            if stop < end:
                break
            if phrase not in STOP_WORDS and (stop == end or not _INSIDE_WORD.match(text, stop)):
                phrases.append(phrase)
    return phrases


def searchable(text: str) -> str:
    """Lower case, with hashtags split, and links, handles and retweet marks cut out."""
    return _MARKUP.sub(_rewrite, text).lower().replace("’", "'")


def copy_words(text: str) -> tuple[str, ...]:
    """Equal for a post, its retweets, and copies with another link."""
    return tuple(WORD.findall(searchable(text)))


def _rewrite(markup: re.Match[str]) -> str:
    if markup.lastgroup == "hashtag":
        return _CUT + _HASHTAG_JOINT.sub(" ", markup["hashtag"]) + _CUT
    if markup.lastgroup == "gap" and _CUT not in markup[0]:
        return " "
    return _CUT


def _longest_matches(text: str, wiki: Wiki) -> tuple[list[str], list[int]]:
    prefixes = wiki.prefixes
    phrases, starts = [], []
    done = 0
    for word in WORD.finditer(text):
        start, end = word.span()
        if start < done:
            continue
        titles = prefixes(text[start : start + _LONGEST_TITLE])
        while titles:
            phrase = titles.pop()
            stop = start + len(phrase)
            if stop < end:
                break
            if stop > end and (_INSIDE_WORD.match(text, stop) or _ends_sentence(phrase, titles)):
                continue
            if phrase not in STOP_WORDS:
                phrases.append(phrase)
                starts.append(start)
                done = stop
            break
    return phrases, starts


def _ends_sentence(phrase: str, shorter: list[str]) -> bool:
    """True for "help!", which is the word and not the film, since "help" is a title too."""
    return phrase[-1] in _SENTENCE_ENDS and phrase.rstrip(_SENTENCE_ENDS) in shorter


def _origins(text: str) -> list[int]:
    """For each character of `searchable(text)`, its offset in `text`."""
    kept: list[tuple[str, int]] = []
    done = 0
    for markup in _MARKUP.finditer(text):
        kept.extend((text[at], at) for at in range(done, markup.start()))
        at, done = markup.span()
        for character in _rewrite(markup):
            if character.isspace():
                kept.append((character, at))
            else:
                at = text.index(character, at)
                kept.append((character, at))
                at += 1
    kept.extend((text[at], at) for at in range(done, len(text)))
    # A few letters, such as İ, grow when they are lowered.
    return [at for character, at in kept for _ in character.lower()]

"""Signs, in a post's wording, that a name stands for the entity or for something else."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from classifier.papers.stop_words import STOP_WORDS
from classifier.posts import EntityProfile, Post
from classifier.vocabulary import LINK, MAX_CHARACTERS

IN_A_HANDLE, LOWER_CASE = "the name in the author's handle", "the name in lower case"
MISSING = "the name missing"
SIGNS = (
    "the full name, an alias or an own account",
    "another word of the full name",
    "words of the description",
    IN_A_HANDLE,
    LOWER_CASE,
    "the name as a hashtag",
    "the name inside a longer word",
    "the name followed by another name",
    "the name after another name",
    MISSING,
)
_FORMS = "inc ltd llc plc corp corporation company limited group holding holdings gmbh known"
_LEGAL_FORMS = frozenset(_FORMS.split())
_WORDS = re.compile(r"[^\W\d_]{3,}")
_NEXT_WORD = re.compile(r" ([A-Z][a-z]+)")
# Not at the start of a sentence, where any word has a capital: "Boycott Norvale".
_LAST_WORD = re.compile(r"(?<=[^.!?] )([A-Z][a-z]+) $")
_STEM = 5


def usual_name(entity: EntityProfile, texts: Sequence[str]) -> str:
    """What the posts call the entity: "princeton" for Princeton University."""
    name = entity.name.lower().strip()
    lowered = [text.lower() for text in texts]

    def uses(form: str) -> int:
        return sum(form in text for text in lowered)

    commonest = max(telling_words(name), key=uses, default=name)
    return name if uses(name) >= 0.7 * uses(commonest) else commonest


def as_written(entity: EntityProfile, name: str) -> str:
    """The `usual_name` with its capitals: "RBS", "Princeton"."""
    return name.upper() if name.upper() in entity.name else name.title()


class NameReader:
    def __init__(self, entity: EntityProfile, name: str, description: str) -> None:
        self._name = name
        self._joined = re.sub(r"\W", "", name) or name
        self._pattern = re.compile(re.escape(name).replace(r"\ ", r"[\s_]?"), re.IGNORECASE)
        self._handles = entity.handles
        names = (entity.name, entity.full_name, *entity.aliases)
        phrases = {without_legal_form(other) for other in names} - {name, ""}
        phrases = {phrase for phrase in phrases if phrase not in name}
        self._certain = _any_of(
            [
                *(re.escape(phrase).replace(r"\ ", r"[\s_]?") + r"\b" for phrase in phrases),
                *(re.escape(handle) + r"\b" for handle in entity.handles),
            ]
        )
        self._qualifiers = self._stems(" ".join(names))
        self._terms = self._stems(f"{description} {entity.domain}")

    def _stems(self, text: str) -> re.Pattern[str]:
        words = (word for word in telling_words(text.lower()) if word not in self._name)
        return _any_of(
            word[:_STEM] if len(word) > _STEM else rf"{word.removesuffix('s')}s?\b"
            for word in words
        )

    def read(self, posts: Sequence[Post]) -> np.ndarray:
        """Posts by `SIGNS`."""
        return np.array([self._signs(post) for post in posts], np.float32).reshape(-1, len(SIGNS))

    def _signs(self, post: Post) -> tuple[float, ...]:
        text = LINK.sub(" ", post.text[:MAX_CHARACTERS])
        lower, author = text.lower(), post.author.lower()
        wording = (
            author in self._handles or bool(self._certain.search(lower)),
            bool(self._qualifiers.search(lower)),
            len(set(self._terms.findall(lower))) ** 0.5,
            self._joined in author and author not in self._handles,
        )
        match = self._pattern.search(text)
        if match is None:
            return (*wording, 0, 0, 0, 0, 0, 1)
        start, end = match.span()
        before, after = text[start - 1 : start], text[end : end + 1]
        return (
            *wording,
            match[0].islower(),
            before == "#",
            before.isalpha() or after.isalpha() or "_" in (before, after),
            self._is_other_name(_NEXT_WORD.match(text, end)),
            self._is_other_name(_LAST_WORD.search(text, max(start - 16, 0), start)),
            0,
        )

    def _is_other_name(self, match: re.Match[str] | None) -> bool:
        if match is None:
            return False
        word = match[1].lower()
        return not (word in STOP_WORDS or self._qualifiers.match(word) or self._terms.match(word))


def telling_words(text: str) -> list[str]:
    words = _WORDS.findall(unicodedata.normalize("NFC", text))
    return [word for word in words if word not in STOP_WORDS and word not in _LEGAL_FORMS]


def without_legal_form(name: str) -> str:
    words = name.lower().replace(",", " ").removeprefix("the ").split()
    while words and (words[-1].strip(".") in _LEGAL_FORMS or "." in words[-1].strip(".")):
        words.pop()
    return " ".join(words)


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(set(patterns))) or '(?!)'})")

"""Finds the entity's name in a post, so that the encoder reads the post from its point of view."""

import re
from collections.abc import Iterable
from functools import lru_cache

from classifier.naming import telling_words, without_legal_form
from classifier.posts import EntityProfile, Post
from classifier.vocabulary import plain

# In "Banco Heron" or "Heron University", these words alone do not stand for the entity.
_KINDS = "air airlines airways banco bank college group hotel hotels insurance motors university"
_KINDS_OF_BODY = frozenset(_KINDS.split())
# A shorter name is part of too many other words.
_DISTINCTIVE = 5
_HANDLE = re.compile(r"(?<=@)(\w+)")


def names_of(entity: EntityProfile) -> tuple[str, ...]:
    """All that an embedding depends on, apart from the text. The usual name comes first."""
    names = (entity.name, without_legal_form(entity.full_name), *entity.aliases, *entity.handles)
    return tuple(dict.fromkeys(plain(name).lower().strip() for name in names))


def split_at_name(post: Post) -> list[str]:
    """The post's plain text in parts, of which every second one is a name of the entity."""
    text = plain(post.text)
    for pattern in _patterns(post.entity):
        if len(parts := pattern.split(text)) > 1:
            return parts
    # A post that never names the entity is most likely addressed to an account of it.
    return _HANDLE.split(text, maxsplit=1)


def around_name(post: Post) -> str:
    """The name's first use, with the word on either side of it."""
    before, *rest = split_at_name(post)
    return " ".join([*before.split()[-1:], rest[0], *rest[1].split()[:1]]) if rest else ""


@lru_cache(maxsize=512)
def _patterns(entity: EntityProfile) -> list[re.Pattern[str]]:
    """For a whole name, and failing that for a word of the usual one."""
    names = names_of(entity)
    words = set(telling_words(names[0])) - _KINDS_OF_BODY - set(names)
    return [_any_of(forms) for forms in (set(names) - {""}, words) if forms]


def _any_of(names: Iterable[str]) -> re.Pattern[str]:
    forms = []
    for name in sorted(names, key=lambda name: (-len(name), name)):
        form = "(?i:" + re.escape(name).replace(r"\ ", " ?") + ")"
        if len(name) < _DISTINCTIVE:  # a word of its own, a plural, or a hump of "AskKiaUK"
            form = rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z])){form}(?!(?!s\b)[a-z])"
        forms.append(form)
    return re.compile(f"({'|'.join(forms)})")

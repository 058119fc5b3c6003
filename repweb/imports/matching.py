"""Finds the entities that a post names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from repweb.entities.models import Entity

_WORD = re.compile(r"[^\W_]+")
_HANDLE = re.compile(r"@(\w+(?:[.@-]\w+)*)")
_TAG = re.compile(r"[#@]\w+")
_NEW_WORD = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]|\d)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]+")


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def _words(text: str) -> list[str]:
    if not text.isascii():
        text = _UNSPACED_SCRIPT.sub(" ", text)
    return _WORD.findall(_plain(text))


class Matcher:
    """Matches whole words, in any case, and the words within #HashTags and @Handles."""

    def __init__(self, entities: Iterable[Entity]) -> None:
        self._phrases: defaultdict[str, set[tuple[str, int]]] = defaultdict(set)
        self._handles: defaultdict[str, set[int]] = defaultdict(set)
        self._unspaced: list[tuple[str, int]] = []
        for entity in entities:
            for handle in entity.handles:
                self._handles[handle].add(entity.pk)
            for name in (entity.name, entity.full_name, *entity.aliases):
                self._add(name, entity.pk)

    def _add(self, name: str, entity_id: int) -> None:
        if _UNSPACED_SCRIPT.search(name):
            self._unspaced.append((name.casefold(), entity_id))
        elif words := _words(name):
            for phrase in (" ".join(words), "".join(words)):
                self._phrases[phrase.partition(" ")[0]].add((f" {phrase} ", entity_id))

    def match(self, text: str, author: str = "") -> set[int]:
        tags = " ".join(_TAG.findall(text))
        words = _words(f"{text} {_NEW_WORD.sub(' ', tags)}" if tags else text)
        found = {entity_id for name, entity_id in self._unspaced if name in text.casefold()}
        if starts := self._phrases.keys() & words:
            spaced = f" {' '.join(words)} "
            for start in starts:
                found.update(entity for phrase, entity in self._phrases[start] if phrase in spaced)
        if self._handles:
            for handle in (author, *_HANDLE.findall(text)):
                found.update(self._handles.get(handle.lower(), ()))
        return found

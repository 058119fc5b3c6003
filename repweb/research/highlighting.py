"""Cuts a post into plain and matched pieces, for a template to mark."""

from collections.abc import Iterable
from dataclasses import dataclass

from classifier.papers.chunking import Phrase


@dataclass(frozen=True)
class Piece:
    text: str
    phrase: Phrase | None = None


def pieces(text: str, phrases: Iterable[Phrase]) -> list[Piece]:
    found, done = [], 0
    for phrase in phrases:
        found += [Piece(text[done : phrase.start]), Piece(text[phrase.start : phrase.end], phrase)]
        done = phrase.end
    return [piece for piece in (*found, Piece(text[done:])) if piece.text]

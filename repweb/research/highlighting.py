"""Cuts a post into plain and matched pieces, for a template to mark."""

from dataclasses import dataclass

from classifier.papers.chunking import chunk
from classifier.papers.stand_ins import meanings
from classifier.wikipedia import Wiki


@dataclass(frozen=True)
class Piece:
    text: str
    article: str = ""
    is_marked: bool = False


def marking(text: str, marked: set[str], wiki: Wiki) -> list[Piece]:
    """A phrase is marked if it, or a word of it that stands in for it, is among `marked`."""
    pieces, done = [], 0
    for phrase in chunk(text, wiki):
        is_marked = not marked.isdisjoint((phrase.text, *meanings(wiki, phrase.text)))
        pieces.append(Piece(text[done : phrase.start]))
        pieces.append(Piece(text[phrase.start : phrase.end], wiki.title(phrase.page), is_marked))
        done = phrase.end
    return [piece for piece in (*pieces, Piece(text[done:])) if piece.text]

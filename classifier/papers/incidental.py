"""Matches that say nothing of a tweet: the entity's own name, and titles met by accident."""

import re
from collections.abc import Sequence

import numpy as np

from classifier.papers.senses import entity_article, own_names
from classifier.papers.taxonomy import row_of
from classifier.posts import EntityProfile
from classifier.wikipedia import Wiki

# Categories of works and acts, whose titles are mostly everyday words.
_WORKS = re.compile(
    r"\b(films|movies|songs|singles|ballads|albums|EPs|novels|books|plays|musicals|operas|poems|"
    r"paintings|episodes|comics|manga|anime|magazines|characters|video games|\d{4} works|"
    r"television (series|programs|programmes|shows)|sitcoms|debuts|"
    r"(musical|music|rock|pop|metal|hop|girl) (groups|duos|trios|quartets|quintets)|bands|"
    r"películas|canciones|sencillos|álbumes|novelas|series de televisión|grupos de (música|rock))\b",
    re.IGNORECASE,
)


def is_name(
    phrases: Sequence[str], pages: np.ndarray, entities: Sequence[EntityProfile], wiki: Wiki
) -> list[bool]:
    """Which phrases are an entity's name, a word of it, or another way to its article."""
    names = {name for entity in entities for name in own_names(entity)}
    names.update(word for entity in entities for word in entity.name.lower().split())
    articles = {entity_article(entity, wiki) for entity in entities}
    return [
        phrase in names or page in articles
        for phrase, page in zip(phrases, pages.tolist(), strict=True)
    ]


def incidental_phrases(
    texts: Sequence[str],
    phrases: Sequence[str],
    pages: np.ndarray,
    entities: Sequence[EntityProfile],
    wiki: Wiki,
) -> list[bool]:
    """Which phrases name a film, song or band that no entity's article links to."""
    articles = [entity_article(entity, wiki) for entity in entities]
    linked = {
        page
        for article in articles
        if article is not None
        for page in row_of(wiki.outlinks, article).tolist()
    }
    memberships = wiki.memberships[pages]
    works = {
        category
        for category in set(memberships.indices.tolist())
        if _WORKS.search(wiki.category_title(category))
    }
    return [
        page not in linked and not works.isdisjoint(row_of(memberships, row).tolist())
        for row, page in enumerate(pages.tolist())
    ]

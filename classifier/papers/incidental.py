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
    r"películas|canciones|sencillos|álbumes|novelas|series de televisión|"
    r"grupos de (música|rock))\b",
    re.IGNORECASE,
)
_DATES = re.compile(
    r"units of time|time|calendars?|days( of the (week|year))?|weeks|months|years|parts of a day|"
    r"unidades de tiempo|días de la semana|meses|años",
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
    phrases: Sequence[str],
    pages: np.ndarray,
    entities: Sequence[EntityProfile],
    wiki: Wiki,
) -> list[bool]:
    """Which phrases are numbers, dates, or works that no entity's article links to."""
    articles = [entity_article(entity, wiki) for entity in entities]
    linked = {
        page
        for article in articles
        if article is not None
        for page in row_of(wiki.outlinks, article).tolist()
    }
    memberships = wiki.memberships[pages]
    titles = {number: wiki.category_title(number) for number in set(memberships.indices.tolist())}
    works = {number for number, title in titles.items() if _WORKS.search(title)}
    dates = {number for number, title in titles.items() if _DATES.fullmatch(title)}
    incidental = []
    for row, (phrase, page) in enumerate(zip(phrases, pages.tolist(), strict=True)):
        categories = set(row_of(memberships, row).tolist())
        is_work = bool(categories & works) and page not in linked
        incidental.append(is_work or bool(categories & dates) or phrase.isdigit())
    return incidental

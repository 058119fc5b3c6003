"""What Wikipedia knows of an entity: its article, its rival senses and ARelated (2013)."""

import re

import numpy as np

from classifier.papers.chunking import WORD
from classifier.papers.stop_words import STOP_WORDS
from classifier.papers.taxonomy import row_of, taxonomies
from classifier.posts import EntityProfile
from classifier.wikipedia import Wiki

SUGGESTED_PARENTS = 5
_OPENING = 300  # characters, which say what kind of thing it is
_QUALIFIER = re.compile(r" \([^()]*\)$")
# Founding years, places and stock indexes gather companies that have nothing else in common.
_INCIDENTAL = re.compile(
    r"\b\d{4}s?\b|\d(st|nd|rd|th)[- ]century|\b(based in|listed on|traded on|companies in the|"
    r"people from|living people|warrant holders|con sede en|cotizadas|nacidos en)\b",
    re.IGNORECASE,
)


def bare_title(title: str) -> str:
    """The title without its qualifier in brackets."""
    return _QUALIFIER.sub("", title)


def own_names(entity: EntityProfile) -> set[str]:
    names = (entity.name, entity.full_name, bare_title(entity.wikipedia), *entity.aliases)
    return {name.lower() for name in names if name}


def entity_article(entity: EntityProfile, wiki: Wiki) -> int | None:
    """The chosen article, else that of the full name. The bare name is too often a rival's."""
    if entity.wikipedia:
        return wiki.page_for_title(entity.wikipedia)
    if entity.full_name.lower() in ("", entity.name.lower()):
        return None
    return wiki.page_for_title(entity.full_name)


def entity_senses(entity: EntityProfile, wiki: Wiki) -> list[int]:
    """The entity's own article first, then whatever else its name can mean."""
    article = entity_article(entity, wiki)
    senses = wiki.senses(entity.name)
    return list(dict.fromkeys(senses if article is None else [article, *senses]))


def article_categories(entity: EntityProfile, wiki: Wiki) -> list[str]:
    article = entity_article(entity, wiki)
    if article is None:
        return []
    return sorted(map(wiki.category_title, row_of(wiki.memberships, article).tolist()))


def suggested_parents(entity: EntityProfile, wiki: Wiki) -> list[str]:
    """The categories named after the entity, then those closest to how its article begins."""
    article = entity_article(entity, wiki)
    if article is None:
        return []
    names, opening = own_names(entity), _stems(wiki.abstract(article)[:_OPENING])

    def closeness(title: str) -> tuple[bool, float]:
        stems = _stems(title)
        return any(name in title.lower() for name in names), len(stems & opening) / (len(stems) + 1)

    telling = [title for title in article_categories(entity, wiki) if not _INCIDENTAL.search(title)]
    return sorted(telling, key=closeness, reverse=True)[:SUGGESTED_PARENTS]


def parent_categories(entity: EntityProfile, wiki: Wiki) -> list[str]:
    if entity.parent_categories is None:
        return suggested_parents(entity, wiki)
    return list(entity.parent_categories)


def in_related(entity: EntityProfile, wiki: Wiki, pages: list[int]) -> np.ndarray:
    """Which of the pages lie in ARelated. The entity's own article always does."""
    categories = set(_related_categories(entity, wiki).tolist())
    article = entity_article(entity, wiki)
    return np.array(
        [
            page == article or not categories.isdisjoint(row_of(wiki.memberships, page).tolist())
            for page in pages
        ],
        bool,
    )


def related_articles(entity: EntityProfile, wiki: Wiki) -> np.ndarray:
    """All of ARelated, sorted."""
    pages = wiki.members[_related_categories(entity, wiki)].indices
    article = entity_article(entity, wiki)
    return np.union1d(pages, np.array([] if article is None else [article], pages.dtype))


def _related_categories(entity: EntityProfile, wiki: Wiki) -> np.ndarray:
    return np.unique(taxonomies(wiki, parent_categories(entity, wiki)).indices)


def _stems(text: str) -> set[str]:
    return {word.rstrip("s")[:6] for word in WORD.findall(text.lower()) if word not in STOP_WORDS}

"""What Wikipedia says an entity is, and what else has its name."""

import re

from classifier.papers.senses import entity_article, entity_senses, in_related
from classifier.posts import EntityProfile
from classifier.wikipedia import Wikipedia

MAX_RIVALS = 12


def from_wikipedia(entity: EntityProfile, wikipedia: Wikipedia | None) -> tuple[str, list[str]]:
    """The opening of the entity's article, and of the articles on its name's other senses."""
    wiki = wikipedia.for_language("en") if wikipedia else None
    article = entity_article(entity, wiki) if wiki else None
    if wiki is None or article is None:
        return "", []  # any of the senses could be the entity itself
    senses = entity_senses(entity, wiki)
    rivals = [
        page for page, own in zip(senses, in_related(entity, wiki, senses), strict=True) if not own
    ]
    openings = [opening for page in rivals if (opening := _opening(wiki.abstract(page)))]
    return _opening(wiki.abstract(article)), openings[:MAX_RIVALS]


def _opening(abstract: str) -> str:
    """What the first sentence says the subject is, without its pronunciation and dates."""
    plain = re.sub(r"\s*\([^()]*\)", "", abstract[:800])
    predicate = re.split(r"\b(?:is|was|are|were|es|fue) (?:an?|the|una?|el|la) ", plain, maxsplit=1)
    return re.split(r"(?<=[a-z]{3})\. ", predicate[-1])[0][:200]

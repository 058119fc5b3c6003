"""Ties an entity to Wikipedia: its article, its rival senses and its parent categories."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from classifier.papers import senses
from classifier.papers.taxonomy import row_of
from repweb.accounts.access import Request, allow, get_entity
from repweb.accounts.models import Role
from repweb.entities.changes import save_entity
from repweb.entities.models import Entity
from repweb.errors import UserError
from repweb.wikipedia.index import current_wikipedia
from wikidata_index.snapshot import Wiki

SEARCH_RESULTS, RIVALS_SHOWN = 8, 20


@allow(Role.ANALYST)
def entity_wikipedia(request: Request, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id)
    wiki = current_wikipedia().for_language("")
    if wiki and request.method == "POST":
        try:
            _apply(request, entity, wiki)
        except UserError as error:
            messages.error(request, str(error))
        else:
            updating = " Its tweets are being classified again." if save_entity(entity) else ""
            messages.success(request, f"Saved.{updating}")
        return redirect("research:entity_wikipedia", entity.pk)
    context = _context(entity, wiki, request.GET.get("q", "").strip()[:200]) if wiki else {}
    context |= {"entity": entity, "has_wikipedia": wiki is not None}
    return render(request, "research/entity_wikipedia.html", context)


def _apply(request: Request, entity: Entity, wiki: Wiki) -> None:
    if "article" in request.POST:
        page = wiki.page_for_title(request.POST["article"])
        if page is None:
            raise UserError("The loaded Wikipedia has no such article.")
        if page != senses.entity_article(entity.profile(), wiki):
            entity.parent_categories = None
        entity.wikipedia = wiki.title(page)
    elif "suggested" in request.POST:
        entity.parent_categories = None
    else:
        ticked = set(request.POST.getlist("parents"))
        entity.parent_categories = [title for title in _offered(entity, wiki) if title in ticked]


def _offered(entity: Entity, wiki: Wiki) -> list[str]:
    """The article's categories, and any ticked before that a reload has since taken from it."""
    own = senses.article_categories(entity.profile(), wiki)
    return sorted({*own, *(entity.parent_categories or ())})


def _context(entity: Entity, wiki: Wiki, query: str) -> dict[str, Any]:
    def described(page: int) -> dict[str, Any]:
        links = len(row_of(wiki.inlinks, page)) + len(row_of(wiki.outlinks, page))
        return {"title": wiki.title(page), "abstract": wiki.abstract(page), "links": links}

    def size(title: str) -> int:
        number = wiki.category_for_title(title)
        return 0 if number is None else len(row_of(wiki.members, number))

    profile = entity.profile()
    article = senses.entity_article(profile, wiki)
    rivals = [page for page in senses.entity_senses(profile, wiki) if page != article]
    counted = senses.in_related(profile, wiki, rivals)
    described_rivals = [
        {**described(page), "is_related": related}
        for page, related in zip(rivals, counted, strict=True)
    ]
    described_rivals.sort(key=lambda rival: -rival["links"])
    query = query or ("" if article is not None else entity.name)
    found = [page for page in wiki.search(query, 2 * SEARCH_RESULTS) if page != article]
    ticked = senses.parent_categories(profile, wiki)
    return {
        "article": None if article is None else described(article),
        "query": query,
        "results": [described(p) for p in found if not wiki.disambiguations[p]][:SEARCH_RESULTS],
        "rivals": described_rivals[:RIVALS_SHOWN],
        "more_rivals": max(len(rivals) - RIVALS_SHOWN, 0),
        "parents": [(title, title in ticked, size(title)) for title in _offered(entity, wiki)],
        "related_articles": len(senses.related_articles(profile, wiki)),
    }

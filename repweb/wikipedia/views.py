"""Search and walk the loaded articles and categories."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from repweb.accounts.access import Request, allow, get_entity
from repweb.accounts.models import Role
from repweb.errors import UserError
from repweb.wikipedia.index import current_wikipedia, loaded_wikis
from repweb.wikipedia.loads import latest_job, start_fetch
from wikidata_index.lookups import find_article, find_category
from wikidata_index.snapshot import Wiki
from wikidata_index.titles import title_in

MAX_LISTED = {"article": 60, "category": 500}
_RESULTS = 20


def _chosen_wiki(request: Request) -> tuple[Wiki | None, dict[str, Any]]:
    wikipedia = current_wikipedia()
    wiki = wikipedia.for_language(request.GET.get("language", ""))
    language = next((code for code, other in wikipedia.wikis.items() if other is wiki), "")
    wikis = loaded_wikis()
    loaded = next((other for other in wikis if other.language == language), None)
    return wiki, {"language": language, "wikis": wikis, "loaded": loaded}


def _results(wiki: Wiki | None, query: str) -> dict[str, Any]:
    if wiki is None:
        return {}
    pages = wiki.search(query, _RESULTS)
    categories = wiki.search_categories(query, _RESULTS) if query else wiki.largest_categories(40)
    return {
        "query": query,
        "articles": [{"title": wiki.title(page), "lead": wiki.abstract(page)} for page in pages],
        "categories": [wiki.category_title(category) for category in categories],
    }


@allow(Role.VIEWER)
def search(request: Request) -> HttpResponse:
    wiki, context = _chosen_wiki(request)
    context |= _results(wiki, title_in(request.GET.get("q", "")))
    job = latest_job()
    if job and request.user.is_analyst and (job.is_open or request.GET.get("job") == str(job.pk)):
        context["job"] = job
    return render(request, "wikipedia/search.html", context)


@allow(Role.VIEWER)
def article(request: Request) -> HttpResponse:
    return _show(request, "article", find_article)


@allow(Role.VIEWER)
def category(request: Request) -> HttpResponse:
    return _show(request, "category", find_category)


def _show(request: Request, kind: str, find: Callable[[Wiki, str, int], object]) -> HttpResponse:
    wiki, context = _chosen_wiki(request)
    title = title_in(request.GET.get("title", ""))
    if wiki and (found := find(wiki, title, MAX_LISTED[kind])):
        return render(request, f"wikipedia/{kind}.html", context | {kind: found, "asked": title})
    # A link that names no language may come from a tweet in any of them.
    if not request.GET.get("language"):
        for language, other in current_wikipedia().wikis.items():
            if find(other, title, 0):
                query = {"title": title, "language": language}
                return redirect(reverse(f"wikipedia:{kind}", query=query))
    context |= _results(wiki, title) | {"missing": kind if title else ""}
    return render(request, "wikipedia/search.html", context, status=404 if title else 200)


@allow(Role.ANALYST)
@require_POST
def fetch_entity(request: Request, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id)
    try:
        job = start_fetch([entity], request.POST.get("language", ""), request.user)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("wikipedia:search")
    query = {"q": title_in(entity.wikipedia) or entity.name, "job": job.pk}
    return redirect(reverse("wikipedia:search", query=query))

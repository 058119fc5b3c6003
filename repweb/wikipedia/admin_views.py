"""The administrator's page: see what is loaded, download a wiki, fetch entities."""

import shutil
from operator import itemgetter

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from repweb.accounts.access import Request, allow
from repweb.accounts.models import Role
from repweb.errors import UserError
from repweb.wikipedia import wikimedia
from repweb.wikipedia.forms import FetchForm, LoadForm, WikiForm
from repweb.wikipedia.index import fetched_articles, loaded_wikis, quick_loader
from repweb.wikipedia.loads import latest_job, start_download, start_fetch
from repweb.wikipedia.models import Contact
from wikidata_index.downloads import CORE, LINKS, TEXT, find_dump
from wikidata_index.errors import LoadError
from wikidata_index.titles import language_of_wiki

_PARTS = {
    CORE: ("Titles and categories", "All that the dimension methods need."),
    LINKS: ("The full link table", "For the filter's link measures."),
    TEXT: ("Lead paragraphs and infoboxes", "For the filter's terms, and for reading."),
}


@allow(Role.ADMINISTRATOR)
def manage(request: Request, fetch_form: FetchForm | None = None) -> HttpResponse:
    initial = {"contact": Contact.current()}
    context = {
        "wikis": [(wiki, fetched_articles(wiki.language)) for wiki in loaded_wikis()],
        "job": latest_job(),
        "wiki_form": WikiForm(initial=initial, auto_id="download-%s"),
        "fetch_form": fetch_form or FetchForm(initial=initial),
        "mirror": wikimedia.mirror(),
    }
    return render(request, "wikipedia/manage.html", context)


@allow(Role.ADMINISTRATOR)
@require_POST
def plan(request: Request) -> HttpResponse:
    """The sizes of a wiki's newest dump, shown before anything is downloaded."""
    form = LoadForm(request.POST)
    if not form.is_valid():
        return render(request, "wikipedia/plan.html", {"error": _first_error(form)})
    if contact := form.cleaned_data["contact"]:
        Contact.set(contact)
    wiki, date, links, text = itemgetter("wiki", "date", "links", "text")(form.cleaned_data)
    try:
        dump = find_dump(wikimedia.web_client(attempts=1), wikimedia.mirror(), wiki, date)
        # The date comes only from a plan whose boxes the administrator has seen.
        chosen = dump.choose(links, text) if date else dump.choose()
    except LoadError as error:
        return render(request, "wikipedia/plan.html", {"error": str(error)})
    parts = [
        {
            "name": name,
            "label": _PARTS[name][0],
            "use": _PARTS[name][1],
            "chosen": name in chosen,
            "download": dump.download_size([name]),
            "disk": dump.disk_size([name]),
        }
        for name in dump.parts
    ]
    context = {
        "dump": dump,
        "parts": parts,
        "download": dump.download_size(chosen),
        "disk": dump.disk_size(chosen),
        "free": shutil.disk_usage(settings.CACHE_DIR).free,
        "replaces": [w.name for w in loaded_wikis() if w.language == language_of_wiki(wiki)],
    }
    return render(request, "wikipedia/plan.html", context)


@allow(Role.ADMINISTRATOR)
@require_POST
def load(request: Request) -> HttpResponse:
    form = LoadForm(request.POST)
    if form.is_valid():
        data = form.cleaned_data
        start_download(data["wiki"], data["date"], data["links"], data["text"], request.user)
    else:
        messages.error(request, _first_error(form))
    return redirect("wikipedia:manage")


@allow(Role.ADMINISTRATOR)
@require_POST
def fetch(request: Request) -> HttpResponse:
    form = FetchForm(request.POST)
    if form.is_valid():
        data = form.cleaned_data
        Contact.set(data["contact"])
        try:
            start_fetch(list(data["entities"]), data["language"].lower(), request.user)
        except UserError as error:
            form.add_error(None, str(error))
        else:
            return redirect("wikipedia:manage")
    return manage(request, form)


@allow(Role.ADMINISTRATOR)
@require_POST
def remove(request: Request) -> HttpResponse:
    try:
        with quick_loader() as loader:
            loader.remove(request.POST.get("language", ""))
    except UserError as error:
        messages.error(request, str(error))
    return redirect("wikipedia:manage")


def _first_error(form: LoadForm) -> str:
    return str(next(iter(form.errors.values()))[0])

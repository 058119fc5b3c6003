"""Corrections, bulk labels and undo."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from repweb.accounts.access import Request, allow
from repweb.accounts.models import Role
from repweb.labelling import actions
from repweb.labelling.forms import BulkForm
from repweb.labelling.guide import TASK_OF
from repweb.labelling.views.outcomes import remember_outcome, sentence
from repweb.labelling.views.tweets import get_mention
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Label
from repweb.ui.redirects import go_back

# Counting further would slow the click down.
COUNTED_COPIES = 1000


def _posted_class(request: Request) -> str:
    name = request.POST.get("label", "")
    if name not in TASK_OF:
        raise BadRequest("label: This is not a class.")
    return name


def _changed(request: Request, mention_id: int, **toast: object) -> HttpResponse:
    """The mention's buttons as they now are, and a message."""
    context = {"mention": get_mention(request, mention_id), **toast}
    response = render(request, "labelling/changed.html", context)
    response["HX-Trigger"] = "labelled"
    return response


@allow(Role.ANALYST)
@require_POST
def correct(request: Request, mention_id: int) -> HttpResponse:
    name = _posted_class(request)
    task = TASK_OF[name]
    action = actions.label_mentions(request.user, [mention_id], {task: name})
    copies = actions.copies_without(get_mention(request, mention_id), task)
    return _changed(
        request,
        mention_id,
        text=f"Labelled {name}.",
        action=action.id if action.changed else None,
        label=name,
        copies=copies[:COUNTED_COPIES].count(),
        counted_copies=COUNTED_COPIES,
    )


@allow(Role.ANALYST)
@require_POST
def correct_copies(request: Request, mention_id: int) -> HttpResponse:
    name = _posted_class(request)
    mention = get_mention(request, mention_id)
    action = actions.label_copies(request.user, mention, {TASK_OF[name]: name})
    text = sentence(f"Labelled {{}} {name}.", action.changed)
    if action.job:
        text = f"Its copies are being labelled {name} in the background."
    return _changed(request, mention_id, text=text, action=action.id)


@allow(Role.ANALYST)
@require_POST
def undo_correction(request: Request, mention_id: int, action: UUID) -> HttpResponse:
    undone = actions.undo(request.user, action)
    text = (
        "Undoing in the background." if undone.job else sentence("Undone for {}.", undone.changed)
    )
    return _changed(request, mention_id, text=text)


@allow(Role.ANALYST)
@require_POST
def undo(request: Request, action: UUID) -> HttpResponse:
    undone = actions.undo(request.user, action)
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"changed": undone.changed})
    remember_outcome(request, undone, "Undone for {}.", undoable=False)
    return go_back(request, reverse("labelling:tweets"))


@allow(Role.ANALYST)
@require_POST
def label_many(request: Request) -> HttpResponse:
    """The filter is in the query string. A collapsed row stands for its copies too."""
    form = BulkForm(request.POST)
    if not form.is_valid() or (
        form["scope"].data == "selected" and not form.cleaned_data["mention"]
    ):
        messages.error(request, "Select some tweets and choose a label.")
        return go_back(request, reverse("labelling:tweets"))
    selection, labels = MentionFilter(request.user, request.GET), form.labels()
    chosen = form.cleaned_data["mention"]
    if form.cleaned_data["scope"] == "all":
        action = actions.label_selection(request.user, selection, labels)
    elif "collapsed" in request.POST:
        action = actions.label_selection(request.user, selection, labels, copies_of=chosen)
    else:
        action = actions.label_mentions(request.user, chosen, labels, origin=Label.Origin.BULK)
    name = form.cleaned_data["label"]
    text = "Removed the labels of {}." if name == form.WITHDRAW else f"Labelled {{}} {name}."
    remember_outcome(request, action, text, undoable=True)
    return go_back(request, reverse("labelling:tweets"))

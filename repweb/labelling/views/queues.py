"""The review queue and the audit. One script works both; see static/labelling/queue.js."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import BadRequest
from django.http import HttpResponse, JsonResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.utils.formats import date_format
from django.views.decorators.http import require_POST

from classifier.tasks import Task
from repweb.accounts.access import Request, allow, get_entity
from repweb.accounts.models import Role
from repweb.errors import UserError
from repweb.labelling import actions
from repweb.labelling.audit import answer_audit, draw_for_audit
from repweb.labelling.forms import QueueForm
from repweb.labelling.guide import CHOICES
from repweb.labelling.listing import copy_counts, with_details
from repweb.labelling.views.tweets import get_mention
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Label, Mention


def _queue_options(data: QueryDict) -> dict[str, Any]:
    form = QueueForm(data)
    if not form.is_valid():
        raise BadRequest(form.errors.as_text())
    return form.cleaned_data


def _page(request: Request, entity_id: int, task: Task | None, auditing: bool) -> HttpResponse:
    entity = get_entity(request, entity_id)
    asked = [each for each in Task if task in (None, each) or each == Task.RELEVANCE]
    context = {
        "entity": entity,
        "selection": MentionFilter(request.user, {"entity": entity.pk}),
        "auditing": auditing,
        "task": task or "",
        "tasks": list(Task),
        "groups": [(each, CHOICES[each]) for each in asked],
        "source": reverse(
            "labelling:audit_next" if auditing else "labelling:review_next", args=[entity.pk]
        ),
    }
    return render(request, "labelling/queue.html", context)


@allow(Role.ANALYST)
def review(request: Request, entity_id: int) -> HttpResponse:
    return _page(request, entity_id, _queue_options(request.GET)["task"], auditing=False)


@allow(Role.ANALYST)
def audit(request: Request, entity_id: int) -> HttpResponse:
    return _page(request, entity_id, None, auditing=True)


@allow(Role.ANALYST)
def audit_figures(request: Request, entity_id: int) -> HttpResponse:
    selection = MentionFilter(request.user, {"entity": get_entity(request, entity_id).pk})
    context = {"selection": selection, "auditing": True}
    return render(request, "labelling/audit_figures.html", context)


def _card(mention: Mention, answer_view: str) -> dict[str, Any]:
    return {
        "id": mention.pk,
        "text": mention.tweet.text,
        "author": mention.tweet.original_author or mention.tweet.author,
        "date": date_format(mention.day) if mention.day else "",
        "url": reverse(answer_view, args=[mention.pk]),
    }


def _review_cards(mention_ids: Sequence[int]) -> list[dict[str, Any]]:
    mentions = with_details(mention_ids)
    counts = copy_counts(Mention.objects.all(), {(m.entity_id, m.copy_key) for m in mentions})
    return [
        _card(mention, "labelling:review_answer")
        | {
            "classes": {task: mention.verdict(task) for task in Task},
            "copies": counts.get((mention.entity_id, mention.copy_key), (1, 0))[0] - 1,
        }
        for mention in mentions
    ]


@allow(Role.ANALYST)
@require_POST
def review_next(request: Request, entity_id: int) -> HttpResponse:
    from repweb.labelling.review import review_queue  # slow to import

    ids = review_queue(get_entity(request, entity_id), **_queue_options(request.POST))
    return JsonResponse({"cards": _review_cards(ids)})


@allow(Role.ANALYST)
@require_POST
def audit_next(request: Request, entity_id: int) -> HttpResponse:
    """No class is sent, so none can sway the analyst."""
    ids = draw_for_audit(get_entity(request, entity_id), seen=_queue_options(request.POST)["seen"])
    return JsonResponse({"cards": [_card(m, "labelling:audit_answer") for m in with_details(ids)]})


def _answer(request: Request, mention_id: int, auditing: bool) -> HttpResponse:
    mention = get_mention(request, mention_id)
    labels = {task: request.POST[task] for task in Task if task in request.POST}
    try:
        if auditing:
            action = answer_audit(request.user, mention.pk, labels)
        else:
            origin = Label.Origin.REVIEW
            action = actions.label_mentions(request.user, [mention.pk], labels, origin=origin)
            if "copies" in request.POST:
                actions.label_copies(request.user, mention, labels, action=action.id)
    except UserError as error:
        return JsonResponse({"error": str(error)}, status=400)
    return JsonResponse({"undo": reverse("labelling:undo", args=[action.id])})


@allow(Role.ANALYST)
@require_POST
def review_answer(request: Request, mention_id: int) -> HttpResponse:
    return _answer(request, mention_id, auditing=False)


@allow(Role.ANALYST)
@require_POST
def audit_answer(request: Request, mention_id: int) -> HttpResponse:
    return _answer(request, mention_id, auditing=True)

"""The tweet list, and one tweet's page."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from classifier.tasks import Task
from repweb.accounts.access import Request, allow, get_entity
from repweb.accounts.models import Role
from repweb.labelling.filter_bar import filter_bar
from repweb.labelling.forms import BulkForm
from repweb.labelling.listing import list_mentions
from repweb.labelling.models import Rule
from repweb.labelling.views.outcomes import last_outcome
from repweb.mentions.codes import class_name
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Label, Mention
from repweb.training.label_history import standing_labels

COUNTED_AT_ONCE = 10_000


def get_mention(request: Request, mention_id: int) -> Mention:
    mentions = MentionFilter(request.user, {}).mentions().defer("entity__context")
    return get_object_or_404(
        mentions.select_related("tweet", "entity", "prediction"), pk=mention_id
    )


@allow(Role.VIEWER)
def tweets(request: Request, entity_id: int | None = None) -> HttpResponse:
    entity = None if entity_id is None else get_entity(request, entity_id)
    selection = MentionFilter(request.user, request.GET)
    if entity:
        selection = selection.where(entity=entity.pk)
    collapse = request.GET.get("collapse") != "no" and "copies" not in selection.values
    page = list_mentions(selection, request.GET.get("after", ""), collapse=collapse)
    context: dict[str, Any] = {
        "entity": entity,
        "show_entity": entity is None,
        "page": page,
        "collapse": collapse,
        "query": selection.query_string(),
        "page_query": selection.query_string(entity=None) if entity else selection.query_string(),
    }
    if request.htmx and "after" in request.GET:
        return render(request, "labelling/rows.html", context)
    whole = not page.next and "after" not in request.GET
    # Counting every match of a very common word would take longer than the rest of the page.
    is_capped = not (whole or selection.is_counted() or request.GET.get("count") == "all")
    if whole:
        total = sum(row.copies for row in page.rows)
    else:
        total = (
            selection.mentions()[: COUNTED_AT_ONCE + 1].count() if is_capped else selection.total()
        )
    context |= {
        "base": "entities/base.html" if entity else "base.html",
        "selection": selection,
        "total": total,
        "more_than": COUNTED_AT_ONCE if is_capped and total > COUNTED_AT_ONCE else None,
        "bar": filter_bar(request.user, selection, entity),
        "bulk": BulkForm(),
        "outcome": last_outcome(request),
    }
    return render(request, "labelling/tweets.html", context)


@allow(Role.VIEWER)
def tweet(request: Request, mention_id: int) -> HttpResponse:
    mention = get_mention(request, mention_id)
    visible = MentionFilter(request.user, {}).mentions()
    context = {
        "entity": mention.entity,
        "mention": mention,
        "link": mention.tweet.link
        if mention.tweet.link.startswith(("http://", "https://"))
        else "",
        "copies": visible.filter(entity=mention.entity_id, copy_key=mention.copy_key).count(),
        "others": visible.filter(tweet=mention.tweet_id)
        .exclude(pk=mention.pk)
        .select_related("entity"),
        "outcome": last_outcome(request),
    }
    return render(request, "labelling/tweet.html", context)


@allow(Role.VIEWER)
def history(request: Request, mention_id: int) -> HttpResponse:
    mention = get_mention(request, mention_id)
    standing = standing_labels([mention.pk])
    in_force = {(task, stack[-1].action) for (_, task), stack in standing.items() if stack}
    prediction = getattr(mention, "prediction", None)
    context = {
        "mention": mention,
        "labels": [
            (
                label,
                class_name(Task(label.task), label.value),
                (label.task, label.action) in in_force,
            )
            for label in Label.objects.filter(mention=mention)
            .select_related("user")
            .order_by("-pk")
        ],
        "rules": [rule for task in Task if (rule := _winning_rule(mention, task))],
        "prediction": prediction,
        "predicted": [
            (
                class_name(task, getattr(mention, f"{task}_predicted")),
                getattr(prediction, f"{task}_confidence", None),
            )
            for task in Task
        ],
    }
    return render(request, "labelling/history.html", context)


def _winning_rule(mention: Mention, task: Task) -> Rule | None:
    value = getattr(mention, f"{task}_rule")
    rules = Rule.objects.filter(task=task, value=value) if value is not None else ()
    itself = Mention.objects.filter(pk=mention.pk)
    return next((rule for rule in rules if itself.filter(rule.condition()).exists()), None)


@allow(Role.VIEWER)
def similar(request: Request, mention_id: int) -> HttpResponse:
    from repweb.labelling.similar import similar_mentions  # slow to import

    mention = get_mention(request, mention_id)
    context = {
        "entity": mention.entity,
        "mention": mention,
        "similar": similar_mentions(mention, limit=30),
        "bulk": BulkForm(),
        "collapse": True,
        "query": f"entity={mention.entity_id}",
        "outcome": last_outcome(request),
    }
    return render(request, "labelling/similar.html", context)

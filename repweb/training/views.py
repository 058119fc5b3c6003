from typing import Any

from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from classifier.tasks import Task
from repweb.accounts.access import Request, allow
from repweb.accounts.models import Role
from repweb.entities.models import Entity
from repweb.jobs.models import Job
from repweb.training.forms import RetrainForm
from repweb.training.live import is_readable, methods_of, named_methods
from repweb.training.models import AuditDraw, ModelVersion, Trigger
from repweb.training.requests import (
    BATCH_OF_LABELS,
    new_labels,
    start_retraining,
    start_rollback,
    training_jobs,
)
from repweb.ui.redirects import go_back
from repweb.wikipedia.index import current_wikipedia

LISTED_VERSIONS = 20


@allow(Role.ANALYST)
def index(request: Request) -> HttpResponse:
    scopes = set(Entity.objects.values_list("is_sample", flat=True).distinct())
    is_sample = True in scopes and (scopes == {True} or "sample" in request.GET)
    versions = ModelVersion.objects.filter(is_sample=is_sample).select_related("entity")
    live = {version.entity_id: version for version in versions.filter(is_live=True)}
    if not all(map(is_readable, live.values())):
        start_retraining(None, trigger=Trigger.REBUILD)
    shared = live.pop(None, None)
    page = Paginator(versions, LISTED_VERSIONS).get_page(request.GET.get("page"))
    named = named_methods(is_sample)
    jobs = training_jobs()
    request.session.pop("training_job", None)  # its outcome is on this page
    context = {
        "is_sample": is_sample,
        "both_scopes": len(scopes) == 2,
        "live": shared,
        "stand_ins": list(live.values()),
        "earlier": _earlier(shared),
        "page": page,
        "rows": [(version, methods_of(version, version.entity_id)) for version in page],
        "methods": named.of(None),
        "exceptions": [
            (entity, named.of(entity.pk))
            for entity in Entity.objects.filter(pk__in=list(named.by_entity))
        ],
        "new_labels": new_labels(is_sample).aggregate(count=Count("mention", distinct=True)),
        "batch_of_labels": BATCH_OF_LABELS,
        "audited": AuditDraw.objects.filter(mention__entity__is_sample=is_sample)
        .exclude(answers={})
        .count(),
        "job": jobs.filter(state__in=Job.OPEN).last() or jobs.first(),
        "form": RetrainForm(),
    }
    return render(request, "training/index.html", context)


def _earlier(version: ModelVersion | None) -> ModelVersion | None:
    """What rolling `version` back returns to; None is the starter."""
    if version is None:
        return None
    shared = ModelVersion.objects.filter(is_sample=version.is_sample, entity=None, held_back=False)
    return shared.filter(pk__lt=version.pk).exclude(weights=None).first()


@allow(Role.ANALYST)
def version_page(request: Request, version_id: int) -> HttpResponse:
    version = get_object_or_404(ModelVersion, pk=version_id)
    scores = version.scores or {}
    context = {
        "version": version,
        "methods": methods_of(version, version.entity_id),
        "tasks": [(task, _with_rows(scores[task])) for task in Task if task in scores],
        "label_counts": [(task, version.label_counts.get(task, 0)) for task in Task],
        "same_index": version.index_version == current_wikipedia().version,
    }
    return render(request, "training/version.html", context)


def _with_rows(scores: dict[str, Any]) -> dict[str, Any]:
    """Gives each class its row of the confusion matrix, each count with its share of the row."""
    for own, row in zip(scores["classes"], scores["confusion"], strict=True):
        own["cells"] = [(count, round(100 * count / max(sum(row), 1))) for count in row]
    return scores


@allow(Role.ANALYST)
@require_POST
def retrain(request: Request) -> HttpResponse:
    form = RetrainForm(request.POST)
    if not form.is_valid():
        raise BadRequest(form.errors.as_text())
    request.session["training_job"] = start_retraining(request.user, **form.cleaned_data).pk
    return go_back(request, reverse("training:index"))


@allow(Role.ANALYST)
@require_POST
def switch(request: Request, version_id: int) -> HttpResponse:
    """Version 0 is the starter."""
    version = get_object_or_404(ModelVersion, pk=version_id) if version_id else None
    start_rollback(
        request.user, version, version.is_sample if version else "sample" in request.POST
    )
    return go_back(request, reverse("training:index"))

"""From choosing files to starting their import."""

from contextlib import suppress
from dataclasses import replace
from typing import IO, Any
from uuid import uuid4

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Max, Min, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from repweb.accounts.access import Request, allow
from repweb.accounts.models import Role
from repweb.entities.models import Entity
from repweb.imports import forms, previewing, uploads
from repweb.imports.entity_files import import_entities
from repweb.imports.models import Upload
from repweb.imports.reading import Options, PostFile, Refused
from repweb.imports.reading.posts import PostTable
from repweb.imports.remembering import first_table, recall, remember, with_remembered
from repweb.imports.stored_files import open_stored
from repweb.jobs.models import Job

BATCHES_A_PAGE = 25


@allow(Role.ANALYST)
def upload(request: Request) -> HttpResponse:
    wanted = request.GET.get("entity", "")
    entity = Entity.objects.filter(pk=wanted[:9]).first() if wanted.isdecimal() else None
    if request.method == "POST":
        files = forms.submitted_files(
            request.FILES.getlist("files"), request.POST.get("pasted", "")
        )
        if not files:
            messages.error(request, "Choose a file, or paste some posts.")
        shared = {"group": uuid4(), "created_by": request.user, "entity_name": str(entity or "")}
        drafts = []
        for file, name in files:
            try:
                drafts.append(uploads.save_draft(file, name, **shared))
            except Refused as error:
                messages.error(request, f"{name}: {error}")
        address = drafts[0].get_absolute_url() if drafts else request.get_full_path()
        return HttpResponseClientRedirect(address) if request.htmx else redirect(address)
    batches = (
        Upload.objects.exclude(batch=None)
        .select_related("batch__job")
        .annotate(
            first_at=Min("batch__coverage__first_at"), last_at=Max("batch__coverage__last_at")
        )
        .order_by("-pk")
    )
    context = {
        "entity": entity,
        "busy": Upload.objects.filter(batch__job__state__in=Job.OPEN).exists(),
        "drafts": Upload.objects.filter(batch=None, created_by=request.user).order_by("pk"),
        "page": Paginator(batches, BATCHES_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "imports/upload.html", context)


@allow(Role.ANALYST)
@require_POST
def upload_entities(request: Request) -> HttpResponse:
    for file, name in forms.submitted_files(request.FILES.getlist("files"), ""):
        try:
            result = import_entities(file, name)
        except Refused as error:
            messages.error(request, f"{name}: {error}")
        else:
            messages.success(request, f"{name}: {result}")
            for problem in result.rejected[:10]:
                messages.warning(request, problem)
    return redirect("imports:upload")


def _others(draft: Upload) -> QuerySet[Upload]:
    return Upload.objects.filter(group=draft.group, batch=None).exclude(pk=draft.pk).order_by("pk")


def _detect(file: IO[bytes], name: str, encoding: str) -> PostTable | None:
    options = Options(encoding=encoding if encoding in forms.ENCODINGS else "")
    with suppress(Refused):
        return first_table(PostFile(file, name, options))
    return None


def _first_choices(draft: Upload, file: IO[bytes], detected: PostTable | None) -> dict[str, Any]:
    remembered = recall(detected) if detected else None
    changed = remembered.columns if remembered else {}
    columns = (detected.chosen() if detected else {}) | changed
    about = forms.BY_COLUMN if columns.get("entity") and not draft.entity_name else forms.ONE_ENTITY
    answers = {}
    result = previewing.preview(file, draft.name, Options(changed))
    if result.question and remembered:
        answers = {option: remembered.date_answers[option] for option in result.question.options}
    if about == forms.ONE_ENTITY and not draft.entity_name:
        result.assign("")
        if result.unmatched * 2 < len(result.posts):
            about = forms.BY_MATCHING
    chosen = {f"column_{name}": column for name, column in columns.items()}
    return {"about": about, "entity_name": draft.entity_name, "for_all": "on", **chosen, **answers}


@allow(Role.ANALYST)
def preview(request: Request, upload_id: int) -> HttpResponse:
    draft = get_object_or_404(Upload, pk=upload_id)
    if draft.batch_id:
        return redirect(draft)
    file = open_stored(draft)
    detected = _detect(file, draft.name, request.POST.get("encoding", ""))
    if request.method == "POST":
        data = request.POST.dict()
    else:
        data = _first_choices(draft, file, detected)
    if detected and request.htmx.trigger == "encoding":
        data |= {f"column_{name}": column for name, column in detected.chosen().items()}
    form = forms.ChoicesForm(data, detected)
    options, error = form.options(), ""
    if "start" in request.POST and not (error := form.what_is_missing()):
        try:
            uploads.check(file, draft.name, options, form.entity())
        except Refused as refusal:
            error = str(refusal)
        else:
            if detected:
                remember(detected, options)
            return _start(request, draft, form)
    result = previewing.preview(file, draft.name, options)
    if not form.what_is_missing():
        result.assign(form.entity())
    context = {
        "draft": draft,
        "form": form,
        "preview": result,
        "rows": result.first_rows
        or [(post, []) for post in result.posts[: previewing.SHOWN_POSTS]],
        "error": error,
        "others": _others(draft),
        "is_remembered": request.method == "GET" and bool(options.columns),
        "entity_names": Entity.objects.filter(is_sample=False).values_list("name", flat=True),
    }
    return render(request, "imports/preview.html", context)


def _start(request: Request, draft: Upload, form: forms.ChoicesForm) -> HttpResponse:
    options, entity, is_partial = form.options(), form.entity(), form.cleaned_data["is_partial"]
    started = uploads.begin(draft, options, entity, is_partial=is_partial)
    others = list(_others(draft))
    for other in others if form.cleaned_data["for_all"] else []:
        file = open_stored(other)
        with suppress(Refused):  # its own preview will give the reason
            its_options = with_remembered(file, other.name, replace(options, columns={}))
            uploads.check(file, other.name, its_options, entity)
            uploads.begin(other, its_options, entity, is_partial=is_partial)
    if waiting := _others(draft).first():
        messages.info(request, f"{draft.name} is being imported. This file is next.")
        return redirect(waiting)
    return redirect("imports:upload") if others else redirect(started)


@allow(Role.ANALYST)
@require_POST
def discard(request: Request, upload_id: int) -> HttpResponse:
    draft = get_object_or_404(Upload, pk=upload_id, batch=None)
    following = _others(draft).first()
    draft.delete()
    return redirect(following or "imports:upload")

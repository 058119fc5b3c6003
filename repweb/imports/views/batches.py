"""A batch's progress and account."""

from django.contrib import messages
from django.db.models.functions import Left
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from repweb.accounts.access import Request, allow
from repweb.accounts.models import Role
from repweb.dashboards.coverage import batch_coverage
from repweb.exports.views import attachment, for_excel
from repweb.imports.models import Problem, Upload
from repweb.imports.reports import problem_rows
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Batch

SHOWN_PROBLEMS = 10


@allow(Role.ANALYST)
def batch(request: Request, batch_id: int) -> HttpResponse:
    upload = get_object_or_404(Upload.objects.select_related("batch__job"), batch=batch_id)
    assert upload.batch
    problems = upload.problems.order_by("pk").values(
        "kind", "line", "reason", row=Left("content", 160)
    )
    spans = list(upload.batch.coverage.select_related("entity").order_by("-posts", "pk"))
    added = batch_coverage(batch_id)
    context = {
        "upload": upload,
        "batch": upload.batch,
        "selection": MentionFilter(request.user, {"batch": batch_id}),
        "job": upload.batch.job,
        "coverage": [(span, added.get(span.entity_id)) for span in spans],
        "problems": [
            problem
            for kind in Problem.Kind
            for problem in problems.filter(kind=kind)[:SHOWN_PROBLEMS]
        ],
    }
    return render(request, "imports/batch.html", context)


@allow(Role.ANALYST)
def problems(request: Request, batch_id: int) -> StreamingHttpResponse:
    upload = get_object_or_404(Upload, batch=batch_id)
    content = for_excel(problem_rows(upload.problems.all()))
    return attachment(content, f"batch {batch_id} rows set aside", "csv")


@allow(Role.ANALYST)
@require_POST
def mark_partial(request: Request, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=batch_id)
    batch.is_partial = "is_partial" in request.POST
    batch.save(update_fields=["is_partial"])
    messages.success(request, f"Marked as {'a sample' if batch.is_partial else 'complete'}.")
    return redirect("imports:batch", batch_id)

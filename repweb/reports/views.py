from io import BytesIO

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_POST

from repweb.accounts.access import Request, allow, get_entity
from repweb.accounts.models import Role
from repweb.dashboards.comparison import peers
from repweb.dashboards.scope import address, entity_scope
from repweb.errors import UserError
from repweb.jobs.queue import cancel
from repweb.reports.documents import FORMATS, file_name, report_html
from repweb.reports.models import Report
from repweb.reports.requests import LONGEST_COMMENTARY, start_report, with_commentary
from repweb.ui.forms import posted

PAGE_SIZE = 50
DOCUMENT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"


class CommentaryForm(forms.Form):
    commentary = forms.CharField(
        required=False,
        max_length=LONGEST_COMMENTARY,
        widget=forms.Textarea({"rows": 7}),
        help_text="Plain text. It follows the summary.",
    )


class ReportForm(CommentaryForm):
    alone = forms.BooleanField(
        label="Leave out competitors",
        required=False,
        help_text="A viewer can read a report only if granted every entity in it.",
    )


def _report(request: Request, report_id: int, ready: bool = True) -> Report:
    report = get_object_or_404(Report.readable_by(request.user), pk=report_id)
    if ready and not report.is_ready:
        raise Http404
    return report


@allow(Role.VIEWER)
def report_list(request: Request) -> HttpResponse:
    if request.GET.get("entity", "").isdecimal() and len(request.GET["entity"]) < 10:
        return redirect("reports:create", int(request.GET["entity"]))
    reports = Report.readable_by(request.user).select_related("entity", "created_by", "job")
    listed = reports.defer("html", "tables", "entity__context")
    context = {
        "page": Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page")),
        "entities": request.user.entities().only("name"),
    }
    return render(request, "reports/list.html", context)


@allow(Role.ANALYST)
def create(request: Request, entity_id: int) -> HttpResponse:
    """An empty POST makes the default report, so a button is enough."""
    entity, parameters = get_entity(request, entity_id), request.GET.dict()
    form = ReportForm(posted(request))
    if form.is_valid():
        try:
            report = start_report(
                entity,
                parameters,
                commentary=form.cleaned_data["commentary"],
                with_competitors=not form.cleaned_data["alone"],
                user=request.user,
            )
        except UserError as error:
            messages.error(request, str(error))
        else:
            return redirect(report)
    context = {
        "entity": entity,
        "scope": entity_scope(request.user, entity, parameters),
        "peers": peers(request.user, entity)[1],
        "form": form,
    }
    return render(request, "reports/create.html", context)


@allow(Role.VIEWER)
def report_page(request: Request, report_id: int) -> HttpResponse:
    report = _report(request, report_id, ready=False)
    form = CommentaryForm(initial={"commentary": report.commentary})
    return _show(request, report, form)


def _show(request: Request, report: Report, form: CommentaryForm) -> HttpResponse:
    context = {
        "report": report,
        "form": form,
        "create_link": address(
            reverse("reports:create", args=[report.entity_id]), report.parameters
        ),
    }
    return render(request, "reports/report.html", context)


@allow(Role.VIEWER)
@xframe_options_sameorigin
def document(request: Request, report_id: int) -> HttpResponse:
    html = report_html(_report(request, report_id))
    return HttpResponse(html, headers={"Content-Security-Policy": DOCUMENT_POLICY})


@allow(Role.VIEWER)
def download(request: Request, report_id: int, file_format: str) -> HttpResponseBase:
    report = _report(request, report_id)
    content = BytesIO(FORMATS[file_format](report))
    return FileResponse(content, as_attachment=True, filename=file_name(report, file_format))


@allow(Role.ANALYST)
@require_POST
def comment(request: Request, report_id: int) -> HttpResponse:
    report, form = _report(request, report_id), CommentaryForm(request.POST)
    if not form.is_valid():
        return _show(request, report, form)
    commentary = form.cleaned_data["commentary"].replace("\r\n", "\n")
    if commentary == report.commentary:
        return redirect(report)
    return redirect(with_commentary(report, commentary, request.user))


@allow(Role.ANALYST)
@require_POST
def delete(request: Request, report_id: int) -> HttpResponse:
    report = _report(request, report_id, ready=False)
    if report.job:
        cancel(report.job)
    report.delete()
    messages.success(request, "The report was deleted.")
    return redirect("reports:list")

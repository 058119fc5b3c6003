from pathlib import Path

from django.contrib.staticfiles.finders import find
from django.db import transaction
from django.template.loader import render_to_string

from repweb.alerts.checking import check_entity
from repweb.dashboards.scope import entity_scope
from repweb.jobs.models import Job
from repweb.jobs.queue import handler
from repweb.reports import sentences
from repweb.reports.content import Quotes, gather
from repweb.reports.documents import COMMENTARY_MARK
from repweb.reports.drawing import draw_course
from repweb.reports.method import describe_method, filters
from repweb.reports.models import Quote, Report
from repweb.reports.requests import REPORT_JOB
from repweb.reports.tables import period_label, report_tables
from repweb.stories.grouping import advance
from repweb.stories.models import Backdrop
from repweb.stories.updates import ungrouped


@handler(REPORT_JOB)
def write_report(job: Job, report_id: int) -> None:
    report = Report.objects.filter(pk=report_id).select_related("entity").first()
    if report is None or report.is_ready:
        return
    entity = report.entity
    job.report("Grouping stories", done=0, total=ungrouped().filter(entity=entity).count())
    while (grouped := advance(entity)) is not None:
        job.report(advance=grouped)
    job.report("Writing")
    check_entity(entity)
    _write(report)


@transaction.atomic
def _write(report: Report) -> None:
    Backdrop.lock(report.entity_id)  # erasing waits, and then takes the quotes with it
    scope = entity_scope(None, report.entity, report.parameters)
    quotes = Quotes()
    content = gather(scope, report.with_competitors, quotes)
    method = describe_method(content)
    verdict, summary = sentences.verdict(content), sentences.summary(content)
    report.period, report.model_version = period_label(content), method.model_version
    report.entity_ids = content.entity_ids
    report.tables = report_tables(content, method, [verdict, *summary])
    report.html = render_to_string(
        "reports/document.html",
        {
            **vars(content),
            "report": report,
            "entity": report.entity,
            "headline": content.breakdown.headline,
            "verdict": verdict,
            "summary": summary,
            "changes": sentences.changes(content.breakdown),
            "drawing": draw_course(content.series),
            "method": method,
            "filters": filters(scope),
            "commentary_mark": COMMENTARY_MARK,
            "style": Path(str(find("reports/document.css"))).read_text(encoding="utf-8"),
        },
    )
    report.save(force_update=True)
    for quote in quotes.taken:
        quote.report = report
    Quote.objects.bulk_create(quotes.taken)

"""Asks for a report."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from repweb.accounts.models import User
from repweb.dashboards.scope import entity_scope
from repweb.entities.models import Entity
from repweb.errors import UserError
from repweb.jobs.queue import enqueue
from repweb.reports.models import Quote, Report

REPORT_JOB = "reports.write"
LONGEST_COMMENTARY = 10_000


@transaction.atomic
def start_report(
    entity: Entity,
    parameters: Mapping[str, Any],
    *,
    commentary: str = "",
    with_competitors: bool = True,
    user: User | None = None,
) -> Report:
    """`parameters` are a dashboard's. The report is ready when its job is done."""
    scope = entity_scope(None, entity, parameters)
    if not (scope.coverage.dated or scope.coverage.undated):
        raise UserError(f"There are no posts about {entity.name} to report on.")
    report = Report.objects.create(
        entity=entity,
        parameters=scope.page_parameters(),
        commentary=_checked(commentary),
        with_competitors=with_competitors,
        created_by=user,
    )
    title = f"Report on {entity.name}"
    report.job = enqueue(REPORT_JOB, {"report_id": report.pk}, title=title, user=user)
    report.save(update_fields=["job"])
    return report


@transaction.atomic
def with_commentary(report: Report, commentary: str, user: User) -> Report:
    """A new report with the same figures. The first stays, since it may have been sent."""
    copy = Report.objects.get(pk=report.pk)
    copy.pk = copy.job = None
    copy.commentary, copy.created_by = _checked(commentary), user
    copy.save(force_insert=True)
    Quote.objects.bulk_create(
        Quote(report=copy, key=quote.key, mention_id=quote.mention_id, text=quote.text)
        for quote in report.quotes.all()
    )
    return copy


def _checked(commentary: str) -> str:
    commentary = commentary.replace("\r\n", "\n").replace("\0", "").strip()
    if len(commentary) > LONGEST_COMMENTARY:
        raise UserError(f"The commentary is longer than {LONGEST_COMMENTARY:,} characters.")
    return commentary

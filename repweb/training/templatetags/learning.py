"""The pieces of training and labelling that other pages embed."""

from datetime import datetime
from typing import Any

from django import template
from django.template.context import Context

from classifier.tasks import CLASSES, UNRELATED, Task
from repweb.jobs.models import Job
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Mention
from repweb.training.languages import WORTH_A_NOTICE, language_name, unmeasured_languages
from repweb.training.requests import outcome_of, training_jobs

register = template.Library()
register.filter("language_name", language_name)


@register.filter
def shown_classes(mention: Mention) -> list[str]:
    if mention.verdict(Task.RELEVANCE) == UNRELATED:
        return [UNRELATED]
    return [mention.verdict(Task.DIMENSION), mention.verdict(Task.POLARITY)]


@register.filter
def local_time(mention: Mention) -> datetime | None:
    return mention.created_at and mention.created_at.astimezone(mention.entity.zone)


@register.inclusion_tag("training/audit_card.html", takes_context=True)
def audit_card(context: Context, selection: MentionFilter) -> dict[str, Any]:
    """The model's real accuracy for the filter's entity, and the corrected shares."""
    from repweb.training.accuracy import MIN_AUDITED, audited_accuracy  # slow to import

    entity_id = selection.values["entity"]
    filtered = audited_accuracy(selection)
    report = filtered or audited_accuracy(MentionFilter(selection.user, {"entity": entity_id}))
    shares = report.shares if report else {}
    return {
        "report": report,
        "shares": [
            (name, report.counted_shares[name], shares[name])
            for name in CLASSES[Task.DIMENSION]
            if report and name in shares
        ],
        "needed": MIN_AUDITED,
        "unfiltered": not filtered,
        "entity_id": entity_id,
        "can_audit": selection.user and selection.user.is_analyst and not context.get("auditing"),
    }


@register.inclusion_tag("training/language_notice.html")
def language_notice(selection: MentionFilter) -> dict[str, Any]:
    unmeasured = unmeasured_languages(selection)
    return {"unmeasured": unmeasured if unmeasured and unmeasured.share >= WORTH_A_NOTICE else None}


@register.inclusion_tag("training/retrain_button.html", takes_context=True)
def retrain_button(context: Context) -> dict[str, Any]:
    """Starts a training and comes back to this page."""
    return {"request": context["request"]}


@register.inclusion_tag("training/retrain_progress.html", takes_context=True)
def retrain_progress(context: Context) -> dict[str, Any]:
    """The bar of a training that this user started, and then once what came of it."""
    request = context["request"]
    job = training_jobs().filter(pk=request.session.get("training_job")).first()
    if job and job.state not in Job.OPEN:
        del request.session["training_job"]
    if not (job and request.user.is_analyst):
        return {}
    return {"job": job, "outcome": "" if job.is_open else outcome_of(job)}

"""Carries what an action did over a redirect, so that the next page can offer to undo it."""

from typing import Any

from django.contrib.humanize.templatetags.humanize import intcomma
from django.template.defaultfilters import pluralize

from repweb.accounts.access import Request
from repweb.jobs.models import Job
from repweb.labelling.actions import Action

_KEY = "label_outcome"


def sentence(text: str, count: int) -> str:
    """`text` has `{}` where the number of tweets goes."""
    return text.format(f"{intcomma(count)} tweet{pluralize(count)}")


def remember_outcome(request: Request, action: Action, text: str, *, undoable: bool) -> None:
    request.session[_KEY] = {
        "action": str(action.id) if undoable and (action.changed or action.job) else "",
        "changed": action.changed,
        "job": action.job and action.job.pk,
        "text": text,
    }


def last_outcome(request: Request) -> dict[str, Any] | None:
    """It is shown while its job runs, and once more after that."""
    outcome = request.session.get(_KEY)
    if outcome is None or not request.user.is_analyst:
        return None
    job = Job.objects.filter(pk=outcome["job"]).first()
    if not (job and job.is_open):
        del request.session[_KEY]
    changed = (job.result or 0) if job else outcome["changed"]
    return {"action": outcome["action"], "job": job, "text": sentence(outcome["text"], changed)}

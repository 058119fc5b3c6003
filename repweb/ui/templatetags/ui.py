"""Tags and filters that every template has."""

from typing import Any

from django import template
from django.template.context import Context
from django.urls import reverse
from django.utils.html import format_html, json_script

from repweb.jobs.models import Job
from repweb.jobs.queue import worker_alive
from repweb.mentions.codes import class_slug
from repweb.ui.colours import COLOURS

register = template.Library()
register.filter("class_slug", class_slug)


@register.filter
def colour(class_name: str) -> str:
    return COLOURS.get(class_name, COLOURS["neutral"])


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return "–" if share in (None, "") else f"{share:.{digits}%}"


@register.simple_tag
def chip(class_name: str) -> str:
    """A class's name beside its colour."""
    if not class_name:
        return ""
    return format_html(
        '<span class="chip" style="--colour: {}">{}</span>', colour(class_name), class_name
    )


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<svg class="icon" aria-hidden="true"><use href="#i-{}"/></svg>', name)


@register.simple_tag
def chart(figure: dict[str, Any], label: str, height: int = 280) -> str:
    """Draws a Plotly figure; see static/charts.js. `label` describes it to a screen reader."""
    return format_html(
        '<div class="chart" data-chart role="img" aria-label="{}" style="height: {}px">{}</div>',
        label,
        height,
        json_script(figure),
    )


@register.inclusion_tag("jobs/progress.html")
def job_progress(job: Job) -> dict[str, Any]:
    """A live progress bar, which reloads the page when the job ends."""
    return {"job": job, "worker_alive": not job.is_open or worker_alive()}


@register.simple_tag(takes_context=True)
def nav_link(
    context: Context, view: str, text: str, *args: Any, icon_name: str = "", also: str = ""
) -> str:
    """A link that is marked on its own page, and on the views or whole apps named in `also`."""
    match = context["request"].resolver_match
    here = match and {match.view_name, match.namespace} & {view, *also.split()}
    return format_html(
        '<a href="{}"{}>{}<span>{}</span></a>',
        reverse(view, args=args),
        format_html(' aria-current="{}"', "page") if here else "",
        icon(icon_name) if icon_name else "",
        text,
    )

from functools import cache
from typing import Any

from django import template
from django.utils.html import format_html_join

from classifier.tasks import UNRELATED, Task
from repweb.labelling.guide import CHOICES
from repweb.mentions.codes import Source
from repweb.mentions.models import Mention
from repweb.ui.colours import COLOURS

register = template.Library()


@cache
def _buttons(task: Task, chosen: str) -> str:
    """A page has hundreds of buttons and only a few distinct groups."""
    return format_html_join(
        "",
        '<button name="label" value="{0}" aria-pressed="{1}" style="--colour: {2}"'
        ' title="{0}: {3}">{4}</button>',
        (
            (c.name, str(c.name == chosen).lower(), COLOURS[c.name], c.meaning, c.short)
            for c in CHOICES[task]
        ),
    )


def _provenance(mention: Mention, task: Task) -> str:
    source = getattr(mention, f"{task}_source")
    if source != Source.MODEL:
        return {Source.ANALYST: "✓", Source.RULE: "rule"}.get(source, "")
    prediction = getattr(mention, "prediction", None)
    return f"{getattr(prediction, f'{task}_confidence'):.0%}" if prediction else ""


@register.inclusion_tag("labelling/controls.html")
def label_controls(mention: Mention) -> dict[str, Any]:
    """A button for every class, so that one click corrects or confirms."""
    return {
        "mention": mention,
        "unrelated": mention.verdict(Task.RELEVANCE) == UNRELATED,
        "groups": [
            (task, _buttons(task, mention.verdict(task)), _provenance(mention, task))
            for task in CHOICES
        ],
    }

from typing import Any

from django import template
from django.utils.html import format_html, format_html_join

from repweb.stories.selectors import Summary
from repweb.ui.colours import COLOURS

register = template.Library()
_HEIGHT, _BAR = 32, 5
_BADGES = {"High": "error", "Medium": "warning", "Low": ""}


@register.simple_tag
def story_course(summary: Summary) -> str:
    """Small bars of a story's posts over the period, with the negative ones in red."""
    tallest = max((posts for posts, _ in summary.course), default=0)
    if not tallest:
        return ""
    bars: list[tuple[Any, ...]] = []
    for place, counts in enumerate(summary.course):
        for count, polarity in zip(counts, ("neutral", "negative"), strict=True):
            if count:
                height = max(2, round(_HEIGHT * count / tallest))
                bars.append((place * _BAR, _HEIGHT - height, _BAR - 1, height, COLOURS[polarity]))
    return format_html(
        '<svg class="course" viewBox="0 0 {} {}" preserveAspectRatio="none" role="img" '
        'aria-label="Posts over time">{}</svg>',
        len(summary.course) * _BAR - 1,
        _HEIGHT,
        format_html_join("", '<rect x="{}" y="{}" width="{}" height="{}" fill="{}"/>', bars),
    )


@register.simple_tag
def threat_badge(summary: Summary, word: str = "") -> str:
    level = summary.threat_level
    return format_html(
        '<span class="badge {}" title="Threat {} of 100">{} · {}</span>',
        _BADGES[level],
        summary.threat,
        f"{level} {word}".strip(),
        summary.threat,
    )

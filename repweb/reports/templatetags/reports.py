from django import template
from django.utils.html import format_html

from repweb.dashboards.scores import Score, signed
from repweb.ui.colours import COLOURS

register = template.Library()
DEEPEST_SHADE = 0.6  # dark text stays readable on it


@register.simple_tag
def heat_cell(score: Score) -> str:
    if score.net is None:
        return format_html('<td class="cell">{}</td>', "–")
    shade = score.standing if score.is_uncertain else score.net
    return format_html(
        '<td class="cell" style="background: {}{}">{}{}</td>',
        COLOURS["positive" if shade > 0 else "negative"],
        f"{round(255 * DEEPEST_SHADE * abs(shade)):02x}",
        signed(score.net),
        "*" * score.is_uncertain,
    )

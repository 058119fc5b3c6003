"""How scores, changes and filters are written in pages."""

from typing import Any

from django import template
from django.template.context import Context
from django.utils.html import format_html

from repweb.dashboards.breakdown import Change
from repweb.dashboards.controls import filter_bar, stretches
from repweb.dashboards.scope import Scope
from repweb.dashboards.scores import Score, signed
from repweb.ui.templatetags.ui import percent

register = template.Library()
register.filter("signed", signed)
EVEN = 0.05  # nearer to zero than this, a score is coloured as neither good nor bad


def tone(value: float | None) -> str:
    if value is None or abs(value) < EVEN:
        return "even"
    return "positive" if value > 0 else "negative"


@register.simple_block_tag
def linked(content: str, link: str) -> str:
    """The content as a link, if there is anywhere to go."""
    return format_html('<a href="{}">{}</a>', link, content) if link else content


@register.simple_tag
def net(score: Score) -> str:
    """Net sentiment in its colour; from few posts, grey and with a star."""
    if score.net is None:
        return "–"
    hint = f"Likely between {signed(score.low)} and {signed(score.high)}"
    if score.is_uncertain:
        return format_html(
            '<span class="net muted uncertain" title="Uncertain: few posts. {}">{}<i>*</i></span>',
            hint,
            signed(score.net),
        )
    return format_html(
        '<span class="net {}" title="{}">{}</span>', tone(score.net), hint, signed(score.net)
    )


@register.simple_tag
def net_change(change: Change | None) -> str:
    if change is None or change.net is None:
        return "–"
    if not change.is_clear:
        return format_html(
            '<span class="change muted" title="No more than chance would give">{}</span>',
            signed(change.net),
        )
    return format_html(
        '<span class="change badge {}" title="More than chance would give">{} {}</span>',
        *(("success", "▲") if change.net > 0 else ("error", "▼")),
        signed(change.net),
    )


@register.filter
def growth(ratio: float | None) -> str:
    return "–" if ratio is None else f"{ratio:+,.0%}".replace("-", "−")


@register.filter
def share(part: float | None) -> str:
    return "<1%" if part and part < 0.005 else percent(part)


@register.filter
def points(difference: float | None) -> str:
    """A change in a share, in percentage points; nothing if it rounds to none."""
    rounded = round(100 * (difference or 0))
    return f"{rounded:+} pt".replace("-", "−") if rounded else ""


@register.filter
def compact(number: float) -> str:
    """Such as 950, 12.3k or 4.1M."""
    rounded = float(f"{number:.3g}")
    for size, suffix in ((1e9, "bn"), (1e6, "M"), (1e3, "k")):
        if rounded >= size:
            return f"{rounded / size:g}{suffix}"
    return f"{number:.0f}"


@register.filter
def age(days: int) -> str:
    if days < 60:
        return f"{days} days"
    return f"{days // 30} months" if days < 730 else f"{days // 365} years"


@register.simple_tag
def polarity_bar(score: Score) -> str:
    """A small bar of the negative, neutral and positive shares."""
    if not score.weight:
        return ""
    positive, _, negative = (100 * weight / score.weight for weight in score.weights)
    return format_html(
        '<span class="polarity-bar" style="--from: {}%; --to: {}%" aria-hidden="true"></span>',
        round(negative),
        round(100 - positive),
    )


@register.inclusion_tag("dashboards/filters.html", takes_context=True)
def scope_filters(context: Context, scope: Scope, weighted: bool = False) -> dict[str, Any]:
    """The filter bar of a page that reads its scope from its query."""
    request = context["request"]
    return filter_bar(scope, request.path, request.GET.dict(), weighted)


@register.inclusion_tag("dashboards/coverage_strip.html")
def coverage_strip(scope: Scope, whole: bool = False) -> dict[str, Any]:
    """The covered dates within the period, or with `whole`, all of them and the period's place."""
    bounds = scope.coverage.span if whole else scope.period
    if not bounds or not scope.period:
        return {}
    return {
        "covered": stretches(scope, scope.coverage.periods, bounds),
        "shown": stretches(scope, [scope.period], bounds) if whole else [],
    }

from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from repweb.accounts.access import Request, allow, get_entity
from repweb.accounts.models import Role
from repweb.alerts.selectors import open_alerts
from repweb.dashboards import charts
from repweb.dashboards.breakdown import breakdown
from repweb.dashboards.comparison import BASES, compare
from repweb.dashboards.controls import last_days, stretches
from repweb.dashboards.forms import CompetitorsForm
from repweb.dashboards.left_out import left_out, unclassified
from repweb.dashboards.overview import ORDERS, standings
from repweb.dashboards.phrases import top_terms
from repweb.dashboards.reach import EXACT_UP_TO
from repweb.dashboards.scope import NO_DATES, Scope, entity_scope
from repweb.dashboards.series import daily_cells, time_series
from repweb.dashboards.voices import most_repeated, top_authors
from repweb.jobs.models import Job
from repweb.mentions.models import Batch

ROW_HEIGHT = 42  # of a table's rows that a chart lines up with; also in dashboards.css


def _scope(request: Request, entity_id: int) -> Scope:
    return entity_scope(request.user, get_entity(request, entity_id), request.GET)


def _running_imports(request: Request, batches: Q) -> list[Job]:
    if not request.user.is_analyst:
        return []
    running = Batch.objects.filter(batches, job__state__in=Job.OPEN).select_related("job")
    return [batch.job for batch in running.order_by("pk")[:3] if batch.job]


@allow(Role.VIEWER)
def overview(request: Request) -> HttpResponse:
    entities = list(request.user.entities())
    domain, order = request.GET.get("domain", ""), request.GET.get("order") or "worst"
    if order not in ORDERS:
        raise BadRequest(f"order: choose one of {', '.join(ORDERS)}.")
    listed = [entity for entity in entities if domain in ("", entity.domain.lower())]
    days = request.GET.get("days", "")
    rows = standings(request.user, listed, {"days": days}, order)
    ages = [
        row.breakdown.scope.days_stale
        for row in rows
        if row.breakdown.scope.coverage.dated and not row.entity.is_sample
    ]
    context = {
        "has_entities": bool(entities),
        "has_sample": any(entity.is_sample for entity in entities),
        "rows": rows,
        "alerted": sum(bool(row.alerts) for row in rows),
        "domains": sorted({entity.domain.lower() for entity in entities} - {""}),
        "lengths": [(str(length), last_days(length)) for length in (7, 14, 28, 90)],
        "chosen": {"domain": domain, "days": days, "order": order},
        "all_stale_for": min(ages, default=0),
        "imports": _running_imports(request, Q()),
    }
    return render(request, "dashboards/overview.html", context)


@allow(Role.VIEWER)
def entity_dashboard(request: Request, entity_id: int) -> HttpResponse:
    scope = _scope(request, entity_id)
    batch_ids = scope.coverage.batch_ids
    context: dict[str, Any] = {
        "entity": scope.entity,
        "scope": scope,
        "has_posts": bool(batch_ids) or scope.entity.mentions.exists(),
        # Until its first posts are stored, any running import may be this entity's.
        "imports": _running_imports(request, Q(pk__in=batch_ids) if batch_ids else Q()),
    }
    if context["has_posts"]:
        context |= _figures(scope)
    return render(request, "dashboards/entity.html", context)


def _figures(scope: Scope) -> dict[str, Any]:
    cells = daily_cells(scope)
    result, series = breakdown(scope, cells), time_series(scope, cells)
    posts, span = result.headline.score.posts, scope.coverage.span
    figures = {
        "breakdown": result,
        "headline": result.headline,
        "series": series,
        "undrawn": posts - series.posts,
        "left_out": left_out(scope),
        "unclassified": unclassified(scope),
        "alerts": open_alerts([scope.entity.pk]).get(scope.entity.pk, []),
        "is_sampled": scope.period and scope.coverage.is_sampled(scope.period),
        "reach_is_estimated": scope.by_reach and posts > EXACT_UP_TO,
        "covered": span and stretches(scope, scope.coverage.periods, span),
        "dimension_chart": charts.dimension_chart(result),
        "polarity_chart": charts.polarity_chart(result),
        "table_height": ROW_HEIGHT * len(result.dimensions),
        "filter_query": scope.filter.query_string(),
        "page_query": urlencode(scope.page_parameters()),
        "all_dates_link": scope.page_link(start=None, end=None, dates="all"),
        "with_muted_link": scope.page_link(muted="any"),
        "without_muted_link": scope.page_link(muted=None),
        "own_voice_link": scope.page_link(voice="own"),
        "by_posts_link": scope.page_link(weight=None),
    }
    if series.posts:
        figures["course_chart"] = charts.course_chart(series)
        figures["dimension_course_chart"] = charts.dimension_course_chart(series)
    return figures


@allow(Role.VIEWER)
def terms_panel(request: Request, entity_id: int) -> HttpResponse:
    terms = top_terms(_scope(request, entity_id))
    return render(request, "dashboards/terms.html", {"terms": terms})


@allow(Role.VIEWER)
def authors_panel(request: Request, entity_id: int) -> HttpResponse:
    scope = _scope(request, entity_id)
    authors = top_authors(scope)
    context = {"scope": scope, "authors": authors, "has_reach": any(a.reach for a in authors)}
    return render(request, "dashboards/authors.html", context)


@allow(Role.VIEWER)
def repeated_panel(request: Request, entity_id: int) -> HttpResponse:
    scope = _scope(request, entity_id)
    context = {
        "posts": most_repeated(scope),
        "no_retweets_link": "retweets" not in scope.parameters
        and scope.page_link(retweets="exclude"),
    }
    return render(request, "dashboards/repeated.html", context)


@allow(Role.VIEWER)
def accuracy_panel(request: Request, entity_id: int) -> HttpResponse:
    return render(request, "dashboards/accuracy.html", {"scope": _scope(request, entity_id)})


@allow(Role.VIEWER)
def comparison(request: Request, entity_id: int) -> HttpResponse:
    scope = _scope(request, entity_id)
    dates = {name: request.GET.get(name) for name in NO_DATES}
    result = compare(scope, request.GET.get("basis", ""), fit_period=not any(dates.values()))
    shared, view = result.shared_period, "dashboards:compare"
    context = {
        "entity": scope.entity,
        "scope": result.scope,
        "comparison": result,
        "is_narrowed": result.scope.period != scope.period,
        "voice_chart": charts.voice_chart(result),
        "voice_height": ROW_HEIGHT * len(result.voices),
        "heat_map": charts.heat_map(result),
        "heat_height": ROW_HEIGHT * len(result.rows),
        "shared_link": shared
        and scope.page_link(view, dates=None, basis=request.GET.get("basis"), **shared.parameters),
        "basis_links": {basis: scope.page_link(view, basis=basis, **dates) for basis in BASES},
        "has_saved": request.user.entities().filter(pk__in=scope.entity.competitors.all()).exists(),
        "form": CompetitorsForm(request.user, scope.entity) if request.user.is_analyst else None,
    }
    return render(request, "dashboards/compare.html", context)


@allow(Role.ANALYST)
@require_POST
def save_competitors(request: Request, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id)
    form = CompetitorsForm(request.user, entity, request.POST)
    if form.is_valid():
        entity.competitors.set(form.cleaned_data["competitors"])
        messages.success(request, f"Saved the competitors of {entity}.")
    else:
        messages.error(request, "Nothing was saved: one of those entities no longer exists.")
    return redirect("dashboards:compare", entity.pk)

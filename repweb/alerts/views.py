from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from repweb.accounts.access import Request, allow
from repweb.accounts.models import Role
from repweb.alerts.checking import FRESH_DAYS
from repweb.alerts.forms import EmailForm, WebhookForm
from repweb.alerts.messages import trial_message
from repweb.alerts.models import Alert, Channel, Delivery
from repweb.alerts.selectors import OPEN, standing_alerts
from repweb.dashboards.charts import course_chart
from repweb.dashboards.periods import Period
from repweb.dashboards.scope import entity_scope
from repweb.dashboards.series import time_series
from repweb.mentions.filters import MentionFilter
from repweb.stories.selectors import examples, top_stories
from repweb.ui.redirects import go_back

PAGE_SIZE = 25
STORIES_SHOWN = 5
DAYS_BEFORE, DAYS_AFTER = 21, 7
TABS = {
    "open": OPEN,
    "earlier": Q(is_current=False, acknowledged_at=None),
    "acknowledged": Q(acknowledged_at__isnull=False),
    "all": Q(pk__isnull=False),
}
FORMS = {Channel.EMAIL: EmailForm, Channel.WEBHOOK: WebhookForm}


def _visible(request: Request) -> QuerySet[Alert]:
    return Alert.objects.filter(entity__in=request.user.entities())


@allow(Role.VIEWER)
def alert_list(request: Request) -> HttpResponse:
    entities = request.user.entities()
    chosen = MentionFilter(request.user, {"entity": request.GET.get("entity")}).values.get("entity")
    alerts = standing_alerts().filter(entity__in=entities.filter(pk=chosen) if chosen else entities)
    counts = alerts.aggregate(**{tab: Count("pk", filter=which) for tab, which in TABS.items()})
    tab = request.GET.get("show", "")
    if tab not in TABS:
        tab = "open" if counts["open"] or not counts["all"] else "all"
    shown = alerts.filter(TABS[tab]).select_related("acknowledged_by")
    page = Paginator(shown.order_by("-end", "-negative", "pk"), PAGE_SIZE)
    context = {
        "page": page.get_page(request.GET.get("page")),
        "tab": tab,
        "counts": counts,
        "entities": entities,
        "chosen": chosen,
        "failures": request.user.is_analyst and Delivery.current().errors,
    }
    return render(request, "alerts/list.html", context)


@allow(Role.VIEWER)
def alert_page(request: Request, alert_id: int) -> HttpResponse:
    alert = get_object_or_404(_visible(request), pk=alert_id)
    scope = entity_scope(request.user, alert.entity, alert.dates.parameters)
    newest = scope.coverage.last_day or alert.end
    after = min(DAYS_AFTER, max(0, (newest - alert.end).days))
    around = Period.ending(
        alert.end.fromordinal(alert.end.toordinal() + after), DAYS_BEFORE + alert.dates.days + after
    )
    series = time_series(scope.during(around))
    context = {
        "alert": alert,
        "entity": alert.entity,
        "scope": scope,
        "series": series,
        "course_chart": series.posts and course_chart(series),
        "examples": examples(scope, [alert.story], 1)[alert.story.pk] if alert.story else [],
        "summaries": top_stories(scope, STORIES_SHOWN),
        "authors_link": scope.page_link("dashboards:authors", polarity="negative"),
    }
    return render(request, "alerts/alert.html", context)


@allow(Role.ANALYST)
@require_POST
def acknowledge(request: Request, alert_id: int) -> HttpResponse:
    alert = get_object_or_404(_visible(request), pk=alert_id)
    reopen = "reopen" in request.POST
    alert.acknowledged_at = None if reopen else timezone.now()
    alert.acknowledged_by = None if reopen else request.user
    alert.save(update_fields=["acknowledged_at", "acknowledged_by"])
    return go_back(request, alert.get_absolute_url())


@allow(Role.ADMINISTRATOR)
def delivery_page(request: Request) -> HttpResponse:
    posted = next((each for each in Channel if each == request.POST.get("channel")), None)
    forms = {
        channel: form(request.POST if channel == posted else None, instance=Delivery.current())
        for channel, form in FORMS.items()
    }
    if posted and forms[posted].is_valid():
        delivery = forms[posted].save(commit=False)
        delivery.site_url = request.build_absolute_uri("/").rstrip("/")
        delivery.errors.pop(posted, None)
        delivery.save()
        if "test" in request.POST:
            _try(request, delivery, posted)
        else:
            messages.success(request, "Saved.")
        return redirect("alerts:delivery")
    saved = Delivery.current()
    cards = [
        (channel, form, channel in saved.channels, saved.errors.get(channel))
        for channel, form in forms.items()
    ]
    return render(request, "alerts/delivery.html", {"cards": cards, "fresh_days": FRESH_DAYS})


def _try(request: Request, delivery: Delivery, channel: Channel) -> None:
    from repweb.alerts.sending import NotSent, send  # the HTTP client is slow to import

    if channel not in delivery.channels:
        messages.warning(request, "Saved, but there is no address to send a test to.")
        return
    try:
        send(delivery, channel, trial_message(delivery))
    except NotSent:
        messages.error(request, "Saved, but the test message failed.")
    else:
        messages.success(request, "Saved, and a test message was sent.")

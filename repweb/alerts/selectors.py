from collections.abc import Iterable

from django.db.models import Q, QuerySet

from repweb.alerts.detection import Kind
from repweb.alerts.models import Alert

OPEN = Q(is_current=True, acknowledged_at=None)


def standing_alerts() -> QuerySet[Alert]:
    alerts = Alert.objects.filter(is_withdrawn=False).select_related("story", "entity")
    return alerts.defer("story__sketch", "entity__context")


def worst_first(alerts: Iterable[Alert]) -> list[Alert]:
    """A bad level gathers many posts, but is less urgent than something that has just happened."""
    return sorted(alerts, key=lambda alert: (alert.kind == Kind.LEVEL, -alert.negative, alert.pk))


def open_alerts(entity_ids: Iterable[int]) -> dict[int, list[Alert]]:
    found: dict[int, list[Alert]] = {}
    for alert in worst_first(standing_alerts().filter(OPEN, entity__in=list(entity_ids))):
        found.setdefault(alert.entity_id, []).append(alert)
    return found

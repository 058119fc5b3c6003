from django.urls import include, path

from repweb.ui.views import bad_request, health

APPS_WITH_ROUTES = (
    "accounts",
    "alerts",
    "api",
    "dashboards",
    "entities",
    "exports",
    "imports",
    "jobs",
    "labelling",
    "reports",
    "research",
    "sample",
    "stories",
    "training",
    "wikipedia",
)

urlpatterns = [
    path("health", health, name="health"),
    *(path("", include(f"repweb.{app}.urls")) for app in APPS_WITH_ROUTES),
]
handler400 = bad_request

from django.apps import AppConfig


class AlertsConfig(AppConfig):
    name = "repweb.alerts"

    def ready(self) -> None:
        from repweb.alerts import receivers  # noqa: F401

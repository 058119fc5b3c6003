from django.apps import AppConfig


class TrainingConfig(AppConfig):
    name = "repweb.training"

    def ready(self) -> None:
        from repweb.training import triggers  # noqa: F401

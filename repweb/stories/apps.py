from django.apps import AppConfig


class StoriesConfig(AppConfig):
    name = "repweb.stories"

    def ready(self) -> None:
        from repweb.stories import receivers  # noqa: F401

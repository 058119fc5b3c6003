from typing import Any

from django.apps import AppConfig


class MentionsConfig(AppConfig):
    name = "repweb.mentions"

    def ready(self) -> None:
        from django.dispatch import receiver

        from repweb.jobs.queue import handler_returned
        from repweb.mentions import counts, search, store

        @receiver(handler_returned, weak=False)
        def fold(**_: Any) -> None:
            counts.fold_counts()

        @receiver(store.mentions_classified, weak=False)
        def index(mention_ids: list[int], **_: Any) -> None:
            search.index_words(mention_ids)

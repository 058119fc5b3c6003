from typing import Any

from django.apps import AppConfig


class LabellingConfig(AppConfig):
    name = "repweb.labelling"

    def ready(self) -> None:
        from django.dispatch import receiver

        from repweb.labelling.rules import apply_rules
        from repweb.mentions.store import mentions_classified

        # It runs after the receiver that fills the search index, which rules read.
        @receiver(mentions_classified, weak=False)
        def follow_rules(mention_ids: list[int], **_: Any) -> None:
            apply_rules(mention_ids)

"""Writes alerts as an e-mail or a Slack-style message. Users' text stays text in both."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.urls import reverse

from repweb.alerts.models import Alert, Delivery

ALERTS_LISTED = 10


@dataclass(frozen=True)
class Item:
    heading: str
    lines: list[str]
    link: str


@dataclass(frozen=True)
class Message:
    subject: str
    items: list[Item]


def alert_message(alerts: Sequence[Alert], delivery: Delivery) -> Message:
    """One message for all that a check has raised."""
    items = [
        Item(
            f"{alert.entity.name}: {alert.headline}, {alert.dates}",
            [alert.detail, *([f"Story: {alert.story.title}"] if alert.story else [])],
            _site(delivery) + alert.get_absolute_url(),
        )
        for alert in alerts[:ALERTS_LISTED]
    ]
    if more := len(alerts) - len(items):
        items.append(Item(f"And {more} more", [], _site(delivery) + reverse("alerts:list")))
    others = f" (and {len(alerts) - 1} more)" if len(alerts) > 1 else ""
    return Message(f"{alerts[0].entity.name}: {alerts[0].headline}{others}", items)


def trial_message(delivery: Delivery) -> Message:
    link = _site(delivery) + reverse("alerts:list")
    return Message("Test message", [Item("Test message", ["Alerts will arrive here."], link)])


def email_parts(message: Message) -> tuple[str, str]:
    """The subject, and a body in plain text."""
    paragraphs = (
        "\n".join(map(_one_line, [item.heading, *item.lines, item.link])) for item in message.items
    )
    # A mail program would decode "=?" as the start of an encoded word.
    subject = _one_line(message.subject).replace("=?", "= ?")
    return f"[RepWeb] {subject}", "\n\n".join(paragraphs) + "\n"


def webhook_payload(message: Message) -> dict[str, Any]:
    """Only `text`, which Slack, Mattermost, Rocket.Chat and Google Chat all accept."""
    paragraphs = (
        "\n".join([f"*{_inert(item.heading)}*", *map(_inert, item.lines), f"<{item.link}|Open>"])
        for item in message.items
    )
    return {"text": "\n\n".join(paragraphs), "unfurl_links": False, "unfurl_media": False}


def _site(delivery: Delivery) -> str:
    return settings.PUBLIC_URL or delivery.site_url


def _one_line(text: str) -> str:
    return " ".join("".join(sign if sign.isprintable() else " " for sign in text).split())


# Slack has an escape for three characters only. The rest of its markup, and the mentions and
# links of its imitators, are swapped for look-alikes or broken by a zero-width space.
_INERT = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "*": "∗", "_": "＿", "~": "∼", "`": "ˋ"}
    | {"@": "@\u200b", "]": "]\u200b"}
)


def _inert(text: str) -> str:
    return _one_line(text).translate(_INERT).replace("://", ":\u200b//")

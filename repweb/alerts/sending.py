"""Sends each alert at most once on each channel.

An alert is taken off its channel's list before the attempt, and put back only if the message
certainly did not arrive. A crash in between loses a message rather than repeating it.
"""

import smtplib
import time

import requests
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.db.models import F, Func, Value

from repweb.alerts.checking import is_fresh
from repweb.alerts.messages import Message, alert_message, email_parts, webhook_payload
from repweb.alerts.models import Alert, Channel, Delivery
from repweb.alerts.selectors import standing_alerts, worst_first
from repweb.errors import UserError

TIMEOUT_SECONDS = 10
RETRY_PAUSES = (1, 5)


class NotSent(UserError):
    """Its text never holds the webhook's address or the password, which are secrets."""


class PerhapsSent(NotSent):
    pass


def send_waiting() -> None:
    """Raises if a channel failed. The caller makes sure that only one process is here."""
    delivery = Delivery.current()
    failures = []
    for channel in Channel:
        waiting = list(
            Alert.objects.filter(unsent__contains=[channel]).values_list("pk", flat=True)
        )
        due = standing_alerts().filter(pk__in=waiting, acknowledged_at=None)
        alerts = worst_first(filter(is_fresh, due)) if channel in delivery.channels else []
        ids = [alert.pk for alert in alerts]
        settled = Alert.objects.filter(pk__in=waiting)
        settled.update(unsent=Func(F("unsent"), Value(channel.value), function="array_remove"))
        try:
            if alerts:
                _persist(delivery, channel, alert_message(alerts, delivery))
        except NotSent as error:
            failures.append(f"{channel.label}: {error}")
            if not isinstance(error, PerhapsSent):
                again = Func(F("unsent"), Value(channel.value), function="array_append")
                Alert.objects.filter(pk__in=ids).update(unsent=again)
    if failures:
        raise NotSent(" ".join(failures))


def _persist(delivery: Delivery, channel: Channel, message: Message) -> None:
    for pause in RETRY_PAUSES:
        try:
            return send(delivery, channel, message)
        except PerhapsSent:
            raise
        except NotSent:
            time.sleep(pause)
    return send(delivery, channel, message)


def send(delivery: Delivery, channel: Channel, message: Message) -> None:
    """Records the outcome, for the pages to show."""
    delivery.errors.pop(channel, None)
    try:
        (_post if channel == Channel.WEBHOOK else _mail)(delivery, message)
    except NotSent as error:
        delivery.errors[channel] = str(error)
        raise
    finally:
        Delivery.objects.update(errors=delivery.errors)


def _post(delivery: Delivery, message: Message) -> None:
    try:
        with requests.post(
            delivery.webhook_url,
            json=webhook_payload(message),
            timeout=TIMEOUT_SECONDS,
            allow_redirects=False,
            stream=True,  # the answer's body is never read
        ) as response:
            status = response.status_code
    except requests.ReadTimeout:
        raise PerhapsSent(f"The server did not answer in {TIMEOUT_SECONDS} seconds.") from None
    except requests.exceptions.SSLError:
        raise NotSent("No secure connection could be made. Check the certificate.") from None
    except requests.RequestException, ValueError:
        raise NotSent("The server could not be reached. Check the address.") from None
    if 300 <= status < 400:
        raise NotSent(
            f"The server redirects ({status}), which is never followed. Give the final address."
        )
    if not 200 <= status < 300:
        raise NotSent(f"The server refused the message with status {status}.")


def _mail(delivery: Delivery, message: Message) -> None:
    # MAILERS is fixed at start-up, but an administrator can change these at any time.
    server = EmailBackend(
        alias="alerts",  # makes the backend use only what it is given
        host=delivery.smtp_host,
        port=delivery.smtp_port,
        username=delivery.smtp_user,
        password=delivery.smtp_password,
        use_tls=delivery.smtp_security == Delivery.Security.STARTTLS,
        use_ssl=delivery.smtp_security == Delivery.Security.TLS,
        timeout=TIMEOUT_SECONDS,
    )
    mail = EmailMessage(*email_parts(message), delivery.sender, delivery.recipients)
    mail.extra_headers["Auto-Submitted"] = "auto-generated"
    sent = 0
    try:
        with server:
            sent = server.send_messages([mail])
    except smtplib.SMTPAuthenticationError:
        raise NotSent("The mail server refused the user name or password.") from None
    except (OSError, ValueError) as error:
        if not sent:  # otherwise only the goodbye failed
            raise NotSent(f"The mail server did not take the message: {error}") from None

"""Limits how fast passwords can be guessed."""

from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from repweb.accounts.models import SignInAttempt

WINDOW_MINUTES = 5
TRIES_PER_USERNAME = 10
TRIES_PER_ADDRESS = 50


def admit(request: HttpRequest, username: str) -> bool:
    """Counts the attempt before the password is checked, so parallel guesses count too."""
    attempts = SignInAttempt.objects
    attempts.filter(at__lt=timezone.now() - timedelta(minutes=WINDOW_MINUTES)).delete()
    attempt = attempts.create(username=username.casefold(), address=_address(request))
    if (
        attempts.filter(username=attempt.username).count() > TRIES_PER_USERNAME
        or attempts.filter(address=attempt.address).count() > TRIES_PER_ADDRESS
    ):
        attempt.delete()
        return False
    return True


def forget(username: str) -> None:
    SignInAttempt.objects.filter(username=username.casefold()).delete()


def _address(request: HttpRequest) -> str:
    # Only the last entry is the proxy's own; a client can write the others.
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.PUBLIC_URL else ""
    return forwarded.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", "")

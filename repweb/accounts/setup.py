"""One-time links: for the first administrator, and for setting a password."""

from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from repweb.accounts.models import User


def setup_token() -> str | None:
    """None once there is a user, which is what makes the link work only once."""
    if User.objects.exists():
        return None
    return salted_hmac("repweb.setup", "administrator", algorithm="sha256").hexdigest()[:32]


def setup_path() -> str | None:
    token = setup_token()
    # Written out, since reversing would import every view into the supervisor.
    return token and f"/setup/{token}/"


def password_path(user: User) -> str:
    """Works once, for three days."""
    user_id = urlsafe_base64_encode(str(user.pk).encode())
    return reverse(
        "accounts:set_password", args=[user_id, default_token_generator.make_token(user)]
    )

"""Tokens, under the same roles as the pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from ninja.errors import HttpError
from ninja.security import HttpBearer

from repweb.accounts.models import ApiToken, Role, User


class Token(HttpBearer):
    def __init__(self, least_role: Role) -> None:
        super().__init__()
        self.least_role = least_role

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        user = ApiToken.owner(token)
        if user is None:
            return None
        if user.role < self.least_role:
            raise HttpError(403, f"This needs the role {self.least_role.label.lower()}.")
        request.user = user
        return user


VIEWER, ANALYST, ADMINISTRATOR = map(Token, Role)


def signed_in_or_token(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For the reference, which people read in a browser and code generators fetch."""

    @wraps(view)
    def checked(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if request.user.is_authenticated or VIEWER(request):
            return view(request, **kwargs)
        return redirect_to_login(request.get_full_path())

    return checked

"""Who may open what. A view that does not say is for administrators only."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, resolve_url
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from repweb.accounts.models import Role, User
from repweb.entities.models import Entity

ANYONE = 0
API_NAMESPACE = "api"


class Request(HttpRequest):
    """A request that has passed the access check."""

    user: User
    htmx: HtmxDetails


def allow[View: Callable[..., Any]](role: int) -> Callable[[View], View]:
    """Opens a view to this role and those above it."""

    def mark(view: View) -> View:
        view.least_role = role  # type: ignore[attr-defined]
        return view

    return mark


def least_role(view: Callable[..., Any]) -> int:
    return getattr(view, "least_role", Role.ADMINISTRATOR)


def get_entity(request: Request, entity_id: int) -> Entity:
    """An entity that was not granted looks the same as one that does not exist."""
    return get_object_or_404(request.user.entities(), pk=entity_id)


class AccessMiddleware(MiddlewareMixin):
    def process_view(
        self, request: Request, view: Callable[..., Any], *_: object
    ) -> HttpResponse | None:
        if "%00" in request.get_full_path():
            raise BadRequest("PostgreSQL cannot hold a NUL character.")
        needed = least_role(view)
        match = request.resolver_match
        if needed == ANYONE or (match and match.namespace == API_NAMESPACE):
            return None  # the API checks its own tokens
        if not request.user.is_authenticated:
            if request.htmx:
                return HttpResponseClientRedirect(resolve_url("accounts:sign_in"))
            return redirect_to_login(request.get_full_path())
        if request.user.role < needed:
            raise PermissionDenied
        return None

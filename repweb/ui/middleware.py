from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

# Plotly writes inline styles. No inline script is allowed, and no other host.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
Responder = Callable[[HttpRequest], HttpResponse]


def content_security_policy(get_response: Responder) -> Responder:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return respond

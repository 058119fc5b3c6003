from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.urls import path
from ninja import NinjaAPI, Swagger

from repweb.accounts.access import API_NAMESPACE
from repweb.api import entities, mentions, work
from repweb.api.access import ADMINISTRATOR, signed_in_or_token
from repweb.errors import UserError

api = NinjaAPI(
    title="RepWeb API",
    version="1",
    description="Make a token on your account page, and send it as `Authorization: Bearer TOKEN`.",
    urls_namespace=API_NAMESPACE,
    auth=ADMINISTRATOR,  # for any route that names no role
    docs=Swagger(settings={"validatorUrl": None}),
    docs_decorator=signed_in_or_token,
)
for module in (entities, work, mentions):
    api.add_router("", module.router)


def refuse(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=400)


api.add_exception_handler(UserError, refuse)
api.add_exception_handler(BadRequest, refuse)

urlpatterns = [path("api/", api.urls)]

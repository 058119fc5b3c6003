from django.http import HttpResponse
from django.shortcuts import render

from repweb.accounts.access import Request, allow, get_entity
from repweb.accounts.models import Role


@allow(Role.VIEWER)
def overview(request: Request) -> HttpResponse:
    return render(request, "base.html")


@allow(Role.VIEWER)
def entity_dashboard(request: Request, entity_id: int) -> HttpResponse:
    return render(request, "entities/base.html", {"entity": get_entity(request, entity_id)})

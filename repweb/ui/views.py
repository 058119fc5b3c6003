from django.core.exceptions import BadRequest
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from repweb.accounts.access import ANYONE, allow
from repweb.jobs.queue import worker_alive


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    reason = str(exception) if isinstance(exception, BadRequest) else ""
    return render(request, "400.html", {"reason": reason}, status=400)


@allow(ANYONE)
def health(request: HttpRequest) -> HttpResponse:
    try:
        worker = worker_alive()
    except Error:
        return JsonResponse({"database": False, "worker": False}, status=503)
    return JsonResponse({"database": True, "worker": worker})

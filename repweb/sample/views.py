from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from repweb.accounts.access import Request, allow
from repweb.accounts.models import Role
from repweb.errors import UserError
from repweb.jobs.models import Job
from repweb.sample.loading import load_sample, remove_sample


@allow(Role.ANALYST)
@require_POST
def load(request: Request) -> HttpResponse:
    try:
        return redirect("sample:progress", load_sample(request.user).pk)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("/")


@allow(Role.ANALYST)
@require_POST
def remove(request: Request) -> HttpResponse:
    return redirect("sample:progress", remove_sample(request.user).pk)


@allow(Role.ANALYST)
def progress(request: Request, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id)
    if job.state == Job.State.DONE:
        return redirect("/")
    return render(request, "sample/progress.html", {"job": job})

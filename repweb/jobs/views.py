from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from repweb.accounts.access import Request, allow
from repweb.accounts.models import Role
from repweb.jobs import queue
from repweb.jobs.models import Job

LISTED_JOBS = 100


@allow(Role.ANALYST)
def job_list(request: Request) -> HttpResponse:
    jobs = list(
        Job.objects.filter(parent=None).select_related("created_by").order_by("-pk")[:LISTED_JOBS]
    )
    context = {
        "jobs": jobs,
        "busy": any(job.is_open for job in jobs),
        "worker_alive": queue.worker_alive(),
    }
    return render(request, "jobs/list.html", context)


@allow(Role.ANALYST)
def progress(request: Request, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id)
    if not job.is_open:
        return HttpResponseClientRefresh()
    return render(request, "jobs/progress.html", {"job": job, "worker_alive": queue.worker_alive()})


@allow(Role.ANALYST)
@require_POST
def cancel(request: Request, job_id: int) -> HttpResponse:
    queue.cancel(get_object_or_404(Job, pk=job_id, parent=None))
    return redirect("jobs:list")


@allow(Role.ANALYST)
@require_POST
def retry(request: Request, job_id: int) -> HttpResponse:
    queue.retry(get_object_or_404(Job, pk=job_id, parent=None))
    return redirect("jobs:list")

"""The Research pages: what the methods are, and how they compare on the analyst's labels."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from classifier.evaluation.tables import tables
from classifier.papers.dominance import FOREST_PER_DIMENSION, PER_DIMENSION, SMOOTHING
from classifier.papers.link_graph import MAX_SENSES
from classifier.papers.ranking import MIN_LIFT
from repweb.accounts.access import Request, allow
from repweb.accounts.models import Role
from repweb.jobs.models import Job
from repweb.jobs.queue import enqueue
from repweb.research.jobs import COMPARE, FEWEST_LABELS, FOLDS, MOST_LABELS


@allow(Role.ANALYST)
def index(request: Request) -> HttpResponse:
    settings = {
        "per_dimension": PER_DIMENSION,
        "forest_per_dimension": FOREST_PER_DIMENSION,
        "smoothing": SMOOTHING,
        "max_senses": MAX_SENSES,
        "min_lift": MIN_LIFT,
    }
    return render(request, "research/index.html", settings)


@allow(Role.ANALYST)
def compare(request: Request) -> HttpResponse:
    if request.method == "POST":
        enqueue(COMPARE, title="Compare the methods", user=request.user, serial=COMPARE)
        return redirect("research:compare")
    jobs = Job.objects.filter(kind=COMPARE, parent=None).order_by("-pk")
    finished = jobs.filter(state=Job.State.DONE).first()
    context = {
        "job": jobs.first(),
        "finished": finished,
        "tables": tables(finished.result["results"]) if finished and finished.result else [],
        "folds": FOLDS,
        "fewest_labels": FEWEST_LABELS,
        "most_labels": MOST_LABELS,
    }
    return render(request, "research/compare.html", context)

"""Each removal first shows what it would take."""

from collections.abc import Callable
from functools import partial

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from repweb.accounts.access import Request, allow, get_entity
from repweb.accounts.models import Role, User
from repweb.imports import erasing
from repweb.jobs.models import Job
from repweb.mentions.models import Batch, Mention


def _confirm(
    request: Request,
    mentions: QuerySet[Mention],
    start: Callable[[User], Job],
    **context: object,
) -> HttpResponse:
    if request.method == "POST":
        return redirect("imports:erasure", start(request.user).pk)
    return render(request, "imports/confirm.html", {"loss": erasing.loss(mentions), **context})


@allow(Role.ANALYST)
def delete_batch(request: Request, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=batch_id)
    verb = "Cancel and delete" if batch.job and batch.job.is_open else "Delete"
    return _confirm(
        request,
        erasing.only_in_batch(batch_id),
        partial(erasing.delete_batch, batch),
        heading=f"{verb} {batch.name}",
        action=f"{verb} this batch",
        detail="A mention that another batch also holds stays, with all of its labels. "
        "An entity that it made in the last hour goes too, if left empty and undescribed.",
        back=reverse("imports:batch", args=[batch_id]),
    )


@allow(Role.ANALYST)
def erase_entity(request: Request, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id)
    return _confirm(
        request,
        entity.mentions.all(),
        partial(erasing.erase_entity, entity),
        heading=f"Erase {entity.name}",
        action="Erase this entity",
        detail="Its settings, stories, alerts and reports go too. "
        "A tweet that also mentions another entity stays for that entity.",
        back=entity.get_absolute_url(),
    )


@allow(Role.ANALYST)
def erase_tweet(request: Request, mention_id: int) -> HttpResponse:
    mention = get_object_or_404(Mention, pk=mention_id)
    return _confirm(
        request,
        mention.tweet.mentions.all(),
        partial(erasing.erase_tweet, mention.tweet),
        heading="Erase a tweet",
        action="Erase this tweet",
        detail="It is erased for every entity that it mentions. Retweets of it stay.",
        tweet=mention.tweet,
        back=mention.get_absolute_url(),
    )


@allow(Role.ANALYST)
def erase_author(request: Request) -> HttpResponse:
    author = request.GET.get("author", "").strip().removeprefix("@")[:200]
    if not author:
        return redirect("imports:upload")
    return _confirm(
        request,
        erasing.mentions_by(author),
        partial(erasing.erase_author, author),
        heading=f"Erase @{author}",
        action="Erase this author",
        detail="This covers every entity, and other people's retweets of this author.",
        back=reverse("imports:upload"),
    )


@allow(Role.ANALYST)
def erasure(request: Request, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id, kind=erasing.ERASE_JOB)
    return render(request, "imports/erasure.html", {"job": job})

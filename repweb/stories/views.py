from collections.abc import Callable

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from repweb.accounts.access import Request, allow, get_entity
from repweb.accounts.models import Role
from repweb.dashboards.charts import course_chart
from repweb.dashboards.scope import ANY, NO_DATES, Scope, address, entity_scope
from repweb.dashboards.scores import grouped, score
from repweb.dashboards.series import time_series
from repweb.errors import UserError
from repweb.jobs.models import Job
from repweb.stories import muting
from repweb.stories.models import Story
from repweb.stories.selectors import ORDERS, examples, rank_stories, summaries, top_stories
from repweb.stories.updates import update_for
from repweb.ui.redirects import go_back

PAGE_SIZE = 20
TOP_SHOWN = 5
EXAMPLES_SHOWN = 6
MUTED_AT_ONCE = 100


class MuteForm(forms.Form):
    muted = forms.TypedChoiceField(choices=[("1", "1"), ("0", "0")], coerce="1".__eq__)
    author = forms.CharField(max_length=200, required=False)
    story = forms.ModelMultipleChoiceField(Story.objects.defer("sketch"), required=False)


class NameForm(forms.Form):
    name = forms.CharField(max_length=120, required=False)


def _scope(request: Request, entity_id: int) -> Scope:
    return entity_scope(request.user, get_entity(request, entity_id), request.GET.dict())


def _story(request: Request, story_id: int) -> Story:
    stories = Story.objects.filter(entity__in=request.user.entities()).select_related("entity")
    return get_object_or_404(stories, pk=story_id)


@allow(Role.VIEWER)
def entity_stories(request: Request, entity_id: int) -> HttpResponse:
    scope = _scope(request, entity_id)
    order = request.GET.get("order") or "threat"
    if order not in ORDERS:
        raise BadRequest(f"order: Use one of {', '.join(ORDERS)}.")
    tallies = rank_stories(scope, order)
    page = Paginator(tallies, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "entity": scope.entity,
        "scope": scope,
        "page": page,
        "summaries": summaries(scope, list(page)),
        "order": order,
        "orders": {name: scope.page_link("stories:entity", order=name) for name in ORDERS},
        "all_dates_link": scope.page_link("stories:entity", **NO_DATES | {"dates": "all"}),
        "posts": scope.filter.total(),
        "posts_in_stories": sum(tally.posts for tally in tallies),
        "mutes": scope.entity.stories.filter(is_kept=True, muted=True).count()
        + scope.entity.muted_authors.count(),
        "update": update_for(scope.entity),
    }
    return render(request, "stories/list.html", context)


@allow(Role.VIEWER)
def top(request: Request, entity_id: int) -> HttpResponse:
    scope = _scope(request, entity_id)
    context = {
        "summaries": top_stories(scope, TOP_SHOWN),
        "all_link": scope.page_link("stories:entity"),
        "update": update_for(scope.entity),
    }
    return render(request, "stories/top.html", context)


@allow(Role.VIEWER)
def story_page(request: Request, story_id: int) -> HttpResponse:
    story = _story(request, story_id)
    defaults = {"muted": ANY} if story.muted else {}
    if not NO_DATES.keys() & request.GET.keys():
        defaults["dates"] = "all"
    parameters = request.GET.dict() | defaults | {"story": story.pk}
    scope = entity_scope(request.user, story.entity, parameters)
    summary = next(iter(summaries(scope, rank_stories(scope, fewest=1))), None)
    # With all dates, the entity's whole history would squeeze the story into one bar.
    drawn = scope.during(summary.dates) if scope.all_dates and summary and summary.dates else scope
    series = time_series(drawn)
    whole = scope.filter.where(start=None, end=None)
    context = {
        "entity": story.entity,
        "story": story,
        "scope": scope,
        "summary": summary,
        "series": series,
        "course_chart": series.posts and course_chart(series),
        "examples": examples(scope, [story], EXAMPLES_SHOWN)[story.pk],
        "other_dates": 0
        if scope.all_dates
        else whole.total() - (summary.score.posts if summary else 0),
        "authors_link": scope.page_link("dashboards:authors"),
        "back_link": scope.page_link("stories:entity", story=None, muted=None),
        "label_link": address(
            reverse("labelling:entity_tweets", args=[story.entity_id]),
            {"story": story.pk, "label": "all"},
        ),
    }
    return render(request, "stories/story.html", context)


@allow(Role.VIEWER)
def muted(request: Request, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id)
    scope = entity_scope(request.user, entity, {"dates": "all", "muted": "only"})
    stories = list(entity.stories.filter(is_kept=True, muted=True).defer("sketch").order_by("pk"))
    authors = list(entity.muted_authors.values_list("author", flat=True))

    def scores(field: str, values: list[object]) -> list[object]:
        mentions = scope.filter.mentions().filter(**{f"{field}__in": values})
        cells = grouped(mentions.values(field, "polarity").annotate(posts=Count("*")), field)
        return [score(cells[value]) for value in values]

    context = {
        "entity": entity,
        "stories": [
            (story, each, scope.link(story=story.pk))
            for story, each in zip(
                stories, scores("story_id", [s.pk for s in stories]), strict=True
            )
        ],
        "authors": [
            (author, each, scope.link(author=author))
            for author, each in zip(authors, scores("voice", [*authors]), strict=True)
        ],
        "with_muted": score(scope.filter.where(muted=None).counts("polarity")),
        "without_muted": score(scope.filter.where(muted="exclude").counts("polarity")),
        "jobs": Job.objects.filter(
            kind=muting.MUTE_JOB, state__in=Job.OPEN, arguments__entity_id=entity.pk
        ),
    }
    return render(request, "stories/muted.html", context)


@allow(Role.ANALYST)
@require_POST
def rename(request: Request, story_id: int) -> HttpResponse:
    story, form = _story(request, story_id), NameForm(request.POST)
    if form.is_valid():
        name = " ".join(form.cleaned_data["name"].split())
        try:
            # The suggestion is a post's words, and must go if that post is erased.
            muting.change_story(story, name="" if name == story.suggested_name else name)
        except UserError as error:
            messages.error(request, str(error))
    else:
        messages.error(request, f"The name was not changed. {form.errors['name'][0]}")
    return go_back(request, story.get_absolute_url())


@allow(Role.ANALYST)
@require_POST
def mute_story(request: Request, story_id: int) -> HttpResponse:
    story = _story(request, story_id)

    def act(form: MuteForm, muted: bool) -> tuple[str, list[Job | None]]:
        return "The story is", [muting.mute_story(story, muted, request.user)]

    return _mute(request, story.entity_id, act)


@allow(Role.ANALYST)
@require_POST
def mute_stories(request: Request, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id)

    def act(form: MuteForm, muted: bool) -> tuple[str, list[Job | None]]:
        stories = form.cleaned_data["story"].filter(entity=entity)[:MUTED_AT_ONCE]
        if not stories:
            raise UserError("Tick the stories first.")
        subject = "The story is" if len(stories) == 1 else f"{len(stories)} stories are"
        return subject, [muting.mute_story(story, muted, request.user) for story in stories]

    return _mute(request, entity_id, act)


@allow(Role.ANALYST)
@require_POST
def mute_author(request: Request, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id)

    def act(form: MuteForm, muted: bool) -> tuple[str, list[Job | None]]:
        author = form.cleaned_data["author"]
        return f"@{author.lstrip('@')} is", [
            muting.mute_author(entity, author, muted, request.user)
        ]

    return _mute(request, entity_id, act)


def _mute(
    request: Request, entity_id: int, act: Callable[[MuteForm, bool], tuple[str, list[Job | None]]]
) -> HttpResponse:
    form, mutes_page = MuteForm(request.POST), reverse("stories:muted", args=[entity_id])
    try:
        if not form.is_valid():
            raise UserError(f"Nothing was changed. {next(iter(form.errors.values()))[0]}")
        subject, jobs = act(form, form.cleaned_data["muted"])
    except UserError as error:
        messages.error(request, str(error))
        return go_back(request, mutes_page)
    if form.cleaned_data["muted"]:
        messages.success(request, f"{subject} muted, future posts included. See Stories to unmute.")
    else:
        messages.success(request, f"{subject} no longer muted.")
    return redirect(mutes_page) if any(jobs) else go_back(request, mutes_page)

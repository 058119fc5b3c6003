"""An entity's dominant categories: the page, the dashboard's panel, and what they lead to."""

from functools import cached_property
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header, urlencode
from django.utils.text import Truncator, slugify
from django.views.decorators.http import require_POST

from classifier.papers.ranking import Order, RankedCategory
from classifier.tasks import DIMENSIONS
from repweb.accounts.access import Request, allow, get_entity
from repweb.accounts.models import Role
from repweb.mentions.codes import class_slug
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Mention
from repweb.research.category_graph import CategoryGraph, category_graph, figure, gexf
from repweb.research.choices import category_choices, choose_category
from repweb.research.highlighting import marking
from repweb.research.samples import (
    EVERYTHING,
    LABELS,
    WORTH_READING,
    category_sample,
)
from repweb.ui.colours import COLOURS
from repweb.wikipedia.index import current_wikipedia

TABLE_ROWS, GRAPH_NODES, GEXF_NODES, PANEL_BARS, TWEETS_A_PAGE = 60, 24, 150, 10, 50


class ViewForm(forms.Form):
    scope = forms.ChoiceField(choices=[("domain", "domain")], required=False)
    basis = forms.ChoiceField(
        choices=[(name, name) for name in (LABELS, EVERYTHING)], required=False
    )
    order = forms.ChoiceField(
        choices=[(order.value, order.value) for order in Order], required=False
    )


class ChoiceForm(forms.Form):
    category = forms.CharField(max_length=300)
    choice = forms.ChoiceField(choices=[(name, name) for name in ("pin", "ban", "clear")])


class CategoryView:
    """What a request asks to see: the mention filter, plus a scope, a basis and an order."""

    def __init__(self, request: Request, entity_id: int) -> None:
        self.entity = entity = get_entity(request, entity_id)
        form = ViewForm(request.GET)
        if not form.is_valid():
            raise BadRequest(f"Unknown {' and '.join(form.errors)}.")
        self.options = form.cleaned_data
        self.order = Order(self.options["order"] or Order.TELLING)
        self.asked = MentionFilter(request.user, request.GET).where(entity=None)
        self.is_filtered = bool(self.asked.parameters.keys() - {"dimension"})
        peers = request.user.entities().filter(domain=entity.domain, is_sample=entity.is_sample)
        self.peers = list(peers) if entity.domain else [entity]
        self.entities = self.peers if self.options["scope"] else [entity]
        self.selection = self.asked if self.is_filtered else self.asked.where(**WORTH_READING)
        self.wikipedia = current_wikipedia()
        self.wiki = self.wikipedia.for_language("")
        self.choices = category_choices(entity.is_sample)
        self.sample = category_sample(
            self.selection, self.entities, self.wikipedia, self.options["basis"]
        )

    @cached_property
    def dimension(self) -> str:
        """The one asked for, else the largest in which anything stands out."""
        if self.asked_dimension:
            return self.asked_dimension
        sizes = self.sample.sizes()
        by_size = sorted(sizes, key=sizes.__getitem__, reverse=True)
        return next((name for name in by_size if self.leading(name, 1)), by_size[0])

    @property
    def asked_dimension(self) -> str:
        code = self.asked.values.get("dimension", -1)
        return DIMENSIONS[code] if code in range(len(DIMENSIONS)) else ""

    def ranked(self, dimension: str, limit: int) -> list[RankedCategory]:
        return self.sample.ranking.ranked(dimension, self.choices, self.order, limit)

    def leading(self, dimension: str, limit: int) -> list[RankedCategory]:
        return [each for each in self.ranked(dimension, TABLE_ROWS) if not each.set_aside][:limit]

    def graph(self, categories: list[RankedCategory]) -> CategoryGraph | None:
        categories = [each for each in categories if each.title not in self.choices.banned]
        if not categories or self.wiki is None:
            return None
        return category_graph(
            self.sample.ranking, categories, self.dimension, self.order, self.wiki
        )

    def url(self, view: str, **changes: Any) -> str:
        parameters = self.asked.parameters | self.options | changes
        query = urlencode({name: value for name, value in parameters.items() if value})
        return f"{reverse(f'research:{view}', args=[self.entity.pk])}?{query}"

    def tweets_url(self, title: str, dimension: str) -> str:
        return self.url("category_tweets", dimension=class_slug(dimension), category=title)

    def context(self, **more: Any) -> dict[str, Any]:
        return {"entity": self.entity, "view": self, "sample": self.sample, **more}


@allow(Role.VIEWER)
def entity_categories(request: Request, entity_id: int) -> HttpResponse:
    view = CategoryView(request, entity_id)
    dimension = view.dimension

    def here(name: str = "entity_categories", **changes: Any) -> str:
        return view.url(name, **{"dimension": class_slug(dimension), **changes})

    categories = view.ranked(dimension, TABLE_ROWS)
    rows = [(each, view.tweets_url(each.title, dimension)) for each in categories]
    sinks = view.order == Order.TELLING
    leading = [row for row in rows if not (sinks and row[0].set_aside)]
    # Categories that repeat a leading one come next, and are what gives the graph its clusters.
    drawn = [each for each in categories if not (sinks and each.is_noise)]
    graph = view.graph(drawn[:GRAPH_NODES])
    context = view.context(
        dimensions=[
            (name, size, here(dimension=class_slug(name)))
            for name, size in view.sample.sizes().items()
        ],
        leading=leading,
        choices=[(title, "Pinned") for title in sorted(view.choices.pinned)]
        + [(title, "Banned") for title in sorted(view.choices.banned)],
        set_aside=rows[len(leading) :],
        figure=graph and figure(graph, lambda title: view.tweets_url(title, dimension)),
        graph_height=graph and 110 + 64 * ((len(graph.categories) + 3) // 4),
        urls={
            "entity": here(scope=""),
            "domain": here(scope="domain"),
            "labels": here(basis=LABELS),
            "all": here(basis=EVERYTHING),
            "gexf": here("category_gexf"),
            "choose": here("choose_category"),
            **{order.value: here(order=order) for order in Order},
        },
    )
    return render(request, "research/categories.html", context)


@allow(Role.VIEWER)
def category_panel(request: Request, entity_id: int) -> HttpResponse:
    view = CategoryView(request, entity_id)
    dimensions = [view.asked_dimension] if view.asked_dimension else DIMENSIONS
    each_at_most = PANEL_BARS if view.asked_dimension else 3
    found = [(name, each) for name in dimensions for each in view.leading(name, each_at_most)]
    found.sort(key=lambda pair: (not pair[1].pinned, -pair[1].strength))
    bars = sorted(found[:PANEL_BARS], key=lambda pair: -pair[1].tweets)
    context = view.context(
        figure=bars and _bar_figure(view, bars),
        height=70 + 26 * len(bars),
        page_url=view.url("entity_categories"),
    )
    return render(request, "research/category_panel.html", context)


@allow(Role.VIEWER)
def category_tweets(request: Request, entity_id: int) -> HttpResponse:
    view = CategoryView(request, entity_id)
    title = request.GET.get("category", "")
    ids = view.sample.mention_ids(title, view.dimension)
    mentions = Mention.objects.filter(pk__in=ids).select_related("tweet", "entity")
    page = Paginator(mentions.order_by(*Mention.NEWEST_FIRST), TWEETS_A_PAGE).get_page(
        request.GET.get("page")
    )
    phrases = view.sample.ranking.phrases_of(title, view.dimension)
    tweets = [
        (mention, marking(mention.tweet.text, set(phrases), wiki))
        for mention in page
        if (wiki := view.wikipedia.for_language(mention.language))
    ]
    slug = class_slug(view.dimension)
    search = " or ".join(f'"{phrase}"' for phrase in phrases)
    context = view.context(
        title=title,
        page=page,
        tweets=tweets,
        here=view.tweets_url(title, view.dimension),
        back=view.url("entity_categories", dimension=slug),
        search_query=view.selection.query_string(dimension=slug, q=search[:500]),
    )
    return render(request, "research/category_tweets.html", context)


@allow(Role.VIEWER)
def category_gexf(request: Request, entity_id: int) -> HttpResponse:
    view = CategoryView(request, entity_id)
    graph = view.graph(view.ranked(view.dimension, GEXF_NODES))
    if graph is None:
        raise Http404("This dimension has no categories.")
    subject = view.entity.domain if view.options["scope"] else view.entity.name
    name = f"{slugify(f'{subject} {view.dimension}')}.gexf"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(gexf(graph), content_type="application/gexf+xml", headers=headers)


@allow(Role.ANALYST)
@require_POST
def choose(request: Request, entity_id: int) -> HttpResponse:
    entity = get_entity(request, entity_id)
    form = ChoiceForm(request.POST)
    if not form.is_valid():
        raise BadRequest("Name a category, and pin, ban or clear it.")
    title, choice = form.cleaned_data["category"], form.cleaned_data["choice"]
    pinned, done = {
        "pin": (True, "is pinned. The next training will use it."),
        "ban": (False, "is banned. The next training will leave it out."),
        "clear": (None, "is ranked like any other category again."),
    }[choice]
    choose_category(request.user, title, pinned, entity.is_sample)
    messages.success(request, f"“{title}” {done}")
    page = reverse("research:entity_categories", args=[entity.pk])
    return redirect(f"{page}?{request.GET.urlencode()}")


def _bar_figure(view: CategoryView, bars: list[tuple[str, RankedCategory]]) -> dict[str, Any]:
    traces = []
    for dimension in DIMENSIONS:
        own = {place: each for place, (name, each) in enumerate(bars) if name == dimension}
        if own:
            traces.append(
                {
                    "type": "bar",
                    "orientation": "h",
                    "width": 0.65,
                    "name": dimension,
                    "y": list(own),
                    "x": [each.tweets for each in own.values()],
                    "marker": {"color": COLOURS[dimension]},
                    "customdata": [[each.title, ", ".join(each.phrases)] for each in own.values()],
                    "hovertemplate": "<b>%{customdata[0]}</b><br>%{x} tweets: %{customdata[1]}"
                    "<extra></extra>",
                    "links": [view.tweets_url(each.title, dimension) for each in own.values()],
                }
            )
    # By place and not by title, since one category can lead in two dimensions.
    yaxis = {
        "tickvals": list(range(len(bars))),
        "ticktext": [Truncator(each.title).chars(30) for _, each in bars],
        "autorange": "reversed",
        "showgrid": False,
        "zeroline": False,
    }
    layout = {"yaxis": yaxis, "barmode": "overlay", "showlegend": True}
    return {"data": traces, "layout": layout}

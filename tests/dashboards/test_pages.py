import csv
import html
import io
import json
import re
from collections import Counter
from datetime import datetime
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.urls import resolve, reverse

from classifier.tasks import CLASSES, Task
from repweb.alerts.models import Alert
from repweb.jobs.models import Job
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Batch
from tests.dashboards.posts import daily, day, moment, store, varied
from tests.support.factories import make_entity, make_mention

PAGES = ("entity", "compare", "terms", "authors", "repeated", "accuracy")
FILTERS = [
    {},
    {"dates": "all"},
    {"language": "es", "retweets": "exclude", "days": 10},
    {"voice": "any", "muted": "any", "polarity": "negative", "days": 400},
    {"dimension": "governance", "q": "fees or savings", "dates": "all"},
    {"start": day(3), "end": day(4)},
]


@pytest.fixture
def bank(db):
    bank = make_entity(handles=["tidewater"], time_zone="America/New_York")
    store(bank, varied())
    store(make_entity("Harbour Bank"), varied(seed=2))
    return bank


@pytest.fixture
def client(analyst, client_for):
    return client_for(analyst)


def page(client, view, entity, parameters=None):
    response = client.get(reverse(f"dashboards:{view}", args=[entity.pk]), parameters)
    assert response.status_code == 200
    return response.text


def traces(text):
    figures = re.findall(r'<script type="application/json">(.*?)</script>', text)
    return [trace for figure in figures for trace in json.loads(figure)["data"]]


def filter_of(link):
    parts = urlsplit(html.unescape(link))
    match = resolve(parts.path)
    assert match.view_name == "labelling:entity_tweets"
    return dict(parse_qsl(parts.query), entity=match.kwargs["entity_id"])


def exported(client, parameters):
    response = client.get(reverse("exports:download"), {**parameters, "format": "csv"})
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def net(rows):
    counts = Counter(row["polarity"] for row in rows)
    return (counts["positive"] - counts["negative"]) / len(rows)


@pytest.mark.parametrize("parameters", FILTERS)
def test_every_chart_has_the_numbers_of_the_pages_export(client, bank, parameters):
    text = page(client, "entity", bank, parameters)
    query = re.search(rf'href="{reverse("exports:download")}\?(.*?)&amp;format=csv', text)[1]
    rows = exported(client, dict(parse_qsl(html.unescape(query))))
    assert rows
    assert f'data-figure="posts">{len(rows)}<' in text

    def within(link):
        """The exported rows of a bar's time, found without the filter."""
        asked = filter_of(link)
        dated = [(datetime.fromisoformat(r["created_at"]), r) for r in rows if r["created_at"]]
        if "since" in asked:
            since, until = (datetime.fromisoformat(asked[end]) for end in ("since", "until"))
            return [row for at, row in dated if since <= at < until]
        days = [(str(at.astimezone(bank.zone).date()), row) for at, row in dated]
        return [row for local, row in days if asked["start"] <= local <= asked["end"]]

    drawn = Counter()
    for trace in traces(text):
        name = trace.get("name")
        if trace.get("orientation") == "h":
            counts = Counter(row["dimension"] for row in rows if name in (None, row["polarity"]))
            assert trace["x"] == [counts[each] for each in CLASSES[Task.DIMENSION]]
            continue
        for value, link in zip(trace["y"], trace["links"], strict=True):
            if trace["type"] == "scatter":
                assert value is None or value == pytest.approx(net(within(link)))
            else:
                assert value == sum(name in (r["dimension"], r["polarity"]) for r in within(link))
                drawn[name in CLASSES[Task.POLARITY]] += value
    assert drawn[True] == drawn[False] == sum(bool(row["created_at"]) for row in rows)


def test_the_comparison_has_the_numbers_of_the_export(client, bank):
    heat_map, voices = traces(page(client, "compare", bank))
    assert [len(exported(client, filter_of(link))) for link in voices["links"]] == voices["x"]
    cells = [
        (text, link)
        for row in zip(heat_map["text"], heat_map["links"], strict=True)
        for text, link in zip(*row, strict=True)
        if text
    ]
    assert len(cells) == 10
    for text, link in cells:
        written = float(text.rstrip("*").replace("−", "-"))
        assert written == round(net(exported(client, filter_of(link))), 2)


@pytest.mark.parametrize("parameters", FILTERS)
def test_every_count_and_bar_links_to_that_many_tweets(client, bank, parameters):
    text = "".join(page(client, view, bank, parameters) for view in PAGES[:-1])
    text += client.get("/").text
    counted = re.findall(
        r'href="([^"]*/tweets/\?[^"]*)"[^>]*>(?:<strong>)?(\d+)(?:<| (?!of))', text
    )
    assert len(counted) > 20
    for trace in traces(text):
        if trace["type"] == "bar":
            sizes = trace["x" if trace.get("orientation") == "h" else "y"]
            counted += zip(trace["links"], sizes, strict=True)
    for link, count in set(counted):
        listed = MentionFilter(None, filter_of(link)).mentions().count() if link else 0
        assert listed == int(count), link


def test_the_overview_puts_the_worst_first(client, entity):
    store(entity, daily(range(14), 10, polarity="positive"))
    store(make_entity("Unlucky Bank"), daily(range(14), 9, polarity="negative") + daily([1], 20))
    store(make_entity("Tiny Bank"), daily([0], 1, polarity="negative"))
    make_entity("Absent Bank")
    names = re.findall(r'class="entity-name"[^>]*>(\w+)', client.get("/").text)
    assert names == ["Unlucky", "Tiny", "Tidewater", "Absent"]


def test_a_gap_is_drawn_as_a_gap_and_old_data_is_called_stale(client, entity):
    store(entity, daily([*range(5), *range(15, 20)], 20))
    text = page(client, "entity", entity, {"days": 20})
    line = next(trace for trace in traces(text) if trace["type"] == "scatter")
    assert line["y"] == [0] * 5 + [None] * 10 + [0] * 5
    assert "No data" in text
    assert "Stale: the data ends on 20 Mar 2012" in text
    assert "Changes are withheld" in text


@pytest.mark.parametrize(
    ("posts", "said"),
    [
        ([], "No posts about Tidewater Bank yet"),
        ([{"created_at": None}] * 3, "These posts have no dates"),
        ([{"created_at": moment(0, hour)} for hour in (9, 15)], "By hour, UTC time"),
        ([{"relevance": "unrelated"}], "No posts to show"),
    ],
)
def test_a_first_upload_of_any_shape_makes_sense(client, entity, posts, said):
    store(entity, posts)
    store(make_entity("Harbour Bank"), posts)
    assert said in page(client, "entity", entity)
    for view in PAGES:
        page(client, view, entity, {"weight": "reach"})
    assert entity.name in client.get("/").text


def test_unclassified_posts_are_said_to_be_so(client, entity):
    make_mention(entity)
    make_mention(entity, relevance=None)
    assert "1 post is not classified yet" in page(client, "entity", entity)


@pytest.mark.parametrize("weight", ["posts", "reach"])
def test_the_headline_is_given_with_and_without_muted_posts(client, entity, weight):
    noise = {"muted": True, "polarity": "positive", "followers": 10}
    store(entity, [{"polarity": "negative", "followers": 10}, noise, noise, noise])
    text = page(client, "entity", entity, {"weight": weight})
    figures = dict(re.findall(r'data-figure="([\w-]+)"><span[^>]*>([^<]*)', text))
    assert figures == {"net": "−1.00", "with-muted": "+0.50"}


def test_only_analysts_see_a_running_import(client, entity, viewer, client_for):
    job = Job.objects.create(kind="imports.batch", title="Import march.csv")
    store(entity, [{}], batch=Batch.objects.create(job=job))
    for address in ("/", entity.get_absolute_url()):
        assert "Import march.csv" in client.get(address).text
        assert "march.csv" not in client_for(viewer).get(address).text


def test_an_open_alert_comes_before_a_low_score(client, entity):
    store(make_entity("Gloomy Bank"), daily(range(40), 5, polarity="negative"))
    store(entity, daily(range(40), 5, polarity="positive"))
    Alert.objects.create(
        entity=entity,
        kind="spike",
        dimension=4,
        start=day(39),
        end=day(39),
        peak=day(39),
        negative=9,
        posts=9,
        usual=0,
        is_current=True,
    )
    text = client.get("/").text
    assert re.findall(r'class="entity-name"[^>]*>(\w+)', text) == ["Tidewater", "Gloomy"]
    assert Alert.objects.get().headline in page(client, "entity", entity)


def test_users_text_stays_text(client):
    markup = "<img src=x>"
    entity = make_entity(markup, domain=markup)
    for each in (entity, make_entity("Other", domain=markup)):
        store(each, [{"text": markup, "author": markup, "language": markup}] * 2)
    texts = [page(client, view, entity, {"author": markup}) for view in PAGES]
    assert markup not in "".join(texts) + client.get("/").text


@pytest.mark.parametrize(
    "query", ["days=0", "days=x", "weight=heavy", "start=2012-03-09&end=2012-03-01", "start=soon"]
)
def test_a_bad_filter_is_refused(client, entity, query):
    assert client.get(f"{entity.get_absolute_url()}?{query}").status_code == 400


@pytest.mark.parametrize(
    "parameters",
    [
        {"start": "0001-01-01", "end": "9999-12-31"},
        {"start": "9999-12-31"},
        {"end": "0001-01-01"},
        {"days": 36500},
        {"batch": 10**30, "weight": "reach"},
    ],
)
def test_extreme_filters_are_answered(client, bank, parameters):
    for view in PAGES:
        page(client, view, bank, parameters)

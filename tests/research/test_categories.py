from xml.etree import ElementTree

import pytest
from django.urls import reverse

from classifier.tasks import Task
from repweb.mentions.codes import class_code
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Mention
from repweb.research import samples
from repweb.research.choices import category_choices
from repweb.wikipedia.index import current_wikipedia
from tests.research.labelling import label
from tests.support.factories import make_mention

CRIMES = "Crimes <b>&"


@pytest.fixture
def get(entity, analyst, client_for):
    def get(name, user=analyst, **query):
        return client_for(user).get(reverse(f"research:{name}", args=[entity.pk]), query)

    return get


def titles(response):
    return [category.title for category, _ in response.context["leading"]]


def test_noise_does_not_lead_and_the_source_is_stated(mentions, get):
    response = get("entity_categories", dimension="governance")
    assert set(titles(response)) == {CRIMES, "Corruption"}
    assert "predictions for 24 tweets" in response.text
    assert CRIMES not in response.text


def test_every_count_leads_to_exactly_its_tweets(entity, mentions, get, analyst, client_for):
    make_mention(entity, "fraud elsewhere", relevance="unrelated", dimension="Governance")
    rows = get("entity_categories", dimension="governance").context["leading"]
    category, url = next(row for row in rows if row[0].title == CRIMES)
    response = client_for(analyst).get(url)
    assert category.tweets == 6
    assert {mention for mention, _ in response.context["tweets"]} == set(mentions[:6])
    assert "&lt;i&gt;<mark>Fraud</mark>&lt;/i&gt;" in response.text


def test_the_panel_honours_the_filter(entity, mentions, get, analyst, client_for):
    for number in range(5):
        make_mention(entity, f"fraud {number}", dimension="Governance", polarity="negative")
    [trace] = get("category_panel", polarity="negative").context["figure"]["data"]
    assert trace["x"] == [5]
    assert len(client_for(analyst).get(trace["links"][0]).context["tweets"]) == 5


def test_labels_take_over_once_there_are_enough(mentions, get, analyst, monkeypatch):
    label(analyst, mentions[:6], dimension="Leadership")
    assert "6 labelled, the rest by" in get("entity_categories").text
    monkeypatch.setattr(samples, "ENOUGH_LABELS", 6)
    response = get("entity_categories")
    assert "From 6 labelled tweets" in response.text
    assert (response.context["view"].dimension, titles(response)) == ("Leadership", [CRIMES])


def test_a_changed_prediction_shows_at_once(mentions, get):
    assert titles(get("entity_categories", dimension="workplace")) == ["Employment"]
    Mention.objects.update(dimension_predicted=class_code(Task.DIMENSION, "Innovation"))
    assert titles(get("entity_categories", dimension="workplace")) == []


@pytest.mark.parametrize("others", [0, 80])
def test_a_large_entity_is_sampled_evenly(entity, mentions, rival, monkeypatch, others):
    for number in range(others):
        make_mention(rival, f"more {number}")
    monkeypatch.setattr(samples, "SAMPLE_SIZE", 8)
    sample = samples.category_sample(MentionFilter(None, {}), [entity], current_wikipedia())
    assert (sample.total, sample.is_partial) == (24, True)
    assert sample.sizes()["Governance"] == sample.sizes()["Workplace"] == 4


def test_a_viewers_domain_holds_only_what_was_granted(mentions, rival, get, viewer):
    assert get("entity_categories", scope="domain").context["sample"].total == 25
    response = get(
        "category_tweets", viewer, scope="domain", dimension="governance", category=CRIMES
    )
    assert len(response.context["tweets"]) == 6
    assert "Harbour" not in response.text


def test_pin_ban_and_clear(entity, mentions, get, analyst, viewer, client_for):
    def choose(user, category, choice):
        url = reverse("research:choose_category", args=[entity.pk])
        return client_for(user).post(url, {"category": category, "choice": choice})

    assert choose(viewer, CRIMES, "ban").status_code == 403
    assert choose(analyst, CRIMES, "love").status_code == 400
    choose(analyst, CRIMES, "ban")
    choose(analyst, "2003 films", "pin")
    assert titles(get("entity_categories", dimension="governance")) == ["2003 films", "Corruption"]
    assert (category_choices().pinned, category_choices().banned) == ({"2003 films"}, {CRIMES})
    assert not category_choices(sample=True).banned
    choose(analyst, CRIMES, "clear")
    assert not category_choices().banned


def test_gexf_has_scores_and_the_subcategory_edge(mentions, get):
    root = ElementTree.fromstring(get("category_gexf", dimension="governance").content)
    names = {node.get("id"): node.get("label") for node in root.findall(".//{*}node")}
    edges = {
        (names[edge.get("source")], names[edge.get("target")], edge.get("label"))
        for edge in root.findall(".//{*}edge")
    }
    assert (CRIMES, "Corruption", "subcategory") in edges
    first = {value.get("for"): value.get("value") for value in root.find(".//{*}attvalues")}
    assert first["tweets"] == "6"
    assert get("category_gexf", dimension="innovation").status_code == 404


@pytest.mark.parametrize("name", ["entity_categories", "category_panel", "entity_wikipedia"])
def test_pages_say_when_no_wikipedia_is_loaded(entity, get, name):
    make_mention(entity)
    assert "No Wikipedia is loaded" in get(name).text


def test_an_entity_with_no_tweets_and_a_bad_option(wikipedia, get):
    assert "Nothing stands out" in get("entity_categories").text
    assert get("entity_categories", order="sideways").status_code == 400

import pytest
from django.urls import reverse

from classifier.tasks import Task
from repweb.errors import UserError
from repweb.jobs.running import run_jobs
from repweb.labelling import actions
from repweb.labelling.actions import label_mentions, label_selection, undo
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Label
from tests.support.factories import make_entity, make_mention
from tests.training.posts import dimensions

PRODUCTS = "Products & Services"


@pytest.fixture
def client(analyst, client_for):
    return client_for(analyst)


@pytest.fixture
def ids(entity):
    texts = ["Staff walk out", "RT @union: Staff walk out", "Staff are kind", "Card declined"]
    return [make_mention(entity, text).pk for text in texts]


def give(ids, name):
    return label_mentions(None, ids, {Task.DIMENSION: name})


def test_one_click_corrects_and_offers_the_copies(client, ids, analyst):
    elsewhere = make_mention(make_entity("Harbour Bank"), "Staff walk out").pk
    answer = client.post(reverse("labelling:correct", args=[ids[0]]), {"label": "Workplace"})
    assert "Apply to its 1 copy" in answer.text
    assert dimensions(ids) == ["Workplace", PRODUCTS, PRODUCTS, PRODUCTS]
    client.post(reverse("labelling:correct_copies", args=[ids[0]]), {"label": "Workplace"})
    assert dimensions([*ids, elsewhere]) == ["Workplace"] * 2 + [PRODUCTS] * 3
    assert "Correction by analyst" in client.get(reverse("labelling:history", args=[ids[0]])).text


def test_an_unknown_class_is_refused(client, ids):
    answer = client.post(reverse("labelling:correct", args=[ids[0]]), {"label": "Sport"})
    assert answer.status_code == 400
    with pytest.raises(UserError, match="Choose from positive"):
        label_mentions(None, ids, {Task.DIMENSION: "Workplace", Task.POLARITY: "Workplace"})
    assert not Label.objects.exists()


def test_a_selected_row_stands_for_its_copies(client, ids):
    fields = {"label": "Workplace", "scope": "selected", "mention": [ids[1]], "next": "/tweets/"}
    client.post(reverse("labelling:label_many"), fields)
    assert dimensions(ids[:2]) == [PRODUCTS, "Workplace"]
    client.post(reverse("labelling:label_many"), fields | {"collapsed": "yes"})
    assert dimensions(ids) == ["Workplace"] * 2 + [PRODUCTS] * 2


def test_selecting_nothing_labels_nothing(client, ids):
    fields = {"label": "Workplace", "scope": "selected", "collapsed": "yes"}
    page = client.post(reverse("labelling:label_many"), fields, follow=True)
    assert "Select some tweets" in page.text
    assert not Label.objects.exists()


@pytest.mark.parametrize("at_once", [2000, 1])
def test_a_whole_filter_is_labelled_and_undone(client, ids, at_once, monkeypatch):
    monkeypatch.setattr(actions, "AT_ONCE", at_once)
    give(ids[:1], "Governance")
    fields = {"label": "Workplace", "scope": "all", "next": "/tweets/"}
    client.post(f"{reverse('labelling:label_many')}?q=staff", fields)
    run_jobs()
    assert dimensions(ids) == ["Workplace"] * 3 + [PRODUCTS]
    outcome = client.get("/tweets/").context["outcome"]
    assert outcome["text"] == "Labelled 3 tweets Workplace."

    give(ids[2:3], "Citizenship")
    client.post(reverse("labelling:undo", args=[outcome["action"]]))
    run_jobs()
    assert dimensions(ids) == ["Governance", PRODUCTS, "Citizenship", PRODUCTS]
    assert "Undone for 2 tweets." in client.get("/tweets/").text


def test_a_waiting_bulk_label_spares_later_uploads_and_can_be_called_off(entity, ids, monkeypatch):
    monkeypatch.setattr(actions, "AT_ONCE", 1)
    everything = MentionFilter(None, {})
    label_selection(None, everything, {Task.DIMENSION: "Workplace"})
    undo(None, label_selection(None, everything, {Task.DIMENSION: "Governance"}).id)
    late = make_mention(entity).pk
    run_jobs()
    assert dimensions([*ids, late]) == ["Workplace"] * 4 + [PRODUCTS]


def test_undo_walks_back_step_by_step_and_only_adds_to_the_history(ids):
    steps = [give(ids[:1], name) for name in ("Workplace", "Governance", None, "Workplace")]
    assert undo(None, steps[0].id).changed == 0
    for step, expected in zip(
        steps[::-1], [PRODUCTS, "Governance", "Workplace", PRODUCTS], strict=True
    ):
        assert [undo(None, step.id).changed for _ in range(2)] == [1, 0]
        assert dimensions(ids[:1]) == [expected]
    assert Label.objects.count() == 8

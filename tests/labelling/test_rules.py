import pytest
from django.urls import reverse

from classifier.tasks import Task
from repweb.jobs.running import run_jobs
from repweb.labelling.actions import label_mentions
from repweb.labelling.models import Rule
from repweb.mentions.filters import MentionFilter
from repweb.mentions.models import Label
from tests.support.factories import make_entity, make_mention
from tests.training.posts import dimensions, upload

PRODUCTS = "Products & Services"
CUP = {"test": "q", "pattern": "cup -coffee", "label": "Citizenship"}


@pytest.fixture
def client(analyst, client_for):
    return client_for(analyst)


def add(client, **fields):
    assert client.post(reverse("labelling:rules"), CUP | fields).status_code == 302
    run_jobs()


@pytest.mark.parametrize("at_once", [2000, 1])
def test_a_rule_ranks_between_the_model_and_a_person(client, entity, at_once, monkeypatch):
    monkeypatch.setattr("repweb.labelling.rules.AT_ONCE", at_once)
    ids = [make_mention(entity, t).pk for t in ("The #Cup final", "Cup draw", "A cup of coffee")]
    label_mentions(None, ids[1:2], {Task.DIMENSION: "Governance"})
    assert client.get(reverse("labelling:rule_preview"), CUP).context["preview"] == (2, 1, 1)
    assert dimensions(ids[:1]) == [PRODUCTS]

    add(client)
    assert dimensions(ids) == ["Citizenship", "Governance", PRODUCTS]
    assert MentionFilter(None, {"source": "rule"}).total() == Label.objects.count() == 1
    assert "contains cup -coffee" in client.get(reverse("labelling:history", args=ids[:1])).text

    client.post(reverse("labelling:delete_rule", args=[Rule.objects.get().pk]))
    run_jobs()
    assert dimensions(ids) == [PRODUCTS, "Governance", PRODUCTS]


def test_a_rule_applies_to_later_uploads(client, entity):
    add(client, pattern="debit", label="Leadership")
    ids = upload(entity, ["My debit card is broken", "My credit card is broken"])
    assert [name == "Leadership" for name in dimensions(ids)] == [True, False]


def test_an_entitys_own_rule_wins_and_then_the_newest(client, entity):
    ids = [make_mention(e, "Cup", author="JobBot").pk for e in (entity, make_entity("Harbour"))]
    add(client, entity=entity.pk, test="author", pattern="@jobbot", label="Workplace")
    assert dimensions(ids) == ["Workplace", PRODUCTS]
    assert client.get(reverse("labelling:rule_preview"), CUP).context["preview"].changed == 1
    add(client)
    add(client, label="Innovation")
    assert dimensions(ids) == ["Workplace", "Innovation"]
    client.post(reverse("labelling:delete_rule", args=[Rule.objects.latest("pk").pk]))
    assert dimensions(ids) == ["Workplace", "Citizenship"]


def test_a_rule_that_could_never_match_is_refused(client):
    page = client.post(reverse("labelling:rules"), CUP | {"pattern": "🔥!"})
    assert "Signs and emoji are not searched" in page.text
    assert not Rule.objects.exists()

import pytest
from django.urls import reverse

from repweb.dashboards.comparison import compare
from repweb.dashboards.periods import Period
from repweb.dashboards.scope import entity_scope
from repweb.mentions.models import Batch
from tests.dashboards.posts import daily, day, store
from tests.support.factories import make_entity


@pytest.fixture
def rival(entity):
    rival = make_entity("Harbour Bank")
    store(entity, daily(range(28), 5, polarity="negative"))
    store(rival, daily(range(28), 15, polarity="positive"))
    return rival


def shares(entity, user=None, **options):
    rows = compare(entity_scope(user, entity), **options).rows
    return {row.entity.name: row.voice_share for row in rows}


def test_the_domain_is_compared_until_competitors_are_saved(entity, rival, analyst, client_for):
    airline = make_entity("Tern Air", domain="aviation")
    make_entity("Invented Bank", is_sample=True)
    store(airline, daily(range(28), 5))
    assert shares(entity) == {"Tidewater Bank": 0.25, "Harbour Bank": 0.75}
    assert compare(entity_scope(None, entity)).rank == (2, 2)
    address = reverse("dashboards:competitors", args=[entity.pk])
    client_for(analyst).post(address, {"competitors": [airline.pk]})
    assert shares(entity) == {"Tidewater Bank": 0.5, "Tern Air": 0.5}
    assert "Harbour Bank" in shares(entity, basis="domain")


def test_share_of_voice_is_withheld_where_coverage_differs(entity, rival):
    late, sampled = make_entity("Late Bank"), make_entity("Sampled Bank")
    store(late, daily(range(20, 28), 20))
    store(sampled, daily(range(28), 1), batch=Batch.objects.create(is_partial=True))
    assert shares(entity) == {
        "Tidewater Bank": 0.25,
        "Harbour Bank": 0.75,
        "Late Bank": None,
        "Sampled Bank": None,
    }
    assert compare(entity_scope(None, entity)).shared_period == Period(day(20), day(27))
    assert shares(entity, fit_period=True)["Late Bank"] == 0.5


def test_an_entity_alone_on_its_dates_has_no_share(entity):
    store(entity, daily(range(14), 10))
    store(make_entity("Harbour Bank"), daily(range(100, 114), 10))
    assert set(shares(entity, fit_period=True).values()) == {None}


def test_a_viewer_learns_nothing_of_other_entities(entity, rival, viewer, client_for):
    entity.competitors.add(rival)
    Batch.objects.update(name="harbour-and-tidewater.csv")
    client = client_for(viewer)
    pages = ["/", *(reverse(f"dashboards:{v}", args=[entity.pk]) for v in ("entity", "compare"))]
    for page in pages:
        text = client.get(page, {"entity": rival.pk}).text
        assert "Tidewater" in text
        assert "harbour" not in text.lower()
    assert client.get(reverse("dashboards:compare", args=[rival.pk])).status_code == 404
    assert client.post(reverse("dashboards:competitors", args=[entity.pk])).status_code == 403
    viewer.granted.add(rival)
    assert "Harbour Bank" in client.get(pages[-1]).text

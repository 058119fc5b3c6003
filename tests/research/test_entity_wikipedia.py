import pytest
from django.urls import reverse


@pytest.fixture
def page(entity, wikipedia, analyst, client_for):
    client, url = client_for(analyst), reverse("research:entity_wikipedia", args=[entity.pk])
    return lambda **data: client.post(url, data, follow=True) if data else client.get(url)


def ticked(response):
    return [title for title, is_ticked, _ in response.context["parents"] if is_ticked]


def test_choosing_an_article_shows_its_rivals_and_ticks_good_parents(page):
    assert page().context["results"][0]["title"] == "Tidewater Bank"
    response = page(article="Tidewater Bank")
    assert [rival["title"] for rival in response.context["rivals"]] == ["Tidewater Bank (song)"]
    assert ticked(response) == ["Banks of Ruritania"]


def test_ticks_are_saved_and_can_be_reset(entity, page):
    page(article="Tidewater Bank")
    page(parents=["Companies established in 1901", "Not offered"])
    entity.refresh_from_db()
    assert entity.parent_categories == ["Companies established in 1901"]
    assert ticked(page(none="ticked")) == []
    assert ticked(page(suggested="")) == ["Banks of Ruritania"]


def test_an_unknown_article_is_refused(entity, page):
    assert "no such article" in page(article="Nowhere").text
    entity.refresh_from_db()
    assert entity.wikipedia == ""

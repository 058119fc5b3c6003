import pytest
from django.urls import reverse
from playwright.sync_api import expect

from repweb.wikipedia.sample import remove_sample_graph
from tests.dashboards.test_browser import click_middle, orm_beside_playwright  # noqa: F401


@pytest.fixture
def page(analysts_browser, mentions):
    yield analysts_browser.new_page()
    analysts_browser.close()
    remove_sample_graph()


def test_from_the_graph_to_an_explanation_and_a_ban(page, entity):
    categories = reverse("research:entity_categories", args=[entity.pk]) + "?dimension=governance"
    page.goto(categories)
    labels = page.locator(".textpoint")
    expect(labels).to_have_text(["Corruption", "Crimes <b>&"])
    click_middle(page, page.locator(".scatterlayer .point").nth(1))
    expect(page.locator(".post-text mark")).to_have_text(["Fraud"] * 6)

    page.get_by_role("link", name="Open").first.click()
    expect(page.locator("#explanation mark")).to_have_text("Fraud", timeout=60_000)

    page.goto(categories)
    page.get_by_role("button", name="Ban Corruption").click()
    expect(labels).to_have_text(["Crimes <b>&"])

import pytest
from playwright.sync_api import expect

from tests.dashboards.posts import daily, store
from tests.support.factories import make_entity


@pytest.fixture(scope="module", autouse=True)
def orm_beside_playwright():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield


@pytest.fixture
def page(analysts_browser, entity):
    calm = daily(range(14), 8, dimension="Innovation", polarity="positive")
    angry = [
        post | {"text": f"Hidden fees, case {number}"}
        for number, post in enumerate(daily([12], 7, polarity="negative"))
    ]
    store(entity, calm + angry)
    store(make_entity("Harbour Bank"), calm)
    return analysts_browser.new_page()


def click_middle(page, shape):
    """Plotly listens on a layer above its shapes."""
    shape.scroll_into_view_if_needed()
    box = shape.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def expect_the_angry_tweets(page):
    page.wait_for_url("**/tweets/?*")
    expect(page.locator(".post-text")).to_have_count(7)
    expect(page.locator(".post-text", has_text="Hidden fees")).to_have_count(7)
    page.go_back()


def test_a_bar_leads_to_its_tweets(page):
    page.goto("/")
    page.get_by_role("link", name="Tidewater Bank").click()
    click_middle(page, page.locator("#dimension-chart .point path").nth(4))
    expect_the_angry_tweets(page)
    click_middle(page, page.locator(".chart").first.locator(".bars .point path").first)
    expect_the_angry_tweets(page)
    page.get_by_role("link", name="hidden fees", exact=True).click()
    expect_the_angry_tweets(page)

    page.get_by_label("Polarity", exact=True).select_option("negative")
    page.wait_for_url("**polarity=negative**")
    expect(page.locator("[data-figure=posts]")).to_have_text("7")

    page.get_by_role("link", name="Compare").click()
    click_middle(page, page.locator("#heat-map text", has_text="−1.00"))
    expect_the_angry_tweets(page)

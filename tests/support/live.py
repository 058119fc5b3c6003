"""Fixtures for tests against a running RepWeb, in a real browser."""

import shutil

import pytest
from django.conf import settings

from tests.support.installation import PASSWORD, Installation


@pytest.fixture
def installation(tmp_path):
    """An empty data folder with nothing running."""
    installation = Installation(tmp_path)
    yield installation
    installation.stop()


@pytest.fixture(scope="module")
def browser():
    # Playwright runs an event loop, under which Django's ORM refuses to work: hence not a session.
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def analysts_browser(live_server, browser, analyst, client_for):
    """A browser context that is signed in to `live_server`."""
    context = browser.new_context(base_url=live_server.url)
    session = client_for(analyst).cookies[settings.SESSION_COOKIE_NAME]
    context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
    yield context
    context.close()


def create_administrator(page, installation):
    page.goto(installation.setup_link())
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create and sign in").click()

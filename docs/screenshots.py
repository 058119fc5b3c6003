"""Takes the manual's pictures, from the sample data: python -m docs.screenshots"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tests.support.installation import Installation, wait_until
from tests.support.live import create_administrator


def capture(page: Page, name: str, height: int) -> None:
    page.set_viewport_size({"width": 1360, "height": height})
    page.wait_for_load_state("networkidle")
    page.wait_for_timeout(1000)
    page.screenshot(path=Path(__file__).with_name("images") / f"{name}.png")


def tour(page: Page, installation: Installation) -> None:
    create_administrator(page, installation)
    page.get_by_role("button", name="Try it with sample data").click()
    wait_until(lambda: installation.query("SELECT FROM alerts_alert"))
    page.goto(installation.url)
    capture(page, "overview", 620)
    page.get_by_role("link", name="Norvale", exact=True).click()
    capture(page, "dashboard", 1490)
    dashboard = page.url
    for tab, height in (("Stories", 680), ("Categories", 980), ("Review", 720)):
        page.get_by_role("link", name=tab, exact=True).click()
        capture(page, tab.lower(), height)
    page.goto(f"{dashboard}tweets/?dimension=governance&q=regulator")
    capture(page, "tweets", 720)
    page.get_by_role("link", name="Why?").first.click()
    capture(page, "explanation", 1100)
    page.goto(dashboard)
    page.get_by_role("button", name="Report").click()
    page.locator("iframe").wait_for()
    capture(page, "report", 880)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        installation = Installation(folder).up()
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            tour(browser.new_page(), installation)
        finally:
            installation.stop()


if __name__ == "__main__":
    main()

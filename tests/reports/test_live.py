"""On the sample's posts, with the model's own predictions."""

from playwright.sync_api import expect

from tests.support.live import create_administrator
from tests.support.sample_files import SAMPLE


def test_from_an_alert_to_its_story_and_the_report(installation, browser):
    installation.run("import_entities", SAMPLE / "entities.csv")
    installation.run("import_tweets", SAMPLE / "posts.csv")
    installation.run("report", "--entity", "norvale", "--out", "report.html")  # with no worker
    unknown = installation.run("report", "--entity", "Nobody", "--out", "x.html", check=False)
    assert unknown.returncode == 1 and "no entity called" in unknown.stderr

    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((installation.folder / "report.html").as_uri())
    expect(page.locator(".story").first).to_contain_text("High threat")
    assert page.pdf().startswith(b"%PDF") and len(requests) == 1

    create_administrator(page, installation.up("--workers", 1))
    page.get_by_role("link", name="Alerts", exact=True).click()
    crisis = page.locator(".alert-list li", has_text="Norvale").first
    expect(crisis).to_contain_text("Dec 2026")
    crisis.get_by_role("link").last.click()
    page.get_by_text("Rename").click()
    page.get_by_label("Name", exact=True).fill("The fees affair")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="The fees affair")).to_be_visible()

    page.get_by_role("link", name="Dashboard").click()
    page.get_by_role("button", name="Report").click()
    page.get_by_label("Commentary").fill("We advise refunds.", timeout=90_000)
    page.get_by_role("button", name="Save with this commentary").click()
    document = page.frame_locator("iframe").locator("main")
    expect(document).to_contain_text("We advise refunds.")
    expect(document).to_contain_text("The fees affair")

"""The analyst's whole job, in a browser, with a real worker."""

import csv

from playwright.sync_api import expect

from tests.support.live import create_administrator
from tests.support.sample_files import write_posts

expect.set_options(timeout=120_000)


def test_sign_in_upload_dashboard_correct_retrain_export(installation, browser):
    page = browser.new_page()
    create_administrator(page, installation.up("--workers", 0))
    expect(page.get_by_role("button", name="Try it with sample data")).to_be_visible()

    page.get_by_role("link", name="Upload tweets").click()
    posts = write_posts(installation.folder / "posts.csv", 589)
    with posts.open("a") as file:
        file.write("Norvale,no-text,2026-12-01T10:00:00Z,someone,en,,1,1,1\n")
    page.get_by_label("Files", exact=True).set_input_files(posts)
    if page.get_by_role("heading", name="Upload posts").is_visible():
        page.get_by_role("button", name="Upload", exact=True).click()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_text("No worker is running")).to_be_visible()

    worker = installation.spawn("worker", "--workers", 2)
    try:
        expect(page.get_by_text("Imported and classified.")).to_be_visible()
        expect(page.get_by_role("region", name="Rows set aside")).to_contain_text("591")

        page.get_by_role("link", name="Open the overview").click()
        page.get_by_role("link", name="Norvale", exact=True).first.click()
        expect(page.locator(".chart .bars").first).to_be_visible()

        page.get_by_role("link", name="Tweets", exact=True).click()
        row = page.locator(".tweet-row").first
        text = row.locator(".post-text").inner_text()
        with page.expect_response("**/label/"):
            row.get_by_role("button", name="Innovation").click()
        page.get_by_role("button", name="Retrain").click()
        expect(page.get_by_text("Version 1 is live")).to_be_visible()
    finally:
        worker.terminate()
        worker.wait()

    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == posts.read_text().count("\nNorvale,") - 1
    corrected = [row for row in rows if row["dimension_source"] != "model"]
    assert [(row["text"], row["dimension"], row["dimension_source"]) for row in corrected] == [
        (text, "Innovation", "analyst")
    ]

"""Opens every page in a browser, on hostile data, at tablet width."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.client import Administrator
from tests.support.hostile import FILE_NAME, GRANTED, hostile_posts
from tests.support.ids import find_ids
from tests.support.installation import wait_until
from tests.support.routes import page_routes
from tests.support.sample_files import write_wikipedia

UNSETTLED = ".htmx-request, [data-chart]:not(.js-plotly-plot)"
SMUGGLED = 'img[src="x"], a[*|href^="//x.invalid"]'


def test_pages_are_accessible_fit_and_ask_no_other_host(installation, browser):
    client = Administrator(installation.up("--workers", 2))
    installation.run("load_wikipedia", write_wikipedia(installation.folder / "wikipedia"))
    batch = client.api("/batches", "POST", files={"file": (FILE_NAME, hostile_posts())})
    client.finished(batch["job"])
    [entity_id] = [entity["id"] for entity in client.api("/entities") if entity["name"] == GRANTED]
    client.api("/labels", "POST", json={"mention_ids": [1], "dimension": "Innovation"})
    client.finished(client.api("/retrain", "POST", json={}))
    wait_until(
        lambda: installation.query(f"SELECT FROM alerts_alert WHERE entity_id = {entity_id}")
    )
    client.post(f"/entities/{entity_id}/report/")
    client.post("/upload/", files={"files": (FILE_NAME, hostile_posts())})
    ids = find_ids(installation.query, entity_id)

    page = browser.new_page(viewport={"width": 768, "height": 4000})
    page.context.add_cookies(
        [
            {"name": c.name, "value": c.value, "url": installation.url}
            for c in client.session.cookies
        ]
    )
    faults = []
    page.on("pageerror", lambda error: faults.append((page.url, error.message)))
    page.on("console", lambda line: line.type == "error" and faults.append((page.url, line.text)))
    local = (installation.url, "data:", "blob:")
    page.on("request", lambda asked: asked.url.startswith(local) or faults.append(asked.url))

    paths = {}
    for route in page_routes():
        answer = client.session.get(installation.url + route.path(ids))
        is_download = "attachment" in answer.headers.get("Content-Disposition", "")
        if answer.ok and not is_download and answer.text.lower().startswith("<!doctype html"):
            paths[answer.url] = route
    assert len(paths) > 30
    for url in paths:
        page.goto(url)
        expect(page.locator(UNSETTLED), url).to_have_count(0, timeout=30_000)
        if page.locator(SMUGGLED).count():
            faults.append((url, "text became markup"))
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append((url, "wider than the window"))
        faults += [
            (url, violation["id"], violation["nodes"][0]["html"][:200])
            for violation in Axe().run(page).response["violations"]
            if violation["impact"] in ("serious", "critical")
        ]
    page.goto(f"{installation.url}/api/docs")
    page.get_by_text("/api/classify").wait_for()
    assert not faults, "\n".join(map(str, faults))

import json

import pytest
from django.urls import reverse

from repweb.jobs.models import Job
from repweb.jobs.running import run_jobs
from repweb.wikipedia.index import FOLDER, loaded_wikis, quick_loader
from repweb.wikipedia.models import Contact
from tests.support.installation import Installation
from tests.wikipedia import tiny_wiki

MARKUP = "<b>Bold</b> & co"


@pytest.fixture
def reader(viewer, client_for):
    article = {"title": MARKUP, "abstract": MARKUP, "categories": [MARKUP], "redirects": ["B&C"]}
    with quick_loader() as loader:
        loader.load_sample({"articles": [article]})
    return client_for(viewer)


@pytest.mark.parametrize(
    ("page", "query"),
    [
        ("search", {}),
        ("search", {"q": "co"}),
        ("article", {"title": "b&c"}),
        ("category", {"title": MARKUP}),
    ],
)
def test_titles_are_shown_as_text(reader, page, query):
    html = reader.get(reverse(f"wikipedia:{page}"), query).text
    assert "&lt;b&gt;Bold" in html and MARKUP not in html
    assert "model-written sample" in html


def test_a_missing_article_offers_similar_ones(reader):
    response = reader.get(reverse("wikipedia:article"), {"title": "co"})
    assert response.status_code == 404 and "&lt;b&gt;Bold" in response.text


@pytest.mark.parametrize("page", ["search", "article", "category"])
def test_pages_say_when_nothing_is_loaded(analyst, client_for, page):
    response = client_for(analyst).get(reverse(f"wikipedia:{page}"), {"title": "Loan"})
    assert "No Wikipedia is loaded" in response.text


def test_the_administrator_sees_sizes_then_loads_then_removes(
    index, administrator, client_for, mirror, tmp_path
):
    client = client_for(administrator)
    client.get(reverse("wikipedia:manage"))
    assert mirror.requests == []
    form = {"wiki": "other", "other": "Simple", "contact": "a@b.org"}
    plan = client.post(reverse("wikipedia:plan"), form).text
    assert "simplewiki-20260101" in plan and "The full link table" in plan
    assert not any(path.endswith(".gz") for path, _ in mirror.requests)

    mirror.publish(tmp_path, date="20260201")
    client.post(reverse("wikipedia:load"), {"wiki": "simplewiki", "date": "20260101", "text": "on"})
    assert "Load simplewiki" in client.get(reverse("wikipedia:manage")).text
    run_jobs()
    (wiki,) = loaded_wikis()
    assert (wiki.name, wiki.counts["abstracts"]) == ("simplewiki-20260101", 5)
    assert not any("pagelinks" in path for path, _ in mirror.requests)
    assert all("(a@b.org)" in headers["User-Agent"] for _, headers in mirror.requests)
    assert list(FOLDER.glob("downloads/*")) == []

    client.post(reverse("wikipedia:remove"), {"language": "en"})
    assert loaded_wikis() == []


@pytest.mark.parametrize(("name", "cause"), [("../x", "Enter a wiki"), ("xx", "no wiki called")])
def test_a_wrong_wiki_is_named(administrator, client_for, mirror, name, cause):
    form = {"wiki": "other", "other": name}
    assert cause in client_for(administrator).post(reverse("wikipedia:plan"), form).text


def test_a_fetch_needs_a_usable_contact(administrator, analyst, client_for, entity):
    own_button = reverse("wikipedia:fetch_entity", args=[entity.pk])
    assert "contact address" in client_for(analyst).post(own_button, follow=True).text
    client, form = client_for(administrator), {"entities": [entity.pk], "language": "en"}
    refused = client.post(reverse("wikipedia:fetch"), form | {"contact": "a@b.org\r\nX: y"})
    assert "Enter an e-mail address" in refused.text and not Job.objects.exists()
    client.post(reverse("wikipedia:fetch"), form | {"contact": "a@b.org"})
    assert Contact.current() == "a@b.org"
    assert f"Fetch {entity.name}" in client_for(analyst).post(own_button, follow=True).text


def test_the_commands_work_on_an_empty_data_folder(mirror, tmp_path):
    installation = Installation(tmp_path / "installation")
    spanish = tiny_wiki.write_xml(tmp_path / "es", language="es", category="Categoría")
    assert "5 articles" in installation.run("load_wikipedia", "simplewiki", spanish).stdout
    found = json.loads(installation.run("wikipedia", "okb", "--language", "es").stdout)
    assert (found["title"], found["categories"]) == ("Okapi Bank", ["Banks"])
    assert {"redirects", "senses", "inlinks", "outlinks", "abstract"} < found.keys()
    missing = installation.run("wikipedia", "Okapi B", check=False)
    assert missing.returncode == 1 and "Similar titles: Okapi Bank" in missing.stderr

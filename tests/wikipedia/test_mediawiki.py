"""The fetch of an entity's neighbourhood, against a real MediaWiki (Debian's package)."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from repweb.errors import UserError
from repweb.jobs.running import run_jobs
from repweb.wikipedia.index import current_wikipedia
from repweb.wikipedia.loads import start_fetch
from repweb.wikipedia.models import Contact
from tests.support.factories import make_entity
from tests.support.installation import PASSWORD, wait_until
from tests.wikipedia import tiny_wiki
from wikidata_index.errors import LoadError
from wikidata_index.lookups import find_article, find_category
from wikidata_index.sources import neighbourhood
from wikidata_index.sources.mediawiki_api import MediaWikiApi
from wikidata_index.web import WebClient

MEDIAWIKI = Path("/usr/share/mediawiki")
BRANCHES = [f"Branch {n}" for n in range(60)]
# Lists end after 7 items, so every one needs continuing; and the hook stands in for Wikimedia's
# Disambiguator extension, which Debian does not package.
SETTINGS = """
$wgHooks['APIGetAllowedParams'][] = function ($module, &$parameters) {
    if (isset($parameters['limit'])) $parameters['limit'][ApiBase::PARAM_MAX] = 7;
};
$wgHooks['ParserAfterTidy'][] = function ($parser, &$text) {
    if (str_contains($text, '__DISAMBIG__'))
        $parser->getOutput()->setPageProperty('disambiguation', '');
};
"""


@pytest.fixture(scope="module")
def api_url(tmp_path_factory):
    if not (MEDIAWIKI.is_dir() and shutil.which("php")):
        pytest.skip("needs Debian's mediawiki, php-cli and php-sqlite3")
    folder = tmp_path_factory.mktemp("mediawiki")
    environment = os.environ | {"MW_CONFIG_FILE": str(folder / "LocalSettings.php")}

    def maintain(script, *arguments, env=environment):
        command = ["php", MEDIAWIKI / "maintenance" / script, *arguments]
        subprocess.run(command, env=env, cwd=folder, check=True, capture_output=True)

    options = [
        f"--confpath={folder}",
        f"--dbpath={folder}",
        "--dbtype=sqlite",
        f"--pass={PASSWORD}",
    ]
    maintain("install.php", *options, "--scriptpath=", "Test", "Admin", env=None)
    with (folder / "LocalSettings.php").open("a") as settings:
        settings.write(f"{SETTINGS}$wgCacheDirectory = '{folder}/cache';\n$wgJobRunRate = 0;\n")
    pages = tiny_wiki.markup()
    pages = {"Template:Many meanings": pages.pop("Template:Many meanings"), **pages}
    pages["Okapi Bank"] = "{{Infobox bank|motto=Stand tall}}\n" + pages["Okapi Bank"]
    pages["Okapi Bank"] += "".join(f"[[{branch}]]" for branch in BRANCHES)
    pages |= dict.fromkeys(BRANCHES, "[[Category:Branches]]")
    for depth in 1, 2, 3:
        parent = f"Level {depth - 1}" if depth > 1 else "Banks"
        pages[f"Category:Level {depth}"] = f"[[Category:{parent}]]"
        pages[f"Article {depth}"] = f"[[Category:Level {depth}]]"
    (folder / "pages.xml").write_bytes(b"".join(tiny_wiki.xml_parts(pages)))
    maintain("importDump.php", folder / "pages.xml")
    maintain("runJobs.php")

    log = folder / "server.log"
    with log.open("w") as output:
        command = ["php", "-S", "127.0.0.1:0", "-t", MEDIAWIKI]
        server = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
    try:
        yield (
            wait_until(lambda: re.search(r"http://127.0.0.1:\d+", log.read_text()))[0] + "/api.php"
        )
    finally:
        server.terminate()
        server.wait()


@pytest.fixture
def fetch(api_url, index, monkeypatch):
    monkeypatch.setenv("REPWEB_WIKIPEDIA_API", api_url)
    Contact.set("admin@example.org")

    def run(*entities):
        job = start_fetch(entities)
        run_jobs()
        job.refresh_from_db()
        return job

    return run


def test_an_entity_gets_its_article_senses_links_and_categories(fetch):
    entity = make_entity(name="Okapi", wikipedia="https://en.wikipedia.org/wiki/Okapi_Banking")
    job = fetch(entity, make_entity(name="Unheard Of"))
    assert job.state == "done", job.error
    assert "is not an article" in job.result["notes"][1]

    wiki = current_wikipedia().for_language("en")
    bank = find_article(wiki, "Okapi Banking")
    assert (bank.title, bank.abstract) == ("Okapi Bank", "Okapi Bank is invented.")
    assert bank.infobox == ["Stand tall"]
    assert bank.categories == ["Banks"]
    assert bank.outlinks == sorted([*BRANCHES, "Loan", tiny_wiki.AWKWARD])
    assert "Okapi" in bank.inlinks
    assert find_article(wiki, "Okapi").senses == ["Okapi (animal)", "Okapi Bank"]
    assert find_article(wiki, "Okapi (animal)").categories == ["Mammals"]
    assert find_category(wiki, "Branches").article_count == len(BRANCHES)
    assert find_category(wiki, "Banks").parents == ["Banking"]
    assert find_category(wiki, "Level 2").articles == ["Article 2"]
    assert wiki.page_for_title("Article 3") is None


def test_the_limit_on_categories_is_reported(fetch, monkeypatch):
    monkeypatch.setattr(neighbourhood, "MAX_CATEGORIES_LISTED", 1)
    monkeypatch.setattr(neighbourhood, "MAX_DESCRIBED_LINKS", 1)
    job = fetch(make_entity(name="Okapi Bank", full_name=""))
    assert job.result["notes"][1].startswith("2 ")


def test_an_ambiguous_name_is_not_guessed(fetch):
    assert "has several meanings" in fetch(make_entity(name="Okapi", full_name="")).error
    assert current_wikipedia().for_language("en") is None


def test_the_servers_own_error_is_shown(api_url, index):
    with pytest.raises(LoadError, match="refused a request"):
        next(MediaWikiApi(WebClient("Test/1"), api_url).query(list="backlinks"))


def test_nothing_is_fetched_without_a_contact_or_for_the_sample(db):
    with pytest.raises(UserError, match="contact address"):
        start_fetch([make_entity()])
    with pytest.raises(UserError, match="invented company"):
        start_fetch([make_entity(name="Sample", is_sample=True)])


def test_the_contact_is_sent_and_a_wrong_server_is_named(index, mirror):
    Contact.set("admin@example.org")
    job = start_fetch([make_entity()])
    run_jobs()
    job.refresh_from_db()
    assert "no MediaWiki API" in job.error
    assert "(admin@example.org)" in mirror.requests[0][1]["User-Agent"]

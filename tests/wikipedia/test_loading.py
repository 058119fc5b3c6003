import errno
import json
import multiprocessing
import os
import signal
from dataclasses import asdict
from pathlib import Path

import pytest
from django.db import connection, connections

from repweb.jobs.queue import cancel
from repweb.jobs.running import run_jobs
from repweb.wikipedia.index import FOLDER, current_wikipedia, job_loader, loaded_wikis, quick_loader
from repweb.wikipedia.loads import start_load
from repweb.wikipedia.sample import load_sample_graph, remove_sample_graph
from tests.wikipedia import tiny_wiki
from wikidata_index import tables
from wikidata_index.cache import SnapshotCache
from wikidata_index.lookups import find_article
from wikidata_index.sources.dumps import find_dumps

pytestmark = pytest.mark.usefixtures("index")


def load(*sources):
    job = start_load([str(source) for source in sources])
    run_jobs()
    job.refresh_from_db()
    return job


def leftovers():
    live = {wiki.version for wiki in loaded_wikis()}
    return [path.name for path in FOLDER.glob("snapshots/*/*/") if path.name not in live]


@pytest.fixture
def sql(tmp_path):
    return tiny_wiki.write_sql(tmp_path / "sql")


@pytest.fixture
def old(tmp_path):
    assert load(tiny_wiki.write_dbpedia(tmp_path / "old")).state == "done"
    return current_wikipedia()


@pytest.fixture
def sample(tmp_path):
    (tmp_path / "graph.json").write_text(json.dumps({"articles": [{"title": "Invented"}]}))
    return tmp_path / "graph.json"


def test_nothing_is_loaded_at_first():
    assert current_wikipedia().for_language("en") is None


def test_a_reload_swaps_while_the_old_version_stays_readable(old, sql):
    assert current_wikipedia() is old
    load(sql)
    assert current_wikipedia().version != old.version
    assert find_article(current_wikipedia().for_language("en"), "Loan").abstract == ""
    assert find_article(old.for_language("en"), "Loan").abstract
    assert leftovers() == []


def test_another_machine_derives_the_same_snapshot_from_postgresql(old, tmp_path):
    derived = SnapshotCache(tmp_path / "elsewhere").current(connection.connection)
    here, there = old.for_language("en"), derived.for_language("en")
    assert derived.version == old.version
    assert there.counts() == here.counts()
    for title in [*tiny_wiki.ARTICLES, "OKB"]:
        assert there.page_for_title(title) == here.page_for_title(title)
        assert asdict(find_article(there, title)) == asdict(find_article(here, title))


def test_the_tables_can_be_queried(old):
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT category.title FROM wikipedia_en.page
               JOIN wikipedia_en.membership USING (id)
               JOIN wikipedia_en.category ON category.id = ANY (categories)
               WHERE page.title = 'Okapi Bank'"""
        )
        assert cursor.fetchall() == [("Banks",)]


def test_languages_load_and_go_one_by_one(old, tmp_path):
    load(tiny_wiki.write_xml(tmp_path / "es", language="es", category="Categoría"))
    both = current_wikipedia()
    assert both.for_language("en") is old.for_language("en") is not both.for_language("es")
    with quick_loader() as loader:
        loader.remove("es")
    assert current_wikipedia().version == old.version
    assert leftovers() == []


def test_one_bad_file_keeps_every_language_as_it_was(old, sql):
    spanish = next(tiny_wiki.write_xml(sql / "es", language="es").iterdir())
    spanish.write_bytes(b"".join(tiny_wiki.xml_parts(tiny_wiki.markup(), "es")[:-1]))
    job = load(*sql.glob("*.gz"), spanish)
    assert job.state == "failed" and f"{spanish.name} is truncated" in job.error
    assert current_wikipedia() is old
    assert leftovers() == []


def test_one_file_of_a_set_does_not_replace_a_whole_wiki(old, sql):
    assert "name all of its files together" in load(*sql.glob("*-page.sql.gz")).error
    assert current_wikipedia() is old


def test_a_full_disk_is_named_and_the_old_index_serves(old, sql, monkeypatch):
    def no_space(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", no_space)
    assert "is full" in load(sql).error
    assert current_wikipedia() is old
    assert leftovers() == []


def test_a_full_database_disk_is_named(old, sql, monkeypatch):
    def no_space(cursor, *arguments):
        cursor.execute("DO $$ BEGIN RAISE disk_full; END $$")

    monkeypatch.setattr(tables, "write_tables", no_space)
    assert "PostgreSQL's disk is full" in load(sql).error
    assert current_wikipedia() is old


def test_a_cancelled_load_changes_nothing(old, sql, monkeypatch):
    job = start_load([str(sql)])
    write_tables = tables.write_tables
    monkeypatch.setattr(tables, "write_tables", lambda *a: (write_tables(*a), cancel(job)))
    run_jobs()
    assert current_wikipedia() is old


@pytest.mark.parametrize("moment", ["Reading", "Writing to PostgreSQL", "Switching"])
def test_a_killed_load_leaves_the_old_index_and_the_next_load_tidies_up(old, sql, moment):
    def load_and_die():
        def progress(step, share):
            if step.startswith(moment):
                os.kill(os.getpid(), signal.SIGKILL)

        with job_loader() as loader:
            loader.load(find_dumps([sql]), progress)

    connections.close_all()
    process = multiprocessing.get_context("fork").Process(target=load_and_die)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    assert current_wikipedia() is old
    assert load(sql).state == "done"
    assert leftovers() == []


def test_the_sample_gives_way_and_never_replaces_a_real_wiki(sample, tmp_path):
    assert load_sample_graph(sample)
    assert [wiki.is_sample for wiki in loaded_wikis()] == [True]
    load(tiny_wiki.write_xml(tmp_path / "es", language="es"))
    assert not load_sample_graph(sample)
    remove_sample_graph()
    assert [(wiki.language, wiki.is_sample) for wiki in loaded_wikis()] == [("es", False)]


def test_the_sample_can_be_removed(sample):
    load_sample_graph(sample)
    remove_sample_graph()
    assert current_wikipedia().for_language("en") is None


def test_a_neighbourhood_lies_over_this_wiki_and_the_next(old, sql):
    articles = [
        {"title": "Okapi Bank", "categories": ["Leeds"], "links": ["Lending", "Leeds"]},
        {"title": "Okapi Banking", "categories": ["Brands"]},
        {"title": "Lending", "partial": True},
        {"title": "Leeds", "partial": True},
    ]
    with job_loader() as loader:
        loader.add_neighbourhoods("en", {"Okapi Bank": {"articles": articles}})
    for _ in range(2):
        wiki = current_wikipedia().for_language("en")
        bank = find_article(wiki, "Okapi Bank")
        assert bank.categories == ["Banks", "Leeds"]
        assert bank.outlinks == ["Leeds", "Loan", tiny_wiki.AWKWARD]
        assert find_article(wiki, "Okapi Banking").categories == ["Brands"]
        load(sql)

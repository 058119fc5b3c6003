import shutil
from types import SimpleNamespace

import pytest

from wikidata_index import downloads
from wikidata_index.downloads import CORE, LINKS, TEXT, download_dump, find_dump
from wikidata_index.errors import LoadError
from wikidata_index.progress import silent
from wikidata_index.web import WebClient

PAGE = "-page.sql.gz"


@pytest.fixture
def waits():
    return []


@pytest.fixture
def client(waits):
    return WebClient("RepWeb/1", "admin@example.org", sleep=waits.append)


@pytest.fixture
def download(client, mirror, tmp_path):
    def run():
        dump = find_dump(client, mirror.url, "simplewiki")
        paths = download_dump(client, dump, [CORE], tmp_path / "downloads", silent)
        for path in paths:
            assert path.read_bytes() == mirror.files[f"/simplewiki/{dump.date}/{path.name}"]
        return paths

    return run


def ranges(mirror):
    return [headers["Range"] for path, headers in mirror.requests if path.endswith(PAGE)]


def test_the_newest_complete_dump_is_chosen(client, mirror, tmp_path):
    mirror.publish(tmp_path, date="20260201")
    mirror.publish(tmp_path, date="20260301", unfinished=["categorylinks.sql.gz"])
    assert find_dump(client, mirror.url, "simplewiki").date == "20260201"
    assert mirror.requests[0][1]["User-Agent"].startswith("RepWeb/1 (admin@example.org) python-")
    with pytest.raises(LoadError, match="no complete dump"):
        find_dump(client, mirror.url, "simplewiki", "20260301")
    with pytest.raises(LoadError, match="no wiki called xxwiki"):
        find_dump(client, mirror.url, "xxwiki")


def test_large_parts_are_left_out_unless_asked_for(client, mirror, monkeypatch):
    dump = find_dump(client, mirror.url, "simplewiki")
    assert dump.choose() == [CORE, LINKS, TEXT]
    assert dump.choose(links=False) == [CORE, TEXT]
    monkeypatch.setattr(downloads, "SMALL_PART_BYTES", 10)
    assert dump.choose() == [CORE]
    assert dump.choose(links=True) == [CORE, LINKS]


def test_a_broken_connection_resumes(download, mirror):
    mirror.mishaps[PAGE] = ["cut", "cut"]
    download()
    assert ranges(mirror) == ["bytes=0-", "bytes=50-", "bytes=100-"]


def test_a_server_that_cannot_resume_starts_again(download, mirror):
    mirror.mishaps[PAGE] = ["cut", "no ranges"]
    assert len(download()) == 5


def test_a_download_that_gave_up_resumes_next_time(download, mirror):
    mirror.mishaps[PAGE] = ["cut"] + ["silent"] * 5
    with pytest.raises(LoadError, match="keeps breaking off"):
        download()
    download()
    download()
    assert ranges(mirror) == ["bytes=0-"] + ["bytes=50-"] * 6


def test_a_wrong_checksum_discards_the_file(download, mirror):
    mirror.mishaps[PAGE] = ["corrupt"]
    with pytest.raises(LoadError, match=f"{PAGE} does not match its checksum"):
        download()
    download()


def test_an_older_dumps_files_are_cleared(download, mirror, tmp_path):
    older = download()
    mirror.publish(tmp_path, date="20260201")
    download()
    assert not any(path.exists() for path in older)


def test_too_little_disk_is_refused_before_the_download(download, mirror, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=100))
    with pytest.raises(LoadError, match="GB of disk"):
        download()
    assert ranges(mirror) == []


def test_retry_after_is_honoured_within_reason(download, mirror, waits):
    mirror.mishaps["/simplewiki/"] = [(429, {"Retry-After": "17"}), (503, {})]
    download()
    assert waits == [17, 2]
    mirror.mishaps["/simplewiki/"] = [(429, {"Retry-After": "3600"}), (403, {})]
    with pytest.raises(LoadError, match="60 minutes"):
        download()
    with pytest.raises(LoadError, match="answered 403 Forbidden"):
        download()

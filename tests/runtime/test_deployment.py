import shutil

import pytest

from tests.support.client import Administrator
from tests.support.external import external_servers, system_postgres
from tests.support.installation import Installation, wait_until
from tests.support.sample_files import write_posts, write_wikipedia


@pytest.fixture
def external():
    if not (system_postgres() and shutil.which("redis-server")):
        pytest.skip("needs Debian's postgresql and redis-server")
    with external_servers() as addresses:
        yield addresses


def test_a_backup_moves_to_external_servers_where_a_separate_worker_classifies(tmp_path, external):
    first = Installation(tmp_path / "embedded").up()
    try:
        first.run("load_wikipedia", write_wikipedia(tmp_path / "wikipedia"))
        client = Administrator(first)
        client.finished(client.upload(write_posts(tmp_path / "first.csv", 100))["job"])
        client.api("/labels", "POST", json={"mention_ids": [1], "dimension": "Innovation"})
        client.finished(client.api("/retrain", "POST", json={}))
        exported = client.get("/export/").content.decode("utf-8-sig").splitlines()
        first.run("backup", tmp_path / "backup")
        assert "Restore into an empty" in first.run("restore", "backup", check=False).stderr
    finally:
        first.stop()
    assert (tmp_path / "backup").stat().st_mode & 0o077 == 0

    web = Installation(tmp_path / "web", **external)
    whole = (tmp_path / "backup").read_bytes()
    (tmp_path / "cut").write_bytes(whole[: len(whole) - 2000])
    assert web.run("restore", tmp_path / "cut", check=False).returncode == 1
    assert web.query("SELECT FROM pg_tables WHERE schemaname = 'public'") == []
    web.run("export_tweets")  # which makes the tables, so the restore has to replace them
    web.run("restore", tmp_path / "backup")

    worker = Installation(tmp_path / "worker", **external)
    try:
        client = Administrator(web.up("--workers", 0))
        assert client.get("/export/").content.decode("utf-8-sig").splitlines() == exported
        batch = client.upload(write_posts(tmp_path / "second.csv", 50, "second"))
        assert "No worker is running" in client.get(f"/batches/{batch['id']}/").text
        worker.server = worker.spawn("worker", "--workers", 1)
        assert client.finished(batch["job"])["state"] == "done"
        assert web.query("SELECT count(*) FROM mentions_prediction WHERE version_id > 0") == [
            (150,)
        ]
        assert any((worker.data_dir / "cache" / "wikipedia").iterdir())
    finally:
        web.stop()
        worker.stop()
    wait_until(lambda: not web.processes() and not worker.processes())

import json
import socket
import stat
from urllib.request import urlopen

import pytest

from tests.support.installation import Installation, wait_until


def health(installation):
    return json.load(urlopen(f"{installation.url}/health", timeout=60))


def test_ctrl_c_leaves_nothing_and_a_start_after_a_kill_works(tmp_path):
    home = tmp_path / ("a private home with a name too long for a socket " * 2)
    home.mkdir(mode=0o700)
    installation = Installation(home).up("--workers", 1)
    try:
        wait_until(lambda: health(installation)["worker"])
        assert "Create the administrator" in urlopen(installation.setup_link()).read().decode()
        port = installation.url.rpartition(":")[2]

        installation.server.kill()
        installation.server.wait()
        installation.up("--workers", 0, port=port)
        assert health(installation)["database"]

        for process in installation.processes():
            process.kill()
        installation.server.wait()
        installation.up("--workers", 1, port=port)
        wait_until(lambda: health(installation)["worker"])
    finally:
        installation.stop()
    assert installation.server.returncode == 0
    assert installation.processes() == []
    for folder in (home, installation.data_dir, installation.data_dir / "postgres"):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_a_busy_port_is_named_and_the_servers_stop_again(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = installation.run("up", "--port", taken.getsockname()[1], check=False)
    assert result.returncode == 1
    assert "Choose another with --port" in result.stderr
    assert installation.processes() == []


def test_the_deployment_checks_pass_behind_https(tmp_path):
    installation = Installation(tmp_path, REPWEB_PUBLIC_URL="https://repweb.example")
    assert "no issues" in installation.run("check", "--deploy", "--fail-level", "WARNING").stdout


@pytest.mark.django_db
def test_every_model_change_has_its_migration():
    from django.core.management import call_command

    call_command("makemigrations", check=True, dry_run=True, verbosity=0)


def test_an_upgrade_backs_up_first_and_a_downgrade_is_refused(installation):
    installation.up("--workers", 0)
    installation.run("migrate", "sessions", "zero")
    installation.run("export_tweets")
    assert [path.stat().st_size > 0 for path in installation.data_dir.glob("backups/*")] == [True]
    installation.query(
        "INSERT INTO django_migrations (app, name, applied) VALUES ('jobs', 'later', now()); "
        "COMMIT; SELECT"
    )
    assert "A newer release" in installation.run("export_tweets", check=False).stderr

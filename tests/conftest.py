"""Every test run has its own data folder, with a real PostgreSQL in it."""

import os
import shutil
import tempfile
from pathlib import Path

import django
import pytest

from repweb.cli import configure_process

DATA_DIR = tempfile.mkdtemp(prefix="repweb-test-")
for variable in ("DATABASE_URL", "REDIS_URL", "REPWEB_PUBLIC_URL"):
    os.environ.pop(variable, None)
os.environ["REPWEB_DATA_DIR"] = DATA_DIR
configure_process()
django.setup()

from django.conf import settings  # noqa: E402
from django.core.cache import cache  # noqa: E402
from django.test import Client  # noqa: E402
from hypothesis import settings as hypothesis_settings  # noqa: E402

from repweb.accounts.models import Role, User  # noqa: E402
from repweb.runtime.lease import server_lease  # noqa: E402
from tests.support import factories  # noqa: E402

pytest_plugins = ["tests.support.live"]
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    # A worker that inherits this loads the settings before it has a data folder of its own.
    del os.environ["DJANGO_SETTINGS_MODULE"]


def pytest_unconfigure():
    shutil.rmtree(DATA_DIR, ignore_errors=True)


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    with server_lease(broker=False):
        yield


@pytest.fixture(autouse=True)
def empty_cache():
    cache.clear()


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared")
    return folder


@pytest.fixture
def entity(db):
    return factories.make_entity()


@pytest.fixture
def administrator(db):
    return User.objects.create_user("administrator", role=Role.ADMINISTRATOR)


@pytest.fixture
def analyst(db):
    return User.objects.create_user("analyst", role=Role.ANALYST)


@pytest.fixture
def viewer(entity):
    """May see only the `entity` fixture."""
    user = User.objects.create_user("viewer", role=Role.VIEWER)
    user.granted.add(entity)
    return user


@pytest.fixture
def client_for():
    def sign_in(user):
        client = Client()
        client.force_login(user)
        return client

    return sign_in

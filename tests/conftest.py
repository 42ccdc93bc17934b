import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from tests.settings import OWN_PREFIXES, SERVER_URL
from tests.support.app import App
from tests.support.hub import Hub
from tests.support.mock_model import MockModel
from tests.support.stores import PostgresStores, SqliteStores

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
gc.set_threshold(50_000)  # the same as in the dshviz command


def pytest_collection_modifyitems(items):
    """Try a browser test again in CI, where its timing varies. The summary names each test that needed this."""
    for item in items:
        if os.environ.get("CI") and "browser" in item.fixturenames:
            item.add_marker(pytest.mark.flaky(reruns=2))


@pytest.fixture(autouse=True)
def without_agent_variables(monkeypatch):
    """Clear CODEX_HOME and the like, so that no test reads the logs of the person who runs it."""
    for name in list(os.environ):
        if name.startswith(OWN_PREFIXES) and not name.startswith("DSHVIZ_"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def stores(django_db_blocker):
    with django_db_blocker.unblock():
        stores = PostgresStores() if SERVER_URL else SqliteStores()
        yield stores
        stores.close()


@pytest.fixture
def app(stores, tmp_path, monkeypatch):
    """dshviz with an empty home and an empty store."""
    app = App(tmp_path, stores)
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(app.home))
    yield app
    stores.end_test(tmp_path)


@pytest.fixture
def hub(request, stores, settings, monkeypatch):
    """The `app` as a team hub without members, in this process and in those that it starts.

    `stores` comes first, so that the empty store which all tests copy is a single user's.
    """
    if not SERVER_URL:
        pytest.skip("it needs DSHVIZ_TEST_DATABASE_URL")
    monkeypatch.delenv("DSHVIZ_SINGLE_USER")
    settings.IS_HUB = True
    settings.MIDDLEWARE = settings.HUB_MIDDLEWARE
    settings.ROOT_URLCONF = "dshviz.hub.urls"
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher", *settings.PASSWORD_HASHERS]  # quick
    return Hub(request.getfixturevalue("app"))


@pytest.fixture
def model():
    """A scripted model on loopback. Its `requests` show what Codex sent."""
    with MockModel() as model:
        yield model

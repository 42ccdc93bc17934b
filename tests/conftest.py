import os
import shutil

import pytest
from django.db import connection, connections
from hypothesis import HealthCheck, settings

from sessions_app.db.sqlite.database import disconnect, prepare_store, store_path
from tests.settings import OWN_PREFIXES
from tests.support.app import App
from tests.support.mock_model import MockModel

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def without_agent_variables(monkeypatch):
    """Clear CODEX_HOME and the like, so that no test reads the logs of the person who runs it."""
    for name in list(os.environ):
        if name.startswith(OWN_PREFIXES) and not name.startswith("DSHVIZ_"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def empty_store(django_db_blocker):
    """Create one empty store for tests to copy. It is a real file, so that workers and servers can open it too."""
    with django_db_blocker.unblock():
        prepare_store()
        connection.close()
        yield store_path()


@pytest.fixture
def app(empty_store, tmp_path, monkeypatch):
    """dshviz with an empty home and an empty store."""
    app = App(tmp_path, lambda path: shutil.copyfile(empty_store, path))
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(app.home))
    yield app
    disconnect()
    connections["workspace"].close()


@pytest.fixture
def model():
    """A scripted model on loopback. Its `requests` show what Codex sent."""
    with MockModel() as model:
        yield model

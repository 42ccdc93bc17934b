import shutil

import pytest
from django.db import connection
from hypothesis import HealthCheck, settings

from sessions_app.db.sqlite.database import prepare_store, store_path
from sessions_app.db.sqlite.version import disconnect
from tests.support.app import App

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def empty_store(django_db_blocker):
    """Tests use real store files, which worker processes and servers can open too."""
    with django_db_blocker.unblock():
        prepare_store()
        connection.close()
        yield store_path()


@pytest.fixture
def app(empty_store, tmp_path, monkeypatch):
    """dshviz with an empty home and an empty store."""
    made = App(tmp_path, lambda path: shutil.copyfile(empty_store, path))
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(made.home))
    yield made
    disconnect()

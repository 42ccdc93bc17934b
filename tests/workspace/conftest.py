import pytest

from dshviz.workspace.documents import store
from dshviz.workspace.models import Folder
from tests.support.codex import codex_environment
from tests.workspace.driver import PLAN, Workspace


@pytest.fixture
def folder(app):
    """An open, empty folder, at `notes` in the home folder."""
    path = app.home / "notes"
    path.mkdir()
    return Folder.objects.create(path=str(path.resolve()))


@pytest.fixture
def write_document(app, folder):
    """A function that writes text or bytes to a file in the open folder, and returns its document."""

    def write(content, name="plan.md"):
        app.write(f"notes/{name}", content)
        return store.open_document(folder, name)

    return write


@pytest.fixture
def workspace(app, model, write_document, monkeypatch):
    """An open document, and real Codex that talks to the mock model."""
    for name, value in codex_environment(app.home, model).items():
        monkeypatch.setenv(name, value)
    workspace = Workspace(app, model, write_document(PLAN))
    yield workspace
    workspace.stop_all()

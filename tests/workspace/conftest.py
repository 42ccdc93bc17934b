import pytest

from dshviz.workspace.documents import store
from dshviz.workspace.models import Folder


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

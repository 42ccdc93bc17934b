import pytest

from tests.support.mock_model import write_config
from tests.workspace.conftest import folder, write_document

__all__ = ["folder", "write_document"]


@pytest.fixture
def site(app, model):
    """The address of a server that imports nothing. A document's page starts Codex, so that gets the mock model."""
    write_config(app.home / ".codex", model.url)
    with app.server("serve", "--no-browser", "--no-watch", "--port={port}") as url:
        yield url


@pytest.fixture
def show_document(site, visit):
    """A function that opens a document's page."""
    return lambda document, suffix="", **options: visit(site, f"/workspace/documents/{document.id}/{suffix}", **options)

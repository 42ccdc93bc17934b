import pytest

from tests.workspace.conftest import folder, workspace, write_document

__all__ = ["folder", "workspace", "write_document"]


@pytest.fixture
def site(workspace):
    """The address of a server whose Codex talks to the mock model."""
    with workspace.app.server("serve", "--no-browser", "--no-watch", "--port={port}") as url:
        yield url

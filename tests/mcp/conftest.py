import json
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from sessions_app.mcp.fresh_store import FreshStore
from sessions_app.mcp.server import build_server
from tests.support.app import MANAGE


class Agent:
    """Calls tools through the SDK's client."""

    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def result(self, tool, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def text(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    def call(self, tool, **arguments):
        return json.loads(self.text(tool, **arguments))

    def error(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error
        return result.content[0].text

    def pages(self, tool, **arguments):
        """Return the answer of each page, to the last."""
        pages = [self.call(tool, **arguments)]
        while cursor := pages[-1].get("next_cursor"):
            pages.append(self.call(tool, **arguments, cursor=cursor))
        return pages

    def items(self, tool, **arguments):
        return [item for page in self.pages(tool, **arguments) for item in page["items"]]


@contextmanager
def connected(server):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client)


@pytest.fixture
def agent(app):
    """A client of a server in this process, which imports nothing."""
    with connected(build_server(FreshStore(lambda: None, watch=False), lambda: "http://localhost/")) as agent:
        yield agent


@pytest.fixture
def stdio_agent(app):
    """A client of `dshviz mcp` in a process of its own."""
    with connected(StdioServerParameters(command=MANAGE[0], args=[*MANAGE[1:], "mcp"], env=app.environment)) as agent:
        yield agent

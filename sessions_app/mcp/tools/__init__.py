"""The tools. A tool's docstring and its parameters' descriptions are what the model reads to choose it."""

from collections.abc import Callable

from sessions_app.mcp.tools.events import read_events
from sessions_app.mcp.tools.files import file_history
from sessions_app.mcp.tools.fixes import find_fix
from sessions_app.mcp.tools.hits import search
from sessions_app.mcp.tools.sessions import list_sessions, show_session
from sessions_app.mcp.tools.totals import usage
from sessions_app.transcript import Json

TOOLS: tuple[Callable[..., Json], ...] = (
    search,
    list_sessions,
    show_session,
    read_events,
    find_fix,
    file_history,
    usage,
)

"""The parameters that several tools share."""

from typing import Annotated

from pydantic import Field

from sessions_app.agents import SOURCES
from sessions_app.formatting import times
from sessions_app.queries.errors import BadRequestError

SessionId = Annotated[str, Field(description="A session's id, or a unique prefix of it.")]
Project = Annotated[str, Field(description="Only this project: its folder, or the folder's last name.")]
Source = Annotated[str, Field(description=f"Only this agent: {', '.join(SOURCES)}.")]
Since = Annotated[str, Field(description="Only from this date or time on, such as 2026-09-14 or 2026-09-14T08:30.")]
Until = Annotated[str, Field(description="Only up to this date or time, included.")]
Cursor = Annotated[str, Field(description="The next_cursor of the last answer. Repeat the other arguments with it.")]
Limit = Annotated[int, Field(ge=1, description="The most items to return. A long answer has fewer, and a cursor.")]
MAX_ITEMS = 50  # more never fit into an answer


def checked_source(source: str) -> str | None:
    if source and source not in SOURCES:
        raise BadRequestError(f"source must be one of {', '.join(SOURCES)}.")
    return source or None


def checked_time(text: str, *, is_end: bool = False) -> int | None:
    """Return a local date or time in Unix milliseconds, or None for an empty text."""
    ms = times.parse_time(text, is_end=is_end)
    if text and ms is None:
        raise BadRequestError("since and until must be dates or times, such as 2026-09-14 or 2026-09-14T08:30.")
    return ms

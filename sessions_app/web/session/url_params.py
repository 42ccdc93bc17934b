"""The query string of a session's page, parsed."""

from dataclasses import dataclass, field
from typing import Self

from django.http import HttpRequest

from sessions_app.web.common import int_param, time_range

DEFAULT_TIMELINE_WIDTH = 700
MIN_TIMELINE_WIDTH = 240
MAX_TIMELINE_WIDTH = 1600
MAX_ZOOM_OFFSET = 1 << 50


@dataclass(frozen=True)
class UrlParams:
    """The defaults describe a page with no query string."""

    values: dict[str, list[str]] = field(default_factory=dict)  # every parameter, as it was given
    line: int | None = None  # selects an event by its line in the log
    seq: int | None = None  # selects an event by the agent's own sequence number
    at: int | None = None  # the first row of the window
    until: int | None = None  # the row after the window's last
    skip: int = 0  # how many changed files come before those listed
    start_time: int | None = None
    end_time: int | None = None
    timeline_width: int = DEFAULT_TIMELINE_WIDTH
    zoom: tuple[int, int] | None = None  # the visible part of the timeline, as offsets along its axis

    @classmethod
    def from_request(cls, request: HttpRequest) -> Self:
        start_time, end_time = time_range(request)
        width = int_param(request, "w") or DEFAULT_TIMELINE_WIDTH
        zoom_left = int_param(request, "z0", MAX_ZOOM_OFFSET) or 0
        zoom_right = int_param(request, "z1", MAX_ZOOM_OFFSET)
        return cls(
            values=dict(request.GET.lists()),
            line=int_param(request, "line"),
            seq=int_param(request, "seq"),
            at=int_param(request, "at"),
            until=int_param(request, "until"),
            skip=int_param(request, "skip") or 0,
            start_time=start_time,
            end_time=end_time,
            timeline_width=min(max(width, MIN_TIMELINE_WIDTH), MAX_TIMELINE_WIDTH),
            zoom=(zoom_left, zoom_right) if zoom_right else None,
        )

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def get(self, name: str) -> str | None:
        """The last value given for this name."""
        return self.values[name][-1] if name in self.values else None

    def get_all(self, name: str) -> list[str]:
        return self.values.get(name, [])

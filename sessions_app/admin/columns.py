"""Columns that show a stored value the way that the site's pages do."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from sessions_app.formatting import times
from sessions_app.models import Block, Session, ToolCall, Turn
from sessions_app.queries.sessions import call_status, status_of, turn_status

MAX_TITLE_LENGTH = 30
# A log that stops in the middle of a turn is stored as running. Only the time of reading tells whether it still is.
CURRENT_STATUS: dict[type[Model], Callable[[Any], str]] = {
    Session: status_of,
    Turn: lambda turn: turn_status(turn.session, turn),
    ToolCall: lambda call: call_status(call.session, call),
}


# Django finds a field among the read-only ones by identity, so each column must be made only once.
@cache
def readable(model: Any, name: str) -> Any:
    """Return a column that formats this time, duration, status or session. For any other name, return the name."""
    if name == "session":
        return _session_link
    if name == "status" and model in CURRENT_STATUS:
        return _column(model, name, "status", CURRENT_STATUS[model])
    if name.endswith("_ms"):
        heading = "duration" if name == "duration_ms" else f"{name.removesuffix('_ms')} time"
        return _column(model, name, heading, lambda row: times.duration(getattr(row, name)))
    is_byte_offset = model is Block and name == "start"
    if (name.endswith("_at") or name in ("time", "start")) and not is_byte_offset:
        return _column(model, name, name, lambda row: times.stamp(getattr(row, name), "%Y-%m-%d %H:%M:%S"))
    return name


@admin.display(description="session", ordering="session_id")
def _session_link(row: Any) -> str:
    address = reverse("admin:sessions_app_session_change", args=[row.session_id])
    return format_html('<a href="{}">{}</a>', address, short_title(row.session))


def short_title(session: Session) -> str:
    return Truncator(str(session)).chars(MAX_TITLE_LENGTH)


def _column(model: type[Model], name: str, heading: str, text_of: Callable[[Any], str]) -> Callable[[Model], str]:
    def column(row: Model) -> str:
        return format_html('<span class="nowrap">{}</span>', text_of(row) or "-")

    column.__name__ = f"{name}_shown"
    is_stored = any(field.name == name for field in model._meta.fields)
    return admin.display(description=heading.replace("_", " "), ordering=name if is_stored else None)(column)

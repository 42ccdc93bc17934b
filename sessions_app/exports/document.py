"""The JSON export: everything about a session, with the API's field names and no text cut."""

from collections.abc import Iterator

from sessions_app.exports.json_stream import stream_json_object
from sessions_app.models import Approval, Event, FileChange, Session, TodoSnapshot, Turn, Usage, event_number_of
from sessions_app.queries.events import text_of
from sessions_app.queries.export_rows import iter_changes, iter_event_batches, iter_full_calls, iter_rows
from sessions_app.queries.tokens import all_subagents
from sessions_app.serializers.common import iso_time, tokens_out
from sessions_app.serializers.events import approval_out, call_out, event_out, turn_out
from sessions_app.serializers.git import git_out
from sessions_app.serializers.sessions import sessions_out
from sessions_app.transcript import Json

LAYOUT_VERSION = 1


def write(session: Session, masked_count: int | None) -> Iterator[str]:
    """Yield the session's JSON document in pieces of text. `masked_count` is only reported in it; nothing is saved."""
    return stream_json_object(
        {
            "dshviz_export": LAYOUT_VERSION,
            "masked_secrets": masked_count,
            "session": sessions_out([session])[0],
            "git": git_out(session),
        },
        subagents=({"id": child.key, "title": child.shown_title or None} for child in all_subagents(session)),
        turns=(turn_out(session, turn) for turn in iter_rows(session, Turn)),
        tools=(call_out(session, call) for call in iter_full_calls(session)),
        approvals=map(approval_out, iter_rows(session, Approval)),
        changes=map(_change_summary_json, iter_changes(session)),
        todos=({"event": todos.event_number, "items": todos.items} for todos in iter_rows(session, TodoSnapshot)),
        usage=map(_usage_json, iter_rows(session, Usage)),
        events=(_event_json(session, event) for batch in iter_event_batches(session) for event in batch),
    )


def _change_summary_json(change: FileChange) -> Json:
    """Return a file change's path, operation and line counts, and whether it was applied. It has no diff."""
    return {
        "event": change.event_number,
        "call_event": event_number_of(change.call_id),
        "path": change.path,
        "operation": change.operation,
        "old_path": change.old_path or None,
        "added": change.added,
        "removed": change.removed,
        "applied": not change.call.failed,
    }


def _usage_json(usage: Usage) -> Json:
    return {
        "event": usage.event_number,
        "time": iso_time(usage.time),
        "purpose": usage.purpose,
        "model": usage.model or None,
        **tokens_out(usage),
    }


def _event_json(session: Session, event: Event) -> Json:
    """Return an event as the API gives it, with its whole text, its detail, its call, and whether it was undone."""
    return {
        **event_out(session, event),
        "text": text_of(event),
        "truncated": False,
        "undone": session.is_undone(event.event_number),
        "call_event": event_number_of(event.call_id) if event.call_id else None,
        "detail": event.detail,
    }

"""Everything about a session as one JSON object, in the API's shapes, with nothing cut."""

from collections.abc import Iterable, Iterator

from sessions_app.lib.json_values import dump
from sessions_app.models import Approval, Event, FileChange, Session, TodoSnapshot, ToolCall, Turn, Usage, number_of
from sessions_app.queries.events import full_calls, text_of
from sessions_app.queries.exports import all_events, batches
from sessions_app.queries.tokens import descendants
from sessions_app.serializers.common import iso, tokens_out
from sessions_app.serializers.events import CallOut, approval_out, call_out, event_out, turn_out
from sessions_app.serializers.sessions import sessions_out
from sessions_app.transcript import Json

VERSION = 1


def write(session: Session, masked: int | None) -> Iterator[str]:
    head = {"dshviz_export": VERSION, "masked_secrets": masked, "session": sessions_out([session])[0]}
    return json_object(
        head,
        subagents=({"id": child.key, "title": child.shown_title or None} for child in descendants(session)),
        turns=(turn_out(session, turn) for turn in Turn.own(session).iterator()),
        tools=_tools(session),
        approvals=map(approval_out, Approval.own(session).iterator()),
        changes=map(_change, FileChange.own(session).select_related("call").iterator()),
        todos=({"event": row.event_number, "items": row.items} for row in TodoSnapshot.own(session).iterator()),
        usage=map(_usage, Usage.own(session).iterator()),
        events=(_event(session, event) for batch in batches(all_events(session)) for event in batch),
    )


def json_object(head: Json, **lists: Iterable[object]) -> Iterator[str]:
    """One item to a line, so that no list has to be held whole."""
    yield dump(head).removesuffix("}")
    for name, items in lists.items():
        yield f',\n"{name}":['
        for at, item in enumerate(items):
            yield f"{',' if at else ''}\n{dump(item)}"
        yield "]"
    yield "}\n"


def _tools(session: Session) -> Iterator[CallOut]:
    calls = ToolCall.own(session)
    any_nested = calls.exclude(parent=None).exists()
    for batch in batches(calls.filter(parent=None)):
        nested = calls.filter(parent__in=batch) if any_nested else ()
        yield from (call_out(session, call) for call in full_calls(batch, nested))


def _change(change: FileChange) -> Json:
    return {
        "event": change.event_number,
        "call_event": number_of(change.call_id),
        "path": change.path,
        "operation": change.operation,
        "old_path": change.old_path or None,
        "added": change.added,
        "removed": change.removed,
        "applied": not change.call.failed,
    }


def _usage(usage: Usage) -> Json:
    about = {"event": usage.event_number, "time": iso(usage.time), "purpose": usage.purpose}
    return {**about, "model": usage.model or None, **tokens_out(usage)}


def _event(session: Session, event: Event) -> Json:
    return {
        **event_out(session, event),
        "text": text_of(event),
        "truncated": False,
        "undone": session.is_undone(event.event_number),
        "call_event": number_of(event.call_id) if event.call_id else None,
        "detail": event.detail,
    }

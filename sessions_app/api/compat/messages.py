"""A session's messages and its last answer, in the JSON format of agent-session-query."""

from sessions_app.api.compat.dialects import Dialect, TokenCounts, dialect_of
from sessions_app.api.compat.records import origin_of
from sessions_app.lib.json_values import parse_or_none
from sessions_app.models import Event, Session, WithTokens
from sessions_app.queries.conversation import (
    MODEL_OUTPUT_KINDS,
    ChatMessage,
    LastAnswer,
    count_chat_messages,
    find_last_answer,
    first_chat_messages,
)
from sessions_app.queries.events import text_of
from sessions_app.queries.sessions import status_of
from sessions_app.serializers.common import iso_time
from sessions_app.transcript import Json, Kind, Status

MAX_THINKING_LENGTH = 1000
MAX_RESULT_LENGTH = 500
NO_FILE_ERROR = "Session file not available yet (session may be still initializing)"


def messages_out(session: Session, limit: int) -> list[Json]:
    """Return the session's first `limit` messages. A negative limit counts as 0."""
    dialect = dialect_of(session.source)
    return [
        {
            **_id_and_time(dialect, message),
            "role": "assistant" if message[0].kind in MODEL_OUTPUT_KINDS else "user",
            "content": [_content_block(event) for event in message],
        }
        for message in first_chat_messages(session, min(max(limit, 0), session.event_count))
    ]


def final_out(session: Session) -> Json:
    """Return the session's last answer, and whether the agent has finished."""
    dialect = dialect_of(session.source)
    origin = origin_of(session)
    is_working = session.is_live
    final = {
        "status": dialect.status(origin),
        "isFinal": False,
        "isProcessing": is_working,
        "messageCount": count_chat_messages(session),
        "source": session.source,
    }
    if not dialect.has_transcript(origin):
        return final | {"error": NO_FILE_ERROR}
    answer = find_last_answer(session)
    if not answer:
        return final | {"text": "", "thinking": ""}
    tokens = session if dialect.usage_of_whole_session else answer.usage
    return final | {
        **_id_and_time(dialect, answer.message),
        "isFinal": answer.turn_completed and not is_working and status_of(session) != Status.INTERRUPTED,
        "stopReason": _stop_reason(dialect, answer),
        "text": _joined_text(answer.message, Kind.REPLY),
        "thinking": _joined_text(answer.message, Kind.REASONING),
        "toolCalls": [_tool_call(event) for event in answer.message if event.kind == Kind.CALL],
        "usage": {**dialect.usage(_token_counts(tokens)), **dialect.extra_usage_fields(origin)} if tokens else {},
        "model": answer.model,
    }


def _id_and_time(dialect: Dialect, message: ChatMessage) -> Json:
    first = message[0]
    timestamp = (first.time or 0) if dialect.times_in_ms else (iso_time(first.time) or "")
    return {"id": str(first.event_number), "timestamp": timestamp}


def _stop_reason(dialect: Dialect, answer: LastAnswer) -> str:
    if answer.turn_completed:
        return dialect.stop_reason
    calls_a_tool = any(event.kind == Kind.CALL for event in answer.message)
    return dialect.tool_stop_reason if calls_a_tool else ""


def _joined_text(message: ChatMessage, kind: Kind) -> str:
    """Join the texts of the message's events of one kind."""
    parts = (text_of(event) for event in message if event.kind == kind)
    return "\n".join(part for part in parts if part)


def _content_block(event: Event) -> Json:
    if event.kind == Kind.CALL:
        return {"type": "toolCall", **_tool_call(event)}
    if event.kind == Kind.RESULT:
        return {"type": "toolResult", "toolName": event.label, "content": _truncate(text_of(event), MAX_RESULT_LENGTH)}
    if event.kind == Kind.REASONING:
        return {"type": "thinking", "content": _truncate(text_of(event), MAX_THINKING_LENGTH)}
    return {"type": "text", "content": text_of(event)}


def _tool_call(event: Event) -> Json:
    """Return the call's name and arguments. Clients expect an object, so any other value is put under "input"."""
    arguments = parse_or_none(text_of(event))
    if not isinstance(arguments, dict):
        arguments = {} if arguments is None else {"input": arguments}
    return {"name": event.label, "arguments": arguments}


def _truncate(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else f"{text[:max_length]}...[truncated]"


def _token_counts(row: WithTokens) -> TokenCounts:
    return TokenCounts(*(getattr(row, name) or 0 for name in TokenCounts._fields))

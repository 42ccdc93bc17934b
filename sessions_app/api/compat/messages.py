"""A session's messages and its last answer, as agent-session-query gives them."""

from itertools import islice

from sessions_app.api.compat.dialects import Counts, dialect_of
from sessions_app.api.compat.records import stored
from sessions_app.lib.json_values import parse_or_none
from sessions_app.models import IDLE_TIMEOUT_MS, Session, WithTokens, number_of
from sessions_app.queries.messages import (
    FROM_THE_MODEL,
    Message,
    Piece,
    last_answer,
    message_count,
    messages_of,
    texts_of,
)
from sessions_app.queries.sessions import status_of
from sessions_app.serializers.common import iso
from sessions_app.transcript import Json, Kind

MOST_THINKING, MOST_RESULT = 1000, 500
NO_FILE = "Session file not available yet (session may be still initializing)"


def first_messages(session: Session, limit: int) -> list[Json]:
    messages = list(islice(messages_of(session), min(max(limit, 0), session.event_count)))
    texts = texts_of(messages)
    return [
        {
            **_heading(session, message),
            "role": "assistant" if message[0].kind in FROM_THE_MODEL else "user",
            "content": [_block(piece, texts.get(piece.id, "")) for piece in message],
        }
        for message in messages
    ]


def final_of(session: Session) -> Json:
    dialect, known = dialect_of(session.source), stored(session)
    working = status_of(session) in IDLE_TIMEOUT_MS
    final = {
        "status": dialect.status(known),
        "isFinal": False,
        "isProcessing": working,
        "messageCount": message_count(session),
        "source": session.source,
    }
    if not dialect.has_transcript(known):
        return final | {"error": NO_FILE}
    if not (answer := last_answer(session)):
        return final | {"text": "", "thinking": ""}
    texts = texts_of([answer.message])

    def said(kind: Kind) -> str:
        return "\n".join(filter(None, (texts.get(piece.id) for piece in answer.message if piece.kind == kind)))

    calls = [_call(piece, texts.get(piece.id, "")) for piece in answer.message if piece.kind == Kind.CALL]
    tokens = session if dialect.usage_of_whole_session else answer.usage
    return final | {
        **_heading(session, answer.message),
        "isFinal": answer.closes_turn and not working,
        "stopReason": dialect.stop if answer.closes_turn else dialect.tool_stop if calls else "",
        "text": said(Kind.REPLY),
        "thinking": said(Kind.REASONING),
        "toolCalls": calls,
        "usage": {**dialect.usage(_counts(tokens)), **dialect.usage_fields(known)} if tokens else {},
        "model": answer.model,
    }


def _heading(session: Session, message: Message) -> Json:
    first = message[0]
    time = (first.time or 0) if dialect_of(session.source).times_in_ms else iso(first.time) or ""
    return {"id": str(number_of(first.id)), "timestamp": time}


def _block(piece: Piece, text: str) -> Json:
    if piece.kind == Kind.CALL:
        return {"type": "toolCall", **_call(piece, text)}
    if piece.kind == Kind.RESULT:
        return {"type": "toolResult", "toolName": piece.label, "content": _cut(text, MOST_RESULT)}
    if piece.kind == Kind.REASONING:
        return {"type": "thinking", "content": _cut(text, MOST_THINKING)}
    return {"type": "text", "content": text}


def _call(piece: Piece, text: str) -> Json:
    arguments = parse_or_none(text)
    if not isinstance(arguments, dict):
        arguments = {} if arguments is None else {"input": arguments}
    return {"name": piece.label, "arguments": arguments}


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}...[truncated]"


def _counts(row: WithTokens) -> Counts:
    return Counts(*(getattr(row, name) or 0 for name in Counts._fields))

"""Sessions as agent-session-query lists them, and finding one by its patterns."""

from datetime import UTC, datetime
from functools import partial

from sessions_app.api.compat.dialects import Stored, dialect_of
from sessions_app.lib.json_values import as_object
from sessions_app.models import Session
from sessions_app.queries.feed import records_on
from sessions_app.queries.messages import sessions_with_facts
from sessions_app.queries.sessions import status_of
from sessions_app.transcript import Json


def stored(session: Session) -> Stored:
    """For a session from `sessions_with_facts`."""
    facts = as_object(vars(session)["facts"])
    return Stored(session.key, session.path, facts, status_of(session), partial(_first_record, session))


def _first_record(session: Session) -> Json:
    return as_object(records_on(session, [1]).get(1))


def record_of(session: Session) -> Json:
    """Clients take "" and 0 for what is not recorded, and never null."""
    dialect, known = dialect_of(session.source), stored(session)
    has_file = dialect.has_transcript(known)
    return {
        "source": session.source,
        "key": dialect.key(known),
        "shortKey": dialect.short_key(known),
        "sessionId": session.key,
        "file": session.path if has_file else None,
        "hasFile": has_file,
        "status": dialect.status(known),
        "createdAt": _time(session.started_at, "T"),
        "updatedAt": _time(session.updated_at, dialect.time_separator),
        "cwd": session.cwd,
        "model": session.model,
        "runtimeMs": session.active_ms or 0,
        "totalTokens": session.tokens or 0,
        **dialect.fields(known),
    }


def _time(ms: int, separator: str) -> str:
    return datetime.fromtimestamp(ms // 1000, UTC).strftime(f"%Y-%m-%d{separator}%H:%M:%S") if ms else ""


def matching(pattern: str) -> Session | None:
    """The best match, and among equals the last active."""
    pattern = pattern.strip().removeprefix("Run: ").removeprefix("Session: ")
    if not pattern:
        return None
    if session := sessions_with_facts().filter(key=pattern).first():
        return session
    candidates = sessions_with_facts().only("source", "key", "path", "status", "updated_at")
    ranked = [(rank, session.pk) for session in candidates if (rank := _rank(pattern.lower(), session))]
    best = min(ranked, key=lambda match: match[0], default=None)
    return sessions_with_facts().filter(pk=best[1]).first() if best else None


def _rank(pattern: str, session: Session) -> int | None:
    id, key = session.key.lower(), dialect_of(session.source).key(stored(session)).lower()
    ends = key.endswith((f":{pattern}", f"/{pattern}", f"\\{pattern}"))
    tests = (id == pattern, key == pattern, ends, pattern in key, pattern in id)
    return next((rank for rank, passed in enumerate(tests, 1) if passed), None)

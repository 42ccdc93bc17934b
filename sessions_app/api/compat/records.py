"""Session records in the JSON format of agent-session-query, and its way to find a session by a pattern."""

from datetime import UTC, datetime
from functools import partial

from django.conf import settings

from sessions_app.analysis.masking.masker import Masker
from sessions_app.api.compat.dialects import SessionOrigin, dialect_of
from sessions_app.db.batches import SECRETS_FACT
from sessions_app.lib.json_values import as_object
from sessions_app.models import Session
from sessions_app.queries.raw import RawLog
from sessions_app.queries.session_facts import find_by_whole_id, find_with_facts, sessions_with_facts
from sessions_app.queries.sessions import status_of
from sessions_app.serializers.common import owner_out
from sessions_app.transcript import Json


def origin_of(session: Session) -> SessionOrigin:
    """Collect what a dialect needs to know. The session must come from `queries.session_facts`."""
    facts = as_object(vars(session)["facts"])
    return SessionOrigin(session.key, session.path, facts, status_of(session), partial(_first_record, session))


def _first_record(session: Session) -> Json:
    return as_object(RawLog(session).parse_lines([1]).get(1)) if session.is_viewers_own else {}


def record_out(session: Session) -> Json:
    """Return the session's record. Clients expect "" or 0, and not null, for a value that is not recorded."""
    dialect = dialect_of(session.source)
    origin = origin_of(session)
    has_file = dialect.has_transcript(origin)
    return {
        "source": session.source,
        "key": dialect.key(origin),
        "shortKey": dialect.short_key(origin),
        "sessionId": session.key,
        "file": session.path if has_file else None,
        "hasFile": has_file,
        "status": dialect.status(origin),
        "createdAt": _format_time(session.started_at, "T"),
        "updatedAt": _format_time(session.updated_at, dialect.time_separator),
        "cwd": session.cwd,
        "model": session.model,
        "runtimeMs": session.active_ms or 0,
        "totalTokens": session.tokens or 0,
        **_masked_on_hub(dialect.extra_fields(origin), origin),
        **owner_out(session),
    }


def _masked_on_hub(fields: Json, origin: SessionOrigin) -> Json:
    """These fields come from the facts that are kept with the raw lines, and so are stored unmasked."""
    if not settings.IS_HUB:
        return fields
    masker = Masker(origin.facts.get(SECRETS_FACT, ()))
    return {name: masker.cut_text(value) if isinstance(value, str) else value for name, value in fields.items()}


def _format_time(ms: int, separator: str) -> str:
    return datetime.fromtimestamp(ms // 1000, UTC).strftime(f"%Y-%m-%d{separator}%H:%M:%S") if ms else ""


def find_by_pattern(pattern: str) -> Session | None:
    """Return the session whose id or key matches the pattern best. A tie goes to the one that was active last."""
    pattern = pattern.strip().removeprefix("Run: ").removeprefix("Session: ")
    if not pattern:
        return None
    if session := find_by_whole_id(pattern):
        return session
    ranks = {session.pk: _match_rank(pattern.lower(), session) for session in sessions_with_facts(brief=True)}
    matches = {pk: rank for pk, rank in ranks.items() if rank is not None}
    if not matches:
        return None
    return find_with_facts(pk=min(matches, key=lambda pk: matches[pk]))


def _match_rank(pattern: str, session: Session) -> int | None:
    """Return 0 for the best kind of match, a higher number for a weaker one, and None for no match."""
    session_id = session.key.lower()
    key = dialect_of(session.source).key(origin_of(session)).lower()
    is_last_part_of_key = key.endswith((f":{pattern}", f"/{pattern}", f"\\{pattern}"))
    best_first = (session_id == pattern, key == pattern, is_last_part_of_key, pattern in key, pattern in session_id)
    return best_first.index(True) if any(best_first) else None

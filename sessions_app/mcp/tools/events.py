from typing import Annotated, Literal

from django.db.models import Q
from pydantic import Field

from sessions_app.formatting.links import permanent_url
from sessions_app.mcp.budget import ITEM_TOKENS, estimate_tokens, fitting_length, word_start
from sessions_app.mcp.tools.parameters import MAX_ITEMS, Cursor, Limit, SessionId, Source, checked_source
from sessions_app.models import Event, ToolCall
from sessions_app.queries.errors import BadRequestError
from sessions_app.queries.events import calls_by_id, list_events
from sessions_app.queries.paging import decode_cursor, encode_cursor
from sessions_app.queries.search import EventFilter
from sessions_app.queries.secrets import SessionMasker
from sessions_app.queries.sessions import find_session
from sessions_app.queries.terms import SearchQuery
from sessions_app.transcript import Json, Kind

ReadKind = Literal["prompt", "reply", "reasoning", "call", "result", "change", "error", "report", "compaction"]
DEFAULT_KINDS = (Kind.PROMPT, Kind.REPLY, Kind.CALL, Kind.RESULT, Kind.ERROR)
BRIEF_TOKENS = 250
FIELD_TOKENS = 100  # of an item without its text
MAX_TOOL_NAME_LENGTH = 60
MAX_PATH_LENGTH = 200
WORD_MARGIN = 200


def read_events(
    session_id: SessionId,
    event: Annotated[int, Field(ge=0, description="The number of the first event to read. Other tools give it.")] = 0,
    kinds: Annotated[
        tuple[ReadKind, ...],
        Field(description="A change is a diff. The default is prompt, reply, call, result, error and the first event."),
    ] = (),
    full: Annotated[bool, Field(description="Give whole texts, over several pages if needed.")] = False,
    source: Source = "",
    limit: Limit = 20,
    cursor: Cursor = "",
) -> Json:
    """Read a session's events in order: prompts, replies, tool calls with their arguments, and their output.

    Use it to see exactly what happened at an event that search, find_fix, file_history or show_session gave you.
    Start a few events earlier for context. Long texts are marked "cut": read one whole with full=true and limit=1.
    """
    session = find_session(session_id, checked_source(source))
    first, offset = decode_cursor(cursor, int, int) if cursor else (event or session.own_from, 0)
    if not 0 < first <= max(session.event_count + 1, 1) or event > session.event_count or offset < 0:
        raise BadRequestError(f"This session's events are numbered from 1 to {session.event_count}.")
    wanted = Q(kind__in=kinds) if kinds else Q(kind__in=DEFAULT_KINDS) | Q(pk=session.row_id(event))
    condition = wanted & Q(pk__range=(session.row_id(first), session.all_ids[1]))
    page = list_events(session, condition, EventFilter(), SearchQuery(""), None, min(limit, MAX_ITEMS))
    calls = calls_by_id(row.call_id or row.pk for row in page.items if row.kind in (Kind.CALL, Kind.RESULT))

    masker = SessionMasker(session)
    items: list[Json] = []
    free_tokens = ITEM_TOKENS
    next_place = (page.items[-1].event_number + 1, 0) if page.next_cursor else None
    for row in page.items:
        if free_tokens < BRIEF_TOKENS + FIELD_TOKENS:
            next_place = row.event_number, 0
            break
        start = offset if row.event_number == first else 0
        text, end = _read_part(masker, row, start, free_tokens - FIELD_TOKENS if full else BRIEF_TOKENS)
        item = _describe(masker, row, calls.get(row.call_id or row.pk), text, is_cut=end is not None)
        items.append(item)
        free_tokens -= estimate_tokens(item)
        if full and end is not None:
            next_place = row.event_number, end
            break
    return {
        "items": items,
        "message": None if items else "There are no such events from here on.",
        "next_cursor": encode_cursor(*next_place) if next_place else None,
        "url": permanent_url(session, items[0]["event"] if items else 0, source=session.source),
    }


def _read_part(masker: SessionMasker, event: Event, start: int, tokens: int) -> tuple[str, int | None]:
    """Return the masked text that fits from `start` on, and where the rest starts if there is any."""
    # A new masker gives the same text for each page, so that the cursor's offset stays right.
    whole = SessionMasker(masker.session).event_text(event)
    start = word_start(whole, start)
    end = start + fitting_length(whole[start:], tokens)
    masker.look_up_words(whole[max(start - WORD_MARGIN, 0) : end + WORD_MARGIN])
    if end >= len(whole):
        return masker.text(whole[start:]), None
    return masker.cut_text(whole[start:end]), end


def _describe(masker: SessionMasker, event: Event, call: ToolCall | None, text: str, *, is_cut: bool) -> Json:
    item: Json = {"event": event.event_number, "kind": event.kind, "cut": is_cut or None}
    if call and event.kind == Kind.RESULT:
        item |= {"call_event": call.event_number, "status": call.status, "exit_code": call.exit_code}
    tool = call.name[:MAX_TOOL_NAME_LENGTH] if call and event.kind == Kind.CALL else None
    path = masker.text(event.label)[-MAX_PATH_LENGTH:] if event.kind == Kind.CHANGE else None
    return {**item, "quoted": {"tool": tool, "path": path, "text": text}}

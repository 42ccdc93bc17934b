from typing import Annotated

from pydantic import Field

from sessions_app.mcp.budget import fitting_page, shorten
from sessions_app.mcp.tools.parameters import MAX_ITEMS, Cursor, Limit
from sessions_app.models import qualified_id
from sessions_app.queries.events import find_event
from sessions_app.queries.paging import Page
from sessions_app.queries.secrets import SessionMasker
from sessions_app.queries.sessions import find_session
from sessions_app.serializers.blame import BlameItem, Quote, blame_on_disk
from sessions_app.transcript import Json

LINE_TOKENS = 60
QUOTE_TOKENS = 200
REASONING_LENGTH = 300
SHOWN_FIELDS = ("session_id", "source", "time", "operation", "effect", "added", "removed", "event", "next_commit")


def file_history(
    path: Annotated[str, Field(max_length=1000, description="Best absolute. A relative one matches any path's end.")],
    line: Annotated[int, Field(ge=0, description="Only the edits that wrote the text now on this line.")] = 0,
    limit: Limit = 5,
    cursor: Cursor = "",
) -> Json:
    """Why is this code as it is? Finds the past sessions that changed a file or wrote one of its lines.

    Returns each edit, latest first, with the user's prompt and the agent's reasoning behind it, which git blame lacks.
    Use it before you change or remove code whose purpose is unclear. Changes made by shell commands are not seen.
    """
    notes: Json = {}

    def load(size: int) -> Page[BlameItem]:
        # The line's own text is not passed on, because this server must not read files for an agent.
        answer = blame_on_disk(f"{path}:{line}" if line else path, cursor, size)
        notes.update(message=answer["message"], total=answer["total"])
        return Page(answer["items"], answer["next_cursor"])

    return fitting_page(load, _describe, min(limit, MAX_ITEMS)) | notes


def _describe(origin: BlameItem) -> Json:
    session_id = qualified_id(origin.get("owner"), origin["session_id"])
    masker = SessionMasker(find_session(session_id, origin["source"]))
    fields: Json = {**origin, "session_id": session_id}
    return {
        **{name: fields[name] for name in SHOWN_FIELDS},
        "undone": origin["undone"] or None,
        "quoted": {
            "path": shorten(masker.masker.text(origin["path"]), LINE_TOKENS),
            "prompt": shorten(masker.cut_text(origin["prompt"]["text"]), QUOTE_TOKENS) if origin["prompt"] else None,
            "reasoning": _end_of_reasoning(masker, origin["reasoning"]),
        },
        "url": origin["link"],
    }


def _end_of_reasoning(masker: SessionMasker, quote: Quote | None) -> str | None:
    """The quote may start in the middle of a secret, so its event is read again and masked whole."""
    event = find_event(masker.session, quote["event"]) if quote else None
    if not event:
        return None
    text = masker.text(masker.event_text(event)[-2 * REASONING_LENGTH :]).strip()
    return text if len(text) <= REASONING_LENGTH else "…" + text[-REASONING_LENGTH:]

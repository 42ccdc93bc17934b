"""The route for a session's changed files."""

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from typing_extensions import TypedDict

from sessions_app.api.common import ListIn, respond
from sessions_app.queries.files import list_files
from sessions_app.queries.sessions import find_session
from sessions_app.shapes.common import Items

router = Router(tags=["One session"])


class FileOut(TypedDict):
    path: str
    added: int
    removed: int
    changes: int
    event: int


@router.get("/{path:id}/files", response=Items[FileOut])
def files(request: HttpRequest, id: str, given: Query[ListIn]) -> HttpResponse:
    """Changes that succeeded, added up by file. Those made through the shell are missing."""
    page = list_files(find_session(id, given.source), given.cursor, given.limit)
    items = [
        FileOut(path=file.path, added=file.added, removed=file.removed, changes=file.changes, event=file.event)
        for file in page.items
    ]
    return respond({"items": items, "next_cursor": page.next_cursor})

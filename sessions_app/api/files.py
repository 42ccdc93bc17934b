"""The route for a session's changed files."""

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from typing_extensions import TypedDict

from sessions_app.api.common import ListIn, respond
from sessions_app.queries.files import ChangedFile, list_files
from sessions_app.queries.sessions import find_session
from sessions_app.serializers.common import Items
from sessions_app.transcript import Operation

router = Router(tags=["One session"])


class FileOut(TypedDict):
    """`event` is the first change, in the session `session_id`. That is a subagent if only subagents changed it."""

    path: str
    operation: Operation
    old_path: str | None
    added: int
    removed: int
    changes: int
    event: int
    session_id: str
    subagent_ids: list[str]


@router.get("/{path:id}/files", response=Items[FileOut])
def files(request: HttpRequest, id: str, given: Query[ListIn]) -> HttpResponse:
    """Changes that succeeded, added up by file, with those of subagents. Those made through the shell are missing."""
    page = list_files(find_session(id, given.source), given.cursor, given.limit)
    return respond({"items": [_file_out(file) for file in page.items], "next_cursor": page.next_cursor})


def _file_out(file: ChangedFile) -> FileOut:
    return FileOut(
        path=file.path,
        operation=Operation(file.operation),
        old_path=file.old_path or None,
        added=file.added,
        removed=file.removed,
        changes=file.changes,
        event=file.event,
        session_id=file.session.key,
        subagent_ids=[child.key for child in file.subagents],
    )

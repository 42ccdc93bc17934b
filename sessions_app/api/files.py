"""The route for a session's changed files."""

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router

from sessions_app.api.common import ListIn, json_response
from sessions_app.queries.files import list_files
from sessions_app.queries.sessions import find_session
from sessions_app.serializers.common import Items, page_out
from sessions_app.serializers.files import FileOut, file_out

router = Router(tags=["One session"])


@router.get("/{path:id}/files", response=Items[FileOut])
def files(request: HttpRequest, id: str, params: Query[ListIn]) -> HttpResponse:
    """Successful changes, added up by file, including subagents' changes. Changes by shell commands are not listed."""
    page = list_files(find_session(id, params.source), params.cursor, params.limit)
    return json_response(page_out(page, file_out))

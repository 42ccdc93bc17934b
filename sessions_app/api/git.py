"""The routes for commits, and for the history of a file."""

from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router

from sessions_app.api.common import Limit, Paging, json_response
from sessions_app.api.library import SessionChoiceIn
from sessions_app.queries.blame import MAX_PATH_LENGTH
from sessions_app.queries.git import list_commits
from sessions_app.queries.sessions import find_session
from sessions_app.queries.terms import MAX_QUERY_LENGTH
from sessions_app.serializers.blame import BlameOut, blame_out
from sessions_app.serializers.common import Items, page_out
from sessions_app.serializers.git import CommitOut, GitOut, commit_out, git_out

router = Router(tags=["All sessions"])
session_router = Router(tags=["One session"])


class CommitsIn(SessionChoiceIn):
    q: str = Field("", max_length=MAX_QUERY_LENGTH, description="A short or full hash, or words of the message.")
    branch: str | None = None


class BlameIn(Paging):
    limit: Limit = 20
    path: str = Field(max_length=MAX_PATH_LENGTH, description="A full path, or the end of one such as `src/cart.py`.")
    text: str | None = Field(None, description="The text of a line, or of several lines around it.")
    line: int = Field(1, description="Which line of `text` is meant, counted from 1.")


@router.get("/commits", response=Items[CommitOut], summary="Find the session behind a commit")
def commits(request: HttpRequest, params: Query[CommitsIn]) -> HttpResponse:
    """The commits that sessions made, newest first."""
    is_filtered = params.session or params.source or params.project or params.owner or params.machine is not None
    sessions = params.sessions() if is_filtered else None
    page = list_commits(params.q, sessions, params.branch, params.cursor, params.limit)
    return json_response(params.keep_chosen_fields(page_out(page, commit_out), CommitOut, "session_id"))


@router.get("/blame", response=BlameOut, summary="Find the prompts behind a file or a line")
def blame(request: HttpRequest, params: Query[BlameIn]) -> HttpResponse:
    """The server reads no file, so a line is given by its `text`. A short line such as `}` needs its neighbours."""
    line = None if params.text is None else params.line
    return json_response(blame_out(params.path, (params.text or "").split("\n"), line, params.cursor, params.limit))


@session_router.get("/{path:id}/git", response=GitOut)
def git(request: HttpRequest, id: str, source: str | None = None) -> HttpResponse:
    """The branches that the session was on, and the commits and pull requests that it and its subagents made."""
    return json_response(git_out(find_session(id, source)))

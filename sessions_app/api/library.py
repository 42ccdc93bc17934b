"""Routes across sessions."""

from datetime import datetime

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router

from sessions_app.api import shapes
from sessions_app.api.common import Paging, as_ms, respond
from sessions_app.models import Session
from sessions_app.queries import terms
from sessions_app.queries.events import list_prompts
from sessions_app.queries.paging import BadRequestError
from sessions_app.queries.search import EventFilter, search
from sessions_app.queries.sessions import SORTS, SessionFilter, find_session, list_sessions
from sessions_app.transcript import Group, Kind, Status

router = Router(tags=["All sessions"])


class Scope(Paging):
    source: str | None = None
    project: str | None = Field(None, description="A directory, or just its last name.")


class SessionsIn(Scope):
    machine: str | None = Field(None, description="Empty for this machine.")
    model: str | None = None
    status: Status | None = None
    q: str | None = Field(None, description="Words of the title, id, directory or log path.")
    children: bool = Field(False, description="Add subagents.")
    started_after: datetime | None = None
    started_before: datetime | None = None
    changed_after: datetime | None = Field(None, description="The `watermark` of an earlier answer.")
    sort: str = Field("-started_at", description=f"One of {', '.join(SORTS)}; `-` before it for descending order.")
    only: str | None = Field(None, alias="fields", description="The fields to return, separated by commas.")


class InSessions(Scope):
    session: str | None = None

    def sessions(self) -> QuerySet[Session]:
        if self.session:
            return Session.objects.filter(pk=find_session(self.session, self.source).pk)
        return SessionFilter(source=self.source, project=self.project, children=True).sessions()


class SearchIn(InSessions):
    q: str = ""
    kind: list[Kind | Group] = Field([], description="Kinds of event, or colour groups.")
    start: datetime | None = Field(None, alias="from")
    end: datetime | None = Field(None, alias="to")


@router.get("/sessions", response=shapes.SessionList)
def sessions(request: HttpRequest, given: Query[SessionsIn]) -> HttpResponse:
    chosen = SessionFilter(
        **given.model_dump(include={"source", "machine", "project", "model", "status", "q", "children"}),
        started_after=as_ms(given.started_after),
        started_before=as_ms(given.started_before),
        changed_after=as_ms(given.changed_after),
    )
    page, watermark = list_sessions(chosen, given.sort, given.cursor, given.limit)
    items = [dict(item) for item in shapes.sessions_out(page.items)]
    if given.only:
        names = [name.strip() for name in given.only.split(",")]
        if unknown := set(names) - shapes.SessionOut.__annotations__.keys():
            raise BadRequestError(f"fields: a session has no {', '.join(sorted(unknown))}")
        items = [{name: item[name] for name in names} for item in items]
    return respond({"items": items, "next_cursor": page.next_cursor, "watermark": shapes.iso(watermark or 1)})


@router.get("/prompts", response=shapes.Items[shapes.PromptOut])
def prompts(request: HttpRequest, given: Query[InSessions]) -> HttpResponse:
    """Typed prompts: newest session first, and in order within each."""
    page = list_prompts(given.sessions(), given.cursor, given.limit)
    return respond({"items": [shapes.prompt_out(*item) for item in page.items], "next_cursor": page.next_cursor})


@router.get("/search", response=shapes.HitList)
def hits(request: HttpRequest, given: Query[SearchIn]) -> HttpResponse:
    """With `stopped_early`, the time for one request ran out, and the cursor goes on from there."""
    only = EventFilter(given.kind, as_ms(given.start), as_ms(given.end))
    found = search(
        terms.Query(given.q), given.sessions(), only, given.cursor, given.limit, inherited=bool(given.session)
    )
    items = [shapes.hit_out(hit, given.q) for hit in found.items]
    return respond(shapes.HitList(items=items, next_cursor=found.next_cursor, stopped_early=found.stopped_early))

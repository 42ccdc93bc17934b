"""The routes that read across all sessions."""

from datetime import date, datetime
from typing import Literal
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router

from sessions_app.api.common import FieldsIn, Paging, TimeRangeIn, json_response, split_commas, to_ms
from sessions_app.models import Session
from sessions_app.queries import terms
from sessions_app.queries.filters import sessions_to_search
from sessions_app.queries.prompts import list_prompts, search_prompts
from sessions_app.queries.ranking import Sort
from sessions_app.queries.sessions import SORTS, SessionFilter
from sessions_app.queries.usage import UsageFilter, usage_report
from sessions_app.serializers.common import Items, page_out
from sessions_app.serializers.hits import HitList, HitOut, PromptOut, hit_list, prompt_out
from sessions_app.serializers.sessions import SessionList, SessionOut, session_list
from sessions_app.serializers.sources import SourceList, source_list
from sessions_app.serializers.usage import Grouping, UsageOut, usage_out
from sessions_app.transcript import Group, Kind, Relation, Status

router = Router(tags=["All sessions"])


class OriginIn(FieldsIn):
    source: str | None = Field(None, description="One agent, such as `dsh`.")
    machine: str | None = Field(None, description="Empty for this machine.")
    project: str | None = Field(None, description="A directory, or just its last name.")
    owner: str | None = Field(None, description="On a team hub, one member.")


class SessionsIn(OriginIn):
    ids: list[str] = Field([], alias="id", description="Whole ids, repeated or separated by commas.")
    model: str | None = None
    branch: str | None = Field(None, description="A Git branch that the session was on, or committed to.")
    status: Status | None = None
    q: str = Field(
        "", max_length=terms.MAX_QUERY_LENGTH, description="Words of the title, preview, id, model, agent or paths."
    )
    title: str = Field("", max_length=terms.MAX_QUERY_LENGTH, description="Text inside the title.")
    cwd: str = Field("", max_length=terms.MAX_QUERY_LENGTH, description="Text inside the working directory.")
    provider: str = Field("", max_length=terms.MAX_QUERY_LENGTH, description="Text inside the model's provider.")
    nickname: str = Field("", max_length=terms.MAX_QUERY_LENGTH, description="Text inside a subagent's nickname.")
    role: str = Field("", max_length=terms.MAX_QUERY_LENGTH, description="Text inside a subagent's role.")
    verification: Literal["passed", "stale", "failed", "unknown", "none"] | None = None
    file: str | None = Field(None, max_length=terms.MAX_QUERY_LENGTH, description="Text inside a changed file's path.")
    has: Literal["problems", "changed_files", "unsupported_claim", "risks"] | None = None
    starred: bool = Field(False, description="Only starred sessions.")
    archived: bool | None = Field(None, description="Whether the agent has moved the log to its archive.")
    children: bool | None = Field(
        None, description="Add subagents. Filters by id, kinship, status, evidence, file or star imply it."
    )
    parent: str | None = Field(None, description="Only the forks and subagents of the session with this whole id.")
    relation: Relation | None = None
    is_child: bool | None = None
    has_children: bool | None = None
    started_after: datetime | None = None
    started_before: datetime | None = None
    updated_after: datetime | None = Field(None, description="By the log's last event. Poll by `changed_after`.")
    updated_before: datetime | None = None
    changed_after: datetime | None = Field(None, description="The `watermark` of an earlier answer.")
    changed_before: datetime | None = None
    sort: str = Field("-started_at", description=f"One of {', '.join(SORTS)}; `-` before it for descending order.")

    def session_filter(self) -> SessionFilter:
        values = self.model_dump(exclude={"limit", "cursor", "field_names", "sort"})
        times = {name: to_ms(value) for name, value in values.items() if isinstance(value, datetime)}
        values.update(times, ids=split_commas(self.ids))
        return SessionFilter(**values)


class SessionChoiceIn(OriginIn):
    session: str | None = Field(None, description="Only this session, by its id or a unique prefix.")

    def sessions(self) -> QuerySet[Session]:
        return sessions_to_search(self.session, self.source, self.project, self.machine, self.owner)


class PromptsIn(SessionChoiceIn):
    q: str = Field("", description="Only prompts that hold these words.")


class SearchIn(SessionChoiceIn, TimeRangeIn):
    q: str = Field("", description="Literal text. Words are ANDed, and double quotes make a phrase.")
    kind: list[Kind | Group] = Field([], description="Kinds of event, or colour groups.")
    sort: Sort = Field(Sort.NEWEST, description="`relevance` puts the exact phrase first, and messages before output.")


class UsageIn(Paging):
    by: Grouping = "day"
    first: date | None = Field(None, alias="from", description="The first day.")
    last: date | None = Field(None, alias="to", description="The last day.")
    zone: ZoneInfo = Field("UTC", validate_default=True, description="The days' time zone, such as `Asia/Shanghai`.")
    source: str | None = None
    project: str | None = Field(None, description="A directory, or just its last name.")
    owner: str | None = Field(None, description="On a team hub, one member.")
    model: str | None = None


@router.get("/sessions", response=SessionList, summary="List sessions")
def sessions(request: HttpRequest, params: Query[SessionsIn]) -> HttpResponse:
    """To follow the store, pass the `watermark` of one answer as the `changed_after` of the next."""
    body = session_list(params.session_filter(), params.sort, params.cursor, params.limit)
    return json_response(params.keep_chosen_fields(body, SessionOut, "id"))


@router.get("/prompts", response=Items[PromptOut], summary="List typed prompts")
def prompts(request: HttpRequest, params: Query[PromptsIn]) -> HttpResponse:
    """Newest session first, and in order within each."""
    query = terms.SearchQuery(params.q)
    if query.terms:
        page = search_prompts(query, params.sessions(), params.cursor, params.limit)
    else:
        page = list_prompts(params.sessions(), params.cursor, params.limit)
    body = page_out(page, lambda item: prompt_out(*item))
    return json_response(params.keep_chosen_fields(body, PromptOut, "session_id"))


@router.get("/search", response=HitList, summary="Search everything")
def hits(request: HttpRequest, params: Query[SearchIn]) -> HttpResponse:
    """If `stopped_early` is true, the time limit was reached, and `next_cursor` continues the search."""
    body = hit_list(
        params.q,
        params.sessions(),
        params.event_filter(params.kind),
        params.cursor,
        params.limit,
        inherited=bool(params.session),
        sort=params.sort,
    )
    return json_response(params.keep_chosen_fields(body, HitOut, "session_id"))


@router.get("/usage", response=UsageOut, summary="Add up cost, tokens and time")
def usage(request: HttpRequest, params: Query[UsageIn]) -> HttpResponse:
    """What the Usage page shows, in the order of `key`. Subagents count, and inherited history does not."""
    report = usage_report(
        UsageFilter(params.first, params.last, params.source, params.project, params.model, params.owner), params.zone
    )
    return json_response(usage_out(report, params.by, params.cursor, params.limit))


@router.get("/sources", response=SourceList, summary="List folders and machines")
def sources(request: HttpRequest, params: Query[Paging]) -> HttpResponse:
    """Each folder that imports look at, with the files that were not read and why."""
    return json_response(source_list(params.cursor, params.limit))

"""What the API returns. These types are the OpenAPI schema, and the functions below build them."""

from datetime import UTC, datetime
from typing import Any, Generic, TypeVar
from urllib.parse import quote

from typing_extensions import TypedDict

from sessions_app.analysis.checks import Verification
from sessions_app.analysis.paths import relative_to
from sessions_app.display.links import event_url
from sessions_app.models import Approval, Event, Session, WithTimeSplit, WithTokens, number_of
from sessions_app.queries.costs import session_costs
from sessions_app.queries.events import FullCall, text_of
from sessions_app.queries.notices import notices_of
from sessions_app.queries.raw import RawLine
from sessions_app.queries.search import Hit
from sessions_app.queries.selection import is_archived
from sessions_app.queries.sessions import call_status, final_texts, status_of
from sessions_app.sources.values import parse_or_none
from sessions_app.transcript import ON_FILES, Status, ToolKind

T = TypeVar("T")
MOST_EVENT_TEXT = 20_000


class Items(TypedDict, Generic[T]):
    items: list[T]
    next_cursor: str | None


class Error(TypedDict):
    error: str


class Counts(TypedDict):
    turns: int
    steps: int
    events: int
    tool_calls: int
    failed_tool_calls: int
    approvals: int
    todo_snapshots: int
    compactions: int


class Tokens(TypedDict):
    """Input excludes cache, output includes reasoning, and null means not recorded."""

    input: int | None
    cache_read: int | None
    cache_write: int | None
    output: int | None
    reasoning: int | None


class TimeSplit(TypedDict):
    """Model, tools, approval, retry and other add up to active."""

    active: int | None
    model: int | None
    tools: int | None
    approval: int | None
    retry: int | None
    other: int | None
    idle: int | None


class Notice(TypedDict):
    code: str
    line: int | None
    message: str


class Links(TypedDict):
    page: str
    detail: str
    conversation: str
    events: str
    markdown: str


class SessionOut(TypedDict):
    id: str
    source: str
    machine: str | None
    title: str | None
    cwd: str | None
    model: str | None
    parent_id: str | None
    relation: str | None
    started_at: str | None
    updated_at: str | None
    status: Status
    verification: Verification
    final_text: str | None
    starred: bool
    archived: bool
    preview: str | None
    links: Links
    path: str
    file_size: int
    counts: Counts
    usage: Tokens
    cost_usd: float | None  # an estimate, without the calls of the unpriced models
    unpriced_models: list[str]
    time_ms: TimeSplit
    notices: list[Notice]


class SessionList(TypedDict):
    items: list[SessionOut]
    next_cursor: str | None
    watermark: str
    total: int


class CallOut(TypedDict):
    event: int
    id: str
    name: str
    kind: str
    command: str | None
    paths: list[str]
    arguments: Any
    output: str | None
    status: str
    failed: bool | None
    exit_code: int | None
    started_at: str | None
    duration_ms: int | None
    wait_ms: int
    nested: list["CallOut"]


class ApprovalOut(TypedDict):
    event: int
    call_event: int | None
    tool: str
    reason: str
    outcome: str
    asked_at: str | None
    wait_ms: int | None


class EventOut(TypedDict):
    event: int
    line: int
    seq: int | None
    time: str | None
    type: str
    kind: str
    group: str
    label: str
    text: str
    truncated: bool
    inherited: bool


class LineOut(TypedDict):
    line: int
    raw: str
    record: Any


class PromptOut(TypedDict):
    session_id: str
    source: str
    event: int
    time: str | None
    text: str
    url: str


class HitOut(TypedDict):
    session_id: str
    source: str
    event: int
    kind: str
    group: str
    time: str | None
    snippet: str
    url: str


class HitList(TypedDict):
    items: list[HitOut]
    next_cursor: str | None
    stopped_early: bool


def iso(ms: int | None) -> str | None:
    if not ms:
        return None
    return datetime.fromtimestamp(ms // 1000, UTC).strftime("%Y-%m-%dT%H:%M:%S") + f".{ms % 1000:03}Z"


def tokens_out(row: WithTokens) -> Tokens:
    return Tokens(
        input=row.input,
        cache_read=row.cache_read,
        cache_write=row.cache_write,
        output=row.output,
        reasoning=row.reasoning,
    )


def time_out(row: WithTimeSplit) -> TimeSplit:
    return TimeSplit(
        active=row.active_ms,
        model=row.model_ms,
        tools=row.tools_ms,
        approval=row.approval_ms,
        retry=row.retry_ms,
        other=row.other_ms,
        idle=row.idle_ms if isinstance(row, Session) else None,
    )


def links_out(session: Session) -> Links:
    """They name the source, since two agents may use one id."""
    key, source = quote(session.key, safe=""), f"?source={session.source}"
    base = f"/api/sessions/{key}"
    return Links(
        page=f"/s/{key}/{source}",
        detail=f"{base}{source}",
        conversation=f"{base}/conversation{source}",
        events=f"{base}/events{source}",
        markdown=f"{base}/export{source}&format=md",
    )


def sessions_out(sessions: list[Session]) -> list[SessionOut]:
    answers, costs = final_texts(sessions), session_costs(sessions)
    return [
        SessionOut(
            id=session.key,
            source=session.source,
            machine=session.machine or None,
            title=session.name or session.title or None,
            cwd=session.cwd or None,
            model=session.model or None,
            parent_id=session.parent_key or None,
            relation=session.relation or None,
            started_at=iso(session.started_at),
            updated_at=iso(session.updated_at),
            status=status_of(session),
            verification=Verification(session.verification),
            final_text=answers.get(session.pk),
            starred=session.starred,
            archived=is_archived(session),
            preview=session.first_prompt or None,
            links=links_out(session),
            path=session.path,
            file_size=session.file_size,
            counts=Counts(
                turns=session.turns,
                steps=session.steps,
                events=session.event_count - session.own_from + 1,
                tool_calls=session.tool_calls,
                failed_tool_calls=session.failed_tool_calls,
                approvals=session.approvals,
                todo_snapshots=session.todo_snapshots,
                compactions=session.compactions,
            ),
            usage=tokens_out(session),
            cost_usd=None if (usd := costs[session.pk].usd) is None else round(usd, 8),
            unpriced_models=sorted(costs[session.pk].unpriced),
            time_ms=time_out(session),
            notices=[Notice(code=n["code"], line=n["line"], message=n["message"]) for n in notices_of(session)],
        )
        for session in sessions
    ]


def call_out(session: Session, full: FullCall) -> CallOut:
    call = full.call
    on_file = call.subject and call.kind in ON_FILES
    return CallOut(
        event=call.event_number,
        id=call.key,
        name=call.name,
        kind=call.kind,
        command=call.subject if call.kind == ToolKind.SHELL else None,
        paths=[relative_to(path, session.cwd) for path in call.subject.split("\n")] if on_file else [],
        arguments=full.arguments,
        output=full.output,
        status=call_status(session, call),
        failed=call.failed,
        exit_code=call.exit_code,
        started_at=iso(call.started_at),
        duration_ms=call.duration_ms,
        wait_ms=call.wait_ms,
        nested=[call_out(session, inner) for inner in full.nested],
    )


def approval_out(approval: Approval) -> ApprovalOut:
    return ApprovalOut(
        event=approval.event_number,
        call_event=number_of(approval.call_id) if approval.call_id else None,
        tool=approval.tool,
        reason=approval.reason,
        outcome=approval.outcome,
        asked_at=iso(approval.asked_at),
        wait_ms=approval.wait_ms,
    )


def event_out(session: Session, event: Event) -> EventOut:
    text = text_of(event)
    return EventOut(
        event=event.event_number,
        line=event.line,
        seq=event.seq,
        time=iso(event.time),
        type=event.type,
        kind=event.kind,
        group=event.group,
        label=event.label,
        text=text[:MOST_EVENT_TEXT],
        truncated=len(text) > MOST_EVENT_TEXT,
        inherited=event.event_number < session.own_from,
    )


def line_out(line: RawLine) -> LineOut:
    return LineOut(line=line.number, raw=line.data.decode("utf-8", "replace"), record=parse_or_none(line.data))


def prompt_out(session: Session, event: Event) -> PromptOut:
    return PromptOut(
        session_id=session.key,
        source=session.source,
        event=event.event_number,
        time=iso(event.time),
        text=text_of(event),
        url=event_url(session, event.event_number),
    )


def hit_out(hit: Hit, query: str) -> HitOut:
    return HitOut(
        session_id=hit.session.key,
        source=hit.session.source,
        event=hit.number,
        kind=hit.kind,
        group=hit.group,
        time=iso(hit.time),
        snippet=hit.snippet,
        url=event_url(hit.session, hit.number, q=query),
    )

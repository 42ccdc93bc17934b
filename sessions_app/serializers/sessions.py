"""A session, and a list of them."""

from urllib.parse import quote

from typing_extensions import TypedDict

from sessions_app.analysis.audit.kinds import Check, Verification
from sessions_app.db.changes import change_sessions
from sessions_app.models import Session
from sessions_app.queries.costs import session_costs
from sessions_app.queries.filters import fallen_silent, is_archived
from sessions_app.queries.notices import notices_of
from sessions_app.queries.sessions import SessionFilter, final_texts, list_sessions, status_of
from sessions_app.serializers.common import TimeSplit, Tokens, iso, time_out, tokens_out
from sessions_app.transcript import Json, Status


class Counts(TypedDict):
    turns: int
    steps: int
    events: int
    tool_calls: int
    failed_tool_calls: int
    approvals: int
    todo_snapshots: int
    compactions: int
    problems: int  # those that the Summary lists
    risks: int
    unsupported_claims: int


class CheckOut(TypedDict):
    """`event` is the call of the run that shows the state or, for a subagent's run, the call that started it."""

    state: Verification
    passed: int | None
    failed: int | None
    event: int | None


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
    provider: str | None
    nickname: str | None
    role: str | None
    parent_id: str | None
    relation: str | None
    started_at: str | None
    updated_at: str | None
    status: Status
    verification: Verification  # the worst state of the checks
    checks: dict[str, CheckOut]  # by kind: tests, types, lint and build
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


def session_list(chosen: SessionFilter, sort: str, cursor: str | None, limit: int) -> SessionList:
    # Silence ends a session without any write to the store, and a poller has to hear of that too.
    if chosen.changed_after is not None and (silent := fallen_silent()):
        change_sessions(Session.objects.filter(pk__in=silent))
    page, watermark = list_sessions(chosen, sort, cursor, limit)
    return SessionList(
        items=sessions_out(page.items),
        next_cursor=page.next_cursor,
        watermark=iso(watermark or 1) or "",
        total=chosen.sessions().count() if cursor or page.next_cursor else len(page.items),
    )


def sessions_out(sessions: list[Session]) -> list[SessionOut]:
    answers, costs = final_texts(sessions), session_costs(sessions)
    return [
        SessionOut(
            id=session.key,
            source=session.source,
            machine=session.machine or None,
            title=session.shown_title or None,
            cwd=session.cwd or None,
            model=session.model or None,
            provider=session.provider or None,
            nickname=session.nickname or None,
            role=session.role or None,
            parent_id=session.parent_key or None,
            relation=session.relation or None,
            started_at=iso(session.started_at),
            updated_at=iso(session.updated_at),
            status=status_of(session),
            verification=Verification(session.verification),
            checks={check.value: _check_out(session.checks.get(check, {})) for check in Check},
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
                problems=session.problems,
                risks=session.risks,
                unsupported_claims=session.unsupported_claims,
            ),
            usage=tokens_out(session),
            cost_usd=None if (usd := costs[session.pk].usd) is None else round(usd, 8),
            unpriced_models=sorted(costs[session.pk].unpriced),
            time_ms=time_out(session),
            notices=[Notice(code=n["code"], line=n["line"], message=n["message"]) for n in notices_of(session)],
        )
        for session in sessions
    ]


def _check_out(stored: Json) -> CheckOut:
    state = stored.get("state", Verification.NONE)
    return CheckOut(state=state, passed=stored.get("passed"), failed=stored.get("failed"), event=stored.get("event"))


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

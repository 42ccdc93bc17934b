"""The JSON for one session and for a list of sessions."""

from typing import NotRequired
from urllib.parse import quote

from typing_extensions import TypedDict

from sessions_app.analysis.audit.kinds import Check, Verification
from sessions_app.analysis.cost.totals import Cost
from sessions_app.models import Session
from sessions_app.queries.costs import session_costs
from sessions_app.queries.notices import notices_of
from sessions_app.queries.polling import forgotten_after
from sessions_app.queries.resume import Resume, resumes_by_id
from sessions_app.queries.session_summary import answered_session_ids
from sessions_app.queries.sessions import SessionFilter, final_texts, is_archived, list_sessions, status_of
from sessions_app.serializers.common import (
    TimeSplit,
    Tokens,
    WithOwner,
    iso_time,
    owner_out,
    round_usd,
    time_split_out,
    tokens_out,
)
from sessions_app.serializers.long_values import MayBeCut, cut_long_values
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
    changed_files: int  # with those of its subagents
    problems: int  # those that the Summary lists
    risks: int
    unsupported_claims: int


class CheckOut(TypedDict):
    """`event` is the call that ran the check. If a subagent ran it, `event` is the call that started the subagent."""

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


class SessionOut(MayBeCut, WithOwner):
    id: str
    source: str
    machine: str | None
    title: str | None
    cwd: str | None
    project: str | None  # the same, or the main folder if that is a Git worktree
    branch: str | None  # the last Git branch that it was on
    resume_command: str | None  # for a POSIX shell, or for PowerShell if the log is from Windows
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
    answered: bool  # `final_text` is a final answer, and not a remark on the way to one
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


class ForgottenOut(WithOwner):
    id: str
    source: str


class SessionList(TypedDict):
    """`forgotten` comes with `changed_after`, on the first page: the sessions that the user has removed since then."""

    items: list[SessionOut]
    next_cursor: str | None
    watermark: str
    total: int
    forgotten: NotRequired[list[ForgottenOut]]


def session_list(session_filter: SessionFilter, sort: str, cursor: str | None, limit: int) -> SessionList:
    """Return one page of the sessions that the filter accepts."""
    results = list_sessions(session_filter, sort, cursor, limit)
    body = SessionList(
        items=[
            cut_long_values(item, session, final_text=session.answer_number)
            for item, session in zip(sessions_out(results.items), results.items, strict=True)
        ],
        next_cursor=results.next_cursor,
        watermark=iso_time(results.next_poll_time or 1) or "",  # an empty store must give a valid time too
        total=results.total,
    )
    if session_filter.changed_after is not None and not cursor:
        forgotten = forgotten_after(session_filter.changed_after, session_filter.source)
        body["forgotten"] = [
            ForgottenOut(id=session.key, source=session.source, **owner_out(session)) for session in forgotten
        ]
    return body


def sessions_out(sessions: list[Session]) -> list[SessionOut]:
    """Serialize the sessions. Their answers and costs are loaded for all of them at once."""
    answers = final_texts(sessions)
    answered_ids = answered_session_ids(sessions)
    costs = session_costs(sessions)
    resumes = resumes_by_id(sessions)
    return [
        _session_out(
            session, answers.get(session.pk), session.pk in answered_ids, costs[session.pk], resumes.get(session.pk)
        )
        for session in sessions
    ]


def _session_out(
    session: Session, final_text: str | None, answered: bool, cost: Cost, resume: Resume | None
) -> SessionOut:
    return SessionOut(
        id=session.key,
        source=session.source,
        **owner_out(session),  # type: ignore[typeddict-item]  # mypy expects `cut` wherever there is a **
        machine=session.machine or None,
        title=session.shown_title or None,
        cwd=session.cwd or None,
        project=session.project or None,
        branch=session.branch or None,
        resume_command=resume.command if resume else None,
        model=session.model or None,
        provider=session.provider or None,
        nickname=session.nickname or None,
        role=session.role or None,
        parent_id=session.parent_key or None,
        relation=session.relation or None,
        started_at=iso_time(session.started_at),
        updated_at=iso_time(session.updated_at),
        status=status_of(session),
        verification=Verification(session.verification),
        checks={check.value: _check_out(session.checks.get(check, {})) for check in Check},
        final_text=final_text,
        answered=answered,
        starred=session.starred,
        archived=is_archived(session),
        preview=session.first_prompt or None,
        links=links_out(session),
        path=session.path,
        file_size=session.file_size,
        counts=_counts_out(session),
        usage=tokens_out(session),
        cost_usd=round_usd(cost.usd),
        unpriced_models=sorted(cost.unpriced),
        time_ms=time_split_out(session),
        notices=[_notice_out(notice) for notice in notices_of(session)],
    )


def _counts_out(session: Session) -> Counts:
    return Counts(
        turns=session.turns,
        steps=session.steps,
        events=session.event_count - session.own_from + 1,
        tool_calls=session.tool_calls,
        failed_tool_calls=session.failed_tool_calls,
        approvals=session.approvals,
        todo_snapshots=session.todo_snapshots,
        compactions=session.compactions,
        changed_files=session.changed_files,
        problems=session.problems,
        risks=session.risks,
        unsupported_claims=session.unsupported_claims,
    )


def _notice_out(notice: Json) -> Notice:
    return Notice(code=notice["code"], line=notice["line"], message=notice["message"])


def _check_out(stored: Json) -> CheckOut:
    state = stored.get("state", Verification.NONE)
    return CheckOut(state=state, passed=stored.get("passed"), failed=stored.get("failed"), event=stored.get("event"))


def links_out(session: Session) -> Links:
    """Return the session's addresses. Each names the agent, because two agents may use the same id."""
    key = quote(session.qualified_id, safe="")
    source = f"?source={session.source}"
    base = f"/api/sessions/{key}"
    return Links(
        page=f"/s/{key}/{source}",
        detail=f"{base}{source}",
        conversation=f"{base}/conversation{source}",
        events=f"{base}/events{source}",
        markdown=f"{base}/export{source}&format=md",
    )

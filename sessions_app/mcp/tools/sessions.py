from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from sessions_app.analysis.audit.kinds import FindingKind
from sessions_app.formatting import summary_text
from sessions_app.formatting.links import session_url
from sessions_app.formatting.prompt_words import request_start
from sessions_app.mcp.budget import ITEM_TOKENS, count_fitting, estimate_tokens, fitting_page, shorten
from sessions_app.mcp.tools.parameters import (
    MAX_ITEMS,
    Cursor,
    Limit,
    Project,
    SessionId,
    Since,
    Source,
    Until,
    checked_source,
    checked_time,
)
from sessions_app.models import Session
from sessions_app.queries import sessions
from sessions_app.queries.evidence import load_check_states
from sessions_app.queries.files import changed_files
from sessions_app.queries.findings import problems
from sessions_app.queries.paging import decode_cursor, encode_cursor
from sessions_app.queries.prompt_rows import load_prompt_rows, prompt_spans
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.secrets import SessionMasker
from sessions_app.serializers.common import iso_time
from sessions_app.serializers.sessions import sessions_out
from sessions_app.transcript import Json

# The first page of a session has room for all of these parts at their largest.
LINE_TOKENS = 60
ANSWER_TOKENS = 500
LIST_TOKENS = 400
MAX_LIST_LENGTH = 20
MAX_PROMPTS = 10
SHOWN_FIELDS = ("status", "started_at", "updated_at", "parent_id", "relation", "cost_usd")
SHOWN_COUNTS = ("turns", "events", "tool_calls", "failed_tool_calls", "changed_files", "problems")


def list_sessions(
    project: Project = "",
    source: Source = "",
    since: Since = "",
    until: Until = "",
    has: Annotated[
        Literal["", "problems", "unsupported_claim", "changed_files"],
        Field(description="Only sessions with this. An unsupported claim says that checks passed without proof."),
    ] = "",
    limit: Limit = 10,
    cursor: Cursor = "",
) -> Json:
    """List past sessions, the last active first, with title, folder, status and the state of their tests.

    Use it for "what was done here lately?" or to pick up earlier work. The newest one may be your own session.
    To find a session by its topic use search, and to read one use show_session.
    """
    session_filter = sessions.SessionFilter(
        source=checked_source(source),
        project=project,
        has=has,
        updated_after=checked_time(since),
        started_before=checked_time(until, is_end=True),
    )
    load = partial(sessions.list_sessions, session_filter, "-updated_at", cursor)
    answer = fitting_page(load, _list_item, min(limit, MAX_ITEMS))
    return answer if answer["items"] else {**answer, "message": "No session matches."}


def _list_item(session: Session) -> Json:
    masker = SessionMasker(session)
    return {
        "session_id": session.qualified_id,
        "source": session.source,
        "status": sessions.status_of(session),
        "updated_at": iso_time(session.updated_at),
        "turns": session.turns,
        "changed_files": session.changed_files,
        "verification": session.verification,
        "problems": session.problems,
        "quoted": {
            "title": shorten(masker.cut_text(session.shown_title), LINE_TOKENS),
            "cwd": shorten(masker.masker.text(session.cwd), LINE_TOKENS),
        },
        "url": session_url(session, source=session.source),
    }


def show_session(session_id: SessionId, source: Source = "", cursor: Cursor = "") -> Json:
    """Summarise one session: its last answer, open problems, test evidence, changed files, cost and prompts.

    Use it after search or list_sessions, before you read details. The problems say where a claim such as "tests pass"
    was not backed by a run. Prompts come latest first, each with its event for read_events. A cursor gives more.
    """
    session = sessions.find_session(session_id, checked_source(source))
    spans = prompt_spans(SessionRange(session))
    end = min(max(decode_cursor(cursor, int)[0], 0), len(spans)) if cursor else len(spans)

    def load(masked: Session) -> Json:
        rows = load_prompt_rows(SessionRange(masked), spans[max(end - MAX_PROMPTS, 0) : end])
        prompts = [
            {
                "event": row.event_number,
                "status": row.status,
                "quoted": {"request": request_start(row), "answer": summary_text.answer_text(row)},
            }
            for row in reversed(rows)
        ]
        return {**({} if cursor else _overview(masked)), "prompts": prompts}

    answer = SessionMasker(session).read(load)
    if not cursor:
        _shorten_overview(answer["quoted"])
    prompts = answer.pop("prompts")
    for prompt in prompts:
        prompt["quoted"] = {name: shorten(text, 2 * LINE_TOKENS) for name, text in prompt["quoted"].items()}
    count = count_fitting(prompts, ITEM_TOKENS - estimate_tokens(answer))
    return {
        "session_id": session.qualified_id,
        "source": session.source,
        **answer,
        "prompts": prompts[:count],
        "next_cursor": encode_cursor(end - count) if count and end > count else None,
        "url": session_url(session, source=session.source),
    }


def _overview(session: Session) -> Json:
    scope = SessionRange(session)
    data: Json = dict(sessions_out([session])[0])
    findings = [finding for finding in problems(scope) if finding.kind != FindingKind.DAMAGE][:MAX_LIST_LENGTH]
    return {
        **{name: data[name] for name in SHOWN_FIELDS},
        "counts": {name: data["counts"][name] for name in SHOWN_COUNTS},
        "last_reply_event": session.answer_number,
        "quoted": {
            "title": session.shown_title,
            "cwd": session.cwd,
            "model": session.model,
            "last_reply": data["final_text"] or "",
            "problems": [
                f"Event {finding.event_number}: {summary_text.problem_text(session, finding)}" for finding in findings
            ],
            "checks": [summary_text.check_text(state) for state in load_check_states(scope)],
            "files": [summary_text.file_text(file) for file in changed_files(scope)[:MAX_LIST_LENGTH]],
        },
    }


def _shorten_overview(quoted: Json) -> None:
    """Cut the texts and lists in place. The session's counts tell how many problems and files there are in all."""
    for name, value in quoted.items():
        if isinstance(value, list):
            lines = [shorten(line, 2 * LINE_TOKENS) for line in value]
            quoted[name] = lines[: count_fitting(lines, LIST_TOKENS)]
        else:
            quoted[name] = shorten(value, ANSWER_TOKENS if name == "last_reply" else LINE_TOKENS)

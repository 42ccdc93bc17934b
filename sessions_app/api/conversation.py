"""A session as a conversation, as turns, and as a tree of steps."""

from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router
from typing_extensions import TypedDict

from sessions_app.api.common import ProjectedListIn, respond
from sessions_app.models import Session, ToolCall, Turn
from sessions_app.queries.conversation import Branch, StepTree, list_conversation, list_steps, turn_numbers
from sessions_app.queries.paging import page_of
from sessions_app.queries.sessions import call_status, find_session, status_of
from sessions_app.serializers.common import Items, Tokens, iso, tokens_out
from sessions_app.serializers.events import ApprovalOut, TurnOut, approval_out, turn_out
from sessions_app.transcript import Status

router = Router(tags=["One session"])
MOST_EMBEDDED = 2000  # messages of subagents in one answer


class ConversationIn(ProjectedListIn):
    actions: bool = Field(False, description="Add reasoning, tool calls, approvals, errors and injected context.")
    depth: int = Field(3, ge=0, le=8, description="How many levels of subagents come with their messages.")


class CallBrief(TypedDict):
    event: int
    name: str
    kind: str
    subject: str
    preview: str
    status: str
    exit_code: int | None
    started_at: str | None
    duration_ms: int | None


class SubagentOut(TypedDict):
    """`items` is null where the depth or the answer's size ran out. The cursor is for the subagent's own route."""

    id: str
    title: str | None
    status: Status
    items: list["MessageOut"] | None
    next_cursor: str | None


class MessageOut(TypedDict):
    event: int
    turn: int | None
    time: str | None
    kind: str
    text: str
    undone: bool
    call: CallBrief | None
    subagents: list[SubagentOut]


class BranchOut(CallBrief):
    approvals: list[ApprovalOut]
    subagent_ids: list[str]
    nested: list["BranchOut"]


class StepOut(TypedDict):
    event: int
    turn: int
    number: int
    model: str | None
    started_at: str | None
    ended_at: str | None
    usage: Tokens | None
    calls: list[BranchOut]


@router.get("/{path:id}/conversation", response=Items[MessageOut])
def conversation(request: HttpRequest, id: str, given: Query[ConversationIn]) -> HttpResponse:
    """Prompts, replies and compactions in full, with each subagent's under the call that started it."""
    answer = _Telling(given.limit, given.actions).page(find_session(id, given.source), given.cursor, given.depth)
    return respond(given.project_fields(answer, MessageOut, "event"))


@router.get("/{path:id}/turns", response=Items[TurnOut])
def turns(request: HttpRequest, id: str, given: Query[ProjectedListIn]) -> HttpResponse:
    """How each turn ended, and what it took."""
    session = find_session(id, given.source)
    page = page_of(Turn.own(session), given.cursor, given.limit)
    answer = {"items": [turn_out(session, turn) for turn in page.items], "next_cursor": page.next_cursor}
    return respond(given.project_fields(answer, TurnOut, "event"))


@router.get("/{path:id}/steps", response=Items[StepOut])
def steps(request: HttpRequest, id: str, given: Query[ProjectedListIn]) -> HttpResponse:
    """The execution tree: each model call, the tools that it asked for, and their approvals and subagents."""
    session = find_session(id, given.source)
    page = list_steps(session, given.cursor, given.limit)
    answer = {"items": [_step_out(session, tree) for tree in page.items], "next_cursor": page.next_cursor}
    return respond(given.project_fields(answer, StepOut, "event"))


class _Telling:
    def __init__(self, limit: int, actions: bool) -> None:
        self.limit, self.actions, self.room = limit, actions, MOST_EMBEDDED

    def page(self, session: Session, cursor: str | None, depth: int) -> Items[MessageOut]:
        page = list_conversation(session, cursor, self.limit, actions=self.actions)
        self.room -= len(page.items)
        numbers = turn_numbers({row.event.turn_id for row in page.items})
        items = [
            MessageOut(
                event=row.number,
                turn=numbers.get(row.event.turn_id),
                time=iso(row.event.time),
                kind=row.event.kind,
                text=row.text,
                undone=row.undone,
                call=_brief(session, row.call) if row.call else None,
                subagents=[self.subagent(child, depth) for child in row.subagents],
            )
            for row in page.items
        ]
        return {"items": items, "next_cursor": page.next_cursor}

    def subagent(self, child: Session, depth: int) -> SubagentOut:
        page = self.page(child, None, depth - 1) if depth and self.room > 0 else None
        return SubagentOut(
            id=child.key,
            title=child.shown_title or None,
            status=status_of(child),
            items=page["items"] if page else None,
            next_cursor=page["next_cursor"] if page else None,
        )


def _brief(session: Session, call: ToolCall) -> CallBrief:
    return CallBrief(
        event=call.event_number,
        name=call.name,
        kind=call.kind,
        subject=call.subject,
        preview=call.preview,
        status=call_status(session, call),
        exit_code=call.exit_code,
        started_at=iso(call.started_at),
        duration_ms=call.duration_ms,
    )


def _step_out(session: Session, tree: StepTree) -> StepOut:
    return StepOut(
        event=tree.step.event_number,
        turn=tree.step.turn.number,
        number=tree.step.number,
        model=tree.step.model or None,
        started_at=iso(tree.step.started_at),
        ended_at=iso(tree.step.ended_at),
        usage=tokens_out(tree.usage) if tree.usage else None,
        calls=[_branch_out(session, branch) for branch in tree.calls],
    )


def _branch_out(session: Session, branch: Branch) -> BranchOut:
    return BranchOut(
        **_brief(session, branch.call),
        approvals=[approval_out(approval) for approval in branch.approvals],
        subagent_ids=[child.key for child in branch.subagents],
        nested=[_branch_out(session, inner) for inner in branch.nested],
    )

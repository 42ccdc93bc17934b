"""The JSON for a session as a conversation, and as a tree of steps."""

from typing_extensions import TypedDict

from sessions_app.models import Session, ToolCall
from sessions_app.queries.conversation import Message, SubagentConversation
from sessions_app.queries.sessions import call_status, status_of
from sessions_app.queries.structure import CallTree, StepTree
from sessions_app.serializers.common import Tokens, iso_time, tokens_out
from sessions_app.serializers.events import ApprovalOut, approval_out
from sessions_app.serializers.long_values import MayBeCut, cut_long_values
from sessions_app.transcript import Status


class CallBrief(MayBeCut):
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
    """`items` is null if the depth or the size limit was reached. Use `next_cursor` on the subagent's own route."""

    id: str
    title: str | None
    status: Status
    items: list["MessageOut"] | None
    next_cursor: str | None


class MessageOut(MayBeCut):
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


def message_out(session: Session, message: Message) -> MessageOut:
    row = message.row
    item = MessageOut(
        event=row.number,
        turn=message.turn_number,
        time=iso_time(row.event.time),
        kind=row.event.kind,
        text=row.text,
        undone=row.undone,
        call=_call_brief(session, row.call) if row.call else None,
        subagents=[_subagent_out(subagent) for subagent in message.subagents],
    )
    return cut_long_values(item, session, text=row.number)


def _subagent_out(subagent: SubagentConversation) -> SubagentOut:
    session = subagent.session
    page = subagent.messages
    return SubagentOut(
        id=session.key,
        title=session.shown_title or None,
        status=status_of(session),
        items=[message_out(session, message) for message in page.items] if page else None,
        next_cursor=page.next_cursor if page else None,
    )


def _call_brief(session: Session, call: ToolCall) -> CallBrief:
    item = CallBrief(
        event=call.event_number,
        name=call.name,
        kind=call.kind,
        subject=call.subject,
        preview=call.preview,
        status=call_status(session, call),
        exit_code=call.exit_code,
        started_at=iso_time(call.started_at),
        duration_ms=call.duration_ms,
    )
    return cut_long_values(item, session, subject=call.event_number)


def step_out(session: Session, tree: StepTree) -> StepOut:
    return StepOut(
        event=tree.step.event_number,
        turn=tree.step.turn.number,
        number=tree.step.number,
        model=tree.step.model or None,
        started_at=iso_time(tree.step.started_at),
        ended_at=iso_time(tree.step.ended_at),
        usage=tokens_out(tree.usage) if tree.usage else None,
        calls=[_branch_out(session, branch) for branch in tree.calls],
    )


def _branch_out(session: Session, branch: CallTree) -> BranchOut:
    return BranchOut(
        **_call_brief(session, branch.call),
        approvals=[approval_out(approval) for approval in branch.approvals],
        subagent_ids=[child.key for child in branch.subagents],
        nested=[_branch_out(session, inner) for inner in branch.nested],
    )

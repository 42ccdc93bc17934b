"""A session as programs read it: message by message, or as a tree of steps."""

from dataclasses import dataclass, field

from django.db.models import Q

from sessions_app.models import Approval, Event, Session, Step, ToolCall, Turn, Usage
from sessions_app.queries.paging import Page, page_of
from sessions_app.queries.story import SPOKEN, UNTOLD, Row, rows_of, subagents_by_call, usage_by_step
from sessions_app.transcript import Kind


def list_conversation(session: Session, cursor: str | None, limit: int, *, actions: bool) -> Page[Row]:
    """What was said, and the calls that started subagents. With `actions`, all that the story tells."""
    events = Event.own(session)
    if actions:
        events = events.exclude(kind__in=(*UNTOLD, Kind.TURN, Kind.TURN_END))
    else:
        starts = session.children.exclude(spawned_by=None).values_list("spawned_by_id", flat=True)
        events = events.filter(Q(kind__in=(*SPOKEN, Kind.COMPACTION)) | Q(pk__in=list(starts)))
    page = page_of(events, cursor, limit)
    return Page(rows_of(session, page.items), page.next_cursor)


def turn_numbers(turn_ids: set[int | None]) -> dict[int | None, int]:
    return dict(Turn.objects.filter(pk__in=turn_ids - {None}).values_list("pk", "number"))


@dataclass
class Branch:
    call: ToolCall
    approvals: list[Approval] = field(default_factory=list)
    subagents: list[Session] = field(default_factory=list)
    nested: list["Branch"] = field(default_factory=list)


@dataclass
class StepTree:
    step: Step
    usage: Usage | None
    calls: list[Branch] = field(default_factory=list)


def list_steps(session: Session, cursor: str | None, limit: int) -> Page[StepTree]:
    page = page_of(Step.own(session).select_related("turn"), cursor, limit)
    if not page.items:
        return Page([])
    usages = usage_by_step(session, [step.pk for step in page.items])
    trees = {step.pk: StepTree(step, usages.get(step.pk)) for step in page.items}
    ids = page.items[0].pk, page.items[-1].turn.last_id
    calls = list(ToolCall.objects.filter(pk__range=ids, step__in=trees).order_by("pk"))
    subagents = subagents_by_call(session, calls)
    branches: dict[int | None, Branch] = {call.pk: Branch(call, subagents=subagents.get(call.pk, [])) for call in calls}
    for approval in Approval.objects.filter(pk__range=ids, call__step__in=trees).order_by("pk"):
        branches[approval.call_id].approvals.append(approval)
    for call in calls:
        parent = branches.get(call.parent_id)
        (parent.nested if parent else trees[call.step_id or 0].calls).append(branches[call.pk])
    return Page(list(trees.values()), page.next_cursor)

"""The structure of a session, as the API lists it: turns, the steps in them, and each step's tool calls."""

from dataclasses import dataclass, field

from sessions_app.models import Approval, Event, Session, Step, ToolCall, Turn, Usage
from sessions_app.queries.paging import Page, load_page
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.story import StoryRow, load_story_rows, subagents_by_call, usage_by_step
from sessions_app.transcript import Kind

TIMELINE_KINDS = (Kind.TURN, Kind.STEP, Kind.CALL, Kind.APPROVAL, Kind.RETRY, Kind.TODOS, Kind.COMPACTION, Kind.ERROR)


@dataclass
class CallTree:
    call: ToolCall
    approvals: list[Approval] = field(default_factory=list)
    subagents: list[Session] = field(default_factory=list)
    nested: list["CallTree"] = field(default_factory=list)


@dataclass
class StepTree:
    step: Step
    usage: Usage | None
    calls: list[CallTree] = field(default_factory=list)


def list_step_trees(session: Session, cursor: str | None, limit: int) -> Page[StepTree]:
    """Return a page of the session's steps, each with the tool calls that it made."""
    page = load_page(Step.own(session).select_related("turn"), cursor, limit)
    if not page.items:
        return Page([])
    usages = usage_by_step(session, [step.pk for step in page.items])
    step_trees = {step.pk: StepTree(step, usages.get(step.pk)) for step in page.items}

    id_range = page.items[0].pk, page.items[-1].turn.last_id
    calls = list(ToolCall.objects.filter(pk__range=id_range, step__in=step_trees).order_by("pk"))
    subagents = subagents_by_call(session, calls)
    call_trees: dict[int | None, CallTree] = {
        call.pk: CallTree(call, subagents=subagents.get(call.pk, [])) for call in calls
    }
    for approval in Approval.objects.filter(pk__range=id_range, call__step__in=step_trees).order_by("pk"):
        call_trees[approval.call_id].approvals.append(approval)
    for call in calls:
        if call.parent_id in call_trees:
            call_trees[call.parent_id].nested.append(call_trees[call.pk])
        else:
            step_trees[call.step_id or 0].calls.append(call_trees[call.pk])
    return Page(list(step_trees.values()), page.next_cursor)


def list_turns(session: Session, cursor: str | None, limit: int) -> Page[Turn]:
    return load_page(Turn.own(session), cursor, limit)


def list_timeline_rows(scope: SessionRange, cursor: str | None, limit: int) -> Page[StoryRow]:
    """Return a page of the turns, steps, calls, waits and markers. The row of a step's start has its `step` set."""
    page = load_page(scope.rows(Event).filter(kind__in=TIMELINE_KINDS), cursor, limit)
    steps = Step.objects.in_bulk([event.pk for event in page.items if event.kind == Kind.STEP])
    rows = load_story_rows(scope.session, page.items)
    for row in rows:
        row.step = steps.get(row.event.pk)
    return Page(rows, page.next_cursor)

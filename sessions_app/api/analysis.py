"""What the timeline, reasoning, tokens and todos pages show."""

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from typing_extensions import TypedDict

from sessions_app.api.common import During, ListIn, as_ms, respond
from sessions_app.models import Event, Step, Turn, Usage, number_of
from sessions_app.queries import spans, steps, story, tokens
from sessions_app.queries.paging import page_of
from sessions_app.queries.scope import Scope
from sessions_app.queries.sessions import call_status, find_session, turn_status
from sessions_app.serializers.common import Items, TimeSplit, Tokens, iso, time_out, tokens_out
from sessions_app.transcript import Kind

router = Router(tags=["One session"])
ON_THE_TIMELINE = (Kind.TURN, Kind.STEP, Kind.CALL, Kind.APPROVAL, Kind.RETRY, Kind.TODOS, Kind.COMPACTION, Kind.ERROR)


class RangeIn(ListIn, During):
    def scope(self, key: str) -> Scope:
        return Scope(find_session(key, self.source), as_ms(self.start), as_ms(self.end))


class SpanOut(TypedDict):
    """Todos, compactions and errors are moments, and have no end."""

    event: int
    kind: str
    parent_event: int | None
    label: str
    status: str | None
    started_at: str | None
    first_token_at: str | None
    replied_at: str | None
    ended_at: str | None
    subagent_ids: list[str]


class TimelineOut(Items[SpanOut]):
    time_ms: TimeSplit


class ThoughtOut(TypedDict):
    event: int
    step: str
    time: str | None
    text: str | None
    encrypted: bool
    duration_ms: int | None
    characters_per_second: list[int]
    then: list[str]


class ModelCallOut(Tokens):
    event: int
    step: str
    time: str | None
    purpose: str
    model: str | None


class TurnTokensOut(Tokens):
    event: int
    number: int
    context: int | None


class VolumeOut(TypedDict):
    type: str
    group: str
    lines: int
    size: int


class TokensOut(Items[ModelCallOut]):
    turns: list[TurnTokensOut]
    usage: Tokens
    usage_with_subagents: Tokens
    cache_hit_rate: float | None
    context_window: int | None
    compaction_events: list[int]
    speed: tokens.Speed
    volume: list[VolumeOut]


class TaskOut(TypedDict):
    content: str
    status: str


class TaskChangeOut(TypedDict):
    """`before` is null for a task that was added, and `after` for one that was removed."""

    content: str
    before: str | None
    after: str | None


class SnapshotOut(TypedDict):
    event: int
    step: str
    time: str | None
    todos: list[TaskOut]
    changes: list[TaskChangeOut]


def _span(scope: Scope, row: story.Row, step: Step | None) -> SpanOut:
    event, label = row.event, row.event.label
    status: str | None = None
    start, end, parent = event.time, None, event.step_id or event.turn_id
    if turn := row.turn:
        start, end, parent, label = turn.started_at, turn.ended_at, None, turn.prompt
        status = turn_status(scope.session, turn)
    elif step:
        start, end, parent, label = step.started_at, step.ended_at, step.turn_id, step.model
    elif call := row.call:
        start, end, parent = call.started_at, call.ended_at, call.parent_id or parent
        status = call_status(scope.session, call)
    elif approval := row.approval:
        start, end, parent, status = approval.asked_at, approval.decided_at, event.call_id or parent, approval.outcome
    elif start and event.kind == Kind.RETRY and event.detail and event.detail["ms"] is not None:
        end = start + event.detail["ms"]
    return SpanOut(
        event=row.number,
        kind=event.kind,
        parent_event=number_of(parent) if parent else None,
        label=label,
        status=status,
        started_at=iso(start),
        first_token_at=iso(step.first_token_at if step else None),
        replied_at=iso(step.replied_at if step else None),
        ended_at=iso(end),
        subagent_ids=[child.key for child in row.subagents],
    )


@router.get("/{path:id}/timeline", response=TimelineOut)
def timeline(request: HttpRequest, id: str, given: Query[RangeIn]) -> HttpResponse:
    """Turns, steps, calls, waits and markers in order. `parent_event` nests them."""
    scope = given.scope(id)
    page = page_of(scope.rows(Event).filter(kind__in=ON_THE_TIMELINE), given.cursor, given.limit)
    model_calls = Step.objects.in_bulk([event.pk for event in page.items if event.kind == Kind.STEP])
    items = [_span(scope, row, model_calls.get(row.event.pk)) for row in story.rows_of(scope.session, page.items)]
    return respond(TimelineOut(items=items, next_cursor=page.next_cursor, time_ms=time_out(spans.time_split(scope))))


@router.get("/{path:id}/reasoning", response=Items[ThoughtOut])
def reasoning(request: HttpRequest, id: str, given: Query[RangeIn]) -> HttpResponse:
    """Merged text by step. `then` names the tools that the step went on to call."""
    scope = given.scope(id)
    page = page_of(steps.reasoning_events(scope), given.cursor, given.limit)
    items = []
    for thought in steps.thoughts(scope.session, page.items):
        detail = thought.event.detail or {}
        items.append(
            ThoughtOut(
                event=thought.event.event_number,
                step=thought.name,
                time=iso(thought.event.time),
                text=thought.text or None,
                encrypted="encrypted" in detail,
                duration_ms=detail.get("ms"),
                characters_per_second=detail.get("rates", []),
                then=[call.name for call in thought.then],
            )
        )
    return respond({"items": items, "next_cursor": page.next_cursor})


@router.get("/{path:id}/tokens", response=TokensOut)
def token_use(request: HttpRequest, id: str, given: Query[RangeIn]) -> HttpResponse:
    """The items are model calls, and `turns` are the turns that this page of them lies in. The rest is totals."""
    scope = given.scope(id)
    page, own = page_of(scope.rows(Usage), given.cursor, given.limit), tokens.own_total(scope)
    names, turns = steps.step_names(usage.step_id for usage in page.items), Turn.own(scope.session)
    turns = turns.filter(pk__lte=page.items[-1].pk, last_id__gte=page.items[0].pk) if page.items else turns.none()
    calls = [
        ModelCallOut(
            event=usage.event_number,
            step=names.get(usage.step_id, ""),
            time=iso(usage.time),
            purpose=usage.purpose,
            model=usage.model or None,
            **tokens_out(usage),
        )
        for usage in page.items
    ]
    totals = {
        "turns": [
            TurnTokensOut(event=turn.event_number, number=turn.number, context=turn.context, **tokens_out(turn))
            for turn in turns
        ],
        "usage": tokens_out(own),
        "usage_with_subagents": tokens_out(tokens.total_of([own, *tokens.descendants(scope.session)])),
        "cache_hit_rate": tokens.cache_hit_rate(own),
        "context_window": tokens.context_window(scope),
        "compaction_events": tokens.compactions(scope),
        "speed": tokens.speed(scope),
        "volume": [row._asdict() for row in tokens.volume(scope.session)],
    }
    return respond({"items": calls, "next_cursor": page.next_cursor, **totals})


@router.get("/{path:id}/todos", response=Items[SnapshotOut])
def todos(request: HttpRequest, id: str, given: Query[RangeIn]) -> HttpResponse:
    scope = given.scope(id)
    page = page_of(steps.todo_events(scope), given.cursor, given.limit)
    items = [
        SnapshotOut(
            event=snapshot.event.event_number,
            step=snapshot.name,
            time=iso(snapshot.event.time),
            todos=[TaskOut(content=content, status=status) for (content, _), status in snapshot.items.items()],
            changes=[TaskChangeOut(content=c.content, before=c.before, after=c.after) for c in snapshot.changes],
        )
        for snapshot in steps.snapshots(scope.session, page.items)
    ]
    return respond({"items": items, "next_cursor": page.next_cursor})

"""The rows that one page of each session view lists."""

from collections.abc import Iterable

from django.db.models import prefetch_related_objects

from sessions_app.models import Approval, Event, Run, ToolCall, Turn
from sessions_app.queries import steps
from sessions_app.queries.scope import SessionRange, Window, WindowPosition, load_window


def call_window(scope: SessionRange, position: WindowPosition, size: int) -> Window[ToolCall]:
    """The calls that the model made itself, without those that other calls made."""
    return load_window(scope.session, scope.rows(ToolCall).filter(parent=None), position, size)


def reasoning_window(scope: SessionRange, position: WindowPosition, size: int) -> Window[Event]:
    return load_window(scope.session, steps.reasoning_events(scope), position, size)


def todo_window(scope: SessionRange, position: WindowPosition, size: int) -> Window[Event]:
    return load_window(scope.session, steps.todo_events(scope), position, size)


def approval_window(scope: SessionRange, position: WindowPosition, size: int) -> Window[Approval]:
    return load_window(scope.session, scope.rows(Approval).select_related("call"), position, size)


def turn_window(scope: SessionRange, position: WindowPosition, size: int) -> Window[Turn]:
    return load_window(scope.session, scope.rows(Turn), position, size)


def first_line_number(scope: SessionRange) -> int:
    """The log line at which the time range starts."""
    event = scope.rows(Event).first() if scope.ranged else None
    return event.line if event else 1


def load_calls_of_runs(runs: Iterable[Run]) -> None:
    """Fill in each run's `call` with one query."""
    prefetch_related_objects(list(runs), "call")

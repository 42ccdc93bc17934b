"""The rows that one page of each session view lists."""

from sessions_app.models import Approval, Event, ToolCall, Turn
from sessions_app.queries import steps
from sessions_app.queries.approvals import approval_events, load_approvals
from sessions_app.queries.scope import SessionRange, Window, WindowPosition, load_window
from sessions_app.queries.story import trim_to_text_limit
from sessions_app.transcript import Kind


def call_window(scope: SessionRange, position: WindowPosition, size: int) -> Window[ToolCall]:
    """The calls that the model made itself, without those that other calls made."""
    return load_window(scope.session, scope.rows(ToolCall).filter(parent=None), position, size)


def reasoning_window(scope: SessionRange, position: WindowPosition, size: int) -> Window[Event]:
    window = load_window(scope.session, steps.readable_reasoning(scope), position, size)
    trim_to_text_limit(window, position, [Kind.REASONING])
    return window


def todo_window(scope: SessionRange, position: WindowPosition, size: int) -> Window[Event]:
    return load_window(scope.session, steps.todo_events(scope), position, size)


def approval_window(scope: SessionRange, position: WindowPosition, size: int, outcome: str = "") -> Window[Approval]:
    window = load_window(scope.session, approval_events(scope, outcome), position, size)
    return Window(load_approvals(window.rows), window.earlier, window.following)


def turn_window(scope: SessionRange, position: WindowPosition, size: int) -> Window[Turn]:
    return load_window(scope.session, scope.rows(Turn), position, size)


def first_line_number(scope: SessionRange) -> int:
    """The log line at which the time range starts."""
    event = scope.rows(Event).first() if scope.ranged else None
    return event.line if event else 1

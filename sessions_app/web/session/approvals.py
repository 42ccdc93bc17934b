"""The Approvals view: what the user was asked to allow, and what followed."""

from sessions_app.models import Approval
from sessions_app.queries import steps
from sessions_app.queries.scope import Window
from sessions_app.queries.session_windows import approval_window
from sessions_app.web.session.frame import Context, Frame

APPROVALS_PER_WINDOW = 40


def context(frame: Frame) -> Context:
    outcome = frame.params.get("outcome") or ""
    window = approval_window(frame.scope, frame.window_position(), APPROVALS_PER_WINDOW, outcome)
    return context_for_window(frame, window)


def context_for_window(frame: Frame, window: Window[Approval]) -> Context:
    counts_by_outcome, total_wait_ms, longest_wait_ms = steps.approval_totals(frame.scope)
    return {
        "window": window,
        "counts_by_outcome": counts_by_outcome,
        "total_wait_ms": total_wait_ms,
        "longest_wait_ms": longest_wait_ms,
        "next_rows": steps.next_action_by_approval(frame.session, window.rows),
    }

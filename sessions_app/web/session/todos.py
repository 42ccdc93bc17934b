"""The Todos view: how the agent's todo list changed."""

from sessions_app.queries import steps
from sessions_app.queries.session_windows import todo_window
from sessions_app.web.session.frame import Context, Frame

SNAPSHOTS_PER_WINDOW = 12


def context(frame: Frame) -> Context:
    window = todo_window(frame.scope, frame.window_position(prefer_end=True), SNAPSHOTS_PER_WINDOW)
    snapshots = steps.load_todo_updates(frame.session, window.rows)
    last_statuses = {task: status for snapshot in snapshots for task, status in snapshot.items.items()}
    return {"window": window, "snapshots": snapshots, "tasks": list(last_statuses.items())}

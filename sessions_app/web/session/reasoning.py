"""The Reasoning view: what the model thought, and what it did next."""

from sessions_app.queries import steps
from sessions_app.queries.session_windows import reasoning_window
from sessions_app.web.session.frame import Context, Frame

THOUGHTS_PER_WINDOW = 30


def context(frame: Frame) -> Context:
    window = reasoning_window(frame.scope, frame.window_position(prefer_end=frame.is_live), THOUGHTS_PER_WINDOW)
    thoughts = steps.load_thoughts(frame.session, window.rows)
    steps.show_scripts_as_calls(thoughts)
    encrypted_count = 0 if frame.rows_only else steps.count_encrypted_reasoning(frame.scope)
    return {"window": window, "thoughts": thoughts, "encrypted_count": encrypted_count}

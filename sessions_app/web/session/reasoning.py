"""The Reasoning view: what the model thought, and what it did next."""

from sessions_app.queries import steps
from sessions_app.queries.session_windows import reasoning_window
from sessions_app.web.session.frame import Context, Frame

THOUGHTS_PER_WINDOW = 30


def context(frame: Frame) -> Context:
    window = reasoning_window(frame.scope, frame.window_position(prefer_end=frame.is_live), THOUGHTS_PER_WINDOW)
    return {"window": window, "thoughts": steps.load_thoughts(frame.session, window.rows)}

"""The left pane, which lists live sessions and those that started around the same time."""

from sessions_app.queries.sidebar import sidebar_sessions
from sessions_app.web.session.frame import Context, Frame


def context(frame: Frame) -> Context:
    return {"nearby_sessions": sidebar_sessions(frame.session)}

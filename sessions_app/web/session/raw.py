"""The Raw view: the lines of the log as the agent wrote them."""

from typing import NamedTuple

from sessions_app.queries.raw import RawLog
from sessions_app.queries.session_windows import first_line_number
from sessions_app.web.session.frame import Context, Frame

LINES_PER_WINDOW = 100
LINES_BEFORE_SELECTED = 10


class LineWindow(NamedTuple):
    """Like `Window`, but counted in lines and not in events."""

    first: int
    earlier: bool  # whether to offer the lines before these
    following: int | None  # the next line to offer


def context(frame: Frame) -> Context:
    if not frame.session.is_viewers_own:
        return {}
    log = RawLog(frame.session)
    params = frame.params
    selected_line = frame.selected_line
    if not selected_line and frame.selected_event:
        selected_line = frame.selected_event.line
    first = _first_line(frame, selected_line, log.length)
    count = min(LINES_PER_WINDOW, params.until - first) if params.until else LINES_PER_WINDOW
    lines = list(log.lines(first, count))
    next_line = first + len(lines)
    # With `until` the page already shows the later lines.
    offers_later = next_line <= log.length and not params.until
    return {
        "window": LineWindow(first, first > 1, next_line if offers_later else None),
        "lines": lines,
        "line_count": log.length,
        "dropped_line_count": log.dropped_lines(),
        "selected_line": selected_line,
        "missing_line": params.line if params.line is not None and not 0 < params.line <= log.length else None,
        "missing_seq": params.seq if frame.selected_line is None else None,
    }


def _first_line(frame: Frame, selected_line: int | None, line_count: int) -> int:
    if frame.params.at:
        return frame.params.at
    if frame.params.until:
        return max(frame.params.until - LINES_PER_WINDOW, 1)
    if "tail" in frame.params or (selected_line or 0) > line_count:
        return max(line_count - LINES_PER_WINDOW + 1, 1)
    if selected_line:
        return max(selected_line - LINES_BEFORE_SELECTED, 1)
    return max(first_line_number(frame.scope), 1)

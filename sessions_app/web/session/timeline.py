"""The Timeline view: what happened when, drawn in lanes."""

from sessions_app.queries import spans
from sessions_app.web.session.frame import Context, Frame
from sessions_app.web.session.timeline_layout import build_timeline

LONGEST_SPAN_COUNT = 6


def context(frame: Frame) -> Context:
    params = frame.params
    return {
        "timeline": build_timeline(frame.session, params.timeline_width, params.zoom, real_time="real" in params),
        "split": spans.time_split(frame.scope),
        "longest_spans": spans.longest_spans(frame.scope, LONGEST_SPAN_COUNT),
    }

"""The Flow view: the tool calls as a graph, with parallel calls side by side."""

from itertools import chain

from sessions_app.queries import steps
from sessions_app.queries.session_windows import call_window
from sessions_app.queries.story import diffstats, subagents_by_call
from sessions_app.queries.story_tidying import is_only_a_wrapper
from sessions_app.web.session.frame import Context, Frame
from sessions_app.web.session.inspector import load_search_hit

CALLS_PER_WINDOW = 60


def context(frame: Frame) -> Context:
    window = call_window(frame.scope, frame.window_position(prefer_end=frame.is_live), CALLS_PER_WINDOW)
    stages, nested_calls = steps.load_flow(window.rows)
    return {
        "window": window,
        "stages": stages,
        "diffstats": diffstats([*window.rows, *chain.from_iterable(nested_calls.values())]),
        "is_only_a_wrapper": is_only_a_wrapper,
        "nested_calls": nested_calls,
        "subagents": subagents_by_call(frame.session, window.rows),
        "search_hit": load_search_hit(frame),
    }

"""The Story view: the conversation in order."""

from sessions_app.queries import story
from sessions_app.queries.scope import WindowPosition
from sessions_app.queries.sessions import final_texts
from sessions_app.queries.story_tidying import tidy_rows
from sessions_app.queries.turn_costs import costs_by_turn
from sessions_app.transcript import Kind
from sessions_app.web.session.frame import Context, Frame
from sessions_app.web.session.inspector import load_search_hit


def context(frame: Frame) -> Context:
    groups = frame.params.get_all("group")
    window, rows = story.load_story(
        frame.scope,
        frame.window_position(prefer_end=frame.is_live),
        conversation_only="talk" in frame.params,
        groups=groups,
        wanted=frame.selected_event,
    )
    turns = [row.turn for row in rows if row.turn and row.event.kind == Kind.TURN]
    return {
        "window": window,
        "rows": list(story.fold_rows(tidy_rows(rows, frame.selected_row), frame.rules)),
        "groups": groups,
        "search_hit": load_search_hit(frame),
        "subagent_answers": final_texts(child for row in rows for child in row.subagents),
        "turn_costs": costs_by_turn(frame.session, turns),
        "outline": None if frame.rows_only else story.load_outline(frame.scope, WindowPosition(around=window.first)),
    }

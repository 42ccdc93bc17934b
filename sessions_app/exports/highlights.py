"""Choose the messages, calls, diffs and reasoning that the HTML report shows."""

from typing import NamedTuple

from sessions_app.formatting.markup import TURNING_PHRASES
from sessions_app.lib.json_values import parse_or_none
from sessions_app.models import Event, FileChange, Session, ToolCall
from sessions_app.queries import samples, steps, story
from sessions_app.queries.events import text_of
from sessions_app.queries.samples import Sample
from sessions_app.web.session.excerpts import EDGE

MAX_MESSAGES = 200
MAX_CALLS = 500
MAX_CHANGES = 200
MAX_THOUGHTS = 12
MAX_CALL_CHARACTERS = 600_000  # of the input and output of all calls together
# Long texts are shown as excerpts, so one call counts as this many characters at most.
MAX_COUNTED_INPUT = 4 * EDGE.characters
MAX_COUNTED_OUTPUT = 2 * EDGE.characters


class ReportCall(NamedTuple):
    """A row of the report's table of calls."""

    call: ToolCall
    step_name: str
    has_texts: bool = False  # False if there was no room for its input and output
    arguments: object = None
    result: Event | None = None


def choose_messages(session: Session) -> Sample[story.StoryRow]:
    events = samples.sample_messages(session, MAX_MESSAGES)
    return Sample(story.load_story_rows(session, events.items), events.total, events.gap_after)


def choose_calls(session: Session) -> Sample[ReportCall]:
    """The calls in the order of the log. Failed calls are the first to get room for their input and output."""
    calls = samples.sample_calls(session, MAX_CALLS)
    step_names = steps.step_names(call.step_id for call in calls.items)
    characters_left = MAX_CALL_CHARACTERS
    rows = []
    for call in calls.items:
        step_name = step_names.get(call.step_id, "")
        if characters_left <= 0:
            rows.append(ReportCall(call, step_name))
            continue
        events = samples.events_by_id([call.pk, call.result_id])
        arguments = text_of(events[call.pk])
        characters_left -= min(len(arguments), MAX_COUNTED_INPUT) + min(call.output_size, MAX_COUNTED_OUTPUT)
        rows.append(ReportCall(call, step_name, True, parse_or_none(arguments), events.get(call.result_id)))
    return Sample(sorted(rows, key=lambda row: row.call.pk), calls.total)


def choose_changes(session: Session) -> Sample[tuple[FileChange, Event]]:
    """The file changes, each with the event that holds its diff."""
    changes = samples.sample_changes(session, MAX_CHANGES)
    events = samples.events_by_id(change.pk for change in changes.items)
    return Sample([(change, events[change.pk]) for change in changes.items], changes.total, changes.gap_after)


def choose_thoughts(session: Session) -> Sample[steps.Thought]:
    """The reasoning in which the model changed its mind most often. Of equal passages, the longer one wins."""
    events = samples.sample_reasoning(session, MAX_THOUGHTS, _reasoning_score)
    # They are loaded one at a time, because `thoughts` reads every row between its first and its last event.
    thoughts = [thought for event in events.items for thought in steps.load_thoughts(session, [event])]
    return Sample(thoughts, events.total)


def _reasoning_score(text: str) -> tuple[int, int]:
    return len(TURNING_PHRASES.findall(text)), len(text)

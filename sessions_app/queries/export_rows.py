"""All rows of a session for the Markdown, JSON and trace exports. Long tables are read in batches."""

from collections.abc import Collection, Iterator

from django.db.models import Q

from sessions_app.models import DerivedRow, Event, FileChange, Session, ToolCall
from sessions_app.queries import spans
from sessions_app.queries.events import FullCall, load_full_calls
from sessions_app.queries.exports import all_events, in_batches
from sessions_app.queries.scope import SessionRange


def iter_rows(session: Session, model: type[DerivedRow]) -> Iterator[DerivedRow]:
    """The session's rows of one table, without those that a fork inherited."""
    return model.own(session).iterator()


def iter_changes(session: Session) -> Iterator[FileChange]:
    """The file changes, each with its call loaded."""
    return FileChange.own(session).select_related("call").iterator()


def iter_full_calls(session: Session) -> Iterator[FullCall]:
    """The calls that the model made, each with its input, its output and the calls that it made in turn."""
    calls = ToolCall.own(session)
    has_nested_calls = calls.exclude(parent=None).exists()
    for batch in in_batches(calls.filter(parent=None)):
        nested = calls.filter(parent__in=batch) if has_nested_calls else ()
        yield from load_full_calls(batch, nested)


def iter_event_batches(session: Session, skipped_kinds: Collection[str] = ()) -> Iterator[list[Event]]:
    """The events, including those that a fork inherited."""
    return in_batches(all_events(session).exclude(kind__in=skipped_kinds))


def result_ids_of_calls(events: list[Event]) -> list[int | None]:
    """The ids of the results of the calls among these events."""
    calls = ToolCall.objects.filter(pk__range=(events[0].pk, events[-1].pk))
    return list(calls.values_list("result", flat=True))


def all_step_spans(scope: SessionRange) -> list[spans.StepSpan]:
    return spans.step_spans(scope, Q())


def all_call_spans(scope: SessionRange) -> list[spans.ActivitySpan]:
    return list(spans.call_spans(scope, Q()))


def all_wait_spans(scope: SessionRange) -> list[spans.ActivitySpan]:
    return list(spans.wait_spans(scope, Q()))

"""Find the row id at which the rows of a step, a call or a result end.

Columns such as `step` and `call` have no index, so a query for related rows needs an id range to be fast.
"""

from django.db.models import QuerySet

from sessions_app.models import MAX_EVENT_NUMBER, DerivedRow, Event, Step, ToolCall, Turn
from sessions_app.transcript import Kind


def end_of_session(row_id: int) -> int:
    """Return the highest id that any row of the same session can have."""
    return row_id | MAX_EVENT_NUMBER


def end_of_step(row_id: int) -> int:
    """Return the last id before the next step starts."""
    return _last_id_before_next(Step.objects.all(), row_id)


def end_of_call(call: ToolCall) -> int:
    """Return the last id that an approval or a nested call of this call can have.

    They can be logged after the result, until the next turn starts. A call without a result stays open.
    """
    if not call.result_id:
        return end_of_session(call.pk)
    return _last_id_before_next(Turn.objects.all(), call.result_id)


def end_of_file_changes(result_id: int) -> int:
    """Return the id of a call's last file change. The changes are the events directly after the call's result."""
    return _last_id_before_next(Event.objects.exclude(kind=Kind.CHANGE), result_id)


def _last_id_before_next(rows: QuerySet[DerivedRow], row_id: int) -> int:
    """Return the id before the first of `rows` that follows `row_id`, or the session's end if none follows."""
    session_end = end_of_session(row_id)
    next_id = rows.filter(pk__range=(row_id + 1, session_end)).values_list("pk", flat=True).first()
    return next_id - 1 if next_id else session_end

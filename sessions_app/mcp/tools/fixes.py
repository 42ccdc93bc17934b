from functools import partial
from typing import Annotated

from pydantic import Field

from sessions_app.formatting.links import permanent_url
from sessions_app.formatting.recurring_failures import advice_by_cause, cause_titles, fix_labels
from sessions_app.mcp.budget import fitting_page, shorten
from sessions_app.mcp.tools.parameters import MAX_ITEMS, Cursor, Limit, Project
from sessions_app.queries.recurring_failures import (
    FailureFilter,
    KnownFix,
    RecurringFailure,
    list_failures_like,
    list_recurring_failures,
)
from sessions_app.queries.secrets import SessionMasker
from sessions_app.serializers.common import iso_time
from sessions_app.transcript import Json

TEXT_TOKENS = 150
MAX_MASKED_LENGTH = 4000
NOT_SEEN = (
    "No past call is known to have failed like this. Red tests and compiler errors are not kept here: "
    'use search with kinds=["result"] and a few words of the message.'
)


def find_fix(
    error: Annotated[
        str, Field(description="The failed call's output, or its error line, exactly as printed. Paths may differ.")
    ] = "",
    project: Project = "",
    limit: Limit = 5,
    cursor: Cursor = "",
) -> Json:
    """Have I hit this error before? Finds the same error in past sessions, and what made the call work there.

    Use it as soon as a command or tool fails for a reason outside the code, such as a missing program, a permission,
    a port, the network or the shell. Without `error`, it lists the failures that recur most, to avoid them.
    A fix is what worked once, not advice: judge whether it is safe and allowed before you use it.
    """
    failure_filter = FailureFilter(project=project)
    if error.strip():
        load = partial(list_failures_like, error, failure_filter, cursor)
    else:
        load = partial(list_recurring_failures, failure_filter, cursor)
    answer = fitting_page(load, _describe, min(limit, MAX_ITEMS))
    if not answer["items"]:
        answer["message"] = NOT_SEEN if error.strip() else "No failure has happened in more than one session."
    return answer


def _describe(group: RecurringFailure) -> Json:
    item: Json = {
        "cause": cause_titles()[group.cause],
        "sessions": group.totals.sessions,
        "count": group.totals.calls,
        "last_at": iso_time(group.totals.last_at),
        "advice": advice_by_cause().get(group.cause),
        "fixes": list(map(_describe_fix, group.fixes)),
        "url": f"/failures/?id={group.key}",
    }
    for session, call, _time, message in group.examples[:1]:
        masker = SessionMasker(session)
        texts = {"call": call.subject[:MAX_MASKED_LENGTH], "error": message, "cwd": session.cwd}
        item["latest"] = {
            "session_id": session.qualified_id,
            "event": call.event_number,
            "quoted": {name: shorten(masker.text(text), TEXT_TOKENS) for name, text in texts.items()},
        }
    return item


def _describe_fix(fix: KnownFix) -> Json:
    return {
        "how": fix_labels()[fix.kind],
        "quoted": shorten(SessionMasker(fix.session).text(fix.text), 2 * TEXT_TOKENS),
        "count": fix.times,
        "session_id": fix.session.qualified_id,
        "event": fix.event_number,
        "url": permanent_url(fix.session, fix.event_number),
    }

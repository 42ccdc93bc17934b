"""The JSON for failures that recur across sessions."""

from typing import NotRequired

from django.conf import settings
from typing_extensions import TypedDict

from sessions_app.analysis.failures.causes import Cause
from sessions_app.analysis.failures.fixes import FixKind
from sessions_app.analysis.masking.masker import Masker
from sessions_app.formatting import recurring_failures as words
from sessions_app.formatting.links import place_url
from sessions_app.queries.event_links import permanent_names
from sessions_app.queries.recurring_failures import (
    FailureExample,
    FailureFilter,
    KnownFix,
    RecurringFailure,
    list_recurring_failures,
    totals_by_owner,
)
from sessions_app.serializers.common import Items, WithOwner, iso_time, owner_out, page_out

MAX_SUBJECT_LENGTH = 300
MAX_MASKED_LENGTH = 4000


class FailureExampleOut(WithOwner):
    """`subject` is the start of the call's command or path, and `error` is the line of output that names the error."""

    session_id: str
    source: str
    event: int
    time: str | None
    tool: str
    subject: str
    error: str
    url: str


class FixOut(WithOwner):
    """`text` is the command, path or arguments that made the difference. `event` is the latest call that worked."""

    kind: FixKind
    text: str
    count: int
    session_id: str
    source: str
    event: int
    url: str


class FailureOut(TypedDict):
    """`count` is of calls. What is lost is their run time, with the time and tokens of the model calls that made them.

    `projects`, `sources`, `examples` and `fixes` come from the latest 50 calls. Secrets are masked.
    """

    id: str
    signature: str
    cause: Cause
    title: str
    count: int
    sessions: int
    lost_ms: int | None
    lost_tokens: int | None
    last_at: str | None
    projects: list[str]
    sources: list[str]
    owners: NotRequired[list[str]]  # only on a team hub
    examples: list[FailureExampleOut]
    fixes: list[FixOut]
    note: str


class OwnerFailuresOut(TypedDict):
    """One member's share of the recurring failures. `failures` counts the different ones, and `count` the calls."""

    owner: str | None
    failures: int
    sessions: int
    count: int
    lost_ms: int | None
    lost_tokens: int | None


def failure_list(failure_filter: FailureFilter, cursor: str | None, limit: int) -> Items[FailureOut]:
    page = list_recurring_failures(failure_filter, cursor, limit)
    example_ids = [example.call.pk for group in page.items for example in group.examples]
    fix_ids = [fix.call_id for group in page.items for fix in group.fixes]
    event_names = permanent_names([*example_ids, *fix_ids])
    return page_out(page, lambda group: _failure_out(group, event_names))


def _failure_out(group: RecurringFailure, event_names: dict[int, str]) -> FailureOut:
    totals = group.totals
    body = FailureOut(
        id=group.key,
        signature=group.signature,
        cause=Cause(group.cause),
        title=words.title(group),
        count=totals.calls,
        sessions=totals.sessions,
        lost_ms=totals.lost_ms,
        lost_tokens=totals.lost_tokens,
        last_at=iso_time(totals.last_at),
        projects=group.projects,
        sources=group.sources,
        examples=[_example_out(example, event_names) for example in group.examples],
        fixes=[_fix_out(fix, event_names) for fix in group.fixes],
        note=words.note(group),
    )
    if settings.IS_HUB:
        body["owners"] = group.owners
    return body


def owner_list(failure_filter: FailureFilter) -> Items[OwnerFailuresOut]:
    items = [
        OwnerFailuresOut(
            owner=totals.owner or None,
            failures=totals.failures,
            sessions=totals.sessions,
            count=totals.calls,
            lost_ms=totals.lost_ms,
            lost_tokens=totals.lost_tokens,
        )
        for totals in totals_by_owner(failure_filter.failures())
    ]
    return Items(items=items, next_cursor=None)


def _example_out(example: FailureExample, event_names: dict[int, str]) -> FailureExampleOut:
    session, call = example.session, example.call
    return FailureExampleOut(
        session_id=session.key,
        source=session.source,
        **owner_out(session),
        event=call.event_number,
        time=iso_time(example.time),
        tool=call.name,
        subject=Masker().text(call.subject[:MAX_MASKED_LENGTH])[:MAX_SUBJECT_LENGTH],
        error=example.message,
        url=place_url(session, event_names.get(call.pk)),
    )


def _fix_out(fix: KnownFix, event_names: dict[int, str]) -> FixOut:
    return FixOut(
        kind=FixKind(fix.kind),
        text=fix.text,
        count=fix.times,
        session_id=fix.session.key,
        source=fix.session.source,
        **owner_out(fix.session),
        event=fix.event_number,
        url=place_url(fix.session, event_names.get(fix.call_id)),
    )

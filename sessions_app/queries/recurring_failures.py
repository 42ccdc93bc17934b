"""Failures that recur across sessions, with where they happened and what made them work."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import Count, Max, Q, QuerySet, Sum

from sessions_app.analysis.failures.fixes import FixKind
from sessions_app.analysis.failures.grouping import failures_like
from sessions_app.analysis.failures.signatures import signature_of
from sessions_app.models import Failure, Session, ToolCall, event_number_of, session_id_of
from sessions_app.queries.paging import Page, decode_cursor, encode_cursor
from sessions_app.queries.sessions import SessionFilter
from sessions_app.queries.terms import MAX_QUERY_LENGTH, contains_q

MIN_SESSIONS = 2
MIN_SEARCHED_LENGTH = 3
# A group's places, examples and fixes come from this many of its latest failures, so a large group costs no more.
SAMPLE_SIZE = 50
MAX_EXAMPLES = 5
MAX_FIXES = 3


@dataclass
class FailureFilter:
    """The conditions that choose failures. A field that is unset keeps all."""

    source: str | None = None
    project: str | None = None
    machine: str | None = None
    start: int | None = None
    end: int | None = None
    owner: str | None = None

    def failures(self) -> QuerySet[Failure]:
        failures = Failure.objects.filter(counted=True)
        if self.project:
            failures = failures.filter(session__in=SessionFilter(project=self.project, children=True).sessions())
        # These are joins, because a subquery would list most of the store's sessions again for each group.
        if self.source:
            failures = failures.filter(session__source=self.source)
        if self.owner:
            failures = failures.filter(session__owner=self.owner)
        if self.machine is not None:
            failures = failures.filter(session__machine=self.machine)
        if self.start is not None:
            failures = failures.filter(time__gte=self.start)
        if self.end is not None:
            failures = failures.filter(time__lte=self.end)
        return failures


class GroupTotals(NamedTuple):
    digest: int
    sessions: int
    calls: int
    lost_ms: int | None
    lost_tokens: int | None
    last_at: int | None


class OwnerTotals(NamedTuple):
    owner: str
    failures: int  # different ones
    sessions: int
    calls: int
    lost_ms: int | None
    lost_tokens: int | None


class FailureExample(NamedTuple):
    session: Session
    call: ToolCall
    time: int | None
    message: str


class KnownFix(NamedTuple):
    kind: str
    text: str
    times: int
    session: Session  # the latest one in which it worked
    call_id: int  # of the call that worked

    @property
    def event_number(self) -> int:
        return event_number_of(self.call_id)


@dataclass
class RecurringFailure:
    totals: GroupTotals
    cause: str
    name: str
    signature: str
    projects: list[str]  # the most frequent first
    sources: list[str]
    owners: list[str]
    examples: list[FailureExample]  # the latest first, each from another session
    fixes: list[KnownFix]

    @property
    def key(self) -> str:
        return f"{self.totals.digest:015x}"


class SeenElsewhere(NamedTuple):
    group: RecurringFailure
    other_sessions: int


def rank_groups(failures: QuerySet[Failure], min_sessions: int = MIN_SESSIONS) -> list[GroupTotals]:
    """Return the totals of each group, those in the most sessions first."""
    rows = (
        failures.values_list("digest")
        .annotate(
            sessions=Count("session", distinct=True),
            calls=Count("pk"),
            ms=Sum("lost_ms"),
            tokens=Sum("lost_tokens"),
            last_at=Max("time"),
        )
        .filter(sessions__gte=min_sessions)
    )
    return sorted(map(GroupTotals._make, rows), key=_rank)


def totals_by_owner(failures: QuerySet[Failure]) -> list[OwnerTotals]:
    """Return each member's share of the recurring failures, the one with the most calls first."""
    recurring = [totals.digest for totals in rank_groups(failures)]
    rows = (
        failures.filter(digest__in=recurring)
        .values_list("session__owner")
        .annotate(
            groups=Count("digest", distinct=True),
            sessions=Count("session", distinct=True),
            calls=Count("pk"),
            ms=Sum("lost_ms"),
            tokens=Sum("lost_tokens"),
        )
    )
    return list(map(OwnerTotals._make, rows.order_by("-calls", "session__owner")))


def _rank(totals: GroupTotals) -> tuple[int, int, int]:
    return -totals.sessions, -totals.calls, totals.digest


def list_recurring_failures(failure_filter: FailureFilter, cursor: str | None, limit: int) -> Page[RecurringFailure]:
    failures = failure_filter.failures()
    return _page_of_groups(rank_groups(failures), failures, cursor, limit)


def list_failures_like(
    error_text: str, failure_filter: FailureFilter, cursor: str | None, limit: int
) -> Page[RecurringFailure]:
    """Return the groups that this output would belong to, or else those whose signature contains it."""
    failures = failure_filter.failures()
    alike = failures_like(error_text)
    ranked = rank_groups(failures.filter(digest__in=[failure.digest for failure in alike]), min_sessions=1)
    text = signature_of(alike[0].message if alike else error_text[:MAX_QUERY_LENGTH])
    if not ranked and len(text) >= MIN_SEARCHED_LENGTH:
        containing = Failure.objects.filter(contains_q(text, "signature")).values("digest")
        ranked = rank_groups(failures.filter(digest__in=containing), min_sessions=1)
    return _page_of_groups(ranked, failures, cursor, limit)


def _page_of_groups(
    ranked: list[GroupTotals], failures: QuerySet[Failure], cursor: str | None, limit: int
) -> Page[RecurringFailure]:
    if cursor:
        last_rank = tuple(decode_cursor(cursor, int, int, int))
        ranked = [totals for totals in ranked if _rank(totals) > last_rank]
    next_cursor = encode_cursor(*_rank(ranked[limit - 1])) if len(ranked) > limit else None
    return Page(describe_groups(ranked[:limit], failures), next_cursor)


def find_groups(digests: Iterable[int]) -> list[RecurringFailure]:
    """Return these groups with all their failures, even those that happened only once."""
    failures = FailureFilter().failures()
    return describe_groups(rank_groups(failures.filter(digest__in=list(digests)), min_sessions=1), failures)


def seen_elsewhere(call: ToolCall) -> SeenElsewhere | None:
    """Return the group of a call's failure, or None if no other session has it."""
    failure = Failure.objects.filter(call=call).order_by("pk").last()
    if not failure:
        return None
    others = FailureFilter().failures().filter(~Q(session=call.session_id), digest=failure.digest)
    if not failure.counted:
        # A fork's copy of a call has the time of the original, which is not another occurrence.
        others = others.exclude(time=failure.time)
    other_sessions = others.values("session").distinct().count()
    return SeenElsewhere(find_groups([failure.digest])[0], other_sessions) if other_sessions else None


def describe_groups(ranked: list[GroupTotals], failures: QuerySet[Failure]) -> list[RecurringFailure]:
    """Add the places, examples and fixes to each group's totals. They are taken from `failures`."""
    samples = _load_samples(ranked, failures)
    examples = [_one_for_each_session(sample)[:MAX_EXAMPLES] for sample in samples]
    fixes = [_best_fixes(sample) for sample in samples]
    calls = ToolCall.objects.in_bulk(row.call_id for rows in examples for row in rows)
    shown_rows = [*(row for rows in examples for row in rows), *(row for best in fixes for row, _ in best)]
    sessions = Session.objects.in_bulk({session_id_of(row.call_id) for row in shown_rows})
    groups = []
    for totals, sample, example_rows, best_fixes in zip(ranked, samples, examples, fixes, strict=True):
        if not sample:
            continue  # an import has replaced its rows since they were counted
        group = RecurringFailure(
            totals,
            cause=sample[0].cause,
            name=sample[0].name,
            signature=_by_frequency(row.signature for row in sample)[0],
            projects=_by_frequency(row.session__project for row in sample if row.session__project),
            sources=_by_frequency(row.session__source for row in sample),
            owners=_by_frequency(row.session__owner for row in sample if row.session__owner),
            examples=[
                FailureExample(sessions[session_id_of(row.call_id)], calls[row.call_id], row.time, row.message)
                for row in example_rows
                if row.call_id in calls
            ],
            fixes=[
                KnownFix(row.fix_kind, row.fix_text, times, sessions[session_id_of(row.call_id)], row.fix_call_id)
                for row, times in best_fixes
            ],
        )
        groups.append(group)
    return groups


def _load_samples(groups: list[GroupTotals], failures: QuerySet[Failure]) -> list[list[Any]]:
    """Return the latest failures of each group, the latest first. One query reads all groups that fit a sample."""
    whole = failures.filter(digest__in=[group.digest for group in groups if group.calls <= SAMPLE_SIZE])
    # The inner query needs only the index, so the other rows of a large group are never read.
    latest = [
        Failure.objects.filter(pk__in=failures.filter(digest=group.digest).order_by("-time").values("pk")[:SAMPLE_SIZE])
        for group in groups
        if group.calls > SAMPLE_SIZE
    ]
    samples: dict[int, list[Any]] = {group.digest: [] for group in groups}
    for row in chain.from_iterable(map(_load_rows, [whole, *latest])):
        samples[row.digest].append(row)
    return [samples[group.digest] for group in groups]


def _load_rows(failures: QuerySet[Failure]) -> list[Any]:
    columns = ("call_id", "time", "cause", "name", "signature", "message", "fix_kind", "fix_text", "fix_call_id")
    places = ("session__project", "session__source", "session__owner")
    rows = failures.order_by("-time", "-pk").values_list("digest", *columns, *places, named=True)
    return list(rows)


def _by_frequency(values: Iterable[str]) -> list[str]:
    return [value for value, _ in Counter(values).most_common()]


def _one_for_each_session(sample: list[Any]) -> list[Any]:
    latest_by_session: dict[int, Any] = {}
    for row in sample:
        latest_by_session.setdefault(session_id_of(row.call_id), row)
    return list(latest_by_session.values())


def _best_fixes(sample: list[Any]) -> list[tuple[Any, int]]:
    """Return the latest row of each fix and how often it worked: the most frequent first, and a plain retry last."""
    rows_by_fix: dict[tuple[str, str], list[Any]] = {}
    for row in sample:
        if row.fix_kind:
            rows_by_fix.setdefault((row.fix_kind, row.fix_text), []).append(row)
    fixes = [(rows[0], len({row.fix_call_id for row in rows})) for rows in rows_by_fix.values()]
    # Of equally frequent fixes, the shortest is the easiest to learn from.
    fixes.sort(key=lambda fix: (fix[0].fix_kind == FixKind.RETRIED, -fix[1], len(fix[0].fix_text)))
    return fixes[:MAX_FIXES]

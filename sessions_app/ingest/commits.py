"""Complete the commits and pull requests of changed sessions with what one call alone cannot tell."""

from collections.abc import Sequence
from typing import TypeVar

from django.db.models import Q

from sessions_app.analysis.git.outputs import is_same_subject, logged_commits
from sessions_app.db.names import table_name
from sessions_app.db.store import statements
from sessions_app.lib.compression import unpack_text
from sessions_app.lib.escapes import printable
from sessions_app.models import Checkout, Commit, PullRequest, Session, ToolCall
from sessions_app.transcript import ToolKind

# The hash of a quiet commit is looked for in the outputs of this many later `git log` or `git show` calls.
MAX_LATER_LOGS = 3
MAX_LATER_EVENTS = 2000
Result = TypeVar("Result", Commit, PullRequest)


def complete_commits(sessions: Sequence[Session]) -> None:
    """Mark the rows that count, and fill in the branches and hashes that the commits' own outputs lack."""
    by_id = {session.pk: session for session in sessions}
    commits = list(Commit.objects.filter(session__in=by_id).order_by("event", "pk"))
    counted = _without_repeats([commit for commit in commits if _is_own(commit, by_id)])
    _mark_counted(Commit, commits, counted)
    for commit in counted:
        _fill_in(commit, by_id[commit.session_id])

    pull_requests = list(PullRequest.objects.filter(session__in=by_id).order_by("-event"))
    first_reports = {(row.session_id, row.url): row for row in pull_requests}
    _mark_counted(PullRequest, pull_requests, [row for row in first_reports.values() if _is_own(row, by_id)])


def _is_own(row: Commit | PullRequest, sessions_by_id: dict[int, Session]) -> bool:
    return row.event_number >= sessions_by_id[row.session_id].own_from


def _without_repeats(commits: list[Commit]) -> list[Commit]:
    """Keep one row for each commit. A background command's output is reported again whenever it grows."""
    with_hash = {(commit.call_id, commit.position) for commit in commits if commit.hash}
    first_reports: dict[tuple[int, str | int], Commit] = {}
    for commit in commits:
        if commit.hash or (commit.call_id, commit.position) not in with_hash:
            first_reports.setdefault((commit.call_id, commit.hash or commit.position), commit)
    return list(first_reports.values())


def _mark_counted(model: type[Result], rows: list[Result], counted: list[Result]) -> None:
    counted_ids = {row.pk for row in counted}
    changes = [(not row.counted, row.pk) for row in rows if row.counted != (row.pk in counted_ids)]
    statements.execute_many(f"UPDATE {table_name(model.__name__)} SET counted = ? WHERE id = ?", changes)


def _fill_in(commit: Commit, session: Session) -> None:
    found = {}
    if commit.on_session_branch and not commit.branch:
        until_now = Checkout.objects.filter(event__id__range=(session.all_ids[0], commit.event_id))
        found["branch"] = until_now.order_by("event", "pk").values_list("branch", flat=True).last()
    if commit.message and not commit.hash:
        found["hash"] = _hash_in_later_logs(commit, session)
    if known := {name: value for name, value in found.items() if value}:
        Commit.objects.filter(pk=commit.pk).update(**known)


def _hash_in_later_logs(commit: Commit, session: Session) -> str:
    """Return the hash that is listed with the commit's message before an amend could replace it, or ""."""
    last_id = min(commit.call_id + MAX_LATER_EVENTS, session.all_ids[1])
    later = Commit.objects.filter(event__id__range=(commit.event_id + 1, last_id)).exclude(call=commit.call_id)
    replaced_at = later.filter(Q(kind="amend") | Q(message=commit.message)).values_list("call", flat=True).first()
    ids = (commit.call_id + 1, (replaced_at or last_id + 1) - 1)
    calls = ToolCall.objects.filter(pk__range=ids, kind=ToolKind.SHELL, result__isnull=False)
    logs = calls.filter(Q(subject__contains="git log") | Q(subject__contains="git show")).order_by("pk")
    for body in logs.values_list("result__body", flat=True)[:MAX_LATER_LOGS]:
        for hash, subject in logged_commits(printable(unpack_text(body))):
            if is_same_subject(subject, commit.message):
                return hash
    return ""

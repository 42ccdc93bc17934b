"""The Files view."""

from typing import NamedTuple

from django.db.models import QuerySet
from django.http import HttpRequest

from sessions_app.models import FileChange
from sessions_app.queries import files
from sessions_app.queries.events import texts
from sessions_app.queries.scope import Scope, window
from sessions_app.web.session.frame import Context, Frame

MAX_LISTED, MAX_DIFFS, DIFF_CHARACTERS = 200, 20, 60_000


class SubagentChanges(NamedTuple):
    frame: Frame  # of the subagent, so that links lead into its session
    shown: list[FileChange]
    total: int


def files_view(frame: Frame) -> Context:
    scope, path = frame.scope, frame.request.GET.get("path")
    changed = files.changed_files(scope)
    chosen = files.find_file(frame.session, changed, path) if path else None
    found = window(frame.session, _changes(scope, chosen), frame.place(), MAX_DIFFS)
    diffs = texts(change.pk for change in found.rows)
    if frame.place().until is None:
        found.keep(0, _count_fitting(found.rows, diffs))
    # They follow the last of the session's own changes.
    delegated = [] if found.following or frame.place().until else _subagent_changes(scope, chosen, diffs)
    listed_from = frame.integer("skip") or 0
    return {
        "window": found,
        "diffs": diffs,
        "delegated": delegated,
        "shown_path": files.shown_path,
        "files": changed,
        "listed": range(listed_from, listed_from + MAX_LISTED),
        "chosen": chosen,
        "others": files.others_that_changed(frame.session, chosen) if chosen else [],
        "attempts": files.attempts(scope),
        "shell_writes": files.shell_writes(scope),
    }


def _changes(scope: Scope, chosen: files.ChangedFile | None) -> QuerySet[FileChange]:
    changes = files.changes(scope).select_related("call__turn")
    return changes.filter(path__in=chosen.spellings) if chosen else changes


def _count_fitting(changes: list[FileChange], diffs: dict[int | None, str]) -> int:
    """How many of these diffs one page has room for."""
    size = 0
    for count, change in enumerate(changes):
        size += min(len(diffs[change.pk]), DIFF_CHARACTERS // 3)
        if size > DIFF_CHARACTERS:
            return count
    return len(changes)


def _subagent_changes(
    scope: Scope, chosen: files.ChangedFile | None, diffs: dict[int | None, str]
) -> list[SubagentChanges]:
    """Adds their texts to `diffs`. The subagents share one page's room, and link to the rest."""
    found: list[SubagentChanges] = []
    loaded: list[FileChange] = []
    for child in files.subagent_scopes(scope):
        changes = _changes(child, chosen)
        total = changes.count() if not chosen or child.session in chosen.subagents else 0
        if total:
            rows = list(changes[: MAX_DIFFS - len(loaded)])
            diffs.update(texts(change.pk for change in rows))
            room = max(_count_fitting(loaded + rows, diffs) - len(loaded), 0)
            loaded += rows
            found.append(SubagentChanges(Frame(HttpRequest(), child.session), rows[:room], total))
    return found

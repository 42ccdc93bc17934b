"""The changes and calls that the Files view lists. With `file` given, only the changes to that file."""

from typing import NamedTuple

from django.db.models import QuerySet

from sessions_app.models import FileChange, ToolCall
from sessions_app.queries import files
from sessions_app.queries.files import ChangedFile
from sessions_app.queries.scope import SessionRange, Window, WindowPosition, load_window


class FirstCalls(NamedTuple):
    """The first calls of a list, and the length of the whole list."""

    calls: list[ToolCall]
    total: int


def change_window(
    scope: SessionRange, file: ChangedFile | None, position: WindowPosition, size: int
) -> Window[FileChange]:
    return load_window(scope.session, _changes(scope, file), position, size)


def first_changes(scope: SessionRange, file: ChangedFile | None, limit: int) -> list[FileChange]:
    return list(_changes(scope, file)[:limit])


def count_changes(scope: SessionRange, file: ChangedFile | None) -> int:
    return _changes(scope, file).count()


def first_failed_edits(scope: SessionRange, limit: int) -> FirstCalls:
    return _first_calls(files.unsuccessful_edits(scope), limit)


def first_shell_writes(scope: SessionRange, limit: int) -> FirstCalls:
    return _first_calls(files.shell_writes(scope), limit)


def _changes(scope: SessionRange, file: ChangedFile | None) -> QuerySet[FileChange]:
    changes = files.changes(scope).select_related("call__turn")
    return changes.filter(path__in=file.spellings) if file else changes


def _first_calls(calls: QuerySet[ToolCall], limit: int) -> FirstCalls:
    first = list(calls[:limit])
    return FirstCalls(first, calls.count() if len(first) == limit else len(first))

"""The Files view: the changed files and their diffs."""

from typing import NamedTuple

from sessions_app.lib.file_identity import absolute
from sessions_app.models import FileChange
from sessions_app.queries import file_diffs, files
from sessions_app.queries.events import texts_by_id
from sessions_app.queries.files import ChangedFile
from sessions_app.queries.scope import SessionRange
from sessions_app.web.session.frame import Context, Frame

FILES_PER_PAGE = 200
MAX_LISTED_CALLS = 50
MAX_DIFFS = 20
MAX_DIFF_CHARACTERS = 60_000  # of all diffs in one window
# A long diff is shown as an excerpt, so it counts as this many characters at most.
MAX_COUNTED_CHARACTERS = MAX_DIFF_CHARACTERS // 3


class Diff(NamedTuple):
    change: FileChange
    text: str


class SubagentDiffs(NamedTuple):
    frame: Frame  # of the subagent, so that links lead into its session
    shown: list[Diff]
    total: int


def context(frame: Frame) -> Context:
    scope = frame.scope
    changed_files = files.changed_files(scope)
    path = frame.params.get("path")
    selected_file = files.find_file(frame.session, changed_files, path) if path else None
    window = file_diffs.change_window(scope, selected_file, frame.window_position(), MAX_DIFFS)
    diffs = _load_diffs(window.rows)
    # A window that was loaded backwards keeps all its diffs, because it must join the window after it.
    if frame.params.until is None:
        start = _first_to_show(diffs, frame.selected_row if frame.params.at is None else None)
        diffs = diffs[start:]
        window.keep(start, start + _count_fitting(diffs))
    is_last_window = not window.following and not frame.params.until
    return {
        "window": window,
        "diffs": diffs[: len(window.rows)],
        "subagent_diffs": _subagent_diffs(scope, selected_file) if is_last_window else [],
        "files": changed_files,
        "file_page": range(frame.params.skip, frame.params.skip + FILES_PER_PAGE),
        "selected_file": selected_file,
        "shown_path": files.shown_path,
        "max_listed_calls": MAX_LISTED_CALLS,
        **_side_lists(frame, selected_file),
    }


def _side_lists(frame: Frame, selected_file: ChangedFile | None) -> Context:
    """The lists that stand between the files and the diffs."""
    if frame.rows_only:
        return {}
    if selected_file:
        return {
            "other_sessions": files.other_sessions_that_changed(frame.session, selected_file),
            "full_path": absolute(selected_file.path, frame.session.cwd),
        }
    return {
        "failed_edits": file_diffs.first_failed_edits(frame.scope, MAX_LISTED_CALLS),
        "shell_writes": file_diffs.first_shell_writes(frame.scope, MAX_LISTED_CALLS),
    }


def _load_diffs(changes: list[FileChange]) -> list[Diff]:
    diff_texts = texts_by_id(change.pk for change in changes)
    return [Diff(change, diff_texts[change.pk]) for change in changes]


def _count_fitting(diffs: list[Diff]) -> int:
    """How many of these diffs fit into one window."""
    size = 0
    for index, diff in enumerate(diffs):
        size += min(len(diff.text), MAX_COUNTED_CHARACTERS)
        if size > MAX_DIFF_CHARACTERS:
            return index
    return len(diffs)


def _first_to_show(diffs: list[Diff], selected_row: int | None) -> int:
    """The index at which the window starts, so that it has room for the first diff after the selected row."""
    if not selected_row:
        return 0
    earlier_count = sum(diff.change.event_number < selected_row for diff in diffs)
    up_to_selection = diffs[: earlier_count + 1]
    return len(up_to_selection) - _count_fitting(up_to_selection[::-1])


def _subagent_diffs(scope: SessionRange, selected_file: ChangedFile | None) -> list[SubagentDiffs]:
    """The first diffs of each subagent. Together they fill one window at most."""
    subagents = []
    earlier_diffs: list[Diff] = []
    for child_scope in files.subagent_scopes(scope):
        if selected_file and child_scope.session not in selected_file.subagents:
            continue
        total = file_diffs.count_changes(child_scope, selected_file)
        if not total:
            continue
        diffs = _load_diffs(file_diffs.first_changes(child_scope, selected_file, MAX_DIFFS - len(earlier_diffs)))
        shown_count = max(_count_fitting(earlier_diffs + diffs) - len(earlier_diffs), 0)
        earlier_diffs += diffs
        subagents.append(SubagentDiffs(Frame(child_scope.session), diffs[:shown_count], total))
    return subagents

"""What a tool call asks to do, in terms that all agents share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sessions_app.lib.json_values import as_objects, as_text
from sessions_app.recorder.diffs import Change, change_from_texts
from sessions_app.transcript import Json, ToolKind


class Action(NamedTuple):
    """What a call's arguments say about it."""

    kind: ToolKind
    subject: str  # the command, path, pattern or task; for several files, one path on each line
    changes: Sequence[Change] = ()  # the changes that the arguments ask for
    asks_user: bool = False  # the tool puts a question or a plan to the user, and returns their answer
    timeout_ms: int | None = None  # the agent stops the tool after this long, so any longer time was a wait
    is_poll: bool = False  # it only asks how a command that keeps running is doing


def _string_edit(path: str, arguments: Json) -> list[Change]:
    """Return the change of an edit with the usual arguments, `old_string` and `new_string`."""
    return [change_from_texts(path, as_text(arguments.get("old_string")), as_text(arguments.get("new_string")))]


def action_of(
    kind: ToolKind, subject: str, arguments: Json, parse_edits: Callable[[str, Json], list[Change]] = _string_edit
) -> Action:
    """Build a call's Action, with the file changes if it is an edit or a write.

    `parse_edits` gets the changes from an edit's arguments.
    """
    if kind is ToolKind.EDIT and subject:
        return Action(kind, subject, parse_edits(subject, arguments))
    if kind is ToolKind.WRITE and subject:
        return Action(kind, subject, [change_from_texts(subject, "", as_text(arguments.get("content")))])
    return Action(kind, subject)


def paths_of(changes: Sequence[Change]) -> str:
    """Return the paths of the changed files, one on each line."""
    return "\n".join(change.path for change in changes)


def questions_in(arguments: Json) -> str:
    """Return the questions that a call puts to the user, one on each line."""
    return "\n".join(as_text(item.get("question")) for item in as_objects(arguments.get("questions")))

"""What a tool call sets out to do, in terms that all agents share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sessions_app.lib.json_values import as_text
from sessions_app.recorder.diffs import Change, replacement
from sessions_app.transcript import Json, ToolKind


class Action(NamedTuple):
    kind: ToolKind
    subject: str  # of several files, one path on each line
    changes: Sequence[Change] = ()  # as the arguments ask for them
    asks_user: bool = False  # the tool puts a question or a plan to the user, and returns their answer
    timeout_ms: int | None = None  # the agent stops the tool after this long, so any longer time was a wait


def _string_edit(path: str, given: Json) -> list[Change]:
    return [replacement(path, as_text(given.get("old_string")), as_text(given.get("new_string")))]


def action_of(
    kind: ToolKind, subject: str, given: Json, edits: Callable[[str, Json], list[Change]] = _string_edit
) -> Action:
    """`given` are the call's arguments, and `edits` reads those of an edit where they are not the usual two."""
    if kind is ToolKind.EDIT and subject:
        return Action(kind, subject, edits(subject, given))
    if kind is ToolKind.WRITE and subject:
        return Action(kind, subject, [replacement(subject, "", as_text(given.get("content")))])
    return Action(kind, subject)


def paths_of(changes: Sequence[Change]) -> str:
    return "\n".join(change.path for change in changes)

"""The JSON for a changed file."""

from typing_extensions import TypedDict

from sessions_app.queries.files import ChangedFile
from sessions_app.transcript import Operation


class FileOut(TypedDict):
    """`event` is the first change, in the session `session_id`. That is a subagent if only subagents changed it."""

    path: str
    operation: Operation
    old_path: str | None
    added: int
    removed: int
    changes: int
    event: int
    session_id: str
    subagent_ids: list[str]


def file_out(file: ChangedFile) -> FileOut:
    return FileOut(
        path=file.path,
        operation=Operation(file.operation),
        old_path=file.old_path or None,
        added=file.added,
        removed=file.removed,
        changes=file.changes,
        event=file.event,
        session_id=file.session.key,
        subagent_ids=[child.key for child in file.subagents],
    )

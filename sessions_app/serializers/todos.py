"""The JSON for a session's todo lists."""

from typing_extensions import TypedDict

from sessions_app.queries.steps import TodoUpdate
from sessions_app.serializers.common import iso_time


class TaskOut(TypedDict):
    content: str
    status: str


class TaskChangeOut(TypedDict):
    """`before` is null for a task that was added, and `after` for one that was removed."""

    content: str
    before: str | None
    after: str | None


class SnapshotOut(TypedDict):
    event: int
    step: str
    time: str | None
    todos: list[TaskOut]
    changes: list[TaskChangeOut]


def snapshot_out(update: TodoUpdate) -> SnapshotOut:
    return SnapshotOut(
        event=update.event.event_number,
        step=update.name,
        time=iso_time(update.event.time),
        todos=[TaskOut(content=content, status=status) for (content, _repeat), status in update.items.items()],
        changes=[
            TaskChangeOut(content=content, before=before, after=after) for content, before, after in update.changes
        ],
    )

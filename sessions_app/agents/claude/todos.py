"""Follow the todo list, which newer releases change one task at a time."""

from typing import Any

from sessions_app.lib.json_values import as_int, as_text, dig
from sessions_app.recorder import Recorder, put_bounded
from sessions_app.transcript import Json, ToolCall


class Todos:
    """Keeps the list, and records all of it after each change."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.pending_arguments: dict[str, Json] = {}  # the arguments of todo calls, which count once they succeed
        self.tasks: dict[str, tuple[Any, Any]] = {}  # the subject and the status, by task id

    def on_call(self, key: str, arguments: Json) -> None:
        """Keep a todo call's arguments until its result comes."""
        put_bounded(self.pending_arguments, key, arguments)

    def on_result(self, call: ToolCall, details: Json, *, error: bool) -> None:
        """Apply a todo call that succeeded, and record the new list."""
        arguments = self.pending_arguments.pop(call.key, None)
        if arguments is None or error or details.get("success") is False:
            return
        if call.name == "TodoWrite":
            self.out.todos(arguments.get("todos"))
            return
        number = arguments.get("taskId") if call.name == "TaskUpdate" else dig(details, "task", "id")
        key = as_text(number) or str(as_int(number) or len(self.tasks) + 1)
        # A task can be older than this log, or belong to another agent of the team.
        subject, status = self.tasks.get(key, (f"#{key}", "pending"))
        if arguments.get("status") == "deleted":
            self.tasks.pop(key, None)
        else:
            put_bounded(self.tasks, key, (arguments.get("subject") or subject, arguments.get("status") or status))
        self.out.todos([{"content": subject, "status": status} for subject, status in self.tasks.values()])

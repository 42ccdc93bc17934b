"""The todo list, which newer releases change one task at a time."""

from typing import Any

from sessions_app.lib.json_values import as_int, as_text, dig
from sessions_app.recorder import Recorder, hold
from sessions_app.transcript import Json, ToolCall


class Todos:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.planned: dict[str, Json] = {}  # the arguments of todo calls, which count once they succeed
        self.tasks: dict[str, tuple[Any, Any]] = {}

    def called(self, key: str, given: Json) -> None:
        hold(self.planned, key, given)

    def answered(self, call: ToolCall, details: Json, *, error: bool) -> None:
        given = self.planned.pop(call.key, None)
        if given is None or error or details.get("success") is False:
            return
        if call.name == "TodoWrite":
            self.out.todos(given.get("todos"))
            return
        number = given.get("taskId") if call.name == "TaskUpdate" else dig(details, "task", "id")
        key = as_text(number) or str(as_int(number) or len(self.tasks) + 1)
        # A task can be older than this log, or belong to another agent of the team.
        subject, status = self.tasks.get(key, (f"#{key}", "pending"))
        if given.get("status") == "deleted":
            self.tasks.pop(key, None)
        else:
            hold(self.tasks, key, (given.get("subject") or subject, given.get("status") or status))
        self.out.todos([{"content": subject, "status": status} for subject, status in self.tasks.values()])

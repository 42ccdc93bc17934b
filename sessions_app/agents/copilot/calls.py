"""Record tool calls with their results and approvals, and the commands that go on in the background."""

import re
from typing import Any

from sessions_app.agents.copilot.todos import TodoTable
from sessions_app.agents.copilot.tools import PROCESS_TOOLS, describe
from sessions_app.agents.processes import Processes, ProcessUpdate
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, dig
from sessions_app.recorder import Recorder, put_bounded
from sessions_app.recorder.diffs import Change, change_from_diff
from sessions_app.transcript import CallStatus, Json, Kind, Outcome, ToolCall, ToolKind

# A command's output ends with a line of one of these forms.
EXITED = re.compile(r"<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>")
STILL_RUNNING = re.compile(r"<command (?:started in [\w ]+ )?with (?:shellId|sessionId): ([^\s>]+).*>")
OUTCOMES = {"approved": Outcome.ALLOWED, "denied": Outcome.DENIED, "cancelled": Outcome.CANCELLED}
CHECKLIST_ITEM = re.compile(r"^[ \t]*[-*] \[([ xX])\] (.+)", re.MULTILINE)


class Calls:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.processes = Processes(out)
        self.todos = TodoTable()
        self.unanswered: dict[str, str] = {}  # by key; the value is the checklist of an `update_todo`, if it is one
        self.open_requests: dict[str, None] = {}  # for approval, by their ids
        self.image_names: dict[str, str] = {}  # by the id of the asset

    def record_call(self, key: Any, name: Any, arguments: Any) -> None:
        self.out.call(key, name, arguments, describe(as_text(name), arguments))
        checklist = as_text(dig(arguments, "todos")) if name == "update_todo" else ""
        put_bounded(self.unanswered, as_text(key), checklist)

    def read_start(self, data: Json) -> None:
        """Note when a call began to run. Usually the model's message has already recorded it."""
        key = as_text(data.get("toolCallId"))
        call = self.out.find_call(key) if key in self.unanswered else None
        if call:
            self.out.backdate_call(call, self.out.time)
        else:
            self.record_call(key, data.get("toolName"), data.get("arguments"))

    def read_user_command(self, data: Json) -> None:
        self.out.event(Kind.COMMAND, f"!{as_text(dig(data, 'arguments', 'command'))}")

    def read_result(self, data: Json) -> None:
        """Record a result. A command that exits with an error code counts as a success in the log."""
        out = self.out
        result = as_object(data.get("result"))
        output = as_text(result.get("content")) or as_text(dig(data, "error", "message"))
        if data.get("isUserRequested"):
            out.event(Kind.COMMAND, output, "output")
            return
        key = as_text(data.get("toolCallId"))
        checklist = self.unanswered.pop(key, "")
        call = out.find_call(key)
        is_shell = call is not None and call.kind == ToolKind.SHELL
        exit_code = _exit_code(data, output)
        process = STILL_RUNNING.fullmatch(_last_line(output)) if is_shell and exit_code is None else None
        call = out.result(
            key,
            output,
            error=data.get("success") is False,
            rejected=dig(data, "error", "code") in ("denied", "rejected"),
            exit_code=exit_code if is_shell else None,
            changes=_reported_changes(call, result),
            images=self.images_in(result.get("binaryResultsForLlm")),
            running=bool(process),
        )
        if process:
            self.processes.start(process[1], key)
        if not call or call.status != CallStatus.OK:
            return
        if call.name in PROCESS_TOOLS:
            killed = call.name.startswith("stop_")
            running = exit_code is None and not killed
            self.processes.report([ProcessUpdate(call.subject, output, exit_code, killed, running)])
        elif call.name == "sql" and self.todos.run(call.subject):
            out.todos(self.todos.items())
        elif checklist:
            items = CHECKLIST_ITEM.findall(checklist)
            out.todos([{"content": text, "status": "pending" if mark == " " else "completed"} for mark, text in items])

    def read_notification(self, data: Json) -> None:
        """Record what the model is told about background work, and pass a command's end on to its call."""
        self.out.event(Kind.CONTEXT, as_text(data.get("content")), "notification")
        exit_code = as_int(dig(data, "kind", "exitCode"))
        if exit_code is not None:
            self.processes.report([ProcessUpdate(as_text(dig(data, "kind", "shellId")), exit_code=exit_code)])

    def read_request(self, data: Json) -> None:
        request = as_object(data.get("permissionRequest"))
        self.out.ask(data.get("requestId"), request.get("toolCallId"), reason=request.get("intention"))
        put_bounded(self.open_requests, as_text(data.get("requestId")), None)

    def read_decision(self, data: Json) -> None:
        request_id = as_text(data.get("requestId"))
        if request_id in self.open_requests:
            del self.open_requests[request_id]
            first_word = as_text(dig(data, "result", "kind")).partition("-")[0]
            self.out.decide(request_id, OUTCOMES.get(first_word, Outcome.UNKNOWN))

    def abort(self) -> None:
        """Cancel the open requests and fail the running calls. The log has no result for an interrupted call."""
        for request_id in self.open_requests:
            self.out.decide(request_id, Outcome.CANCELLED)
        for key in self.unanswered:
            self.out.result(key, "", error=True)
        self.forget_open_calls()

    def forget_open_calls(self) -> None:
        self.open_requests.clear()
        self.unanswered.clear()

    def read_asset(self, data: Json) -> None:
        if as_text(data.get("mimeType")).startswith("image/"):
            put_bounded(self.image_names, as_text(data.get("assetId")), self.out.inline_image(data.get("data")))

    def images_in(self, attachments: Any) -> list[str]:
        """Return the names of the pictures among attachments. Each holds its data, or names an earlier asset."""
        names = []
        for attachment in as_objects(attachments):
            if name := self.image_names.get(as_text(attachment.get("assetId"))):
                names.append(name)
            elif attachment.get("data") and as_text(attachment.get("mimeType")).startswith("image/"):
                names.append(self.out.inline_image(attachment["data"]))
        return names


def _last_line(output: str) -> str:
    return output.rstrip().rpartition("\n")[2]


def _exit_code(data: Json, output: str) -> int | None:
    code = as_int(dig(data, "shellExecution", "exitCode"))
    if code is None and (exited := EXITED.fullmatch(_last_line(output))):
        return int(exited[1])
    return code


def _reported_changes(call: ToolCall | None, result: Json) -> list[Change]:
    """Return an edit's diff with its line numbers. Other tools have a diff too, even `view`, which changes nothing."""
    diff = as_text(result.get("detailedContent"))
    return [change_from_diff(call.subject, diff)] if call and call.name == "edit" and "\n@@" in diff else []

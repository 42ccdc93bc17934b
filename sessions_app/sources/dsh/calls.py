"""Tool calls, their results and their approvals."""

from collections.abc import Callable
from typing import Any

from sessions_app.sources.dsh import tools
from sessions_app.sources.recording import Recorder
from sessions_app.sources.values import as_object, as_objects, as_text, dig, parse_arguments, text_of
from sessions_app.transcript import Json, Kind, Outcome, ToolKind

OUTCOMES = {
    "allowed-once": Outcome.ALLOWED,
    "allowed-always": Outcome.ALLOWED,
    "rejected": Outcome.DENIED,
    "denied": Outcome.DENIED,
    "unavailable": Outcome.DENIED,
    "cancelled": Outcome.CANCELLED,
}


class Calls:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.unstarted: list[Json] = []  # calls that the model asked for and DSH has not begun
        self.delegating = ""  # the latest call that started a subagent

    def tool_call(self, data: Json) -> None:
        self.take_unstarted(data.get("callId"))
        self.call(data.get("callId"), data)

    def call(self, key: Any, data: Json, parent: Any = None) -> None:
        name, arguments = as_text(data.get("name")), parse_arguments(data.get("arguments"))
        if (
            self.out.call(key, name, arguments, tools.describe(name, arguments), parent=parent).kind
            == ToolKind.DELEGATE
        ):
            self.delegating = as_text(key)

    def take_unstarted(self, key: Any) -> Json | None:
        found = next((at for at, block in enumerate(self.unstarted) if block.get("id") == key), None)
        return None if found is None else self.unstarted.pop(found)

    def record_unstarted(self) -> None:
        while self.unstarted:
            self.never_started(self.unstarted.pop(0))

    def never_started(self, block: Json) -> None:
        self.call(block.get("id"), block)
        if call := self.out.held_call(block.get("id")):
            call.started_at = None

    def tool_result(self, data: Json) -> None:
        message = as_object(data.get("message")) or data
        key = dig(message, "source", "callId") or message.get("toolCallId") or data.get("callId") or ""
        blocks = as_objects(message.get("content"))
        if blocks and blocks[0].get("type") == "tool-result":  # wrapped before format 4
            message = blocks[0]
        call = self.out.held_call(key)
        if (not call or call.result_id) and (block := self.take_unstarted(key)):
            self.never_started(block)
        self.result(key, message, data)

    def result(self, key: Any, message: Json, data: Json) -> None:
        output, error, code = text_of(message.get("content")), bool(message.get("isError") or data.get("error")), None
        if (call := self.out.held_call(key)) and call.kind == ToolKind.SHELL:
            code, error = tools.shell_ending(output, error)
        images = attachments(self.out, as_objects(message.get("content")))
        self.out.result(key, output, error=error, exit_code=code, changes=tools.changes_made(data), images=images)

    def dispatch_start(self, data: Json) -> None:
        self.call(data.get("subCallId"), data, parent=data.get("rootCallId") or data.get("parentCallId"))

    def dispatch(self, data: Json) -> None:
        if not self.out.held_call(data.get("subCallId")):
            self.dispatch_start(data)
        self.result(data.get("subCallId"), data, data)

    def asked(self, data: Json) -> None:
        self.out.ask(data.get("id"), data.get("callId"), data.get("toolName"), data.get("reason"))

    def decided(self, data: Json) -> None:
        self.out.decide(data.get("id"), OUTCOMES.get(as_text(data.get("outcome")), Outcome.UNKNOWN))

    def catalog(self, data: Json) -> None:
        call = self.out.held_call(self.delegating)
        if call and call.result_id is None and as_text(data.get("label")) in ("", call.subject):
            call.child_key = as_text(data.get("childId"))
        self.out.event(Kind.NOTE)

    def todos(self, data: Json) -> None:
        self.out.todos(data.get("todos"))


HANDLERS: dict[str, Callable[[Calls, Json], None]] = {
    "approval/asked": Calls.asked,
    "approval/decided": Calls.decided,
    "subagent/catalog": Calls.catalog,
    "todo/write": Calls.todos,
    "tool/call": Calls.tool_call,
    "tool/code-dispatch": Calls.dispatch,
    "tool/code-dispatch-start": Calls.dispatch_start,
    "tool/ptc-dispatch": Calls.dispatch,
    "tool/ptc-dispatch-start": Calls.dispatch_start,
    "tool/result": Calls.tool_result,
}


def attachments(out: Recorder, blocks: list[Json]) -> list[str]:
    """Keep them all, and return the names of the pictures."""
    pictures = []
    for block in blocks:
        if name := as_text(dig(block, "attachment", "attachmentId")):
            out.side_file(name)
            if block.get("type") == "image":
                pictures.append(name)
    return pictures

"""Tool calls, and what only their results reveal: approvals, todos and subagents."""

from typing import Any

from sessions_app.sources.claude import tools
from sessions_app.sources.claude.records import blocks_of
from sessions_app.sources.recording import Recorder, hold
from sessions_app.sources.values import as_int, as_object, as_text, dig, parse_or_none, text_of
from sessions_app.transcript import Json, Outcome, ToolCall, ToolKind


class Calls:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.began: dict[str, int | None] = {}  # often written before the call itself
        self.running_since: dict[str, int] = {}  # by the first progress record of a command
        self.last_result_at = 0
        self.planned: dict[str, Json] = {}  # the arguments of todo calls, which count once they succeed
        self.tasks: dict[str, tuple[Any, Any]] = {}

    def call(self, block: Json) -> None:
        key, name, given = as_text(block.get("id")), as_text(block.get("name")), block.get("input")
        if self.out.call(key, name, given, tools.describe(name, as_object(given))).kind == ToolKind.TODO:
            hold(self.planned, key, as_object(given))

    def started(self, record: Json) -> None:
        hold(self.began, as_text(record.get("toolUseId")), self.out.time)

    def progress(self, record: Json) -> None:
        key, elapsed = as_text(record.get("parentToolUseID")), as_int(dig(record, "data", "elapsedTimeSeconds"))
        if elapsed is not None and self.out.time and key not in self.running_since:
            hold(self.running_since, key, self.out.time - elapsed * 1000)
        call = self.out.held_call(key)
        if call and call.kind == ToolKind.DELEGATE:
            call.child_key = as_text(dig(record, "data", "agentId")) or call.child_key

    def result(self, block: Json, record: Json) -> None:
        out, key, error = self.out, as_text(block.get("tool_use_id")), block.get("is_error") is True
        details, blocks = as_object(record.get("toolUseResult")), blocks_of(block.get("content"))
        output, code, began = self.output(blocks, details), None, self.began.pop(key, None)
        if (call := out.held_call(key)) and call.result_id is None:
            self.approval(call, record, began)
            if call.kind == ToolKind.SHELL:
                code = tools.exit_code(output, error, details)
            elif call.kind == ToolKind.DELEGATE:
                call.child_key = as_text(details.get("agentId")) or call.child_key
        refused, changes = error and tools.was_refused(record, output), tools.changes_made(details)
        since = self.running_since.pop(key, None) or began
        ran_ms = max(out.time - since, 0) if since and out.time else tools.run_time_ms(details)
        pictures = images(out, blocks)
        out.result(
            key, output, error=error, rejected=refused, exit_code=code, changes=changes, images=pictures, ran_ms=ran_ms
        )
        self.last_result_at = out.time or 0
        given = self.planned.pop(key, None)
        if call and given is not None and not error and details.get("success") is not False:
            self.plan(call.name, given, details)

    def output(self, blocks: list[Json], details: Json) -> str:
        text = "\n".join(filter(None, (as_text(block.get("text") or block.get("tool_name")) for block in blocks)))
        if (name := tools.spilled_to(text, details)) and (whole := self.out.side_file(name)):
            return (name.endswith(".json") and text_of(parse_or_none(whole))) or whole.decode("utf-8", "replace")
        if text.startswith("<tool_use_error>"):
            return text.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
        return text

    def approval(self, call: ToolCall, record: Json, began: int | None) -> None:
        """A question to the person lasts from when the call's turn came until it began or was refused."""
        out, now, decision = self.out, self.out.time, as_object(record.get("permissionDecision"))
        if not (record.get("toolDenialByPerson") or as_text(decision.get("source")).startswith("user")):
            call.started_at = began or call.started_at
            return
        allowed = decision.get("decision") == "accept"
        decided = began if allowed else now
        if decided and call.started_at:
            if call.started_at < self.last_result_at <= decided:
                call.started_at = self.last_result_at
            out.time = call.started_at
        out.ask(call.key, call.key, timed=bool(decided and call.started_at))
        out.time = decided or now
        out.decide(call.key, Outcome.ALLOWED if allowed else Outcome.DENIED)
        out.time = now

    def plan(self, tool: str, given: Json, details: Json) -> None:
        if tool == "TodoWrite":
            self.out.todos(given.get("todos"))
            return
        number = given.get("taskId") if tool == "TaskUpdate" else dig(details, "task", "id")
        key = as_text(number) or str(as_int(number) or len(self.tasks) + 1)
        # A task can be older than this log, or belong to another agent of the team.
        subject, status = self.tasks.get(key, (f"#{key}", "pending"))
        if given.get("status") == "deleted":
            self.tasks.pop(key, None)
        else:
            hold(self.tasks, key, (given.get("subject") or subject, given.get("status") or status))
        self.out.todos([{"content": subject, "status": status} for subject, status in self.tasks.values()])


def images(out: Recorder, blocks: list[Json]) -> list[str]:
    pictures = (dig(block, "source", "data") for block in blocks if block.get("type") == "image")
    return [out.inline_image(data) for data in pictures if data]

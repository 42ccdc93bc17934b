"""Record DSH's tool calls, their results and their approvals."""

from collections.abc import Callable
from typing import Any

from sessions_app.agents.dsh import shell, tools
from sessions_app.agents.processes import Processes
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, dig, parse_arguments, text_of
from sessions_app.recorder import Recorder, put_bounded
from sessions_app.recorder.diffs import Change
from sessions_app.transcript import Group, Json, Kind, Outcome, ToolCall, ToolKind

MAX_EARLY_JOBS = 32
OUTCOMES = {
    "allowed-once": Outcome.ALLOWED,
    "allowed-always": Outcome.ALLOWED,
    "rejected": Outcome.DENIED,
    "denied": Outcome.DENIED,
    "unavailable": Outcome.DENIED,
    "cancelled": Outcome.CANCELLED,
}


class Calls:
    """Handles the events about tools. HANDLERS says which method gets each type."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.unstarted: list[Json] = []  # calls that the model asked for and DSH has not begun
        self.delegating_key = ""  # the key of the latest call that started a subagent
        self.folder = ""  # the working directory, once it has changed
        self.jobs = Processes(out)
        self.early_jobs: dict[str, Json] = {}  # jobs that ended before their call's result was written

    def on_tool_call(self, data: Json) -> None:
        """Record a call that DSH has started, and remove it from the unstarted calls."""
        self.pop_unstarted(data.get("callId"))
        self.record_call(data.get("callId"), data)

    def record_call(self, key: Any, data: Json, parent: Any = None) -> None:
        """Record a call. `parent` is the key of the call whose script made it."""
        name = as_text(data.get("name"))
        arguments = parse_arguments(data.get("arguments"))
        action = tools.describe(name, arguments, self.folder)
        self.out.call(key, name, arguments, action, parent=parent)
        if action.kind is ToolKind.DELEGATE:
            self.delegating_key = as_text(key)

    def pop_unstarted(self, key: Any) -> Json | None:
        """Remove and return the unstarted call with this key, if there is one."""
        found = next((index for index, block in enumerate(self.unstarted) if block.get("id") == key), None)
        return None if found is None else self.unstarted.pop(found)

    def record_unstarted(self) -> None:
        """Record all calls that the model asked for and DSH never started."""
        while self.unstarted:
            self.record_without_start(self.unstarted.pop(0))

    def record_without_start(self, block: Json) -> None:
        """Record a call that never started, so it has no start time."""
        self.record_call(block.get("id"), block)
        if call := self.out.find_call(block.get("id")):
            self.out.set_call_start(call, None)

    def on_tool_result(self, data: Json) -> None:
        """Record a result, and first its call if DSH never started that."""
        message = as_object(data.get("message")) or data
        key = dig(message, "source", "callId") or message.get("toolCallId") or data.get("callId") or ""
        blocks = as_objects(message.get("content"))
        if blocks and blocks[0].get("type") == "tool-result":  # wrapped before format 4
            message = blocks[0]
        call = self.out.find_call(key)
        awaits_result = call and not call.result_id
        block = None if awaits_result else self.pop_unstarted(key)
        if block:
            self.record_without_start(block)
        self.record_result(key, message, data)

    def record_result(self, key: Any, message: Json, data: Json) -> None:
        """Record a call's result, and follow the background job that the call started or polled."""
        pending = self.out.find_call(key)
        output = text_of(message.get("content"))
        ending = _call_ending(pending, output, error=bool(message.get("isError") or data.get("error")))
        job = self.early_jobs.pop(as_text(key), {})
        changes = tools.changes_made(data, self.folder)
        if pending and tools.wrote_the_same_text(data, output):
            changes = [Change(pending.subject, "")]
        call = self.out.result(
            key,
            output,
            error=ending.error,
            exit_code=ending.exit_code,
            changes=changes,
            images=save_attachments(self.out, as_objects(message.get("content"))),
            running=bool(ending.job_id),
            ran_ms=None if ending.job_id else _run_time_ms(job),
        )
        if call and ending.job_id:
            self.jobs.start(ending.job_id, call.key)
            self.report_job_end(job)
        elif call and call.name in tools.POLLING_TOOLS and not ending.error:
            self.jobs.report(shell.polled_updates(call.name, call.subject, output))

    def on_job_settled(self, job: Json) -> None:
        """Record the end of a job. DSH runs every command as a job, even one that the model waits for."""
        self.out.event(Kind.NOTE, group=Group.TOOL)
        key = as_text(dig(job, "toolCall", "callId"))
        call = self.out.find_call(key)
        if call and call.result_id is None:
            put_bounded(self.early_jobs, key, job, MAX_EARLY_JOBS)
        else:
            self.report_job_end(job)

    def report_job_end(self, job: Json) -> None:
        """Pass a job's status to the call that started it."""
        job_id, status, detail = (as_text(job.get(name)) for name in ("jobId", "status", "detail"))
        self.jobs.report([shell.job_update(job_id, status, detail)])

    def on_nested_call(self, data: Json) -> None:
        """Record a call that a script made."""
        self.record_call(data.get("subCallId"), data, parent=data.get("rootCallId") or data.get("parentCallId"))

    def on_nested_result(self, data: Json) -> None:
        """Record the result of a script's call, and first the call if its start was not logged."""
        if not self.out.find_call(data.get("subCallId")):
            self.on_nested_call(data)
        self.record_result(data.get("subCallId"), data, data)

    def on_approval_asked(self, data: Json) -> None:
        self.out.ask(data.get("id"), data.get("callId"), data.get("toolName"), data.get("reason"))

    def on_approval_decided(self, data: Json) -> None:
        self.out.decide(data.get("id"), OUTCOMES.get(as_text(data.get("outcome")), Outcome.UNKNOWN))

    def on_subagent_listed(self, data: Json) -> None:
        """Link a new subagent to the call that is starting it."""
        call = self.out.find_call(self.delegating_key)
        if call and call.result_id is None and as_text(data.get("label")) in ("", call.subject):
            self.out.set_call_child(call, as_text(data.get("childId")))
        self.out.event(Kind.NOTE)

    def on_todos(self, data: Json) -> None:
        self.out.todos(data.get("todos"))


HANDLERS: dict[str, Callable[[Calls, Json], None]] = {
    "approval/asked": Calls.on_approval_asked,
    "approval/decided": Calls.on_approval_decided,
    "job/settled": Calls.on_job_settled,
    "subagent/catalog": Calls.on_subagent_listed,
    "todo/write": Calls.on_todos,
    "tool/call": Calls.on_tool_call,
    "tool/code-dispatch": Calls.on_nested_result,
    "tool/code-dispatch-start": Calls.on_nested_call,
    "tool/ptc-dispatch": Calls.on_nested_result,
    "tool/ptc-dispatch-start": Calls.on_nested_call,
    "tool/result": Calls.on_tool_result,
}


def _call_ending(call: ToolCall | None, output: str, *, error: bool) -> shell.ShellEnding:
    """Return how a call ended. Only a shell command can have an exit code or a job."""
    if not call or call.kind != ToolKind.SHELL:
        return shell.ShellEnding(error)
    ending = shell.parse_ending(output, error)
    return ending._replace(exit_code=None) if call.name == tools.TERMINAL else ending


def _run_time_ms(job: Json) -> int | None:
    """Return how long a job ran, or None if its times are not logged."""
    started_at = as_int(job.get("startedAt"))
    finished_at = as_int(job.get("finishedAt"))
    return finished_at - started_at if started_at and finished_at else None


def save_attachments(out: Recorder, blocks: list[Json]) -> list[str]:
    """Have the store keep every attachment of a message, and return the names of the pictures."""
    pictures = []
    for block in blocks:
        if name := as_text(dig(block, "attachment", "attachmentId")):
            out.side_file(name)
            if block.get("type") == "image":
                pictures.append(name)
    return pictures

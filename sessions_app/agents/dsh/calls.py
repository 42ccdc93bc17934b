"""Tool calls, their results and their approvals."""

from collections.abc import Callable
from typing import Any

from sessions_app.agents.dsh import shell, tools
from sessions_app.agents.processes import Processes
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, dig, parse_arguments, text_of
from sessions_app.recorder import Recorder, hold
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
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.unstarted: list[Json] = []  # calls that the model asked for and DSH has not begun
        self.delegating = ""  # the latest call that started a subagent
        self.folder = ""  # the working directory, once it has changed
        self.jobs = Processes(out)
        self.settled_early: dict[str, Json] = {}  # jobs that ended before their call's result was written

    def tool_call(self, data: Json) -> None:
        self.take_unstarted(data.get("callId"))
        self.call(data.get("callId"), data)

    def call(self, key: Any, data: Json, parent: Any = None) -> None:
        name, arguments = as_text(data.get("name")), parse_arguments(data.get("arguments"))
        action = tools.describe(name, arguments, self.folder)
        self.out.call(key, name, arguments, action, parent=parent)
        if action.kind is ToolKind.DELEGATE:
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
        asked, output = self.out.held_call(key), text_of(message.get("content"))
        ending = _ending(asked, output, error=bool(message.get("isError") or data.get("error")))
        job = self.settled_early.pop(as_text(key), {})
        changes = tools.changes_made(data, self.folder)
        if asked and tools.wrote_the_same_text(data, output):
            changes = [Change(asked.subject, "")]
        call = self.out.result(
            key,
            output,
            error=ending.error,
            exit_code=ending.exit_code,
            changes=changes,
            images=attachments(self.out, as_objects(message.get("content"))),
            running=bool(ending.job_id),
            ran_ms=None if ending.job_id else _run_time_ms(job),
        )
        if call and ending.job_id:
            self.jobs.start(ending.job_id, call.key)
            self.end_job(job)
        elif call and call.name in tools.POLLING_TOOLS and not ending.error:
            self.jobs.report(shell.polled_updates(call.name, call.subject, output))

    def job_settled(self, job: Json) -> None:
        """Every command is a job, also one that the model waits for."""
        self.out.event(Kind.NOTE, group=Group.TOOL)
        key = as_text(dig(job, "toolCall", "callId"))
        call = self.out.held_call(key)
        if call and call.result_id is None:
            hold(self.settled_early, key, job, MAX_EARLY_JOBS)
        else:
            self.end_job(job)

    def end_job(self, job: Json) -> None:
        job_id, status, detail = (as_text(job.get(name)) for name in ("jobId", "status", "detail"))
        self.jobs.report([shell.job_update(job_id, status, detail)])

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
    "job/settled": Calls.job_settled,
    "subagent/catalog": Calls.catalog,
    "todo/write": Calls.todos,
    "tool/call": Calls.tool_call,
    "tool/code-dispatch": Calls.dispatch,
    "tool/code-dispatch-start": Calls.dispatch_start,
    "tool/ptc-dispatch": Calls.dispatch,
    "tool/ptc-dispatch-start": Calls.dispatch_start,
    "tool/result": Calls.tool_result,
}


def _ending(call: ToolCall | None, output: str, *, error: bool) -> shell.Ending:
    if not call or call.kind != ToolKind.SHELL:
        return shell.Ending(error)
    ending = shell.ending(output, error)
    return ending._replace(exit_code=None) if call.name == tools.TERMINAL else ending


def _run_time_ms(job: Json) -> int | None:
    started_at, finished_at = as_int(job.get("startedAt")), as_int(job.get("finishedAt"))
    return finished_at - started_at if started_at and finished_at else None


def attachments(out: Recorder, blocks: list[Json]) -> list[str]:
    """Keep them all, and return the names of the pictures."""
    pictures = []
    for block in blocks:
        if name := as_text(dig(block, "attachment", "attachmentId")):
            out.side_file(name)
            if block.get("type") == "image":
                pictures.append(name)
    return pictures

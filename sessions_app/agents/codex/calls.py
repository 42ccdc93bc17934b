"""Tool calls from request to result, also where the work outlasts the call or a script does the calling."""

from dataclasses import dataclass, replace
from typing import Any

from sessions_app.agents.codex.approvals import Approvals
from sessions_app.agents.codex.items import Work
from sessions_app.agents.codex.outline import outline_of
from sessions_app.agents.codex.outputs import Ending, images_in, is_ciphertext, read_output, record_result
from sessions_app.agents.codex.processes import Process, Processes
from sessions_app.agents.codex.scripts import Script, Scripts, script_text
from sessions_app.agents.codex.tools import describe, escalates
from sessions_app.lib.json_values import as_object, as_objects, as_text, as_time, dig, parse_or_none
from sessions_app.recorder import Recorder, hold
from sessions_app.transcript import CallStatus, Json, ToolCall, ToolKind


@dataclass(slots=True)
class Request:
    """A call that awaits its output."""

    call: ToolCall
    approvals: Approvals
    process: Process | None = None  # that it polls
    script: Script | None = None  # that it runs or waits for
    reported: Ending | None = None


class Calls:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.may_ask = True
        self.folder = ""  # the working folder of the turn, where that is not the session's
        self.requests: dict[str, Request] = {}
        self.processes = Processes(out)
        self.scripts = Scripts(out, self.processes)
        self.agents: dict[str, str] = {}  # session ids, by name in the agent tree
        self.hosted_at: int | None = None

    def call(self, key: str, name: str, arguments: Any) -> None:
        given = as_object(arguments)
        if is_ciphertext(given.get("message")):
            given["message"] = ""
        action = describe(name, arguments, self.folder)
        process = self.processes.by_id.get(str(given.get("session_id"))) if name == "write_stdin" else None
        script = self.scripts.in_cell(str(given.get("cell_id"))) if name == "wait" else None
        polled = process or script
        if polled and not action.subject:
            action = action._replace(subject=polled.call.subject)
        request = Request(self.out.call(key, name, arguments, action), Approvals(key), process, script)
        hold(self.requests, key, request)
        if name == "exec":
            self.start_script(request, as_text(arguments))
        else:
            self.read_arguments(request, name, given)

    def start_script(self, request: Request, code: str) -> None:
        outline = outline_of(code)
        request.script = self.scripts.start(request.call, code, outline, self.folder)
        for name, arguments in outline.calls:
            self.read_arguments(request, name, as_object(arguments))

    def read_arguments(self, request: Request, name: str, given: Json) -> None:
        """Plans and requests for approval are recorded nowhere else."""
        if name == "update_plan" and isinstance(given.get("plan"), list):
            steps = [{**step, "status": step.get("status") or "pending"} for step in as_objects(given["plan"])]
            self.out.todos(steps, "step")
        elif self.may_ask and escalates(given):
            request.approvals.ask(self.out, describe(name, given).subject, given)

    def hosted(self, key: str, name: str, arguments: Any, *, failed: bool, images: list[str]) -> None:
        """The service ran it in the middle of its answer, and it is written once it is over."""
        self.out.call(key, name, arguments, describe(name, arguments)).started_at = self.hosted_at
        self.out.result(key, "", error=failed, images=images)
        self.hosted_at = None

    def hosted_started(self, event: Json) -> None:
        self.hosted_at = as_time(event.get("started_at_ms"))

    def output(self, key: str, output: Any, *, written_late: bool) -> None:
        """`written_late` is for calls that were written down only together with their output."""
        out, request = self.out, self.requests.pop(key, None)
        call = request.call if request else out.held_call(key)
        ending = read_output(call.name if call else "", call.kind if call else "", output)
        ending.text = ending.text or script_text(ending)
        if request:
            self.conclude(request, ending)
        # What goes on after a poll or a script is the work of another call.
        own_work = call and call.name not in ("write_stdin", "wait", "exec")
        answered = record_result(out, key, ending if own_work else replace(ending, running=""), images_in(out, output))
        if not answered:
            return
        if request and not request.script:
            self.follow_process(request, ending)
        if written_late and out.time and out.turn:
            answered.started_at = None if ending.took_ms is None else out.time - ending.took_ms
            if span := out.turn.spans.get(answered.id):
                span.start = answered.started_at
        if answered.kind == ToolKind.DELEGATE and not answered.child_key:
            answered.child_key = as_text(dig(parse_or_none(ending.text), "agent_id"))

    def conclude(self, request: Request, ending: Ending) -> None:
        """Join the output with what is known of the call's work from elsewhere."""
        script, reported = request.script, request.reported
        if reported and not ending.running:
            ending.changes = reported.changes
            ending.error |= reported.error
            ending.rejected |= reported.rejected
            ending.asked |= reported.asked
            if ending.exit_code is None:
                ending.exit_code = reported.exit_code
        if script and script.call is request.call:
            self.scripts.answered(script, ending)
            ending.error |= script.failure is not None
            ending.rejected |= script.failure is CallStatus.REJECTED
        elif script and (ending.thrown or not ending.failed):
            self.scripts.answered(script, ending)
            ending.error = ending.rejected = False  # the failure counts for the script's own call
        request.approvals.decide(self.out, ending)

    def follow_process(self, request: Request, ending: Ending) -> None:
        """A poll that has neither an exit code nor an id has itself failed, and says nothing of the command."""
        if request.process and (ending.running or ending.exit_code is not None):
            self.processes.polled(request.process, ending)
        elif ending.running and request.call.name != "write_stdin":
            self.processes.started(request.call, ending)
            if request.reported:  # it ended before its first output was written down
                self.processes.reported(request.call.key, request.reported)

    def report(self, key: str, work: Work, started_at: int | None) -> None:
        if request := self.requests.get(key):
            request.reported = work.ending
            request.call.child_key = work.child or request.call.child_key
            self.out.amend(request.call)
        elif key.startswith("exec-"):
            self.report_in_script(key, work, started_at)
        else:
            self.processes.reported(key, work.ending)

    def report_in_script(self, key: str, work: Work, started_at: int | None) -> None:
        script = self.scripts.owner_of(work, started_at)
        self.scripts.record_reported(script, key, work, started_at)
        if script and (request := self.requests.get(script.call.key)):
            request.approvals.decide(self.out, work.ending, only=work.subject)
        record_result(self.out, key, work.ending)

    def agent_activity(self, item: Json) -> None:
        child = as_text(item.get("agent_thread_id"))
        hold(self.agents, as_text(item.get("agent_path")), child)
        if item.get("kind") == "started" and (call := self.out.held_call(item.get("id") or item.get("event_id"))):
            call.child_key = child

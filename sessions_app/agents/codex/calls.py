"""Record Codex's tool calls and their results, including those of scripts and of commands that keep running."""

from dataclasses import dataclass, replace
from typing import Any

from sessions_app.agents.codex.approvals import Approvals
from sessions_app.agents.codex.items import ToolReport
from sessions_app.agents.codex.outline import outline_of
from sessions_app.agents.codex.outputs import CallResult, is_ciphertext, parse_output, record_result, save_images
from sessions_app.agents.codex.processes import Process, RunningCommands
from sessions_app.agents.codex.scripts import Script, Scripts, script_text
from sessions_app.agents.codex.tools import describe, needs_approval
from sessions_app.lib.json_values import as_object, as_objects, as_text, as_time, dig, parse_or_none
from sessions_app.recorder import Recorder, put_bounded
from sessions_app.transcript import CallStatus, Json, ToolCall, ToolKind


@dataclass(slots=True)
class PendingCall:
    """A call whose output has not come yet."""

    call: ToolCall
    approvals: Approvals
    process: Process | None = None  # the command that it polls
    script: Script | None = None  # the script that it runs or waits for
    reported: CallResult | None = None  # from Codex's own report, if that came before the output


class Calls:
    """Pairs each call with its output and with Codex's own report of it."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.may_ask = True  # the approval policy lets Codex ask the user
        self.folder = ""  # the working folder of the turn, where that is not the session's
        self.pending_calls: dict[str, PendingCall] = {}
        self.processes = RunningCommands(out)
        self.scripts = Scripts(out, self.processes)
        self.agents: dict[str, str] = {}  # session ids, by name in the agent tree
        self.hosted_started_at: int | None = None

    def record_call(self, key: str, name: str, arguments: Any) -> None:
        """Record a call, with any plan or request for approval in it, and keep it until its output comes.

        A poll without a subject gets that of the command or script that it polls.
        """
        fields = as_object(arguments)
        if is_ciphertext(fields.get("message")):
            fields["message"] = ""
        action = describe(name, arguments, self.folder)
        process = self.processes.by_id.get(str(fields.get("session_id"))) if name == "write_stdin" else None
        script = self.scripts.find_by_cell(str(fields.get("cell_id"))) if name == "wait" else None
        polled = process or script
        if polled and not action.subject:
            action = action._replace(subject=polled.call.subject)
        pending = PendingCall(self.out.call(key, name, arguments, action), Approvals(key), process, script)
        put_bounded(self.pending_calls, key, pending)
        if name == "exec":
            self.start_script(pending, as_text(arguments))
        else:
            self.record_plan_or_approval(pending, name, fields)

    def start_script(self, pending: PendingCall, code: str) -> None:
        """Start following a script, and record the plans and approvals that its code shows."""
        outline = outline_of(code)
        pending.script = self.scripts.start(pending.call, code, outline, self.folder)
        for name, arguments in outline.calls:
            self.record_plan_or_approval(pending, name, as_object(arguments))

    def record_plan_or_approval(self, pending: PendingCall, name: str, fields: Json) -> None:
        """Record the plan or the request for approval in a call's arguments. The log has them nowhere else."""
        if name == "update_plan" and isinstance(fields.get("plan"), list):
            steps = [{**step, "status": step.get("status") or "pending"} for step in as_objects(fields["plan"])]
            self.out.todos(steps, "step")
        elif self.may_ask and needs_approval(fields):
            pending.approvals.ask(self.out, describe(name, fields).subject, fields)

    def record_hosted_call(self, key: str, name: str, arguments: Any, *, failed: bool, images: list[str]) -> None:
        """Record a call that the model's service ran, with its result. It is logged only after it ends."""
        call = self.out.call(key, name, arguments, describe(name, arguments))
        self.out.set_call_start(call, self.hosted_started_at)
        self.out.result(key, "", error=failed, images=images)
        self.hosted_started_at = None

    def on_hosted_call_started(self, event: Json) -> None:
        """Remember when a web search began, for the call that is logged after it ends."""
        self.hosted_started_at = as_time(event.get("started_at_ms"))

    def record_output(self, key: str, output: Any, *, written_late: bool) -> None:
        """Record a call's result, decide its approvals, and update the script, process or subagent that it is about.

        `written_late` says that the call itself was logged only after it had ended.
        """
        out = self.out
        pending = self.pending_calls.pop(key, None)
        call = pending.call if pending else out.find_call(key)
        result = parse_output(call.name if call else "", call.kind if call else "", output)
        result.text = result.text or script_text(result)
        if pending:
            self.complete_result(pending, result)
        # If a poll or a script says that something keeps running, that command belongs to another call.
        runs_own_command = call and call.name not in ("write_stdin", "wait", "exec")
        finished = record_result(
            out, key, result if runs_own_command else replace(result, running=""), save_images(out, output)
        )
        if not finished:
            return
        if pending and not pending.script:
            self.follow_process(pending, result)
        if written_late and out.time and out.turn:
            out.backdate_call(finished, None if result.took_ms is None else out.time - result.took_ms)
        if finished.kind == ToolKind.DELEGATE and not finished.child_key:
            out.set_call_child(finished, as_text(dig(parse_or_none(result.text), "agent_id")))

    def complete_result(self, pending: PendingCall, result: CallResult) -> None:
        """Add to a result what Codex's report and the script's calls show, and decide the call's approvals."""
        script = pending.script
        reported = pending.reported
        if reported and not result.running:
            result.changes = reported.changes
            result.error |= reported.error
            result.rejected |= reported.rejected
            result.asked |= reported.asked
            if result.exit_code is None:
                result.exit_code = reported.exit_code
        if script and script.call is pending.call:
            self.scripts.on_output(script, result)
            result.error |= script.failure is not None
            result.rejected |= script.failure is CallStatus.REJECTED
        elif script and (result.thrown or not result.failed):
            self.scripts.on_output(script, result)
            result.error = result.rejected = False  # the failure counts for the script's own call
        pending.approvals.decide(self.out, result)

    def follow_process(self, pending: PendingCall, result: CallResult) -> None:
        """Pass a poll's result to its command, or start following a command that keeps running.

        A poll with neither an exit code nor a process id has itself failed, so it is not passed on.
        """
        if pending.process and (result.running or result.exit_code is not None):
            self.processes.on_poll(pending.process, result)
        elif result.running and pending.call.name != "write_stdin":
            self.processes.on_started(pending.call, result)
            if pending.reported:  # it ended before its first output was written down
                self.processes.on_report(pending.call.key, pending.reported)

    def on_report(self, key: str, report: ToolReport, started_at: int | None) -> None:
        """Give Codex's report to its pending call, to its script, or to the command that kept running."""
        if pending := self.pending_calls.get(key):
            pending.reported = report.result
            self.out.set_call_child(pending.call, report.child_key)
        elif key.startswith("exec-"):
            self.record_script_call(key, report, started_at)
        else:
            self.processes.on_report(key, report.result)

    def record_script_call(self, key: str, report: ToolReport, started_at: int | None) -> None:
        """Record a reported call that a script made, with its approval and its result."""
        script = self.scripts.owner_of(report, started_at)
        self.scripts.record_reported(script, key, report, started_at)
        pending = self.pending_calls.get(script.call.key) if script else None
        if pending:
            pending.approvals.decide(self.out, report.result, only=report.subject)
        record_result(self.out, key, report.result)

    def on_agent_activity(self, item: Json) -> None:
        """Remember a subagent's session id, and link a new subagent to the call that started it."""
        child = as_text(item.get("agent_thread_id"))
        put_bounded(self.agents, as_text(item.get("agent_path")), child)
        if item.get("kind") != "started":
            return
        if call := self.out.find_call(item.get("id") or item.get("event_id")):
            self.out.set_call_child(call, child)

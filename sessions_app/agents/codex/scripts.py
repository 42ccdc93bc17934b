"""Record the calls of code mode, in which the model writes a script and the script calls the tools."""

from dataclasses import dataclass, field, replace

from sessions_app.agents.codex.items import ToolReport
from sessions_app.agents.codex.outline import Outline
from sessions_app.agents.codex.outputs import SCRIPT_ERROR, CallResult, record_result
from sessions_app.agents.codex.printed import printed_text, results_in
from sessions_app.agents.codex.processes import KILLED, RunningCommands
from sessions_app.agents.codex.unreported import SHELL_TOOLS, ExpectedCall, expected_calls, match_results
from sessions_app.lib.json_values import dump
from sessions_app.recorder import Recorder, put_bounded
from sessions_app.recorder.actions import Action
from sessions_app.transcript import CallStatus, ToolCall, ToolKind

MAX_SCRIPTS = 32
MAX_KEPT_CODE = 4000  # characters; enough to recognise a script's commands
MAX_KEPT_PARTS = 64  # of what a script printed while it is waited for
MAX_KEPT_PART = 20_000


@dataclass(slots=True)
class Script:
    """A script that the model ran, and what is known about it so far."""

    call: ToolCall
    code: str
    outline: Outline
    unreported: list[ExpectedCall]  # the calls in its code that Codex has not reported
    may_print_labels: bool  # it may print exit codes or session ids in its own words
    printed: list[str] = field(default_factory=list)
    cell: str = ""  # the id that `wait` uses
    running: bool = True
    failure: CallStatus | None = None  # set if one of its calls failed

    def was_running_at(self, time: int | None) -> bool:
        if time is None:
            return False
        return (self.call.started_at or 0) <= time and (self.running or time <= (self.call.ended_at or 0))

    def mentions(self, report: ToolReport) -> bool:
        """Return whether the script's code contains the reported command, or the name of any other reported tool."""
        if report.kind is not ToolKind.SHELL:
            return report.name in self.code
        start = report.subject[:200]
        return any(literal in self.code for literal in (dump(start)[:-1], f"'{start}", f"`{start}"))


class Scripts:
    """Nests calls in the script that made them, and fails a script if one of its calls fails."""

    def __init__(self, out: Recorder, processes: RunningCommands) -> None:
        self.out = out
        self.processes = processes
        self.by_key: dict[str, Script] = {}
        self.commands_are_reported = False

    def start(self, call: ToolCall, code: str, outline: Outline, folder: str) -> Script:
        """Remember a script that has just been called, and return it."""
        may_print_labels = ".exit_code" in code or ".session_id" in code
        script = Script(call, code[:MAX_KEPT_CODE], outline, expected_calls(outline, folder), may_print_labels)
        put_bounded(self.by_key, call.key, script, MAX_SCRIPTS)
        return script

    def find_by_cell(self, cell: str) -> Script | None:
        """Return the latest script with this cell id."""
        return next((script for script in reversed(self.by_key.values()) if script.cell == cell), None)

    def on_output(self, script: Script, result: CallResult) -> None:
        """Collect what a script printed. If it has ended, record its unreported calls and mark it if it failed.

        The output comes from the script's own call or from a `wait`. Call this before recording that result.
        """
        script.printed += result.printed
        if result.running:
            script.cell = result.running
            script.printed = [part[-MAX_KEPT_PART:] for part in script.printed[-MAX_KEPT_PARTS:]]
            return
        # The failure of a command that it only polls counts for the script that started the command.
        if any(call.name in SHELL_TOOLS for call in script.outline.calls):
            for part in script.printed:
                for command_result in results_in(part):
                    self.pass_on_failure(script.call, command_result)
        self.end(script, result)
        if not result.aborted:
            self.pass_on_failure(script.call, result)

    def end_all_running(self) -> None:
        """End the scripts that nobody waited for, so that their commands show and later reports do not go to them."""
        for script in self.by_key.values():
            if script.running:
                self.end(script, CallResult(running=script.cell or script.call.key))

    def end(self, script: Script, result: CallResult) -> None:
        """Record a script's calls that Codex did not report, mark it as ended, and drop its outline and output."""
        calls = [] if self.commands_are_reported and not result.thrown else script.unreported
        pairs = match_results(calls, script.outline, script.printed, result, may_print_labels=script.may_print_labels)
        if self.commands_are_reported:  # Codex does not report a command that fails before it starts
            pairs = [
                (call, call_result)
                for call, call_result in pairs
                if call_result and call_result.error and not script.failure
            ]
        for number, (call, call_result) in enumerate(pairs, 1):
            self.record_unreported(script, f"{script.call.key}:{number}", call, call_result)
        script.running = False
        script.outline = Outline()
        script.unreported = []
        script.printed = []

    def record_unreported(self, script: Script, key: str, expected: ExpectedCall, result: CallResult | None) -> None:
        """Record a call inferred from a script's code. If its result is known, record that and apply its effects.

        A poll updates the process that it polls, and a command that keeps running is followed. A failure also fails the
        script that started the command.
        """
        out = self.out
        action = expected.action._replace(timeout_ms=None)
        process = self.processes.by_id.get(expected.polled_id)
        if process and not action.subject:
            action = action._replace(subject=process.call.subject)
        call = out.call(key, expected.name, expected.arguments, action)
        out.set_call_parent(call, script.call)
        out.set_call_start(call, self.start_time(script, result))
        if not result:
            return
        if process and not result.error:
            record_result(out, key, CallResult(result.text))
            self.processes.on_poll(process, result)
            if process.script and result.exit_code != KILLED:
                self.pass_on_failure(process.script, result)
            return
        record_result(out, key, replace(result, running="") if expected.polled_id else result)
        self.pass_on_failure(script.call, result)
        if result.running and not expected.polled_id:
            self.processes.on_started(call, result, script.call)

    def start_time(self, script: Script, result: CallResult | None) -> int | None:
        """Return when an inferred call began: from its run time, or the script's start if it is the only call."""
        if result and result.took_ms is not None and self.out.time:
            return self.out.time - result.took_ms
        return script.call.started_at if len(script.outline.calls) == 1 else None

    def owner_of(self, report: ToolReport, started_at: int | None) -> Script | None:
        """Return the script that most likely made a reported call, since the log does not link them.

        A command can outlast its script, and several scripts can run at the same time.
        """
        running = [script for script in self.by_key.values() if script.running]
        newest_first = list(reversed(self.by_key.values()))
        running_then = [script for script in running + newest_first if script.was_running_at(started_at)]
        candidates = running_then or running or newest_first
        if not candidates:
            return None
        return next((script for script in candidates if script.mentions(report)), candidates[0])

    def record_reported(self, script: Script | None, key: str, report: ToolReport, started_at: int | None) -> None:
        """Record a call that Codex reported, without its result. Nest it in its script, which fails if the call did."""
        call = self.out.call(key, report.name, report.arguments, Action(report.kind, report.subject))
        self.out.set_call_start(call, started_at)
        self.out.set_call_child(call, report.child_key)
        self.commands_are_reported |= report.kind is ToolKind.SHELL
        if not script:
            return
        self.out.set_call_parent(call, script.call)
        if report.name == "apply_patch":
            self.drop_expected_patch(script, report)
        if script.running or report.result.exit_code != KILLED:
            self.pass_on_failure(script.call, report.result)

    def drop_expected_patch(self, script: Script, report: ToolReport) -> None:
        """Remove a reported patch from the unreported calls, and all later calls if its failure ended the script."""
        first = next((index for index, call in enumerate(script.unreported) if call.is_patch), None)
        if first is None:
            return
        if report.result.failed and not script.outline.has_branches:
            del script.unreported[first:]
        else:
            del script.unreported[first]

    def pass_on_failure(self, call: ToolCall, result: CallResult) -> None:
        """Mark a script's call as failed if this result is a failure. Codex itself calls such a script completed."""
        if not result.failed:
            return
        status = CallStatus.REJECTED if result.rejected else CallStatus.ERROR
        script = self.by_key.get(call.key)
        if script and script.failure is not CallStatus.REJECTED:
            script.failure = status
        self.out.late_failure(call, status)


def script_text(result: CallResult) -> str:
    """Return a script's output as text: what it printed, and then its exception."""
    error = SCRIPT_ERROR + result.thrown if result.thrown else ""
    return "\n".join(filter(None, (printed_text(result.printed), error)))

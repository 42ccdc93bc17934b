"""Code mode, in which the model writes a script and the script calls the tools."""

from dataclasses import dataclass, field, replace

from sessions_app.agents.codex.items import Work
from sessions_app.agents.codex.outline import Outline
from sessions_app.agents.codex.outputs import SCRIPT_ERROR, Ending, record_result
from sessions_app.agents.codex.printed import readable, results_in
from sessions_app.agents.codex.processes import KILLED, Processes
from sessions_app.agents.codex.unreported import SHELL_TOOLS, Expected, expected_calls, tell
from sessions_app.lib.json_values import dump
from sessions_app.recorder import Recorder, hold
from sessions_app.recorder.actions import Action
from sessions_app.transcript import CallStatus, ToolCall, ToolKind

MAX_SCRIPTS = 32
SCRIPT_START = 4000  # enough to know a script's commands by
MAX_KEPT_PARTS = 64  # of what a script printed while it is waited for
MAX_KEPT_PART = 20_000


@dataclass(slots=True)
class Script:
    call: ToolCall
    code: str
    outline: Outline
    unreported: list[Expected]
    labels: bool  # it may print exit codes or session ids in its own words
    printed: list[str] = field(default_factory=list)
    cell: str = ""  # the id that `wait` uses
    running: bool = True
    failure: CallStatus | None = None  # of the work inside it

    def ran_at(self, time: int | None) -> bool:
        if time is None:
            return False
        return (self.call.started_at or 0) <= time and (self.running or time <= (self.call.ended_at or 0))

    def mentions(self, work: Work) -> bool:
        if work.kind is not ToolKind.SHELL:
            return work.name in self.code
        start = work.subject[:200]
        return any(literal in self.code for literal in (dump(start)[:-1], f"'{start}", f"`{start}"))


class Scripts:
    def __init__(self, out: Recorder, processes: Processes) -> None:
        self.out, self.processes = out, processes
        self.by_key: dict[str, Script] = {}
        self.commands_are_reported = False

    def start(self, call: ToolCall, code: str, outline: Outline, folder: str) -> Script:
        labels = ".exit_code" in code or ".session_id" in code
        script = Script(call, code[:SCRIPT_START], outline, expected_calls(outline, folder), labels)
        hold(self.by_key, call.key, script, MAX_SCRIPTS)
        return script

    def in_cell(self, cell: str) -> Script | None:
        return next((script for script in reversed(self.by_key.values()) if script.cell == cell), None)

    def answered(self, script: Script, ending: Ending) -> None:
        """An output of the script, to its own call or to a `wait`. Say this before recording that result."""
        script.printed += ending.printed
        if ending.running:
            script.cell = ending.running
            script.printed = [part[-MAX_KEPT_PART:] for part in script.printed[-MAX_KEPT_PARTS:]]
            return
        # The failure of a command that it only polls counts for the script that started the command.
        if any(call.name in SHELL_TOOLS for call in script.outline.calls):
            for part in script.printed:
                for result in results_in(part):
                    self.fail(script.call, result)
        self.end(script, ending)
        if not ending.aborted:
            self.fail(script.call, ending)

    def abandon(self) -> None:
        """A script that nobody waited for must show its commands, and must not claim the work of later ones."""
        for script in self.by_key.values():
            if script.running:
                self.end(script, Ending(running=script.cell or script.call.key))

    def end(self, script: Script, ending: Ending) -> None:
        calls = [] if self.commands_are_reported and not ending.thrown else script.unreported
        told = tell(calls, script.outline, script.printed, ending, labels=script.labels)
        if self.commands_are_reported:  # but not those that fail before they start
            told = [(call, result) for call, result in told if result and result.error and not script.failure]
        for number, (call, result) in enumerate(told, 1):
            self.record_unreported(script, f"{script.call.key}:{number}", call, result)
        script.running, script.outline, script.unreported, script.printed = False, Outline(), [], []

    def record_unreported(self, script: Script, key: str, expected: Expected, result: Ending | None) -> None:
        out, action = self.out, expected.action._replace(timeout_ms=None)
        process = self.processes.by_id.get(expected.polls)
        if process and not action.subject:
            action = action._replace(subject=process.call.subject)
        call = out.call(key, expected.name, expected.arguments, action)
        call.parent_id, call.started_at = script.call.id, self.start_time(script, result)
        if not result:
            return
        if process and not result.error:
            record_result(out, key, Ending(result.text))
            self.processes.polled(process, result)
            if process.script and result.exit_code != KILLED:
                self.fail(process.script, result)
            return
        record_result(out, key, replace(result, running="") if expected.polls else result)
        self.fail(script.call, result)
        if result.running and not expected.polls:
            self.processes.started(call, result, script.call)

    def start_time(self, script: Script, result: Ending | None) -> int | None:
        if result and result.took_ms is not None and self.out.time:
            return self.out.time - result.took_ms
        return script.call.started_at if len(script.outline.calls) == 1 else None

    def owner_of(self, work: Work, started_at: int | None) -> Script | None:
        """Nothing links work to its script. A command can outlive that, and scripts can run side by side."""
        running = [script for script in self.by_key.values() if script.running]
        latest = list(reversed(self.by_key.values()))
        at_work = [script for script in running + latest if script.ran_at(started_at)] or running or latest
        return next((script for script in at_work if script.mentions(work)), at_work[0] if at_work else None)

    def record_reported(self, script: Script | None, key: str, work: Work, started_at: int | None) -> None:
        call = self.out.call(key, work.name, work.arguments, Action(work.kind, work.subject))
        call.started_at, call.child_key = started_at, work.child
        self.commands_are_reported |= work.kind is ToolKind.SHELL
        if not script:
            return
        call.parent_id = script.call.id
        if work.name == "apply_patch":
            self.patch_reported(script, work)
        if script.running or work.ending.exit_code != KILLED:
            self.fail(script.call, work.ending)

    def patch_reported(self, script: Script, work: Work) -> None:
        first = next((at for at, call in enumerate(script.unreported) if call.is_patch), None)
        if first is not None:
            throws = work.ending.failed and not script.outline.branches
            del script.unreported[first : None if throws else first + 1]

    def fail(self, call: ToolCall, ending: Ending) -> None:
        """Codex calls a script completed whatever became of the work inside it."""
        if not ending.failed:
            return
        status = CallStatus.REJECTED if ending.rejected else CallStatus.ERROR
        script = self.by_key.get(call.key)
        if script and script.failure is not CallStatus.REJECTED:
            script.failure = status
        if call.status == CallStatus.OK:
            call.status = status
            self.out.amend(call)


def script_text(ending: Ending) -> str:
    error = SCRIPT_ERROR + ending.thrown if ending.thrown else ""
    return "\n".join(filter(None, (readable(ending.printed), error)))

"""Follow commands that keep running after their call. Polls bring their output, and Codex may report their end."""

from dataclasses import dataclass

from sessions_app.agents.codex.outputs import CallResult
from sessions_app.recorder import Recorder, put_bounded
from sessions_app.transcript import Kind, ToolCall

MAX_PROCESSES = 32
TAIL_LENGTH = 200
KILLED = -1  # the exit code of whatever still runs when Codex quits


@dataclass(slots=True)
class Process:
    """A command that kept running after its call had a result."""

    call: ToolCall
    tail: str  # the end of its output so far
    script: ToolCall | None = None  # the call of the script that started it
    ended: bool = False


class RunningCommands:
    """Passes later output and exit codes to the call that started a command."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.by_id: dict[str, Process] = {}

    def on_started(self, call: ToolCall, result: CallResult, script: ToolCall | None = None) -> None:
        """Remember a command whose result says that it keeps running."""
        put_bounded(self.by_id, result.running, Process(call, result.text[-TAIL_LENGTH:], script), MAX_PROCESSES)

    def on_poll(self, process: Process, result: CallResult) -> None:
        """Add a poll's result to its command, unless that has ended. Call it right after recording the result."""
        if not process.ended:
            self.add_output(process, result.text, result.exit_code, running=bool(result.running))

    def on_report(self, key: str, result: CallResult) -> None:
        """Handle Codex's report that a call's command has ended. Only the output that is new is added."""
        process = next((process for process in self.by_id.values() if process.call.key == key), None)
        if process and not process.ended:
            _, seen, rest = result.text.partition(process.tail) if process.tail else ("", "", "")
            unseen = rest if seen else result.text
            self.out.event(Kind.NOTE, unseen, process.call.name, call=process.call)
            self.add_output(process, unseen, result.exit_code, running=False)

    def add_output(self, process: Process, output: str, exit_code: int | None, *, running: bool) -> None:
        """Pass more output of a command, and its exit code if it has ended, to the recorder."""
        process.tail = (process.tail + output)[-TAIL_LENGTH:]
        process.ended = not running
        # A server that is stopped along with Codex has neither passed nor failed.
        self.out.late_result(process.call.key, output, exit_code=exit_code, running=running or exit_code == KILLED)

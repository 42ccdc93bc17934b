"""Commands that outlast their call. Polls bring their output piece by piece, and Codex may report their end."""

from dataclasses import dataclass

from sessions_app.agents.codex.outputs import Ending
from sessions_app.recorder import Recorder, hold
from sessions_app.transcript import Kind, ToolCall

MAX_PROCESSES = 32
TAIL_LENGTH = 200
KILLED = -1  # the exit code of whatever still runs when Codex quits


@dataclass(slots=True)
class Process:
    call: ToolCall
    tail: str  # the end of its output so far
    script: ToolCall | None = None  # that started it
    ended: bool = False


class Processes:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.by_id: dict[str, Process] = {}

    def started(self, call: ToolCall, ending: Ending, script: ToolCall | None = None) -> None:
        hold(self.by_id, ending.running, Process(call, ending.text[-TAIL_LENGTH:], script), MAX_PROCESSES)

    def polled(self, process: Process, ending: Ending) -> None:
        """Say this right after the poll's result. Once the end was reported, a poll only repeats it."""
        if not process.ended:
            self.add(process, ending.text, ending.exit_code, running=bool(ending.running))

    def reported(self, key: str, ending: Ending) -> None:
        """Codex tells of the end of a call's command, with all of its output."""
        process = next((process for process in self.by_id.values() if process.call.key == key), None)
        if process and not process.ended:
            _, seen, rest = ending.text.partition(process.tail) if process.tail else ("", "", "")
            unseen = rest if seen else ending.text
            self.out.event(Kind.NOTE, unseen, process.call.name, call=process.call)
            self.add(process, unseen, ending.exit_code, running=False)

    def add(self, process: Process, output: str, exit_code: int | None, *, running: bool) -> None:
        process.tail = (process.tail + output)[-TAIL_LENGTH:]
        process.ended = not running
        # A server that is stopped along with Codex has neither passed nor failed.
        self.out.late_result(process.call.key, output, exit_code=exit_code, running=running or exit_code == KILLED)

"""Tool calls, their results and their approvals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sessions_app.lib.file_identity import without_dots
from sessions_app.lib.json_values import as_int, as_text, dump_as_text
from sessions_app.recorder.actions import Action
from sessions_app.recorder.contents import KnownContents
from sessions_app.recorder.diffs import Change
from sessions_app.recorder.events import MOST_HELD, hold, preview
from sessions_app.recorder.messages import MessageRecorder
from sessions_app.recorder.run_times import longest_run
from sessions_app.transcript import (
    Approval,
    CallStatus,
    FileChange,
    Group,
    Kind,
    Operation,
    Outcome,
    Output,
    Part,
    Status,
    ToolCall,
    ToolKind,
    Turn,
)

# The look-ahead names the first letters, which lets the engine pass over the others quickly.
COMPLAINT = re.compile(
    r"(?=[deDEfFnN错失])(?:(?i:error\b|exception\b|fatal\b|denied|not found|no such )|FAIL|错误|失败)"
)
WRAPPING = re.compile(r"\[\w+\]|<(\w+)>(?:.*</\1>)?|\W*")
MAX_BACKGROUND_CALLS = 32
MAX_BACKGROUND_OUTPUT = 20_000  # characters kept of each, from the end, where a runner prints its summary


@dataclass(slots=True)
class HeldCall:
    record: ToolCall
    changes: Sequence[Change]
    asks_user: bool
    timeout_ms: int | None
    denied: bool = False
    wait_logged: bool = False


@dataclass(slots=True)
class BackgroundCall:
    record: ToolCall
    output: str
    running: bool = True


class Recorder(MessageRecorder):
    def __init__(self) -> None:
        super().__init__()
        self._calls: dict[str, list[HeldCall]] = {}
        self._approvals: dict[str, Approval] = {}
        self._background: dict[str, BackgroundCall] = {}
        self._contents = KnownContents()

    def restate(self) -> None:
        super().restate()
        for approval in self._approvals.values():
            self.amend(approval)
        for same_key in self._calls.values():
            for held in same_key:
                self.amend(held.record)
        for background in self._background.values():
            self.amend(background.record)

    def start_turn(self) -> Turn:
        self._calls = {key: held for key, held in self._calls.items() if held[-1].record.result_id is None}
        self._approvals.clear()
        return super().start_turn()

    def call(self, key: Any, name: Any, arguments: Any, action: Action, *, parent: Any = None) -> ToolCall:
        """`parent` is the key of the call whose code made this one."""
        kind, subject, changes = action.kind, action.subject, action.changes
        key, name, outer = as_text(key), as_text(name), self.held_call(parent) if parent else None
        number = self.event(Kind.CALL, dump_as_text(arguments), name, group=Group.WEB if kind is ToolKind.WEB else None)
        made = self.outbox.events[-1]
        call = ToolCall(
            number, made.turn_id, made.step_id, outer.id if outer else None,
            key, name, kind, as_text(subject), self.time,
        )  # fmt: skip
        # Keys can repeat or be empty, so results go to the calls of one key in order.
        waiting = [held for held in self._calls.pop(key, []) if held.record.result_id is None]
        same_step = [held for held in waiting if held.record.step_id == call.step_id]
        held_call = HeldCall(call, changes, action.asks_user, as_int(action.timeout_ms))
        hold(self._calls, key, [*same_step[-MOST_HELD:], held_call])
        self._start_span(number, Part.TOOLS, self.time)
        self.amend(call)
        return call

    def _held(self, key: Any) -> HeldCall | None:
        held = None
        for held in self._calls.get(as_text(key), ()):
            if held.record.result_id is None:
                break
        return held

    def held_call(self, key: Any) -> ToolCall | None:
        """A call of this turn, or an unanswered earlier one. Changes made to it at once are stored."""
        if held := self._held(key):
            self.amend(held.record)
            return held.record
        return None

    def set_call_start(self, call: ToolCall, time: int | None) -> None:
        """Correct when a call began. None means that the log does not tell."""
        call.started_at = time
        self.amend(call)

    def backdate_call(self, call: ToolCall, time: int | None) -> None:
        """Like `set_call_start`, and the turn's time for tools also counts from then."""
        self.set_call_start(call, time)
        if self.turn and call.id in self.turn.spans:
            self.turn.spans[call.id].start = time

    def set_call_parent(self, call: ToolCall, parent: ToolCall) -> None:
        """Name the call whose script made this one, where that may be a call of an earlier turn."""
        call.parent_id = parent.id
        self.amend(call)

    def set_call_child(self, call: ToolCall, child_key: str) -> None:
        """Name the subagent that a call started. A blank key is ignored."""
        if child_key:
            call.child_key = child_key
            self.amend(call)

    def set_call_kind(self, call: ToolCall, kind: ToolKind) -> None:
        """Correct the kind of a call, where only its result shows it."""
        call.kind = kind
        self.amend(call)

    def late_failure(self, call: ToolCall, status: CallStatus) -> None:
        """Mark a call as failed although its result said that it succeeded. Any other call keeps its status."""
        if call.status == CallStatus.OK:
            call.status = status
            self.amend(call)

    def result(
        self,
        key: Any,
        output: str,
        *,
        error: bool = False,
        rejected: bool = False,
        exit_code: Any = None,
        changes: Sequence[Change] = (),
        images: Sequence[str] = (),
        running: bool = False,
        ran_ms: Any = None,
    ) -> ToolCall | None:
        """Record a call's result.

        `changes` are what really changed, where the result knows better than the arguments. `running` says that the
        command goes on in the background, so `late_result` may follow. `ran_ms` is the tool's own run time, where the
        log gives one.
        """
        held, output = self._held(key), as_text(output)
        detail = {"images": list(images)} if images else None
        if not held or held.record.result_id is not None:
            self.event(Kind.RESULT, output, detail=detail, call=held.record if held else None)
            return None
        call = held.record
        group = Group.WEB if call.kind == ToolKind.WEB else None
        call.result_id = self.event(Kind.RESULT, output, call.name, detail, group=group, call=call)
        call.ended_at, call.exit_code, call.output_size = self.time, as_int(exit_code), len(output)
        if rejected or (held.denied and error):
            call.status = CallStatus.REJECTED
        else:
            call.status = CallStatus.NONZERO if call.exit_code else CallStatus.ERROR if error else CallStatus.OK
        call.preview = preview(_telling_line(output, failed=call.status != CallStatus.OK))
        self._end_span(call.id, self.time)
        self._estimate_wait(held, as_int(ran_ms))
        self.amend(call)
        self.outbox.outputs.append(Output(call.result_id, call, output, call.status, call.exit_code, running))
        if running:
            background = BackgroundCall(call, output[-MAX_BACKGROUND_OUTPUT:])
            hold(self._background, call.key, background, MAX_BACKGROUND_CALLS)
        self._record_changes(call, held.changes, changes)
        held.changes = ()
        return call

    def _estimate_wait(self, held: HeldCall, ran_ms: int | None) -> None:
        call, turn, waits = held.record, self.turn, self._waits
        call.started_at = self._corrected(call.started_at)
        if not turn or call.turn_id != turn.id or call.started_at is None or call.ended_at is None:
            return

        def run_within(took_ms: int) -> int:
            return longest_run(call, took_ms, asks_user=held.asks_user, timeout_ms=held.timeout_ms, ran_ms=ran_ms)

        if waits.ended_with_latest(call):
            running_since = call.ended_at - run_within(call.ended_at - call.started_at)
            self.amend(waits.shorten_latest(turn, running_since))
        free_ms = waits.free_time(call)
        waits.explain(turn, call.started_at, call.ended_at)
        run_ms = free_ms if held.wait_logged else run_within(free_ms)
        if run_ms < free_ms:
            waits.add_wait(turn, call, free_ms, run_ms)

    def _record_changes(self, call: ToolCall, asked: Sequence[Change], reported: Sequence[Change]) -> None:
        cwd, contents = self.head.cwd, self._contents
        writes_whole_files = call.kind == ToolKind.WRITE
        if call.kind == ToolKind.SHELL:
            contents.forget_named(call.subject)
        made = reported or [contents.compared(change, cwd) if writes_whole_files else change for change in asked]
        for change in made:
            path, old_path = without_dots(as_text(change.path), cwd), without_dots(as_text(change.old_path), cwd)
            detail = None if change.operation == Operation.EDIT else {"operation": change.operation, "from": old_path}
            number = self.event(Kind.CHANGE, change.diff, path, detail, call=call)
            added, removed = change.count("+"), change.count("-")
            self.amend(FileChange(number, call.id, path, added, removed, change.operation, old_path))
        if call.status != CallStatus.OK:
            return
        if writes_whole_files and asked:
            for change in asked:
                contents.write(change, cwd)
        else:
            for change in made:
                contents.edit(change, cwd)

    def late_result(
        self, key: Any, output: str = "", *, exit_code: Any = None, error: bool = False, running: bool = False
    ) -> ToolCall | None:
        """The event just recorded tells more of a call whose result was `running`: more output, its end, or both.

        That event is a notification, or the result of a call that polls the command or reads its output file. It may
        come after the end, since an agent often reads the output only then. `error` is for a command that was killed.
        """
        background = self._background.get(as_text(key))
        if not background:
            return None
        call, output = background.record, as_text(output)
        background.output = f"{background.output}\n{output}"[-MAX_BACKGROUND_OUTPUT:]
        if background.running and not running:
            background.running, call.exit_code = False, as_int(exit_code)
            call.status = CallStatus.NONZERO if call.exit_code else CallStatus.ERROR if error else CallStatus.OK
        if call.status != CallStatus.OK and output:
            call.preview = preview(_telling_line(output, failed=True))
        self.amend(call)
        event = self.head.event_count
        self.outbox.outputs.append(
            Output(event, call, background.output, call.status, call.exit_code, background.running)
        )
        return call

    def ask(self, key: Any, call_key: Any, tool: Any = "", reason: Any = "", *, timed: bool = True) -> None:
        """The person is asked to approve. `timed` is false where a log only shows that afterwards."""
        call = self.held_call(call_key) if call_key else None
        tool, reason = as_text(tool) or (call.name if call else ""), as_text(reason)
        number = self.event(Kind.APPROVAL, reason, tool, call=call)
        approval = Approval(number, call.id if call else None, tool, reason, self.time if timed else None)
        hold(self._approvals, as_text(key), approval)
        self._start_span(number, Part.APPROVAL, approval.asked_at)
        self.amend(approval)
        if self.open_turn:
            self.head.status = Status.WAITING

    def decide(self, key: Any, outcome: Outcome) -> None:
        approval = self._approvals.pop(as_text(key), None)
        held_calls = (held for same_key in reversed(self._calls.values()) for held in same_key)
        held = next((held for held in held_calls if approval and held.record.id == approval.call_id), None)
        self.event(Kind.DECISION, label=outcome, call=held.record if held else None)
        if not approval:
            return
        approval.outcome, approval.decided_at = outcome, self.time
        self._end_span(approval.id, self.time)
        self._waits.explain(self.turn, approval.asked_at, self.time)
        self.amend(approval)
        if held:
            held.denied = outcome is Outcome.DENIED
            if approval.asked_at and self.time:
                held.wait_logged = True
                held.record.wait_ms += max(self.time - approval.asked_at, 0)
                self.amend(held.record)
        if self.head.status == Status.WAITING and not self._approvals:
            self.head.status = Status.RUNNING


def _telling_line(output: str, *, failed: bool) -> str:
    """The first line that says something or, of a failure, the first complaint near the end."""
    ending = output[-3000:].split("\n")[len(output) > 3000 :] if failed else []
    if complaint := next(filter(COMPLAINT.search, ending), None):
        return complaint
    return next((line for line in output[:600].split("\n") if not WRAPPING.fullmatch(line)), "")

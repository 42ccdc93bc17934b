"""Tool calls, their results and their approvals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sessions_app.sources.actions import Action
from sessions_app.sources.diffs import Change
from sessions_app.sources.recording.events import MOST_HELD, hold, preview
from sessions_app.sources.recording.messages import MessageRecorder
from sessions_app.sources.values import as_int, as_text, dump_as_text
from sessions_app.transcript import (
    Approval,
    CallStatus,
    FileChange,
    Group,
    Kind,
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
    denied: bool = False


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
        hold(self._calls, key, [*same_step[-MOST_HELD:], HeldCall(call, changes)])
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
        self.amend(call)
        self.outbox.outputs.append(Output(call.result_id, call, output, call.status, call.exit_code, running))
        if running:
            background = BackgroundCall(call, output[-MAX_BACKGROUND_OUTPUT:])
            hold(self._background, call.key, background, MAX_BACKGROUND_CALLS)
        for change in changes or held.changes:
            path = as_text(change.path)
            number = self.event(Kind.CHANGE, change.diff, path, call=call)
            added, removed = change.count("+"), change.count("-")
            self.amend(FileChange(number, call.id, path, added, removed, change.operation, as_text(change.old_path)))
        held.changes = ()
        return call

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
        self.amend(approval)
        if held:
            held.denied = outcome is Outcome.DENIED
            if approval.asked_at and self.time:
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

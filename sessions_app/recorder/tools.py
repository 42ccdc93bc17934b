"""Record tool calls, their results and their approvals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sessions_app.lib.file_identity import without_dots
from sessions_app.lib.json_values import as_int, as_text, dump_as_text
from sessions_app.lib.line_hashes import hashes_of_diff, reversed_key
from sessions_app.recorder.actions import Action
from sessions_app.recorder.contents import KnownContents
from sessions_app.recorder.diffs import Change
from sessions_app.recorder.events import MAX_HELD, preview, put_bounded
from sessions_app.recorder.messages import MessageRecorder
from sessions_app.recorder.run_times import estimate_run_ms
from sessions_app.transcript import (
    Approval,
    CallOutput,
    CallStatus,
    FileChange,
    Group,
    Json,
    Kind,
    Operation,
    Outcome,
    Status,
    TimePart,
    ToolCall,
    ToolKind,
    Turn,
)

# The look-ahead names the first letters, which lets the engine pass over the others quickly.
ERROR_WORDS = re.compile(
    r"(?=[deDEfFnN错失])(?:(?i:error\b|exception\b|fatal\b|denied|not found|no such )|FAIL|错误|失败)"
)
MARKUP_ONLY_LINE = re.compile(r"\[\w+\]|<(\w+)>(?:.*</\1>)?|\W*")
# How many characters of an output are searched for its preview line: at the start, and at the end of a failure.
PREVIEW_HEAD_LENGTH = 600
PREVIEW_TAIL_LENGTH = 3000
MAX_BACKGROUND_CALLS = 32
MAX_BACKGROUND_OUTPUT = 20_000  # characters kept of each, from the end, where a runner prints its summary


@dataclass(slots=True)
class RecentCall:
    """A call that later lines may still refer to, with what is needed to record its result."""

    record: ToolCall
    changes: Sequence[Change]
    asks_user: bool
    timeout_ms: int | None
    denied: bool = False  # the user refused its approval
    is_wait_known: bool = False  # the log timed its approval, or nobody was asked, so no wait is estimated


@dataclass(slots=True)
class BackgroundCall:
    """A call whose command kept running after its result."""

    record: ToolCall
    output: str
    running: bool = True


class Recorder(MessageRecorder):
    """The recorder that readers use. It adds tool calls, file changes and approvals."""

    def __init__(self) -> None:
        super().__init__()
        self._calls: dict[str, list[RecentCall]] = {}  # by key, which several calls may share
        self._approvals: dict[str, Approval] = {}
        self._background: dict[str, BackgroundCall] = {}
        self._contents = KnownContents()
        self._latest_poll: ToolCall | None = None

    def save_open_records(self) -> None:
        super().save_open_records()
        for approval in self._approvals.values():
            self.save_record(approval)
        for same_key in self._calls.values():
            for recent in same_key:
                self.save_record(recent.record)
        for background in self._background.values():
            self.save_record(background.record)

    def start_turn(self) -> Turn:
        """Also forget the calls that have a result, and the approvals that were never decided."""
        self._calls = {key: recent for key, recent in self._calls.items() if recent[-1].record.result_id is None}
        self._approvals.clear()
        return super().start_turn()

    def call(self, key: Any, name: Any, arguments: Any, action: Action, *, parent: Any = None) -> ToolCall:
        """Record a tool call. `parent` is the key of the call whose script made this one."""
        key = as_text(key)
        name = as_text(name)
        parent_call = self.find_call(parent) if parent else None
        group = Group.WEB if action.kind is ToolKind.WEB else None
        number = self.event(Kind.CALL, dump_as_text(arguments), name, group=group)
        event = self.outbox.events[-1]
        call = ToolCall(
            number, event.turn_id, event.step_id, parent_call.id if parent_call else None,
            key, name, action.kind, as_text(action.subject), self.time, is_poll=action.is_poll,
        )  # fmt: skip
        # Keys can repeat or be empty, so results go to the calls of one key in order.
        waiting = [recent for recent in self._calls.pop(key, []) if recent.record.result_id is None]
        same_step = [recent for recent in waiting if recent.record.step_id == call.step_id]
        recent = RecentCall(call, action.changes, action.asks_user, as_int(action.timeout_ms))
        put_bounded(self._calls, key, [*same_step[-MAX_HELD:], recent])
        self._start_span(number, TimePart.TOOLS, self.time)
        self.save_record(call)
        return call

    def _find_recent(self, key: Any) -> RecentCall | None:
        """Return the oldest call with this key that has no result yet, or else the newest one."""
        recent = None
        for recent in self._calls.get(as_text(key), ()):
            if recent.record.result_id is None:
                break
        return recent

    def find_call(self, key: Any) -> ToolCall | None:
        """Return the call with this key, if it is of this turn or still has no result."""
        if recent := self._find_recent(key):
            self.save_record(recent.record)
            return recent.record
        return None

    def set_call_start(self, call: ToolCall, time: int | None) -> None:
        """Correct when a call began. None means that the log does not tell."""
        call.started_at = time
        self.save_record(call)

    def backdate_call(self, call: ToolCall, time: int | None) -> None:
        """Like `set_call_start`, and the turn's time for tools also counts from then."""
        self.set_call_start(call, time)
        if self.turn and call.id in self.turn.spans:
            self.turn.spans[call.id].start = time

    def set_call_parent(self, call: ToolCall, parent: ToolCall) -> None:
        """Name the call whose script made this one, where that may be a call of an earlier turn."""
        call.parent_id = parent.id
        self.save_record(call)

    def set_call_child(self, call: ToolCall, child_key: str) -> None:
        """Name the subagent that a call started. A blank key is ignored."""
        if child_key:
            call.child_key = child_key
            self.save_record(call)

    def set_call_kind(self, call: ToolCall, kind: ToolKind) -> None:
        """Correct the kind of a call, where only its result shows it."""
        call.kind = kind
        self.save_record(call)

    def late_failure(self, call: ToolCall, status: CallStatus) -> None:
        """Mark a call as failed although its result said that it succeeded. Any other call keeps its status."""
        if call.status == CallStatus.OK:
            call.status = status
            self.save_record(call)

    def result(
        self,
        key: Any,
        output: str,
        *,
        error: bool = False,
        rejected: bool = False,
        by_hook: bool = False,
        exit_code: Any = None,
        changes: Sequence[Change] = (),
        images: Sequence[str] = (),
        running: bool = False,
        ran_ms: Any = None,
    ) -> ToolCall | None:
        """Record a call's result, and return the call. Return None if the call is unknown or already has a result.

        `changes` are what really changed, if the result knows better than the arguments. `running` says that the
        command goes on in the background, so `late_result` may follow. `ran_ms` is the tool's own run time, if the log
        gives one. `by_hook` says that a hook rejected the call, so its time was no wait for the user.
        """
        recent = self._find_recent(key)
        output = as_text(output)
        detail: Json | None = {"images": list(images)} if images else None
        if not recent or recent.record.result_id is not None:
            self.event(Kind.RESULT, output, detail=detail, call=recent.record if recent else None)
            return None
        call = recent.record
        if call.is_poll:
            self._latest_poll = call
        if running:
            detail = {**(detail or {}), "running": True}
        group = Group.WEB if call.kind == ToolKind.WEB else None
        call.result_id = self.event(Kind.RESULT, output, call.name, detail, group=group, call=call)
        call.ended_at = self.time
        call.exit_code = as_int(exit_code)
        call.output_size = len(output)
        if rejected or (recent.denied and error):
            call.status = CallStatus.REJECTED
        else:
            call.status = _status_of(call.exit_code, error=error)
        call.preview = preview(_preview_line(output, failed=call.status != CallStatus.OK))
        self._end_span(call.id, self.time)
        recent.is_wait_known |= by_hook
        self._estimate_wait(recent, as_int(ran_ms))
        self.save_record(call)
        self.outbox.outputs.append(
            CallOutput(call.result_id, call, output, call.status, call.exit_code, running, self.head.cwd)
        )
        if running:
            background = BackgroundCall(call, output[-MAX_BACKGROUND_OUTPUT:])
            put_bounded(self._background, call.key, background, MAX_BACKGROUND_CALLS)
        self._record_changes(call, recent.changes, changes)
        if call.kind == ToolKind.SHELL and "git" in call.subject and not self._is_branch_new:
            # Git may have changed the branch, so the next one that the log names is recorded even if it is the same.
            self._branch = ""
        recent.changes = ()
        return call

    def _estimate_wait(self, recent: RecentCall, ran_ms: int | None) -> None:
        """Estimate how much of a finished call's time was a wait for the user."""
        call = recent.record
        turn = self.turn
        waits = self._waits
        call.started_at = self._correct_time(call.started_at)
        if not turn or call.turn_id != turn.id or call.started_at is None or call.ended_at is None:
            return

        def run_ms_of(took_ms: int) -> int:
            return estimate_run_ms(
                call, took_ms, asks_user=recent.asks_user, timeout_ms=recent.timeout_ms, ran_ms=ran_ms
            )

        if waits.ran_beside_latest_wait(call):
            running_since = call.ended_at - run_ms_of(call.ended_at - call.started_at)
            self.save_record(waits.shorten_latest_wait(turn, running_since))
        own_ms = waits.time_after_queue(call)
        waits.note_busy(turn, call.started_at, call.ended_at)
        run_ms = own_ms if recent.is_wait_known else run_ms_of(own_ms)
        if run_ms < own_ms:
            waits.add_wait(turn, call, own_ms, run_ms)

    def _record_changes(self, call: ToolCall, requested: Sequence[Change], reported: Sequence[Change]) -> None:
        """Record the file changes that a result reports, or else those that the call's arguments requested."""
        cwd = self.head.cwd
        contents = self._contents
        is_write = call.kind == ToolKind.WRITE
        if call.kind == ToolKind.SHELL:
            contents.forget_files_in(call.subject)
        changes = reported or [contents.diff_from_known(change, cwd) if is_write else change for change in requested]
        for change in changes:
            self._record_change(call, change)
        if call.status != CallStatus.OK:
            return
        if is_write and requested:
            for change in requested:
                contents.apply_write(change, cwd)
        else:
            for change in changes:
                contents.apply_edit(change, cwd)

    def _record_change(self, call: ToolCall, change: Change) -> None:
        """Record one changed file, as an event with the diff and as a FileChange."""
        path = without_dots(as_text(change.path), self.head.cwd)
        old_path = without_dots(as_text(change.old_path), self.head.cwd)
        detail = None if change.operation == Operation.EDIT else {"operation": change.operation, "from": old_path}
        number = self.event(Kind.CHANGE, change.diff, path, detail, call=call)
        self.save_record(
            FileChange(
                number, call.id, path, change.count("+"), change.count("-"), change.operation, old_path,
                self.time, reversed_key(path, self.head.cwd), hashes_of_diff(change.diff),
            )
        )  # fmt: skip

    def late_result(
        self, key: Any, output: str = "", *, exit_code: Any = None, error: bool = False, running: bool = False
    ) -> ToolCall | None:
        """Add more output, an exit code or both to a call whose result was `running`, and return the call.

        Call it right after recording the event that has the news: a notification, or the result of a call that polls
        the command or reads its output file. Output may come after the command ended, since an agent often reads it
        only then. `error` is for a command that was killed.
        """
        background = self._background.get(as_text(key))
        if not background:
            return None
        call = background.record
        output = as_text(output)
        background.output = f"{background.output}\n{output}"[-MAX_BACKGROUND_OUTPUT:]
        if background.running and not running:
            background.running = False
            call.exit_code = as_int(exit_code)
            call.status = _status_of(call.exit_code, error=error)
        if call.status != CallStatus.OK and output:
            call.preview = preview(_preview_line(output, failed=True))
        self.save_record(call)
        self._link_latest_event(call, has_output=bool(output.strip()))
        event = self.head.event_count
        self.outbox.outputs.append(
            CallOutput(event, call, background.output, call.status, call.exit_code, background.running, self.head.cwd)
        )
        return call

    def _link_latest_event(self, command: ToolCall, *, has_output: bool) -> None:
        """Mark the latest event as more output of this command. If it is a poll's result, name the poll after it."""
        if not self.outbox.events:
            return
        event = self.outbox.events[-1]
        if has_output and event.id != command.result_id:
            event.detail = {**(event.detail or {}), "output_of": command.id}
        poll = self._latest_poll
        if poll and poll.result_id == event.id:
            poll.subject = command.subject
            self.save_record(poll)

    def ask(self, key: Any, call_key: Any, tool: Any = "", reason: Any = "", *, timed: bool = True) -> None:
        """Record a request for the user's approval. `timed` is false if the log does not show when it was asked."""
        call = self.find_call(call_key) if call_key else None
        tool = as_text(tool) or (call.name if call else "")
        reason = as_text(reason)
        number = self.event(Kind.APPROVAL, reason, tool, call=call)
        approval = Approval(number, call.id if call else None, tool, reason, self.time if timed else None)
        put_bounded(self._approvals, as_text(key), approval)
        self._start_span(number, TimePart.APPROVAL, approval.asked_at)
        self.save_record(approval)
        if self.open_turn:
            self.head.status = Status.WAITING

    def decide(self, key: Any, outcome: Outcome) -> None:
        """Record the answer to a request for approval, and add the wait to its call."""
        approval = self._approvals.pop(as_text(key), None)
        recent_calls = (recent for same_key in reversed(self._calls.values()) for recent in same_key)
        recent = next((recent for recent in recent_calls if approval and recent.record.id == approval.call_id), None)
        self.event(Kind.DECISION, label=outcome, call=recent.record if recent else None)
        if not approval:
            return
        approval.outcome = outcome
        approval.decided_at = self.time
        self._end_span(approval.id, self.time)
        self._waits.note_busy(self.turn, approval.asked_at, self.time)
        self.save_record(approval)
        if recent:
            recent.denied = outcome is Outcome.DENIED
            if approval.asked_at and self.time:
                recent.is_wait_known = True
                recent.record.wait_ms += max(self.time - approval.asked_at, 0)
                self.save_record(recent.record)
        if self.head.status == Status.WAITING and not self._approvals:
            self.head.status = Status.RUNNING


def _status_of(exit_code: int | None, *, error: bool) -> CallStatus:
    """Return the status of a call that was not rejected."""
    if exit_code:
        return CallStatus.NONZERO
    return CallStatus.ERROR if error else CallStatus.OK


def _preview_line(output: str, *, failed: bool) -> str:
    """Return the line that best sums up an output: a failure's error line near the end, or the first real line."""
    if failed:
        last_lines = output[-PREVIEW_TAIL_LENGTH:].split("\n")
        if len(output) > PREVIEW_TAIL_LENGTH:
            del last_lines[0]  # its start was cut off
        for line in last_lines:
            if ERROR_WORDS.search(line):
                return line
    first_lines = output[:PREVIEW_HEAD_LENGTH].split("\n")
    return next((line for line in first_lines if not MARKUP_ONLY_LINE.fullmatch(line)), "")

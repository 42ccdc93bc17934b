"""Tool calls from request to result, also where the work outlasts the call or a script does the calling."""

from dataclasses import dataclass, field
from typing import Any

from sessions_app.sources.actions import Action
from sessions_app.sources.codex.items import Work
from sessions_app.sources.codex.literals import literals
from sessions_app.sources.codex.outputs import Ending, images_in, is_ciphertext, read_output
from sessions_app.sources.codex.tools import describe, escalates
from sessions_app.sources.recording import Recorder, hold
from sessions_app.sources.values import as_list, as_object, as_objects, as_text, as_time, dig, dump, parse_or_none
from sessions_app.transcript import CallStatus, Json, Outcome, ToolCall, ToolKind

MOST_SCRIPTS = 32
SCRIPT_START = 4000  # enough to know a script's commands by
KILLED = -1  # the exit code of whatever still runs when Codex quits
POLLS = {"write_stdin": "session_id", "wait": "cell_id"}


@dataclass(slots=True)
class Request:
    """A call that awaits its output."""

    call: ToolCall
    polls: str = ""  # the process or script that it asks after
    approvals: list[str] = field(default_factory=list)  # the commands still to be decided on
    refused: bool = False
    reported: Ending = field(default_factory=Ending)


@dataclass(slots=True)
class Script:
    call: ToolCall
    code: str
    running: bool = True

    def ran_at(self, time: int | None) -> bool:
        if time is None:
            return False
        return (self.call.started_at or 0) <= time and (self.running or time <= (self.call.ended_at or 0))

    def mentions(self, work: Work) -> bool:
        if work.kind is not ToolKind.SHELL:
            return work.name in self.code
        start = work.subject[:200]
        return any(literal in self.code for literal in (dump(start)[:-1], f"'{start}", f"`{start}"))


class Calls:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.may_ask = True
        self.requests: dict[str, Request] = {}
        self.scripts: dict[str, Script] = {}
        self.background: dict[str, ToolCall] = {}  # answered while still at work, by the id that polls use
        self.agents: dict[str, str] = {}  # session ids, by name in the agent tree
        self.hosted_at: int | None = None

    def new_turn(self) -> None:
        """A script that nobody waited for must not claim the work of later ones."""
        for script in self.scripts.values():
            script.running = False

    def call(self, key: str, name: str, arguments: Any) -> None:
        given = as_object(arguments)
        if is_ciphertext(given.get("message")):
            given["message"] = ""
        action = describe(name, arguments)
        polls = f"{name}:{given.get(POLLS[name])}" if name in POLLS else ""
        if not action.subject and (polled := self.background.get(polls)):
            action = action._replace(subject=polled.subject)
        request = Request(self.out.call(key, name, arguments, action), polls)
        hold(self.requests, key, request)
        if name == "exec":
            self.script(request, as_text(arguments))
        elif name == "update_plan" and isinstance(given.get("plan"), list):
            self.plan(given["plan"])
        elif escalates(given):
            self.ask(request, action.subject, given)

    def script(self, request: Request, code: str) -> None:
        hold(self.scripts, request.call.key, Script(request.call, code[:SCRIPT_START]), MOST_SCRIPTS)
        plans = "tools.update_plan" in code
        for value in literals(code) if plans or "require_escalated" in code else ():
            if escalates(as_object(value)):
                self.ask(request, as_text(value.get("cmd")), value)
            elif plans and as_list(value) and all(dig(item, "step") for item in value):
                self.plan(value)

    def plan(self, items: list[Any]) -> None:
        self.out.todos([{**item, "status": item.get("status") or "pending"} for item in as_objects(items)], "step")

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
        if request:
            self.conclude(request, ending)
        answered = self.result(key, ending, images_in(out, output))
        if not answered:
            return
        if written_late and out.time and out.turn:
            answered.started_at = None if ending.took_ms is None else out.time - ending.took_ms
            if span := out.turn.spans.get(answered.id):
                span.start = answered.started_at
        if answered.kind == ToolKind.DELEGATE and not answered.child_key:
            answered.child_key = as_text(dig(parse_or_none(ending.text), "agent_id"))

    def result(self, key: str, ending: Ending, images: list[str]) -> ToolCall | None:
        return self.out.result(
            key, ending.text, error=ending.error, rejected=ending.rejected, exit_code=ending.exit_code,
            changes=ending.changes, images=images,
        )  # fmt: skip

    def conclude(self, request: Request, ending: Ending) -> None:
        """Join the output with what was reported before it, and pass it on to the call that it asked after."""
        call, reported = request.call, request.reported
        ending.changes = reported.changes
        ending.error |= reported.error
        ending.rejected |= reported.rejected
        if ending.exit_code is None:
            ending.exit_code = reported.exit_code
        self.decide(request, list(request.approvals), ending)
        if request.polls:
            if (polled := self.background.get(request.polls)) and not ending.running and not ending.aborted:
                self.finished(polled, ending)
        elif ending.running:
            poll = "wait" if call.name == "exec" else "write_stdin"
            hold(self.background, f"{poll}:{ending.running}", call, MOST_SCRIPTS)
        elif script := self.scripts.get(call.key):
            script.running = False

    def finished(self, call: ToolCall, ending: Ending) -> None:
        """The work of a call that was answered earlier has ended."""
        self.background = {poll: other for poll, other in self.background.items() if other is not call}
        if script := self.scripts.get(call.key):
            script.running = False
            self.fail_script(call, ending)
        elif ending.exit_code not in (None, KILLED):
            call.exit_code, call.status = ending.exit_code, CallStatus.NONZERO if ending.exit_code else CallStatus.OK
            self.out.amend(call)

    def report(self, key: str, work: Work, started_at: int | None) -> None:
        if request := self.requests.get(key):
            request.reported = work.ending
            request.call.child_key = work.child or request.call.child_key
            self.out.amend(request.call)
        elif key.startswith("exec-"):
            self.inner(key, work, started_at)
        elif call := next((call for call in self.background.values() if call.key == key), None):
            self.finished(call, work.ending)

    def inner(self, key: str, work: Work, started_at: int | None) -> None:
        """Nothing links it to its script. A command can outlive that, and scripts can run side by side."""
        running = [script for script in self.scripts.values() if script.running]
        latest = list(reversed(self.scripts.values()))
        at_work = [script for script in running + latest if script.ran_at(started_at)] or running or latest
        script = next((script for script in at_work if script.mentions(work)), at_work[0] if at_work else None)
        call = self.out.call(key, work.name, work.arguments, Action(work.kind, work.subject))
        call.started_at, call.child_key = started_at, work.child
        if script:
            call.parent_id = script.call.id
            if request := self.requests.get(script.call.key):
                self.decide(request, [work.subject] if work.subject in request.approvals else [], work.ending)
            if script.running or work.ending.exit_code != KILLED:
                self.fail_script(script.call, work.ending)
        self.result(key, work.ending, [])

    def fail_script(self, call: ToolCall, ending: Ending) -> None:
        """Codex calls a script completed whatever became of the work inside it."""
        if not ending.failed:
            return
        if request := self.requests.get(call.key):
            request.reported.error = True
            request.reported.rejected |= ending.rejected
        elif call.status == CallStatus.OK:
            call.status = CallStatus.REJECTED if ending.rejected else CallStatus.ERROR
            self.out.amend(call)

    def agent_activity(self, item: Json) -> None:
        child = as_text(item.get("agent_thread_id"))
        hold(self.agents, as_text(item.get("agent_path")), child)
        if item.get("kind") == "started" and (call := self.out.held_call(item.get("id"))):
            call.child_key = child

    # Approvals have no lines of their own. A request shows in the arguments, and a refusal in the output.

    def ask(self, request: Request, command: str, arguments: Json) -> None:
        if self.may_ask and command not in request.approvals:
            request.approvals.append(command)
            key = request.call.key
            self.out.ask(f"{key}:{command}", key, reason=arguments.get("justification"), timed=False)

    def decide(self, request: Request, commands: list[str], ending: Ending) -> None:
        key = request.call.key
        if ending.rejected and not commands and not request.refused:  # Codex asked of its own accord
            self.out.ask(key, key, timed=False)
            self.out.decide(key, Outcome.DENIED)
        request.refused |= ending.rejected
        outcome = Outcome.DENIED if ending.rejected else Outcome.CANCELLED if ending.aborted else Outcome.ALLOWED
        for command in commands:
            request.approvals.remove(command)
            self.out.decide(f"{key}:{command}", outcome)

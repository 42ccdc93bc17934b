"""Record the model's messages. The log repeats a whole message each time it gains tokens, calls or results."""

import re
from dataclasses import dataclass, field
from typing import Any

from sessions_app.agents.gemini import background, tools
from sessions_app.agents.gemini.lines import text_in
from sessions_app.agents.gemini.turns import Turns
from sessions_app.agents.parts import images_in, parts_of
from sessions_app.agents.processes import Processes
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, as_time, dig
from sessions_app.recorder import Recorder, Tokens, put_bounded
from sessions_app.transcript import Json, Outcome, Status, ToolKind

MAX_RECENT_MESSAGES = 8  # only the latest messages are ever written again
TIME_IN_ID = re.compile(r"-(\d{13})-[0-9a-f]+\Z")


@dataclass(slots=True)
class RecordedParts:
    """The parts of a message that are already in the transcript."""

    has_result: list[bool] = field(default_factory=list)  # one item for each recorded call
    text: str = ""
    thought_count: int = 0
    tokens: Any = None


class Replies:
    def __init__(self, out: Recorder, turns: Turns) -> None:
        self.out = out
        self.turns = turns
        self.recorded_by_id: dict[str, RecordedParts] = {}
        self.processes = Processes(out)

    def record_new(self, message_id: str, message: Json) -> None:
        """Start a step for a message that appears for the first time, and record what it holds."""
        calls = as_objects(message.get("toolCalls"))
        if calls and not message.get("content"):
            # Old releases write a reply without text only after its tools have run, so its timestamp is too late.
            self.out.set_time(_requested_at(calls[0]) or self.out.time)
        self.start_step(message)
        put_bounded(self.recorded_by_id, message_id, RecordedParts(), MAX_RECENT_MESSAGES)
        self.record_additions(message_id, message)

    def start_step(self, message: Json) -> None:
        """Start a step at the time when the model had its input, and reopen the turn if it was ended too early."""
        out = self.out
        ready_at = self.turns.input_ready_at
        self.turns.resume()
        out.start_step(ready_at if ready_at and out.time and ready_at <= out.time else None)
        out.replied(message.get("model"))
        self.turns.input_ready_at = out.time

    def record_additions(self, message_id: str, message: Json) -> None:
        """Record the parts of a message that its earlier lines did not have."""
        recorded = self.recorded_by_id.get(message_id)
        if not recorded:
            return
        thoughts = as_objects(message.get("thoughts"))
        if len(thoughts) > recorded.thought_count:
            self.out.reasoning("\n\n".join(map(_format_thought, thoughts[recorded.thought_count :])))
            recorded.thought_count = len(thoughts)
        text = text_in(message.get("content")).strip()
        if text and text != recorded.text:
            self.out.reply(text)
            recorded.text = text
            if not recorded.has_result:  # a reply without calls is the final answer
                self.turns.pending_status = Status.COMPLETED
        tokens = as_object(message.get("tokens"))
        if tokens and tokens != recorded.tokens:
            self.out.usage(_parse_tokens(tokens), model=message.get("model"), key=message_id)
            recorded.tokens = tokens
        self.record_new_calls(message, recorded.has_result)

    def record_new_calls(self, message: Json, has_result: list[bool]) -> None:
        """Record the calls and results that are not recorded yet, and update `has_result`."""
        calls = as_objects(message.get("toolCalls"))
        for index in range(len(has_result), len(calls)):
            call = calls[index]
            requested_at = _requested_at(call)
            previous_ended_at = _ended_at(calls[index - 1]) if index else None
            if requested_at and previous_ended_at and requested_at > previous_ended_at:
                # Old releases append the calls of a later reply to this message, and lose that reply's tokens.
                self.record_new_results(calls, has_result)
                self.out.set_time(requested_at)
                self.start_step(message)
            self.record_call(call, self.find_start_time(call, calls[0]))
            has_result.append(False)
        self.record_new_results(calls, has_result)

    def find_start_time(self, call: Json, first_call: Json) -> int | None:
        """Return when a call started, if that is known. The end of a call overwrites its only timestamp."""
        time = as_time(call.get("timestamp"))
        if call.get("status") not in tools.FINISHED_STATUSES:
            return time
        replied_at = self.out.step.replied_at if self.out.step else None
        came_with_reply = _requested_at(call) or time == _ended_at(first_call)
        return replied_at if came_with_reply and replied_at and time and replied_at < time else None

    def record_call(self, call: Json, started_at: int | None) -> None:
        """Move the recorder's time to the call's start, and record the call. A turn that had ended is reopened."""
        out = self.out
        self.turns.resume()
        out.set_time(started_at or _ended_at(call) or out.time)
        tool_call = out.call(call.get("id"), call.get("name"), call.get("args"), tools.describe(call))
        out.set_call_start(tool_call, started_at)

    def record_new_results(self, calls: list[Json], has_result: list[bool]) -> None:
        """Record the result of each recorded call that has newly finished, and update `has_result`."""
        for index, call in enumerate(calls[: len(has_result)]):
            if not has_result[index] and call.get("status") in tools.FINISHED_STATUSES:
                has_result[index] = True
                self.turns.input_ready_at = _ended_at(call)
                self.out.set_time(self.turns.input_ready_at)
                self.record_result(call)

    def record_result(self, call: Json) -> None:
        """Record a call's result, with the denial, background process, subagent or todo list that it shows.

        A cancelled call, or a successful `complete_task`, also sets the status with which the turn will end.
        """
        out = self.out
        key = call.get("id")
        name = call.get("name")
        is_cancelled = call.get("status") == "cancelled"
        text, failed, exit_code = tools.parse_output(call, self.load_full_output(tools.result_text(call)))
        denied_by_user = is_cancelled and any(denial in text for denial in tools.USER_DENIALS)
        if denied_by_user:
            out.ask(key, key, timed=False)
            out.decide(key, Outcome.DENIED)
        process_id = background.started_process_id(text) if name == "run_shell_command" else ""
        tool_call = out.result(
            key,
            text,
            error=failed,
            rejected=denied_by_user or (failed and bool(tools.POLICY_DENIAL.match(text))),
            exit_code=exit_code,
            changes=tools.changes_made(call),
            images=[out.inline_image(image) for image in images_in(parts_of(call.get("result")))],
            running=bool(process_id),
        )
        if tool_call and process_id:
            self.processes.start(process_id, tool_call.key)
        elif not failed:
            self.processes.report(background.updates_from_poll(call, text))
        child_key = as_text(call.get("agentId"))
        if tool_call and child_key:
            out.set_call_kind(tool_call, ToolKind.DELEGATE)
            out.set_call_child(tool_call, child_key)
        if is_cancelled:
            self.turns.pending_status = Status.ABORTED
        elif name == "complete_task" and not failed:
            self.turns.pending_status = Status.COMPLETED
        elif name == "write_todos" and not failed:
            out.todos(dig(call, "args", "todos"), "description")

    def load_full_output(self, text: str) -> str:
        """Return the content of the file that holds a very long output, or the text itself if there is none."""
        saved = tools.SAVED_TO_FILE.match(text)
        content = self.out.side_file(saved[1].replace("\\", "/")) if saved else None
        return content.decode("utf-8", "replace") if content else text


def _requested_at(call: Json) -> int | None:
    """Return when the model asked for a call. Only old releases record this, as a part of the call's id."""
    found = TIME_IN_ID.search(as_text(call.get("id")))
    return as_time(int(found[1])) if found else None


def _ended_at(call: Json) -> int | None:
    return as_time(call.get("timestamp")) if call.get("status") in tools.FINISHED_STATUSES else None


def _format_thought(thought: Json) -> str:
    subject = as_text(thought.get("subject"))
    description = as_text(thought.get("description"))
    return f"**{subject}**\n{description}" if subject else description


def _parse_tokens(tokens: Json) -> Tokens:
    """Convert Gemini's counts, whose input includes the cache and whose output leaves out the reasoning."""
    all_input = as_int(tokens.get("input"))
    cached = as_int(tokens.get("cached"))
    text_output = as_int(tokens.get("output"))
    reasoning = as_int(tokens.get("thoughts"))
    uncached = None if all_input is None else all_input - (cached or 0)
    all_output = reasoning if text_output is None else text_output + (reasoning or 0)
    return Tokens(uncached, cached, None, all_output, reasoning)

"""The model's messages. Each is written again whenever it gains tokens, calls or results."""

import re
from dataclasses import dataclass
from typing import Any

from sessions_app.agents.gemini import background, tools
from sessions_app.agents.gemini.lines import text_in
from sessions_app.agents.gemini.turns import Turns
from sessions_app.agents.processes import Processes
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, as_time, dig
from sessions_app.recorder import Recorder, Tokens, hold
from sessions_app.transcript import Json, Outcome, Status, ToolKind

MOST_OPEN = 8  # only the latest messages are ever written again
TIME_IN_ID = re.compile(r"-(\d{13})-[0-9a-f]+\Z")


@dataclass(slots=True)
class Recorded:
    """How much of a message is in the transcript."""

    answered: list[bool]  # for each of its calls
    text: str = ""
    thoughts: int = 0
    tokens: Any = None


class Replies:
    def __init__(self, out: Recorder, turns: Turns) -> None:
        self.out, self.turns = out, turns
        self.recent: dict[str, Recorded] = {}
        self.processes = Processes(out)

    def begin(self, key: str, message: Json) -> None:
        # Old releases write a reply without text only once its tools have run.
        calls = as_objects(message.get("toolCalls"))
        if calls and not message.get("content"):
            self.out.time = _asked_at(calls[0]) or self.out.time
        self.start_step(message)
        hold(self.recent, key, Recorded([]), MOST_OPEN)
        self.add_news(key, message)

    def start_step(self, message: Json) -> None:
        out, ready_at = self.out, self.turns.ready_at
        self.turns.go_on()
        out.start_step(ready_at if ready_at and out.time and ready_at <= out.time else None)
        out.replied(message.get("model"))
        self.turns.ready_at = out.time

    def add_news(self, key: str, message: Json) -> None:
        if not (known := self.recent.get(key)):
            return
        out, thoughts, text = self.out, as_objects(message.get("thoughts")), text_in(message.get("content")).strip()
        if len(thoughts) > known.thoughts:
            out.reasoning("\n\n".join(map(_thought, thoughts[known.thoughts :])))
            known.thoughts = len(thoughts)
        if text and text != known.text:
            out.reply(text)
            known.text = text
            if not known.answered:
                self.turns.ending = Status.COMPLETED
        if (tokens := as_object(message.get("tokens"))) and tokens != known.tokens:
            out.usage(_tokens(tokens), model=message.get("model"), key=key)
            known.tokens = tokens
        self.add_calls(message, known.answered)

    def add_calls(self, message: Json, answered: list[bool]) -> None:
        calls = as_objects(message.get("toolCalls"))
        for position in range(len(answered), len(calls)):
            call = calls[position]
            asked_at, last_ended = _asked_at(call), position and _ended_at(calls[position - 1])
            if asked_at and last_ended and asked_at > last_ended:
                # Old releases append the calls of a later reply to this message, and lose its tokens.
                self.add_results(calls, answered)
                self.out.time = asked_at
                self.start_step(message)
            self.call(call, self.started_at(call, calls[0]))
            answered.append(False)
        self.add_results(calls, answered)

    def started_at(self, call: Json, first: Json) -> int | None:
        """A call has one timestamp, which its end overwrites."""
        time = as_time(call.get("timestamp"))
        if call.get("status") not in tools.FINISHED:
            return time
        replied_at = self.out.step.replied_at if self.out.step else None
        with_reply = _asked_at(call) or time == _ended_at(first)
        return replied_at if with_reply and replied_at and time and replied_at < time else None

    def call(self, call: Json, started_at: int | None) -> None:
        out = self.out
        self.turns.go_on()
        out.time = started_at or _ended_at(call) or out.time
        out.call(call.get("id"), call.get("name"), call.get("args"), tools.describe(call)).started_at = started_at

    def add_results(self, calls: list[Json], answered: list[bool]) -> None:
        for position, call in enumerate(calls[: len(answered)]):
            if not answered[position] and call.get("status") in tools.FINISHED:
                answered[position] = True
                self.out.time = self.turns.ready_at = _ended_at(call)
                self.result(call)

    def result(self, call: Json) -> None:
        out, key, name, status = self.out, call.get("id"), call.get("name"), call.get("status")
        text, failed, exit_code = tools.read_output(call, self.whole_output(tools.result_text(call)))
        denied = status == "cancelled" and any(denial in text for denial in tools.DENIALS)
        if denied:
            out.ask(key, key, timed=False)
            out.decide(key, Outcome.DENIED)
        process_id = background.started_id(text) if name == "run_shell_command" else ""
        made = out.result(
            key,
            text,
            error=failed,
            rejected=denied or (failed and bool(tools.BY_POLICY.match(text))),
            exit_code=exit_code,
            changes=tools.changes_made(call),
            images=[out.inline_image(picture) for picture in tools.result_pictures(call)],
            running=bool(process_id),
        )
        if made and process_id:
            self.processes.start(process_id, made.key)
        elif not failed:
            self.processes.report(background.polled_updates(call, text))
        if made and (child := as_text(call.get("agentId"))):
            made.kind, made.child_key = ToolKind.DELEGATE, child
        if status == "cancelled":
            self.turns.ending = Status.ABORTED
        elif name == "complete_task" and not failed:
            self.turns.ending = Status.COMPLETED
        elif name == "write_todos" and not failed:
            out.todos(dig(call, "args", "todos"), "description")

    def whole_output(self, text: str) -> str:
        spilled = tools.SPILLED.match(text)
        whole = self.out.side_file(spilled[1].replace("\\", "/")) if spilled else None
        return whole.decode("utf-8", "replace") if whole else text


def _asked_at(call: Json) -> int | None:
    """Old releases make up a call's id from the time at which the model asked for it."""
    found = TIME_IN_ID.search(as_text(call.get("id")))
    return as_time(int(found[1])) if found else None


def _ended_at(call: Json) -> int | None:
    return as_time(call.get("timestamp")) if call.get("status") in tools.FINISHED else None


def _thought(thought: Json) -> str:
    subject, description = as_text(thought.get("subject")), as_text(thought.get("description"))
    return f"**{subject}**\n{description}" if subject else description


def _tokens(tokens: Json) -> Tokens:
    """Gemini's input includes the cache, and its output leaves out the thoughts."""
    sent, cached, said, thought = (as_int(tokens.get(name)) for name in ("input", "cached", "output", "thoughts"))
    fresh = None if sent is None else sent - (cached or 0)
    return Tokens(fresh, cached, None, thought if said is None else said + (thought or 0), thought)

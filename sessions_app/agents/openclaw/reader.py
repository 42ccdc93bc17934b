"""Where OpenClaw's entries differ from Pi's."""

from typing import Any

from xxhash import xxh3_64_intdigest

from sessions_app.agents.openclaw import background, prompts, tools
from sessions_app.agents.pi import files
from sessions_app.agents.pi.entries import tokens_of, type_of
from sessions_app.agents.pi.reader import PiReader
from sessions_app.agents.pi.tree import Marks
from sessions_app.agents.processes import Processes
from sessions_app.lib.json_values import as_int, as_object, as_text, as_time, dig, text_of
from sessions_app.recorder import Recorder
from sessions_app.transcript import Json, Kind, Relation, Status, ToolKind

NO_CONTENT = "[assistant turn failed before producing content]"
NO_RESULT = "[openclaw] missing tool result"


class OpenClawReader(PiReader):
    late_facts = ("latest",)

    NEWEST_VERSION = 4
    HANDLERS = {**PiReader.HANDLERS, "custom": "custom", "leaf": "ignore", "reset": "reset"}

    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.last_prompt = 0  # its hash
        self.seen = Marks()
        self.replaying = False
        self.processes = Processes(out)
        if parent := as_text(facts.get("spawned_by")):
            out.head.parent_key, out.head.relation = parent, Relation.SUBAGENT
            out.head.spawn_key = as_text(facts.get("session_key"))
            out.head.nickname, out.head.role = as_text(facts.get("title")), _agent_in(out.head.spawn_key)

    def feed(self, record: Json) -> None:
        if self.is_replay(record):
            self.out.at(type_of(record), as_time(record.get("timestamp")))
            self.tree.add(as_text(record.get("id")))
        else:
            super().feed(record)

    def finish(self) -> None:
        super().finish()
        out, latest = self.out, as_object(self.facts.get("latest"))
        # A run may end without a word in the transcript. The index knows, unless it speaks of an earlier run.
        if (turn := out.open_turn) and latest.get("status") and latest["at"] >= (turn.started_at or 0):
            self.turns.close(Status(latest["status"]))
        out.title(self.facts.get("title"))

    # Branches and forks

    def is_replay(self, entry: Json) -> bool:
        """To change an old message, OpenClaw branches before it and appends it and all that followed once more."""
        message = as_object(entry.get("message"))
        if time := message.get("timestamp"):
            mark = f"{message.get('role')} {time} {message.get('toolCallId')}"
        elif entry.get("type") == "compaction":
            mark = as_text(entry.get("summary"))
        else:
            return False
        branches = "parentId" in entry and self.tree.move_for(as_text(entry["parentId"])) is not None
        self.replaying = (self.replaying or branches) and self.seen.get(mark) is not None
        if not self.replaying:
            self.seen.add(mark)
        return self.replaying

    def follow(self, entry: Json) -> None:
        if entry.get("type") == "leaf":
            if "targetId" in entry:
                self.go_to(entry["targetId"])
        elif entry.get("appendMode") != "side":
            super().follow(entry)

    def parent_named_in(self, header: Json) -> str:
        named = files.parent_file(header)
        if named.startswith("sqlite:"):  # sqlite:<agent>:<session id>:<path>
            return named.partition(":")[2].partition(":")[2].partition(":")[0]
        return super().parent_named_in(header).partition("-topic-")[0]

    def set_parent(self) -> None:
        if self.out.head.relation != Relation.SUBAGENT:
            super().set_parent()

    # The session

    def custom(self, entry: Json) -> None:
        type, data = entry.get("customType"), as_object(entry.get("data"))
        if type == "model-snapshot" and data.get("modelId") != self.selected:
            self.model_change(data)
        elif type == "openclaw:prompt-error" and self.out.open_turn and not self.turns.failure:
            if "abort" in (error := as_text(data.get("error"))).lower():
                self.out.end_turn(Status.ABORTED)
            else:
                self.turns.fail(error or "error")

    def reset(self, entry: Json) -> None:
        self.turns.close()
        if (reason := as_text(entry.get("reason")) or "reset") in ("new", "reset"):
            self.out.event(Kind.COMMAND, f"/{reason}")
        else:
            self.out.event(Kind.NOTE, reason, "reset")

    # Messages

    def user(self, message: Json) -> None:
        whole, failure = text_of(message.get("content")), self.turns.failure
        text, injected = prompts.unwrap(whole)
        previous, self.last_prompt = self.last_prompt, xxh3_64_intdigest(text.encode())
        if failure and failure.compacted and previous == self.last_prompt:
            self.turns.failure = None  # logged again for the attempt after an overflow
            return
        origin = prompts.origin(message, text)
        if task := prompts.subagent_task(text):
            self.prompt(message, task[0], task[1] + injected)
        elif not origin and (text or not injected or self.images(message)):
            self.prompt(message, text, injected)
        else:
            self.turns.hear(as_time(message.get("timestamp")))
            if (sender := prompts.sender(whole)) or origin == prompts.INTER_SESSION:
                self.out.event(Kind.REPORT, whole, sender)
            else:
                self.context(origin or injected[0][0], whole)
        for _, note in injected:
            for update in background.notified_updates(note):
                self.processes.report([update._replace(process_id=self.processes.full_id(update.process_id))])

    def assistant(self, message: Json) -> None:
        out, model, billed = self.out, message.get("model"), any(tokens_of(message.get("usage")))
        if model in files.ECHO_MODELS or (message.get("api") == "cli" and not billed):
            self.echo(message)
        elif message.get("stopReason") == "error" and not billed:
            super().assistant({**message, "content": []})
            if text := text_of(message.get("content")).removeprefix(NO_CONTENT).strip():
                out.event(Kind.DRAFT, text)
        else:
            known = model == self.facts.get("model")  # the index has the window of the latest model only
            out.context_window = as_int(self.facts.get("context_window")) if known else None
            super().assistant(message)

    def echo(self, message: Json) -> None:
        """A copy of what was delivered. Before any model call, it is the gateway's own answer to the prompt."""
        out, turn = self.out, self.out.open_turn
        answers = bool(turn and not turn.steps and not self.turns.failure)
        out.event(Kind.COMMAND if answers else Kind.NOTE, text_of(message.get("content")), "output")
        if message.get("openclawAbort"):
            self.turns.close(Status.ABORTED)
        elif answers:
            out.end_turn(Status.COMPLETED)

    # Tools

    def call(self, key: Any, name: str, arguments: Any, parent: str = "") -> None:
        name, arguments = tools.real_call(name, arguments)
        call = self.out.call(key, name, arguments, tools.describe(name, arguments), parent=parent)
        if call.kind == ToolKind.TODO and isinstance(plan := dig(arguments, "plan"), list):
            self.out.todos(plan, "step")

    def tool_result(self, message: Json) -> None:
        out, message, key = self.out, tools.real_result(message), message.get("toolCallId")
        call, details = out.held_call(key), as_object(message.get("details"))
        ending = tools.ending(message, shell=bool(call and call.kind == ToolKind.SHELL))
        if ending.output.startswith(NO_RESULT):
            return  # a repair, made when the session was next opened
        if call and call.kind == ToolKind.DELEGATE:
            call.child_key = as_text(details.get("childSessionKey"))
        if details.get("status") == "approval-pending" and out.open_turn:
            out.ask(details.get("approvalId"), key, reason=details.get("warningText"), timed=False)
            out.reopen_turn()  # the model goes on without waiting
        updates = background.polled_updates(call.subject, message) if call and call.name == "process" else []
        # A poll that tells of a failure has not failed itself.
        self.result(message, call, ending._replace(error=False) if updates else ending)
        self.processes.report(updates)
        if call and ending.running:
            self.processes.start(as_text(details.get("sessionId")), call.key)
        if details.get("status") == "yielded":
            out.end_turn(Status.COMPLETED)


def _agent_in(session_key: str) -> str:
    """The configured agent that a key such as agent:coder:subagent:1 names."""
    return session_key.split(":")[1] if session_key.startswith("agent:") else ""

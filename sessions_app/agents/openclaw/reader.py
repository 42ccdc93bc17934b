"""Turn OpenClaw's entries into a transcript. Only what differs from Pi is here."""

from typing import Any

from xxhash import xxh3_64_intdigest

from sessions_app.agents.openclaw import background, prompts, tools
from sessions_app.agents.pi import files
from sessions_app.agents.pi.entries import parse_tokens, type_of
from sessions_app.agents.pi.reader import PiReader
from sessions_app.agents.processes import Processes
from sessions_app.lib.json_values import as_int, as_object, as_text, as_time, dig, text_of
from sessions_app.recorder import Recorder
from sessions_app.recorder.packed_index import PackedIndex
from sessions_app.transcript import Json, Kind, Relation, Status, ToolKind

NO_CONTENT_PLACEHOLDER = "[assistant turn failed before producing content]"
NO_RESULT_PLACEHOLDER = "[openclaw] missing tool result"


class OpenClawReader(PiReader):
    late_facts = ("latest",)

    NEWEST_VERSION = 4
    HANDLERS = {**PiReader.HANDLERS, "custom": "read_custom_entry", "leaf": "ignore", "reset": "read_reset"}

    def __init__(self, out: Recorder, facts: Json) -> None:
        super().__init__(out, facts)
        self.last_prompt_hash = 0
        self.seen_messages = PackedIndex()
        self.in_repeats = False
        self.processes = Processes(out)
        if parent := as_text(facts.get("spawned_by")):
            session_key = as_text(facts.get("session_key"))
            out.set_parent(parent, Relation.SUBAGENT)
            out.set_session(spawn_key=session_key, nickname=as_text(facts.get("title")), role=_agent_name(session_key))

    def feed(self, record: Json) -> None:
        """Read an entry as Pi does. One that repeats an earlier entry is only added to the tree."""
        if self.skip_if_repeated(record):
            self.out.begin_line(type_of(record), as_time(record.get("timestamp")))
            self.tree.add(as_text(record.get("id")))
        else:
            super().feed(record)

    def finish(self) -> None:
        """Finish as Pi does, end an open turn with the status in the index, and record the index's title."""
        super().finish()
        turn = self.out.open_turn
        latest_run = as_object(self.facts.get("latest"))
        # A run can end without any entry. The index then has its status, unless that is from an earlier run.
        if turn and latest_run.get("status") and latest_run["at"] >= (turn.started_at or 0):
            self.turns.end(Status(latest_run["status"]))
        self.out.title(self.facts.get("title"))

    # Branches and forks

    def skip_if_repeated(self, entry: Json) -> bool:
        """Return True for an entry that repeats an earlier one, and remember any other entry.

        To change an old message, OpenClaw starts a branch before it and writes it and all later entries again.
        """
        message = as_object(entry.get("message"))
        if time := message.get("timestamp"):
            identity = f"{message.get('role')} {time} {message.get('toolCallId')}"
        elif entry.get("type") == "compaction":
            identity = as_text(entry.get("summary"))
        else:
            return False
        starts_branch = "parentId" in entry and self.tree.find_branch_point(as_text(entry["parentId"])) is not None
        self.in_repeats = (self.in_repeats or starts_branch) and self.seen_messages.get(identity) is not None
        if not self.in_repeats:
            self.seen_messages.add(identity)
        return self.in_repeats

    def follow_parent_link(self, entry: Json) -> None:
        """Switch branches as Pi does, or to the target of a `leaf` entry. A side entry never switches them."""
        if entry.get("type") == "leaf":
            if "targetId" in entry:
                self.move_to_entry(entry["targetId"])
        elif entry.get("appendMode") != "side":
            super().follow_parent_link(entry)

    def parent_id_in_header(self, header: Json) -> str:
        """Return the parent's session id from the file name or `sqlite:` reference in the header, or ""."""
        reference = files.parent_file(header)
        if reference.startswith("sqlite:"):  # sqlite:<agent>:<session id>:<path>
            parts = reference.split(":")
            return parts[2] if len(parts) > 2 else ""
        return super().parent_id_in_header(header).partition("-topic-")[0]

    def mark_as_fork(self) -> None:
        """Mark the session as a fork, unless it is a subagent."""
        if self.out.head.relation != Relation.SUBAGENT:
            super().mark_as_fork()

    # The session

    def read_custom_entry(self, entry: Json) -> None:
        """Record a change of model, or a prompt's error that aborts or fails the turn. Other entries are ignored."""
        type = entry.get("customType")
        data = as_object(entry.get("data"))
        if type == "model-snapshot" and data.get("modelId") != self.selected_model:
            self.read_model_change(data)
        elif type == "openclaw:prompt-error" and self.out.open_turn and not self.turns.failure:
            error = as_text(data.get("error"))
            if "abort" in error.lower():
                self.out.end_turn(Status.ABORTED)
            else:
                self.turns.fail(error or "error")

    def read_reset(self, entry: Json) -> None:
        """End the turn, and record the reset as the user's command, or as a note if it was automatic."""
        self.turns.end()
        reason = as_text(entry.get("reason")) or "reset"
        if reason in ("new", "reset"):
            self.out.event(Kind.COMMAND, f"/{reason}")
        else:
            self.out.event(Kind.NOTE, reason, "reset")

    # Messages

    def read_user_message(self, message: Json) -> None:
        """Record a prompt, another agent's report or the gateway's context. Each starts a turn unless it steers.

        A prompt that is only sent again is skipped. Notifications in the message update their background commands.
        """
        full_text = text_of(message.get("content"))
        typed, added = prompts.split_user_text(full_text)
        if self.skip_if_resent(typed):
            return
        origin = prompts.find_origin(message, typed)
        if subagent_task := prompts.subagent_task(typed):
            task, instructions = subagent_task
            self.record_prompt(message, task, instructions + added)
        elif not origin and (typed or not added or self.save_images(message)):
            self.record_prompt(message, typed, added)
        else:
            self.turns.start_turn_unless_steering(as_time(message.get("timestamp")))
            sender = prompts.find_sender(full_text)
            if sender or origin == prompts.INTER_SESSION:
                self.out.event(Kind.REPORT, full_text, sender)
            else:
                self.record_context(origin or added[0][0], full_text)
        for _, text in added:
            for update in background.updates_from_notification(text):
                self.processes.report([update._replace(process_id=self.processes.full_id(update.process_id))])

    def skip_if_resent(self, typed: str) -> bool:
        """Return True for a prompt that OpenClaw logs again after it compacted a context that was too long.

        The failure that led to the compaction is then forgotten. Each prompt is remembered for the next comparison.
        """
        prompt_hash = xxh3_64_intdigest(typed.encode())
        is_same_prompt = prompt_hash == self.last_prompt_hash
        self.last_prompt_hash = prompt_hash
        failure = self.turns.failure
        if failure and failure.compacted and is_same_prompt:
            self.turns.take_failure()
            return True
        return False

    def read_assistant_message(self, message: Json) -> None:
        """Record a reply as Pi does, except for the gateway's own messages and for errors without usage.

        The text of such an error becomes a draft.
        """
        out = self.out
        model = message.get("model")
        has_usage = any(parse_tokens(message.get("usage")))
        if model in files.GATEWAY_MODELS or (message.get("api") == "cli" and not has_usage):
            self.read_gateway_message(message)
        elif message.get("stopReason") == "error" and not has_usage:
            super().read_assistant_message({**message, "content": []})
            if text := text_of(message.get("content")).removeprefix(NO_CONTENT_PLACEHOLDER).strip():
                out.event(Kind.DRAFT, text)
        else:
            # The index has the context window of the latest model only.
            is_latest_model = model == self.facts.get("model")
            out.set_context_window(as_int(self.facts.get("context_window")) if is_latest_model else None)
            super().read_assistant_message(message)

    def read_gateway_message(self, message: Json) -> None:
        """Record an assistant message that no model wrote.

        Before the turn's first model call, it is the gateway's own answer. After it, it is a copy of a delivered reply.
        """
        out = self.out
        turn = out.open_turn
        answers_prompt = bool(turn and not turn.steps and not self.turns.failure)
        out.event(Kind.COMMAND if answers_prompt else Kind.NOTE, text_of(message.get("content")), "output")
        if message.get("openclawAbort"):
            self.turns.end(Status.ABORTED)
        elif answers_prompt:
            out.end_turn(Status.COMPLETED)

    # Tools

    def record_call(self, key: Any, name: str, arguments: Any, parent: str = "") -> None:
        """Record a call under its real tool's name, and the todo list if the call sets a plan."""
        name, arguments = tools.unwrap_call(name, arguments)
        call = self.out.call(key, name, arguments, tools.describe(name, arguments), parent=parent)
        plan = dig(arguments, "plan")
        if call.kind == ToolKind.TODO and isinstance(plan, list):
            self.out.todos(plan, "step")

    def read_tool_result(self, message: Json) -> None:
        """Record a result, with the subagent, pending approval or background process that it shows.

        A result that yields ends the turn. A placeholder for a missing result is ignored.
        """
        out = self.out
        message = tools.unwrap_result(message)
        key = message.get("toolCallId")
        call = out.find_call(key)
        details = as_object(message.get("details"))
        result = tools.parse_result(message, is_shell=bool(call and call.kind == ToolKind.SHELL))
        if result.output.startswith(NO_RESULT_PLACEHOLDER):
            return  # OpenClaw inserts this later for a call that never got a result
        if call and call.kind == ToolKind.DELEGATE:
            out.set_call_child(call, as_text(details.get("childSessionKey")))
        if details.get("status") == "approval-pending" and out.open_turn:
            out.ask(details.get("approvalId"), key, reason=details.get("warningText"), timed=False)
            out.reopen_turn()  # the model continues without waiting for the decision
        updates = background.updates_from_poll(call.subject, message) if call and call.name == "process" else []
        # A poll that reports a failed command has not failed itself.
        self.record_result(message, call, result._replace(error=False) if updates else result)
        self.processes.report(updates)
        if call and result.running:
            self.processes.start(as_text(details.get("sessionId")), call.key)
        if details.get("status") == "yielded":
            out.end_turn(Status.COMPLETED)


def _agent_name(session_key: str) -> str:
    """Return the agent's name in a session key, such as "coder" in agent:coder:subagent:1."""
    return session_key.split(":")[1] if session_key.startswith("agent:") else ""

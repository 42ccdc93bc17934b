"""Record Claude Code's tool calls and results. Approvals, run times and subagents show only in the results."""

from sessions_app.agents.claude import tools
from sessions_app.agents.claude.background import BackgroundTasks, started_task_id
from sessions_app.agents.claude.records import blocks_of
from sessions_app.agents.claude.todos import Todos
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, dig, parse_or_none, text_of
from sessions_app.recorder import Recorder, preview, put_bounded
from sessions_app.transcript import Json, Outcome, ToolCall, ToolKind


class Calls:
    """Handles the blocks and records about tools."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.background = BackgroundTasks(out)
        self.todos = Todos(out)
        self.start_times: dict[str, int | None] = {}  # by call key; they are often written before the call itself
        self.running_since: dict[str, int] = {}  # by call key, from a command's first progress record
        self.last_result_at = 0
        self.delegations: dict[str, str] = {}  # by call key, the tasks that no subagent has taken yet

    def record_call(self, block: Json, parent: str = "") -> None:
        """Record a `tool_use` block. `parent` is the key of the call whose subagent made it."""
        key = as_text(block.get("id"))
        name = as_text(block.get("name"))
        arguments = as_object(block.get("input"))
        call = self.out.call(key, name, block.get("input"), tools.describe(name, arguments), parent=parent)
        if call.kind == ToolKind.TODO and not parent:
            self.todos.on_call(key, arguments)
        elif call.kind == ToolKind.DELEGATE:
            put_bounded(self.delegations, key, preview(as_text(arguments.get("prompt"))))

    def pop_delegation(self, task: str) -> str:
        """Remove and return the key of the call that gave this task, or else of the oldest call without a subagent."""
        task = preview(task)
        matching = [key for key, given in self.delegations.items() if given == task]
        key = next(iter(matching or self.delegations), "")
        self.delegations.pop(key, None)
        return key

    def on_call_started(self, record: Json) -> None:
        """Remember when a call began to run, until its result comes."""
        put_bounded(self.start_times, as_text(record.get("toolUseId")), self.out.time)

    def on_progress(self, key: str, data: Json) -> None:
        """Note when a running command began, or which subagent a call started."""
        elapsed = as_int(data.get("elapsedTimeSeconds"))
        if elapsed is not None and self.out.time and key not in self.running_since:
            put_bounded(self.running_since, key, self.out.time - elapsed * 1000)
        call = self.out.find_call(key)
        if call and call.kind == ToolKind.DELEGATE:
            self.out.set_call_child(call, as_text(data.get("agentId")))

    def record_result(self, block: Json, record: Json) -> None:
        """Record a `tool_result` block, with the approval, background task and todo changes that it shows."""
        out = self.out
        key = as_text(block.get("tool_use_id"))
        error = block.get("is_error") is True
        details = as_object(record.get("toolUseResult"))
        blocks = blocks_of(block.get("content"))
        shown = _shown_text(blocks)
        output = self.whole_output(shown, details)
        pictures = save_images(out, blocks)
        call = out.find_call(key)
        if not call or call.result_id is not None:
            out.result(key, output, images=pictures)
            return

        started_at = self.start_times.pop(key, None)
        self.record_approval(call, record, started_at)
        running_since = self.running_since.pop(key, None) or started_at
        is_shell = call.kind == ToolKind.SHELL
        task_id = started_task_id(shown, details) if is_shell and not error else ""
        if call.kind == ToolKind.DELEGATE:
            self.delegations.pop(key, None)
            out.set_call_child(call, as_text(details.get("agentId") or details.get("name")))
        out.result(
            key,
            output,
            error=error,
            rejected=error and tools.was_refused(record, shown),
            by_hook=error and bool(tools.BLOCKED_BY_HOOK.match(shown)),
            exit_code=tools.exit_code(shown, error, details) if is_shell and not task_id else None,
            changes=tools.changes_made(details),
            images=pictures,
            running=bool(task_id),
            ran_ms=max(out.time - running_since, 0) if running_since and out.time else tools.run_time_ms(details),
        )
        self.last_result_at = out.time or 0
        self.background.on_result(call, output, error=error)
        if task_id:
            self.background.start(task_id, call)
        self.todos.on_result(call, details, error=error)

    def record_server_result(self, block: Json) -> None:
        """Record the result of a tool that ran at the model's provider, such as the advisor.

        It is part of the reply.
        """
        out = self.out
        key = block.get("tool_use_id")
        content = block.get("content")
        call = out.find_call(key)
        error_code = as_text(dig(content, "error_code"))
        links = (as_text(page.get("url")) for page in as_objects(content))
        output = error_code or text_of(content) or as_text(dig(content, "text")) or "\n".join(filter(None, links))
        ran_ms = out.time - call.started_at if call and call.started_at and out.time else None
        out.result(key, output, error=bool(error_code) or block.get("is_error") is True, ran_ms=ran_ms)

    def whole_output(self, shown: str, details: Json) -> str:
        """Return a call's full output.

        The model is shown only the start of a large output. The rest is in a file, and often in the details.
        """
        name = tools.output_file_name(shown, details)
        whole = self.out.side_file(name) if name else None
        if whole:
            text_of_blocks = text_of(parse_or_none(whole)) if name.endswith(".json") else ""
            return text_of_blocks or whole.decode("utf-8", "replace")
        if shown.startswith("<persisted-output>"):
            streams = "\n".join(filter(None, (as_text(details.get("stdout")), as_text(details.get("stderr")))))
            return max(shown, streams, key=len)
        return shown

    def record_approval(self, call: ToolCall, record: Json, started_at: int | None) -> None:
        """Record the approval that a result shows, or correct the call's start time if the user was not asked.

        The user was asked when the earlier calls had ended, and answered when the call started or was refused.
        """
        out = self.out
        decision = as_object(record.get("permissionDecision"))
        user_decided = record.get("toolDenialByPerson") or as_text(decision.get("source")).startswith("user")
        if not user_decided:
            out.set_call_start(call, started_at or call.started_at)
            return
        allowed = decision.get("decision") == "accept"
        decided_at = started_at if allowed else out.time
        if decided_at and call.started_at and call.started_at < self.last_result_at <= decided_at:
            out.set_call_start(call, self.last_result_at)
        timed = bool(decided_at and call.started_at)
        with out.at_time(call.started_at if timed else out.time):
            out.ask(call.key, call.key, timed=timed)
        with out.at_time(decided_at or out.time):
            out.decide(call.key, Outcome.ALLOWED if allowed else Outcome.DENIED)


def _shown_text(blocks: list[Json]) -> str:
    """Return the text of a result as the model saw it, without the error tag."""
    text = "\n".join(filter(None, (as_text(block.get("text") or block.get("tool_name")) for block in blocks)))
    if text.startswith("<tool_use_error>"):
        return text.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    return text


def save_images(out: Recorder, blocks: list[Json]) -> list[str]:
    """Store the pictures among these blocks, and return their names."""
    pictures = (dig(block, "source", "data") for block in blocks if block.get("type") == "image")
    return [out.inline_image(data) for data in pictures if data]

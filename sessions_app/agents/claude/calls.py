"""Tool calls, and what only their results reveal: approvals, run times and subagents."""

from sessions_app.agents.claude import tools
from sessions_app.agents.claude.background import Background, task_started
from sessions_app.agents.claude.records import blocks_of
from sessions_app.agents.claude.todos import Todos
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, dig, parse_or_none, text_of
from sessions_app.recorder import Recorder, hold, preview
from sessions_app.transcript import Json, Outcome, ToolCall, ToolKind


class Calls:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.background = Background(out)
        self.todos = Todos(out)
        self.began: dict[str, int | None] = {}  # often written before the call itself
        self.running_since: dict[str, int] = {}  # by the first progress record of a command
        self.last_result_at = 0
        self.delegations: dict[str, str] = {}  # by a call's key, the task that no subagent has taken up yet

    def call(self, block: Json, parent: str = "") -> None:
        key, name, given = as_text(block.get("id")), as_text(block.get("name")), as_object(block.get("input"))
        call = self.out.call(key, name, block.get("input"), tools.describe(name, given), parent=parent)
        if call.kind == ToolKind.TODO and not parent:
            self.todos.called(key, given)
        elif call.kind == ToolKind.DELEGATE:
            hold(self.delegations, key, preview(as_text(given.get("prompt"))))

    def delegation_for(self, task: str) -> str:
        """The key of the call that gave a subagent this task, or else of the oldest one that waits for a subagent."""
        task = preview(task)
        matching = [key for key, given in self.delegations.items() if given == task]
        key = next(iter(matching or self.delegations), "")
        self.delegations.pop(key, None)
        return key

    def started(self, record: Json) -> None:
        hold(self.began, as_text(record.get("toolUseId")), self.out.time)

    def progress(self, key: str, data: Json) -> None:
        elapsed = as_int(data.get("elapsedTimeSeconds"))
        if elapsed is not None and self.out.time and key not in self.running_since:
            hold(self.running_since, key, self.out.time - elapsed * 1000)
        call = self.out.held_call(key)
        if call and call.kind == ToolKind.DELEGATE:
            call.child_key = as_text(data.get("agentId")) or call.child_key

    def result(self, block: Json, record: Json) -> None:
        out, key, error = self.out, as_text(block.get("tool_use_id")), block.get("is_error") is True
        details, blocks = as_object(record.get("toolUseResult")), blocks_of(block.get("content"))
        shown = _shown_text(blocks)
        output, pictures = self.whole_output(shown, details), images(out, blocks)
        call = out.held_call(key)
        if not call or call.result_id is not None:
            out.result(key, output, images=pictures)
            return

        began = self.began.pop(key, None)
        self.approval(call, record, began)
        since = self.running_since.pop(key, None) or began
        is_shell = call.kind == ToolKind.SHELL
        task_id = task_started(shown, details) if is_shell and not error else ""
        if call.kind == ToolKind.DELEGATE:
            self.delegations.pop(key, None)
            call.child_key = as_text(details.get("agentId") or details.get("name")) or call.child_key
        out.result(
            key,
            output,
            error=error,
            rejected=error and tools.was_refused(record, shown),
            exit_code=tools.exit_code(shown, error, details) if is_shell and not task_id else None,
            changes=tools.changes_made(details),
            images=pictures,
            running=bool(task_id),
            ran_ms=max(out.time - since, 0) if since and out.time else tools.run_time_ms(details),
        )
        self.last_result_at = out.time or 0
        self.background.follow(call, output, error=error)
        if task_id:
            self.background.start(task_id, call)
        self.todos.answered(call, details, error=error)

    def server_result(self, block: Json) -> None:
        """Of a tool that ran at the model's provider, such as the advisor. It comes inside the reply."""
        out, key, content = self.out, block.get("tool_use_id"), block.get("content")
        call, error_code = out.held_call(key), as_text(dig(content, "error_code"))
        links = (as_text(page.get("url")) for page in as_objects(content))
        output = error_code or text_of(content) or as_text(dig(content, "text")) or "\n".join(filter(None, links))
        ran_ms = out.time - call.started_at if call and call.started_at and out.time else None
        out.result(key, output, error=bool(error_code) or block.get("is_error") is True, ran_ms=ran_ms)

    def whole_output(self, shown: str, details: Json) -> str:
        """The model is shown only the start of a large output. The rest is in a file, and often in the details."""
        name = tools.spilled_to(shown, details)
        whole = self.out.side_file(name) if name else None
        if whole:
            return (name.endswith(".json") and text_of(parse_or_none(whole))) or whole.decode("utf-8", "replace")
        if shown.startswith("<persisted-output>"):
            streams = "\n".join(filter(None, (as_text(details.get("stdout")), as_text(details.get("stderr")))))
            return max(shown, streams, key=len)
        return shown

    def approval(self, call: ToolCall, record: Json, began: int | None) -> None:
        """A question to the person lasts from when the call's turn came until it began or was refused."""
        out, now, decision = self.out, self.out.time, as_object(record.get("permissionDecision"))
        if not (record.get("toolDenialByPerson") or as_text(decision.get("source")).startswith("user")):
            call.started_at = began or call.started_at
            return
        allowed = decision.get("decision") == "accept"
        decided = began if allowed else now
        if decided and call.started_at:
            if call.started_at < self.last_result_at <= decided:
                call.started_at = self.last_result_at
            out.time = call.started_at
        out.ask(call.key, call.key, timed=bool(decided and call.started_at))
        out.time = decided or now
        out.decide(call.key, Outcome.ALLOWED if allowed else Outcome.DENIED)
        out.time = now


def _shown_text(blocks: list[Json]) -> str:
    text = "\n".join(filter(None, (as_text(block.get("text") or block.get("tool_name")) for block in blocks)))
    if text.startswith("<tool_use_error>"):
        return text.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    return text


def images(out: Recorder, blocks: list[Json]) -> list[str]:
    pictures = (dig(block, "source", "data") for block in blocks if block.get("type") == "image")
    return [out.inline_image(data) for data in pictures if data]

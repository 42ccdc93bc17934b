"""Record tool calls with their results and approvals, and the commands that go on in the background."""

import re
from typing import Any

from sessions_app.agents.parts import images_in, response_texts
from sessions_app.agents.processes import Processes, ProcessUpdate
from sessions_app.agents.qwen import tools
from sessions_app.agents.qwen.outputs import load_full_output
from sessions_app.agents.qwen.subagents import subagent_key
from sessions_app.lib.json_values import as_object, as_text, dig
from sessions_app.recorder import Recorder, put_bounded
from sessions_app.transcript import FILE_TOOL_KINDS, CallStatus, Json, Outcome, ToolCall, ToolKind

# "auto_accept" is absent: it stands for a rule as well as for the answer "Always allow".
OUTCOMES = {"accept": Outcome.ALLOWED, "modify": Outcome.ALLOWED, "reject": Outcome.DENIED}
CANCELLED = "[Operation Cancelled]"
REFUSED = f"{CANCELLED} Reason: User did not allow tool call"
STARTED_IN_BACKGROUND = re.compile(r"Background shell started\.\nid: (\S+)")
BACKGROUND_OUTPUT_FILE = re.compile(r"[/\\]shell-(\w+)\.output\Z")


class Calls:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.processes = Processes(out)
        # Both are by the key of a call that has no result yet.
        self.outcomes: dict[str, Outcome] = {}
        self.todo_lists: dict[str, Any] = {}

    def record_call(self, call: Json) -> None:
        name, arguments = tools.unwrap(call)
        recorded = self.out.call(call.get("id"), name, arguments, tools.describe(name, as_object(arguments)))
        if recorded.kind == ToolKind.TODO:
            put_bounded(self.todo_lists, recorded.key, dig(arguments, "todos"))

    def read_telemetry(self, event: Json) -> None:
        """Note the user's answer for the result that follows. Older releases name only the tool, and not the call."""
        name = as_text(event.get("function_name"))
        outcome = OUTCOMES.get(as_text(event.get("decision")))
        if outcome and name != tools.QUESTION_TOOL:
            put_bounded(self.outcomes, as_text(event.get("call_id")) or name, outcome)

    def record_result(self, parts: list[Json], details: Json, session_id: str) -> bool:
        """Record the result of one call, and return whether the user refused or stopped it."""
        out = self.out
        response = as_object(parts[0].get("functionResponse"))
        key = as_text(response.get("id")) or as_text(details.get("callId"))
        display = as_object(details.get("resultDisplay"))
        text = "\n".join(response_texts(parts)) or as_text(details.get("resultDisplay"))
        if full_text := load_full_output(out, text):
            text, display = full_text, {}  # what the screen showed is truncated too
        error = as_text(dig(response, "response", "error"))
        is_cancelled = details.get("status") == "cancelled" or error.startswith(CANCELLED)
        call = out.find_call(key)
        self.record_approval(key, call.name if call else "", is_refused=error.startswith(REFUSED))
        is_shell = call is not None and call.kind == ToolKind.SHELL
        process = STARTED_IN_BACKGROUND.match(text) if is_shell else None
        output, exit_code = tools.parse_shell_output(text, display) if is_shell and not is_cancelled else (text, None)
        call = out.result(
            key,
            output,
            error=is_cancelled or _has_failed(response, details),
            rejected=details.get("errorType") == "execution_denied",
            exit_code=exit_code,
            changes=tools.changes_made(display, call.subject if call and call.kind in FILE_TOOL_KINDS else ""),
            images=[out.inline_image(image) for image in images_in(parts)],
            running=bool(process),
        )
        if process:
            self.processes.start(process[1], key)
        elif call and call.kind == ToolKind.READ and (output_file := BACKGROUND_OUTPUT_FILE.search(call.subject)):
            self.processes.report([ProcessUpdate(output_file[1], output, running=True)])
        if call:
            self.record_effects(call, display, session_id)
        return is_cancelled

    def record_approval(self, key: str, name: str, *, is_refused: bool) -> None:
        """Record the user's answer, if there was one. A subagent's log shows only a refusal."""
        outcome = self.outcomes.pop(key, None) or self.outcomes.pop(name, None)
        if outcome or is_refused:
            self.out.ask(key, key, timed=False)
            self.out.decide(key, outcome or Outcome.DENIED)

    def record_effects(self, call: ToolCall, display: Json, session_id: str) -> None:
        """Record the todo list that a call wrote, or the subagent that it started."""
        requested_todos = self.todo_lists.pop(call.key, None)
        if call.kind == ToolKind.TODO and call.status == CallStatus.OK:
            self.out.todos(display.get("todos", requested_todos))
        elif call.kind == ToolKind.DELEGATE and (role := as_text(display.get("subagentName"))):
            self.out.set_call_child(call, subagent_key(session_id, f"{role}-{call.key}"))


def split_results(parts: list[Json]) -> list[list[Json]]:
    """Return the parts of each result in a line. A result's response can be followed by its text and pictures."""
    results: list[list[Json]] = []
    for part in parts:
        if "functionResponse" in part or not results:
            results.append([])
        results[-1].append(part)
    return results


def _has_failed(response: Json, details: Json) -> bool:
    """Return whether a call failed. A subagent's results have no status, and a failed subagent's says "success"."""
    statuses = (details.get("status"), dig(details, "resultDisplay", "status"))
    return "error" in statuses or "failed" in statuses or bool(dig(response, "response", "error"))

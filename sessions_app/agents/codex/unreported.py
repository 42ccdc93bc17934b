"""Infer the calls of a script that Codex did not report, from its code and from what it printed.

Logs without pagination report a script's applied patches, but none of its commands.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sessions_app.agents.codex.outline import Outline
from sessions_app.agents.codex.outputs import CallResult, parse_failure
from sessions_app.agents.codex.printed import printed_text, split_results
from sessions_app.agents.codex.tools import describe, needs_approval
from sessions_app.lib.json_values import as_int, as_object, as_text
from sessions_app.recorder.actions import Action
from sessions_app.transcript import ToolKind

SHELL_TOOLS = ("exec_command", "shell_command")
UNKNOWN_ID = "?"  # for a process that keeps running, if the script did not print its id
DEFAULT_YIELD_MS = 10_000
MIN_POLL_MS = 5000  # a poll that sends nothing waits this long, whatever it asks for
ROUNDING_MS = 100  # a script's logged run time may be this much too short


class ExpectedCall(NamedTuple):
    """A call that a script's code makes."""

    name: str
    arguments: Any
    action: Action

    @property
    def is_patch(self) -> bool:
        return self.action.kind in (ToolKind.EDIT, ToolKind.WRITE)

    @property
    def polled_id(self) -> str:
        """The id of the process that this call polls, if it is a poll."""
        return str(self.arguments["session_id"]) if self.name == "write_stdin" else ""


CallWithResult = tuple[ExpectedCall, CallResult | None]  # None where nothing shows how the call ended


def expected_calls(outline: Outline, folder: str) -> list[ExpectedCall]:
    """Return a script's commands, patches and polls.

    A poll with a computed id is left out, because it belongs to a command of the same script.
    """
    return [
        ExpectedCall(name, arguments, describe(name, arguments, folder))
        for name, arguments in outline.calls
        if name in (*SHELL_TOOLS, "apply_patch")
        or (name == "write_stdin" and as_int(as_object(arguments).get("session_id")) is not None)
    ]


def match_results(
    calls: list[ExpectedCall], outline: Outline, printed: Sequence[str], end: CallResult, *, may_print_labels: bool
) -> list[CallWithResult]:
    """Pair each call with its result. `end` is the script's own result."""
    if end.thrown.startswith("SyntaxError") and not printed:
        return []
    failed_index = _find_failed_call(calls, end.thrown)
    if failed_index is not None:
        earlier = match_results(calls[:failed_index], outline, printed, CallResult(), may_print_labels=may_print_labels)
        return [*earlier, (calls[failed_index], parse_failure(end.thrown))]

    completed = not (end.error or end.aborted or end.running)
    # A patch that fails throws, so a script that completes has applied it.
    applied = completed and not outline.has_branches
    pairs: list[CallWithResult] = [
        (call, CallResult() if applied and call.name == "apply_patch" else None) for call in calls if call.is_patch
    ]
    commands = [call for call in calls if not call.is_patch]
    if commands and (printed or (completed and not outline.has_branches)):
        pairs += _match_command_results(commands, outline, printed, end, may_print_labels)
    else:
        pairs += [(call, None) for call in commands]
    positions = {id(call): position for position, call in enumerate(calls)}
    return sorted(pairs, key=lambda pair: positions.get(id(pair[0]), len(calls)))


def _match_command_results(
    calls: list[ExpectedCall], outline: Outline, printed: Sequence[str], end: CallResult, may_print_labels: bool
) -> list[CallWithResult]:
    """Pair commands with their parts of the printed output, and mark those that must still be running."""
    in_order = outline.prints_in_order or len(calls) == 1
    results = split_results(printed, len(calls), may_print_labels) if in_order else None
    if results is None:
        return _merge_commands(calls, printed)
    for call, result in zip(calls, results, strict=True):
        has_no_status = result.exit_code is None and not result.running
        is_only_call = len(outline.calls) == 1
        timed_out = (is_only_call or call.polled_id) and _reached_time_limit(call, end.took_ms)
        if has_no_status and (end.running or timed_out):
            result.running = UNKNOWN_ID
    return list(zip(calls, results, strict=True))


def _merge_commands(calls: list[ExpectedCall], printed: Sequence[str]) -> list[CallWithResult]:
    """Join the commands into one call that has all the output, for when the output cannot be split among them."""
    commands = [call for call in calls if not call.polled_id]
    pairs: list[CallWithResult] = [(call, None) for call in calls if call.polled_id]
    if commands:
        lines = "\n".join(call.action.subject for call in commands)
        together = ExpectedCall(commands[0].name, {"cmd": lines}, Action(ToolKind.SHELL, lines))
        pairs.append((together, CallResult(printed_text(printed))))
    return pairs


def _reached_time_limit(call: ExpectedCall, took_ms: int | None) -> bool:
    """Return whether a call took as long as it may wait, which means that its command is still running.

    It is false for a call that needs approval, because waiting for the user also takes time.
    """
    given = as_object(call.arguments)
    if took_ms is None or call.name == "shell_command" or needs_approval(given):
        return False
    limit = as_int(given.get("yield_time_ms")) or (0 if call.polled_id else DEFAULT_YIELD_MS)
    if call.polled_id and not as_text(given.get("chars")):
        limit = max(limit, MIN_POLL_MS)
    return took_ms >= limit - ROUNDING_MS


def _find_failed_call(calls: list[ExpectedCall], thrown: str) -> int | None:
    """Return the index of the call whose failure ended the script, or None if that is not clear."""
    if not thrown:
        return None
    if thrown.startswith(("apply_patch", "patch rejected")) or "*** Begin Patch" in thrown:
        suspects = [index for index, call in enumerate(calls) if call.is_patch]
    elif thrown.startswith(("write_stdin", *SHELL_TOOLS)):
        suspects = [index for index, call in enumerate(calls) if thrown.startswith(call.name)]
    else:
        suspects = list(range(len(calls))) if parse_failure(thrown).rejected else []
    named = [index for index in suspects if calls[index].action.subject and calls[index].action.subject in thrown]
    asking = [index for index in suspects if needs_approval(as_object(calls[index].arguments))]
    return next((found[0] for found in (suspects, named, asking) if len(found) == 1), None)

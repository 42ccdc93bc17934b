"""The calls of a script that Codex did not report, told from its code and from what it printed.

Logs without pagination report a script's applied patches, but none of its commands.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sessions_app.agents.codex.outline import Outline
from sessions_app.agents.codex.outputs import Ending, read_failure
from sessions_app.agents.codex.printed import readable, results_of_each
from sessions_app.agents.codex.tools import describe, escalates
from sessions_app.lib.json_values import as_int, as_object, as_text
from sessions_app.recorder.actions import Action
from sessions_app.transcript import ToolKind

SHELL_TOOLS = ("exec_command", "shell_command")
UNKNOWN_ID = "?"  # of a process that goes on, where the script did not print it
DEFAULT_YIELD_MS = 10_000
MIN_POLL_MS = 5000  # a poll that sends nothing waits this long, whatever it asks for
ROUNDING_MS = 100  # of a script's wall time


class Expected(NamedTuple):
    name: str
    arguments: Any
    action: Action

    @property
    def is_patch(self) -> bool:
        return self.action.kind in (ToolKind.EDIT, ToolKind.WRITE)

    @property
    def polls(self) -> str:
        return str(self.arguments["session_id"]) if self.name == "write_stdin" else ""


Told = tuple[Expected, Ending | None]  # None where nothing shows how the call ended


def expected_calls(outline: Outline, folder: str) -> list[Expected]:
    """A poll whose id is computed belongs to a command of the same script, so it is no call of its own here."""
    return [
        Expected(name, arguments, describe(name, arguments, folder))
        for name, arguments in outline.calls
        if name in (*SHELL_TOOLS, "apply_patch")
        or (name == "write_stdin" and as_int(as_object(arguments).get("session_id")) is not None)
    ]


def tell(calls: list[Expected], outline: Outline, printed: Sequence[str], end: Ending, *, labels: bool) -> list[Told]:
    """Each call with its result. `end` is the script's own, and `labels` is as for `results_of_each`."""
    if end.thrown.startswith("SyntaxError") and not printed:
        return []
    thrower = _thrower(calls, end.thrown)
    if thrower is not None:
        earlier = tell(calls[:thrower], outline, printed, Ending(), labels=labels)
        return [*earlier, (calls[thrower], read_failure(end.thrown))]

    completed = not (end.error or end.aborted or end.running)
    # A patch that fails throws, so a script that completes has applied it.
    applied = completed and not outline.branches
    told: list[Told] = [
        (call, Ending() if applied and call.name == "apply_patch" else None) for call in calls if call.is_patch
    ]
    commands = [call for call in calls if not call.is_patch]
    if commands and (printed or (completed and not outline.branches)):
        told += _commands(commands, outline, printed, end, labels)
    else:
        told += [(call, None) for call in commands]
    places = {id(call): place for place, call in enumerate(calls)}
    return sorted(told, key=lambda one: places.get(id(one[0]), len(calls)))


def _commands(calls: list[Expected], outline: Outline, printed: Sequence[str], end: Ending, labels: bool) -> list[Told]:
    in_order = outline.prints_in_order or len(calls) == 1
    results = results_of_each(printed, len(calls), labels) if in_order else None
    if results is None:
        return _as_one_command(calls, printed)
    for call, result in zip(calls, results, strict=True):
        untold = result.exit_code is None and not result.running
        alone = len(outline.calls) == 1
        if untold and (end.running or ((alone or call.polls) and _used_up_its_time(call, end.took_ms))):
            result.running = UNKNOWN_ID
    return list(zip(calls, results, strict=True))


def _as_one_command(calls: list[Expected], printed: Sequence[str]) -> list[Told]:
    """Output that cannot be shared out belongs to all the commands together, as in a shell script of several lines."""
    commands = [call for call in calls if not call.polls]
    told: list[Told] = [(call, None) for call in calls if call.polls]
    if commands:
        lines = "\n".join(call.action.subject for call in commands)
        together = Expected(commands[0].name, {"cmd": lines}, Action(ToolKind.SHELL, lines))
        told.append((together, Ending(readable(printed))))
    return told


def _used_up_its_time(call: Expected, took_ms: int | None) -> bool:
    """These tools answer early only when the command ends. A wait for approval would hide that."""
    given = as_object(call.arguments)
    if took_ms is None or call.name == "shell_command" or escalates(given):
        return False
    limit = as_int(given.get("yield_time_ms")) or (0 if call.polls else DEFAULT_YIELD_MS)
    if call.polls and not as_text(given.get("chars")):
        limit = max(limit, MIN_POLL_MS)
    return took_ms >= limit - ROUNDING_MS


def _thrower(calls: list[Expected], thrown: str) -> int | None:
    """The position of the call whose failure ended the script."""
    if not thrown:
        return None
    if thrown.startswith(("apply_patch", "patch rejected")) or "*** Begin Patch" in thrown:
        suspects = [at for at, call in enumerate(calls) if call.is_patch]
    elif thrown.startswith(("write_stdin", *SHELL_TOOLS)):
        suspects = [at for at, call in enumerate(calls) if thrown.startswith(call.name)]
    else:
        suspects = list(range(len(calls))) if read_failure(thrown).rejected else []
    named = [at for at in suspects if calls[at].action.subject and calls[at].action.subject in thrown]
    asking = [at for at in suspects if escalates(as_object(calls[at].arguments))]
    return next((found[0] for found in (suspects, named, asking) if len(found) == 1), None)

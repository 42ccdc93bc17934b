"""Find what made a failed call work: the later call that did the same job, and what was different about it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from sessions_app.analysis.audit.matching import main_commands
from sessions_app.analysis.audit.signs import has_complaint
from sessions_app.analysis.failures.causes import Cause
from sessions_app.analysis.failures.error_lines import IS_PROBE
from sessions_app.analysis.failures.grouping import Failure
from sessions_app.analysis.failures.reruns import Rerun, failed_command, find_rerun
from sessions_app.lib.json_values import dump
from sessions_app.lib.paths import base_name
from sessions_app.transcript import FILE_TOOL_KINDS, CallStatus, Json, ToolKind

MAX_LATER_CALLS = 20
MAX_STEPS_OF_A_FIX = 2  # with more commands between the attempts, the log does not show which one helped
MAX_FIX_LENGTH = 300
MAX_MASKED_LENGTH = 4000
# These arguments only describe a call or say how its output is returned.
_COMMENT = re.compile(r"descri|justif|reason|explan|title|prefix_rule|yield|max_output|background")
_ONE_WORD = re.compile(r"[a-z_-]{1,30}")
_INSTALLS = re.compile(r"\b(?:install|add|i|enable|use)\b", re.I)
_READ_FIRST_CAUSES = (Cause.NOT_READ, Cause.CHANGED_SINCE_READ, Cause.TEXT_NOT_FOUND, Cause.TEXT_NOT_UNIQUE)
_EDITING_KINDS = (ToolKind.EDIT, ToolKind.WRITE)
_STOPS_PROCESS = re.compile(r"p?kill|taskkill|Stop-Process")


class FixKind(StrEnum):
    """What was different when the call worked. The comments say what the fix's text holds."""

    RAN_FIRST = "ran_first"  # the commands that ran before it
    EDITED_FIRST = "edited_first"  # the files that were changed before it
    READ_FIRST = "read_first"
    OTHER_COMMAND = "other_command"  # the command that worked
    OTHER_PATH = "other_path"  # the path that worked
    OTHER_ARGUMENTS = "other_arguments"  # the arguments that differ
    RETRIED = "retried"


class Fix(NamedTuple):
    kind: FixKind
    text: str
    call_id: int  # the call that worked


@dataclass(slots=True)
class Attempt:
    """A tool call, with what is needed to compare it with a failed one."""

    id: int
    turn_id: int | None
    kind: str
    name: str
    subject: str
    status: str
    preview: str
    has_failure: bool
    ran_check: bool  # it ran a check to its end, whether that passed or not

    @property
    def worked(self) -> bool:
        return not self.has_failure and (self.status == CallStatus.OK or self.ran_check)


LoadArguments = Callable[[int], Json]
Difference = tuple[FixKind, str] | None


def find_fix(failure: Failure, failed: Attempt, later: Sequence[Attempt], arguments_of: LoadArguments) -> Fix | None:
    """Return the fix, or None if the log shows none. `later` are the calls that the agent made after the result."""
    if failure.cause == Cause.BLOCKED:
        return None  # a way around a guard is no fix
    culprit = failed_command(failure, failed.subject) if failed.kind == ToolKind.SHELL else None
    between: list[Attempt] = []
    for call in later:
        if not call.worked:
            continue
        if failed.kind == call.kind == ToolKind.SHELL and not _may_have_failed(call):
            rerun = find_rerun(failure, culprit, failed.subject, call.subject)
            if rerun:
                difference = _command_difference(failure, failed, between, call, rerun, arguments_of)
                return _as_fix(difference, failed, call)
        elif failed.kind != ToolKind.SHELL and _has_same_target(failure, failed, call):
            return _as_fix(_tool_difference(failure, failed, between, call, arguments_of), failed, call)
        between.append(call)
    return None


def _as_fix(difference: Difference, failed: Attempt, worked: Attempt) -> Fix | None:
    if not difference:
        return None
    kind, text = difference
    return Fix(kind, _masked(text, failed, worked), worked.id)


def _may_have_failed(call: Attempt) -> bool:
    """Return whether the output complains while the exit code is hidden, as in `make | tail`."""
    if call.ran_check or not has_complaint(call.preview):
        return False
    return not all(command.decisive for command in main_commands(call.subject))


def _command_difference(
    failure: Failure,
    failed: Attempt,
    between: list[Attempt],
    worked: Attempt,
    rerun: Rerun,
    arguments_of: LoadArguments,
) -> Difference:
    """Return what was different when the command worked."""
    steps = [call for call in between if _changes_something(call)]
    installs = [call for call in steps if failure.name and _installs(call, failure.name)]
    if installs and not rerun.changed:
        return _steps_as_fix(installs[-1:])
    if switches := _changed_switches(arguments_of(failed.id), arguments_of(worked.id)):
        return FixKind.OTHER_ARGUMENTS, switches
    if rerun.changed:
        return FixKind.OTHER_COMMAND, rerun.text
    # In a later turn, the user may have put it right outside the log.
    if worked.turn_id != failed.turn_id or len(steps) > MAX_STEPS_OF_A_FIX:
        return None
    if steps:
        return _steps_as_fix(steps)
    if worked.subject != failed.subject:
        return None
    return _argument_difference(arguments_of(failed.id), arguments_of(worked.id))


def _installs(call: Attempt, name: str) -> bool:
    return call.kind == ToolKind.SHELL and name in call.subject.lower() and bool(_INSTALLS.search(call.subject))


def _has_same_target(failure: Failure, failed: Attempt, call: Attempt) -> bool:
    """Return whether a call uses the same kind of tool on the same thing."""
    if failed.kind in _EDITING_KINDS:
        return call.kind in _EDITING_KINDS and not _file_names(failed).isdisjoint(_file_names(call))
    if call.name != failed.name:
        return False
    if failed.kind == ToolKind.READ and failure.cause == Cause.MISSING_FILE:
        return _file_names(call) == _file_names(failed)
    return call.subject == failed.subject or not failed.subject


def _file_names(call: Attempt) -> set[str]:
    return {base_name(path) for path in call.subject.split("\n")}


def _tool_difference(
    failure: Failure, failed: Attempt, between: list[Attempt], worked: Attempt, arguments_of: LoadArguments
) -> Difference:
    """Return what was different when a tool other than the shell worked."""
    if failure.cause == Cause.MISSING_FILE and failed.kind in FILE_TOOL_KINDS and worked.subject != failed.subject:
        return FixKind.OTHER_PATH, worked.subject
    if failure.cause in _READ_FIRST_CAUSES and any(_reads_file_of(call, failed) for call in between):
        return FixKind.READ_FIRST, ""
    before, after = arguments_of(failed.id), arguments_of(worked.id)
    if failed.kind in _EDITING_KINDS and before != after:
        # Another text may be another edit, so only a switch counts.
        switches = _changed_switches(before, after)
        return (FixKind.OTHER_ARGUMENTS, switches) if switches else None
    return _argument_difference(before, after) if before != after or worked.turn_id == failed.turn_id else None


def _reads_file_of(call: Attempt, failed: Attempt) -> bool:
    is_reading = call.kind == ToolKind.READ or (call.kind == ToolKind.SHELL and not _changes_something(call))
    return is_reading and any(name in call.subject for name in _file_names(failed))


def _changes_something(call: Attempt) -> bool:
    if call.kind != ToolKind.SHELL:
        return call.kind in _EDITING_KINDS
    lines = (command.line for command in main_commands(call.subject))
    return not call.ran_check and any(_STOPS_PROCESS.match(line) or not IS_PROBE.search(line) for line in lines)


def _steps_as_fix(steps: list[Attempt]) -> Difference:
    if all(step.kind == ToolKind.SHELL for step in steps):
        return FixKind.RAN_FIRST, "\n".join(step.subject for step in steps)
    if all(step.kind in _EDITING_KINDS for step in steps):
        return FixKind.EDITED_FIRST, ", ".join(sorted({name for step in steps for name in _file_names(step)}))
    return None


def _argument_difference(before: Json, after: Json) -> Difference:
    """Name the arguments that were added, changed or left out. If there are none, the call was only tried again."""
    changed = [name for name in after | before if before.get(name) != after.get(name) and not _COMMENT.search(name)]
    if not changed:
        return FixKind.RETRIED, ""
    return FixKind.OTHER_ARGUMENTS, _changed_switches(before, after) or ", ".join(sorted(changed))


def _changed_switches(before: Json, after: Json) -> str:
    """Return the arguments that were turned on, or were added with one word as their value."""
    switches = []
    for name, value in after.items():
        is_turned_on = value is True and not before.get(name)
        is_new_word = name not in before and isinstance(value, str) and _ONE_WORD.fullmatch(value)
        if (is_turned_on or is_new_word) and not _COMMENT.search(name):
            switches.append(f"{name}={dump(value)}")
    return ", ".join(switches)


def _masked(text: str, *calls: Attempt) -> str:
    """Return the text, cut and without the secrets that it or the calls' scripts show."""
    if not text:
        return text
    from sessions_app.analysis.masking.masker import Masker  # its patterns are slow to compile

    masker = Masker()
    for call in calls:
        masker.text(call.subject[:MAX_MASKED_LENGTH])
    text = masker.text(text[:MAX_MASKED_LENGTH]).strip()
    return text if len(text) <= MAX_FIX_LENGTH else text[:MAX_FIX_LENGTH] + "…"

"""Describe Claude Code's tools in the terms that all agents share."""

import re

from sessions_app.lib.json_values import as_int, as_list, as_objects, as_text, dig, parse_or_none
from sessions_app.recorder.actions import Action, action_of, questions_in
from sessions_app.recorder.diffs import Change, change_from_texts
from sessions_app.transcript import Json, ToolKind

# The kind of each tool, and the argument that says what it works on.
TOOLS = {
    "Bash": (ToolKind.SHELL, "command"),
    "PowerShell": (ToolKind.SHELL, "command"),
    "Monitor": (ToolKind.SHELL, "command"),
    "NotebookRead": (ToolKind.READ, "notebook_path"),
    "Read": (ToolKind.READ, "file_path"),
    "Edit": (ToolKind.EDIT, "file_path"),
    "MultiEdit": (ToolKind.EDIT, "file_path"),
    "NotebookEdit": (ToolKind.EDIT, "notebook_path"),
    "Write": (ToolKind.WRITE, "file_path"),
    "Grep": (ToolKind.SEARCH, "pattern"),
    "Glob": (ToolKind.SEARCH, "pattern"),
    "LS": (ToolKind.SEARCH, "path"),
    "web_search": (ToolKind.WEB, "query"),
    "web_fetch": (ToolKind.WEB, "url"),
    "WebSearch": (ToolKind.WEB, "query"),
    "WebFetch": (ToolKind.WEB, "url"),
    "Agent": (ToolKind.DELEGATE, "description"),
    "Task": (ToolKind.DELEGATE, "description"),
    "TodoWrite": (ToolKind.TODO, ""),
    "TaskCreate": (ToolKind.TODO, "subject"),
    "TaskUpdate": (ToolKind.TODO, "subject"),
    "ToolSearch": (ToolKind.OTHER, "query"),
    "Skill": (ToolKind.OTHER, "skill"),
    "SlashCommand": (ToolKind.OTHER, "command"),
    "SendMessage": (ToolKind.OTHER, "summary"),
    "TaskOutput": (ToolKind.OTHER, "task_id"),
    "TaskStop": (ToolKind.OTHER, "task_id"),
    "BashOutput": (ToolKind.OTHER, "bash_id"),
    "KillBash": (ToolKind.OTHER, "shell_id"),
    "KillShell": (ToolKind.OTHER, "shell_id"),
}
QUESTION_TOOLS = ("AskUserQuestion", "ExitPlanMode", "exit_plan_mode")
POLLING_TOOLS = ("TaskOutput", "BashOutput")
DEFAULT_TIMEOUT_MS = {"Bash": 120_000, "PowerShell": 120_000, "TaskOutput": 30_000}
EXIT = re.compile(r"Exit code (-?\d{1,10})\b")
REFUSED_BY_PERSON = r"The user doesn't want to (?:proceed|take this action)"
REFUSED_BY_RULE = r"Claude requested permissions|Permission (?:to use|for this) |Blocked: "
NEEDS_APPROVAL = r"This (?:Bash )?command [^\n]*requires? approval"
BLOCKED_BY_HOOK = re.compile(r"(?:Hook )?PreToolUse:|\S{1,100} operation blocked by hook|Blocked by hook")
REFUSAL = re.compile("|".join((REFUSED_BY_PERSON, REFUSED_BY_RULE, NEEDS_APPROVAL, BLOCKED_BY_HOOK.pattern)))
SAVED_TO = re.compile(r"<persisted-output>\s*[^\n]*saved to: ([^\n]+)")


def describe(name: str, arguments: Json) -> Action:
    """Return what a call asks to do."""
    kind, field = TOOLS.get(name, (ToolKind.OTHER, "description"))
    action = action_of(kind, as_text(arguments.get(field)), arguments, _parse_edits)
    action = action._replace(is_poll=name in POLLING_TOOLS)
    if name in QUESTION_TOOLS:
        plan_heading = as_text(arguments.get("plan")).strip().partition("\n")[0].lstrip("# ")
        return action._replace(subject=questions_in(arguments) or plan_heading, asks_user=True)
    if name in DEFAULT_TIMEOUT_MS:
        return action._replace(timeout_ms=_timeout_ms(arguments) or DEFAULT_TIMEOUT_MS[name])
    return action


def _timeout_ms(arguments: Json) -> int:
    """Return the timeout in a call's arguments, or 0. Claude Code also accepts the number as a string."""
    timeout = arguments.get("timeout")
    return max(as_int(parse_or_none(timeout) if isinstance(timeout, str) else timeout) or 0, 0)


def run_time_ms(details: Json) -> int | None:
    """Return the run time that a result gives. Only a few tools give one."""
    seconds = details.get("durationSeconds")
    if isinstance(seconds, int | float):
        return as_int(seconds * 1000)
    return as_int(details.get("durationMs", details.get("totalDurationMs")))


def _parse_edits(path: str, arguments: Json) -> list[Change]:
    """Return the changes that the arguments of Edit, MultiEdit or NotebookEdit ask for."""
    return [
        change_from_texts(
            path, as_text(edit.get("old_string")), as_text(edit.get("new_string") or edit.get("new_source"))
        )
        for edit in as_objects(arguments.get("edits")) or [arguments]
    ]


def changes_made(details: Json) -> list[Change]:
    """Return the file change that a result reports, if it reports one."""
    lines = []
    for hunk in as_objects(details.get("structuredPatch")):
        numbers = (hunk.get(name) for name in ("oldStart", "oldLines", "newStart", "newLines"))
        lines += ["@@ -{},{} +{},{} @@".format(*numbers), *map(as_text, as_list(hunk.get("lines")))]
    path = as_text(details.get("filePath"))
    # A new file has no patch either, so only an overwrite without one changed nothing.
    unchanged = details.get("type") == "update" and details.get("structuredPatch") == []
    return [Change(path, "\n".join(lines))] if path and (lines or unchanged) else []


def exit_code(output: str, error: bool, details: Json) -> int | None:
    """Return a shell command's exit code, or None if the result does not show it."""
    if error:
        exited = EXIT.match(output)
        return int(exited[1]) if exited else None
    # An interpretation, such as grep's "no matches", means that the code was not 0 and is not logged.
    return None if details.get("interrupted") or details.get("returnCodeInterpretation") else 0


def was_refused(record: Json, output: str) -> bool:
    """Return whether a failed call was refused by the user, a rule or a hook."""
    if record.get("toolCallEnded") == "stopped_during_run":  # it looks like a refusal, but the call did run
        return False
    marked = record.get("toolDenialKind") or dig(record, "permissionDecision", "decision") == "reject"
    return bool(marked or record.get("toolDenialByPerson") or REFUSAL.match(output))


def output_file_name(output: str, details: Json) -> str:
    """Return `<session>/tool-results/<file>` if a large output was saved in a file, or else "".

    The start of the path is dropped, because it is only valid on the machine that wrote the log.
    """
    saved = SAVED_TO.match(output)
    path = as_text(details.get("persistedOutputPath")) or (saved[1].strip() if saved else "")
    parts = path.replace("\\", "/").split("/")[-3:]
    return "/".join(parts) if parts[1:2] == ["tool-results"] else ""

"""Estimate how long a tool can have run. The rest of a call's time was a wait for the user."""

import re
import shlex

from sessions_app.lib.durations import MINUTE, SECOND
from sessions_app.transcript import CallStatus, ToolCall, ToolKind

# A refusal that comes faster than this was made by a rule, and not by a person.
MIN_ANSWER_MS = SECOND
# Hooks and the start of a process add to any call, so a smaller excess is no wait.
MIN_WAIT_MS = 10 * SECOND
# The longest time that a tool of each kind can need, and its usual time. Commands and subagents have no such limit.
LIMIT_AND_USUAL_MS: dict[str, tuple[int, int]] = {
    ToolKind.READ: (SECOND, SECOND),
    ToolKind.EDIT: (SECOND, SECOND),
    ToolKind.WRITE: (SECOND, SECOND),
    ToolKind.TODO: (SECOND, SECOND),
    ToolKind.SEARCH: (MINUTE, SECOND),
    ToolKind.WEB: (5 * MINUTE, 30 * SECOND),
    ToolKind.OTHER: (60 * MINUTE, 60 * MINUTE),
}
QUICK_PROGRAMS = {
    "awk", "basename", "cat", "cd", "chmod", "cut", "date", "diff", "dir", "dirname", "echo", "file", "findstr",
    "grep", "head", "ls", "mkdir", "nl", "printf", "pwd", "rg", "sed", "sort", "stat", "tail", "test", "touch",
    "tr", "true", "type", "uniq", "wc", "where", "which", "get-childitem", "get-content", "get-item",
    "get-location", "new-item", "select-object", "select-string", "set-location", "test-path",
}  # fmt: skip
# Git commands that run hooks or use the network, such as commit and push, can take any time and are not listed.
QUICK_GIT_COMMANDS = {
    "add", "branch", "checkout", "config", "diff", "log", "ls-files", "mv", "reset", "restore", "rev-parse", "rm",
    "show", "stash", "status", "switch",
}  # fmt: skip
# With one of these options, these programs keep watching a file.
FOLLOWING_PROGRAMS = {"tail", "get-content"}
FOLLOW_OPTION = re.compile(r"-\d*[qv]*f(?:[nc]\+?\d*)?|-wait|--follow(?:=\w+)?")
SEPARATORS = ";&|()\n"
MAX_QUICK_SCRIPT = 4000
STREAM_COPY = re.compile(r"\d?>&\d")  # as in 2>&1, where the & separates nothing


def estimate_run_ms(
    call: ToolCall, took_ms: int, *, asks_user: bool, timeout_ms: int | None, ran_ms: int | None
) -> int:
    """Return how much of `took_ms` the tool was running. `ran_ms` is the run time that the log gives, if any.

    It is all of `took_ms`, unless that is clearly longer than the tool can run. Then it is the tool's usual time.
    """
    if asks_user or call.status == CallStatus.REJECTED:
        return 0 if took_ms >= MIN_ANSWER_MS else took_ms
    if took_ms <= MIN_WAIT_MS:
        return took_ms
    limits = _limits(call, timeout_ms) if ran_ms is None or ran_ms < 0 else [(ran_ms, ran_ms)]
    return min((usual for limit, usual in limits if took_ms > limit + MIN_WAIT_MS), default=took_ms)


def _limits(call: ToolCall, timeout_ms: int | None) -> list[tuple[int, int]]:
    """Return the limits that apply to a call, each as the longest possible time and the time to assume instead."""
    limits = [(timeout_ms, timeout_ms)] if timeout_ms and timeout_ms > 0 else []
    if call.kind == ToolKind.SHELL and is_quick_script(call.subject):
        limits.append(LIMIT_AND_USUAL_MS[ToolKind.SEARCH])
    elif call.kind in LIMIT_AND_USUAL_MS and not limits:
        limits.append(LIMIT_AND_USUAL_MS[call.kind])
    return limits


def is_quick_script(script: str) -> bool:
    """Return whether every command in a script is known to end at once. A script that is hard to parse is not quick."""
    if len(script) > MAX_QUICK_SCRIPT or "$(" in script or "`" in script:
        return False
    words = shlex.shlex(STREAM_COPY.sub("", script.lower()), posix=True, punctuation_chars=SEPARATORS)
    words.whitespace = " \t\r"
    words.whitespace_split = True
    words.commenters = ""
    commands: list[list[str]] = [[]]
    try:
        for word in words:
            if word and not word.strip(SEPARATORS):
                commands.append([])
            else:
                commands[-1].append(word)
    except ValueError:
        return False
    return any(commands) and all(_is_quick_command(*command) for command in commands if command)


def _is_quick_command(program: str, *arguments: str) -> bool:
    """Return whether one command, given in lower case, is known to end at once."""
    if program == "git":
        after_folder = arguments[2:] if arguments[:1] == ("-c",) else arguments  # skip `-C folder`
        verb = next((word for word in after_folder if not word.startswith("-")), "")
        return verb in QUICK_GIT_COMMANDS
    follows_a_file = program in FOLLOWING_PROGRAMS and any(map(FOLLOW_OPTION.fullmatch, arguments))
    return program in QUICK_PROGRAMS and not follows_a_file

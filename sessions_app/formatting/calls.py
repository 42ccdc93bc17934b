"""Describes tool calls, their arguments and their output for people to read."""

import json
from typing import Any, NamedTuple

from django.utils.translation import gettext, ngettext

from sessions_app.analysis import outputs
from sessions_app.analysis.audit.commands import could_run_check
from sessions_app.analysis.audit.matching import describing_rule, fill_in_groups, main_commands
from sessions_app.analysis.audit.rules import Rule, Rulebook, RuleType
from sessions_app.db.rules import BUILT_IN_BY_KEY
from sessions_app.formatting import labels
from sessions_app.formatting.markup import first_line
from sessions_app.formatting.shortening import short_command, short_path, without_folder
from sessions_app.lib.json_values import parse_or_none
from sessions_app.lib.paths import base_name, relative_to
from sessions_app.models import Session, ToolCall
from sessions_app.queries.sessions import call_status
from sessions_app.queries.story import Fold
from sessions_app.transcript import FILE_TOOL_KINDS, CallStatus, Status, ToolKind

SEARCH_PROGRAMS = {"rg", "grep", "egrep", "ag", "findstr", "Select-String"}
TYPING_TOOL = "write_stdin"  # types into a command that is still running
# A terminal shows Ctrl+C as ^C. Such keys would be invisible otherwise.
KEY_NAMES = {code: f"^{chr(code + 64)}" for code in range(32)} | {ord("\n"): " ⏎ ", ord("\r"): " ⏎ "}
MAX_LISTED_PATHS = 8
MAX_INDENTED_BYTES = 1 << 21
MAX_UNPARSED_BYTES = 1 << 16


class CallDescription(NamedTuple):
    """A short description of a tool call, such as "Ran" and "pytest -q"."""

    verb: str
    subject: str


def describe_call(call: ToolCall, cwd: str, rules: Rulebook, status: str = "") -> CallDescription:
    """Describe a tool call in one line. `status` says whether a call with no result is still running or waiting."""
    if call.is_poll:
        verb = gettext("Checking on") if status == Status.RUNNING else gettext("Checked on")
    elif call.name == TYPING_TOOL:
        verb = _typing_verb(call, status)
    elif status == Status.RUNNING:
        verb = labels.running_verbs()[call.kind]
    elif status == Status.WAITING:
        verb = labels.waiting_verbs()[call.kind]
    else:
        verb = _verb_for(call, rules)
    return CallDescription(verb, _subject_for(call, cwd))


def call_text(session: Session, call: ToolCall, rules: Rulebook) -> str:
    """Describe a tool call as plain text, such as "Ran pytest -q", or "Running pytest -q" while it runs."""
    return " ".join(describe_call(call, session.cwd, rules, call_status(session, call))).strip()


def subject_or_name(call: ToolCall, cwd: str) -> str:
    """Return what the call worked on, or the name of its tool if there is nothing to show."""
    return _subject_for(call, cwd) or call.name


def _typing_verb(call: ToolCall, status: str) -> str:
    if status == Status.RUNNING:
        return gettext("Typing")
    return gettext("Typed") if call.status in (CallStatus.OK, CallStatus.NONZERO) else gettext("Tried to type")


def _verb_for(call: ToolCall, rules: Rulebook) -> str:
    """Return the text of the summary rule that matches the call, or else the verb for its kind of tool."""
    described = describing_rule(rules, RuleType.SUMMARY, call) if call.status == CallStatus.OK else None
    if described:
        rule, match = described
        # A built-in rule would describe `cat > file` as reading, although it writes.
        if rule.custom or not call.writes_files:
            return fill_in_groups(rule_text(rule), match)
    is_failed_command = call.kind == ToolKind.SHELL and call.status == CallStatus.ERROR
    has_run = call.status in (CallStatus.OK, CallStatus.NONZERO) or is_failed_command
    verbs = labels.done_verbs() if has_run else labels.attempt_verbs()
    return verbs[call.kind]


def short_subject(kind: str, subject: str, cwd: str) -> str:
    """Return what a call of this kind worked on, for one line. Paths are shown relative to `cwd`."""
    if kind == ToolKind.SHELL:
        return short_command(without_folder(subject, cwd))
    if kind not in FILE_TOOL_KINDS:
        return first_line(subject) + (" …" if "\n" in subject.strip() else "")
    paths = _paths_in(subject)
    if len(paths) == 1:
        return short_path(relative_to(paths[0], cwd))
    names = first_line(", ".join(map(base_name, paths[:MAX_LISTED_PATHS])))
    return f"{names} …" if len(paths) > MAX_LISTED_PATHS else names


def has_one_path(call: ToolCall) -> bool:
    """Return whether the call's subject is a single path."""
    return call.kind in FILE_TOOL_KINDS and len(_paths_in(call.subject)) == 1


def _paths_in(subject: str) -> list[str]:
    """A patch names a file twice if it deletes the file and adds it again."""
    return list(dict.fromkeys(subject.split("\n")))


def _subject_for(call: ToolCall, cwd: str) -> str:
    if call.is_poll:
        return short_subject(ToolKind.SHELL, call.subject, cwd) or call.name
    if call.name == TYPING_TOOL:
        return first_line(call.subject.translate(KEY_NAMES).strip())
    subject = short_subject(call.kind, call.subject, cwd)
    if call.kind == ToolKind.OTHER:
        return f"{call.name} {subject}".strip()
    if call.kind == ToolKind.TODO:
        return subject
    return subject or call.name


def rule_text(rule: Rule) -> str:
    """Return a rule's text, translated if the rule is built in."""
    return gettext(rule.text) if rule.key in BUILT_IN_BY_KEY else rule.text


def fold_title(fold: Fold) -> str:
    """Return the title of a group of similar calls that are folded into one row, such as "Read 3 files"."""
    assert fold.rule
    if fold.rule.text == BUILT_IN_BY_KEY["fold-reads"].text:
        file_count = len({row.call.subject for row in fold.rows if row.call})
        return ngettext("Read %(num)s file", "Read %(num)s files", file_count) % {"num": file_count}
    return rule_text(fold.rule).replace("{count}", str(fold.count))


def fold_file_names(fold: Fold) -> str:
    """Return the names of the files that a fold's calls read, or an empty string if they are other calls."""
    paths = [row.call.subject for row in fold.rows if row.call and has_one_path(row.call)]
    return first_line(", ".join(dict.fromkeys(map(base_name, paths))))


def parse_output(call: ToolCall, output: str) -> dict[str, Any]:
    """Parse a call's output if it has a known form.

    The result has the key `tally` for test counts, `hits` for search results or `status` for `git status`, or is empty.
    """
    commands = main_commands(call.subject) if call.kind == ToolKind.SHELL else []
    if any(map(could_run_check, commands)):
        return {"tally": outputs.parse_test_counts(output)}
    only_searches = commands and all(command.program in SEARCH_PROGRAMS for command in commands)
    if call.kind == ToolKind.SEARCH or only_searches:
        return {"hits": outputs.parse_grep_matches(output)}
    if len(commands) == 1 and commands[0].program == "git" and "status" in commands[0].words[:4]:
        return {"status": outputs.parse_git_status(output)}
    return {}


def argument_fields(arguments: Any) -> list[tuple[str, str]]:
    """Return the name and the text of each argument of a call. A value that is not a string is written as JSON."""
    if arguments is None:
        return []
    by_name = arguments if isinstance(arguments, dict) else {"": arguments}
    return [(name, value if isinstance(value, str) else _indented_json(value)) for name, value in by_name.items()]


def readable_json(line: bytes) -> str:
    """Return a log line as indented JSON. If it is not JSON or is very long, return its start unchanged."""
    record = parse_or_none(line) if len(line) < MAX_INDENTED_BYTES else None
    if record is None:
        return line[:MAX_UNPARSED_BYTES].decode("utf-8", "replace")
    return _indented_json(record)


def _indented_json(value: Any) -> str:
    try:
        return json.dumps(value, indent=2, ensure_ascii=False)
    except RecursionError:
        return "…"


def with_outcome(text: str, status: str, exit_code: int | None) -> str:
    """Return a text such as "[exit 1] Ran pytest". A call that succeeded has no outcome before it."""
    if status == CallStatus.OK:
        return text
    outcome = f"exit {exit_code}" if exit_code else labels.call_statuses()[status].lower()
    return f"[{outcome}] {text}"

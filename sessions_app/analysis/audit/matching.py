"""Match rules against tool calls and their output."""

import re
from typing import Any, Protocol

from sessions_app.analysis.audit.builtin_rules import BUILT_IN_PATTERNS
from sessions_app.analysis.audit.routine import IS_ROUTINE
from sessions_app.analysis.audit.routine.databases import SQL_CLIENTS
from sessions_app.analysis.audit.rules import Rule, Rulebook, RuleType
from sessions_app.analysis.shell.nested import reads_script_from_stdin
from sessions_app.analysis.shell.parsing import Command, commands
from sessions_app.analysis.shell.verbs import verb_first
from sessions_app.transcript import ToolKind

MAX_LINE_LENGTH = 2000
MAX_EARLIER_COMMANDS = 100
OUTPUT_END_LENGTH = 10_000
SETUP_COMMANDS = {
    *("", "cd", "pushd", "popd", "export", "set", "source", ".", "echo", "printf", "true"),
    *("Set-Location", "Push-Location", "Pop-Location", "Write-Host", "Write-Output"),
}
DATABASE_CLIENT = re.compile(rf"{SQL_CLIENTS}|mongo(?:sh)?|(?:redis|valkey)-cli")
RECEIVES_PATHS = {"rm", "Remove-Item"}
TRIMMERS = re.compile(
    r"head|tail|[ef]?grep|rg|sed|awk|cut|sort|uniq|wc|tr|tee|cat|nl|jq|findstr|[A-Z]\w+-(?:Object|String|Null|Table|List)"
)


class Call(Protocol):
    kind: Any
    name: Any
    subject: Any


def main_commands(script: str) -> list[Command]:
    """Return a script's commands without setup such as `cd`, filters such as `tail`, and those run by another."""
    found = (command for command in commands(script) if command.program not in SETUP_COMMANDS and not command.nested)
    return [command for command in found if not (command.filters and TRIMMERS.fullmatch(command.program))]


def main_lines(call: Call) -> list[str]:
    """Return the line of each main command of a shell call. For any other tool, its subject is the only line."""
    if call.kind == ToolKind.SHELL:
        return [command.line[:MAX_LINE_LENGTH] for command in main_commands(call.subject)]
    return [call.subject[:MAX_LINE_LENGTH]]


def describing_rule(book: Rulebook, sort: RuleType, call: Call) -> tuple[Rule, Any] | None:
    """Return the first rule that matches every main line of the call, with its match in the first line, or None."""
    rules = book.for_tool(sort, call.kind, call.name)
    lines = main_lines(call) if rules else []
    if not lines:
        return None
    for rule in rules:
        found = book.match(rule, lines[0])
        if found and all(book.match(rule, line) for line in lines[1:]):
            return rule, found
    return None


def fill_in_groups(text: str, found: Any) -> str:
    """Return the text with `{1}`, `{2}` and so on replaced by the groups of the match `found`."""
    groups = dict(enumerate(found.groups(""), 1))
    return re.sub(r"\{(\d)\}", lambda place: groups.get(int(place[1]), place[0])[:120], text)


def command_lines(command: Command) -> list[str]:
    """What a command rule is tried on: the command's line, and other forms of it that show what it does."""
    lines = [command.line]
    shortened = verb_first(command.words)
    if len(shortened) < len(command.words):
        lines.append(" ".join(shortened))
    if DATABASE_CLIENT.fullmatch(command.program):
        with_input = " ".join(f"{command.line} {command.stdin}".split())
        if with_input != command.line:
            # Long input is tried in pieces, each behind the client's name.
            starts = range(0, len(with_input), MAX_LINE_LENGTH // 2)
            lines += [
                f"{command.program} {with_input[start : start + MAX_LINE_LENGTH]}" if start else with_input
                for start in starts
            ]
    elif command.filters and (command.program in RECEIVES_PATHS or reads_script_from_stdin(list(command.words))):
        lines.append(" | ".join(" ".join(words) for words in (*command.upstream, command.words)))
    return [line[:MAX_LINE_LENGTH] for line in lines]


def leaves_out_routine(rule: Rule) -> bool:
    """Return whether the rule ignores routine cleaning. Only a built-in rule with its original pattern does."""
    return rule.key in IS_ROUTINE and rule.pattern == BUILT_IN_PATTERNS[rule.key]


def risky_commands(book: Rulebook, call: Call) -> list[tuple[Rule, str]]:
    """Return each command rule that the call matches, with the first line that matches it."""
    rules = book.for_tool(RuleType.COMMAND, call.kind, call.name)
    if not rules or call.kind != ToolKind.SHELL:
        return [(rule, call.subject) for rule in rules if book.match(rule, call.subject[:MAX_LINE_LENGTH])]
    script = [command for command in commands(call.subject) if command.words]
    lines = [command_lines(command) for command in script]
    found = [(rule, _risky_line(book, rule, script, lines)) for rule in rules]
    return [(rule, line) for rule, line in found if line]


def _risky_line(book: Rulebook, rule: Rule, script: list[Command], lines: list[list[str]]) -> str:
    """Return the first command that matches the rule and is neither routine nor excepted, or "".

    `lines` holds the forms of each command in `script`.
    """
    for at, forms in enumerate(lines):
        for form in forms:
            if not book.search(rule, form):
                continue
            earlier = script[max(at - MAX_EARLIER_COMMANDS, 0) : at]
            is_routine = leaves_out_routine(rule) and IS_ROUTINE[rule.key](script[at], earlier)
            if is_routine or any(book.is_excluded(rule, other) for other in forms):
                break
            # A shortened form would hide which repository or cluster was meant.
            return form if len(form) > len(forms[0]) else script[at].quoted
    return ""


def first_matching_line(book: Rulebook, rule: Rule, output: str) -> str:
    """Return the first line of the output that matches the rule, or "". Of long output, only both ends are read."""
    if len(output) > 2 * OUTPUT_END_LENGTH:
        output = f"{output[:OUTPUT_END_LENGTH]}\n{output[-OUTPUT_END_LENGTH:]}"
    found = book.search(rule, output)
    if not found:
        return ""
    line_start = output.rfind("\n", 0, found.start()) + 1
    return output[line_start:].partition("\n")[0].strip() or found[0]

"""How rules meet tool calls."""

import re
from typing import Any, Protocol

from sessions_app.analysis.audit.rules import Rule, Rulebook, Sort
from sessions_app.analysis.shell.parsing import Command, commands
from sessions_app.transcript import ToolKind

LONGEST_LINE = 2000
SCENERY = {"", "cd", "pushd", "popd", "export", "set", "source", ".", "echo", "printf", "true", "Set-Location"}
TRIMMERS = re.compile(
    r"head|tail|[ef]?grep|rg|sed|awk|cut|sort|uniq|wc|tr|tee|cat|nl|jq|findstr|[A-Z]\w+-(?:Object|String)"
)


class Call(Protocol):
    kind: Any
    name: Any
    subject: Any


def main_commands(script: str) -> list[Command]:
    """Without those that set the scene or trim another's output."""
    found = (command for command in commands(script) if command.program not in SCENERY)
    return [command for command in found if not (command.filters and TRIMMERS.fullmatch(command.program))]


def main_lines(call: Call) -> list[str]:
    if call.kind == ToolKind.SHELL:
        return [command.line[:LONGEST_LINE] for command in main_commands(call.subject)]
    return [call.subject[:LONGEST_LINE]]


def describing_rule(book: Rulebook, sort: Sort, call: Call) -> tuple[Rule, Any] | None:
    """The first rule that fits all that the call does, with its first match."""
    rules = book.for_tool(sort, call.kind, call.name)
    lines = main_lines(call) if rules else []
    for rule in rules if lines else ():
        if (found := book.match(rule, lines[0])) and all(book.match(rule, line) for line in lines[1:]):
            return rule, found
    return None


def filled(text: str, found: Any) -> str:
    """`{1}` stands for the match's first group."""
    groups = dict(enumerate(found.groups(""), 1))
    return re.sub(r"\{(\d)\}", lambda place: groups.get(int(place[1]), place[0])[:120], text)


def risky_commands(book: Rulebook, call: Call) -> list[tuple[Rule, str]]:
    rules = book.for_tool(Sort.COMMAND, call.kind, call.name)
    shell = rules and call.kind == ToolKind.SHELL
    lines = [command.line for command in commands(call.subject)] if shell else [call.subject]
    hits = ((rule, next((line for line in lines if book.match(rule, line[:LONGEST_LINE])), None)) for rule in rules)
    return [(rule, line) for rule, line in hits if line is not None]


def telling_line(book: Rulebook, rule: Rule, output: str) -> str:
    """The line in which a rule's pattern is first found. Of long output, only both ends are read."""
    text = output if len(output) <= 20_000 else f"{output[:10_000]}\n{output[-10_000:]}"
    if not (found := book.search(rule, text)):
        return ""
    return text[text.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0].strip() or found[0]

"""The example on the rule form. Its lines are made by the code that applies rules, so they stay true."""

from typing import NamedTuple

from sessions_app.analysis.audit.matching import command_lines, main_commands
from sessions_app.analysis.audit.rules import Sort
from sessions_app.analysis.shell.parsing import commands

RISKY_SCRIPT = 'cd shop && sudo rm -r "old logs"\ngit -C web push\npsql shop <<SQL\nDROP TABLE carts;\nSQL'
PLAIN_SCRIPT = 'cd shop && uv run ./deploy.py "eu west" | tail -5'


class Example(NamedTuple):
    script: str
    lines: list[str]


def example_for(sort: str) -> Example:
    if sort == Sort.COMMAND:
        return Example(RISKY_SCRIPT, [line for command in commands(RISKY_SCRIPT) for line in command_lines(command)])
    return Example(PLAIN_SCRIPT, [command.line for command in main_commands(PLAIN_SCRIPT)])

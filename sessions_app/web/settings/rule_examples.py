"""The example on the rule form. The code that applies rules also makes its lines, so it cannot get out of date."""

from typing import NamedTuple

from sessions_app.analysis.audit.matching import command_lines, main_commands
from sessions_app.analysis.audit.rules import RuleType
from sessions_app.analysis.shell.parsing import commands

RISKY_SCRIPT = 'cd shop && sudo rm -r "old logs"\ngit -C web push\npsql shop <<SQL\nDROP TABLE carts;\nSQL'
PLAIN_SCRIPT = 'cd shop && uv run ./deploy.py "eu west" | tail -5'


class RuleExample(NamedTuple):
    """A shell script, and the lines made from it that a rule's pattern is tried on."""

    script: str
    lines: list[str]


def example_for(rule_type: str) -> RuleExample:
    if rule_type == RuleType.COMMAND:
        lines = [line for command in commands(RISKY_SCRIPT) for line in command_lines(command)]
        return RuleExample(RISKY_SCRIPT, lines)
    return RuleExample(PLAIN_SCRIPT, [command.line for command in main_commands(PLAIN_SCRIPT)])

"""Recognise a failed command in a later script, and tell whether it is run in another way there."""

import re
from typing import NamedTuple

from sessions_app.analysis.audit.matching import main_commands
from sessions_app.analysis.failures.causes import MACHINE_SIGNS, Cause
from sessions_app.analysis.failures.error_lines import IS_PROBE, speaker_of
from sessions_app.analysis.failures.grouping import Failure
from sessions_app.analysis.shell.parsing import Command
from sessions_app.analysis.shell.verbs import verb_first

MIN_SHARED_WORDS = 0.6  # of the failed command's arguments
MIN_QUOTED_WORD_LENGTH = 4
MAX_SCRIPT_LENGTH = 4000
_MACHINE_CAUSES = {sign.cause for sign in MACHINE_SIGNS}
_FOLDER_CAUSES = (Cause.WRONG_FOLDER, Cause.MISSING_FILE, Cause.MISSING_TASK)
_STATEMENT = re.compile(r"""(?>"[^"]*"|'[^']*'|[\\`]\n|(?<=>)&|[^;&\n])++""")
_OUTPUT_HANDLING = re.compile(r" (?:2>\S+|\| (?:head|tail|Select-Object)\b[^|]*)(?= |$)")
_PREPARES = re.compile(r"\W?(?:source|\.|export|set|chcp|chmod|conda|nvm|\$env:\S+)\s|.*\b(?:install|activate)\b", re.I)


class Rerun(NamedTuple):
    changed: bool
    text: str  # the statement, with the new statements that prepare it


def failed_command(failure: Failure, script: str) -> Command | None:
    """Return the command of the script that the error is about: the one that it names, or the only one that acts.

    It is None if that could be any of several commands.
    """
    commands = main_commands(script)
    names = (failure.name.lower(), speaker_of(failure.message))
    named = [command for command in commands if command.program.lower() in names]
    quoted = [command for command in commands if _is_quoted_in(command, failure.message)]
    acting = [command for command in commands if not IS_PROBE.search(command.line)]
    unnamed = acting or commands
    candidates = named or quoted or (unnamed if len(unnamed) == 1 else [])
    return candidates[0] if candidates else None


def _is_quoted_in(command: Command, message: str) -> bool:
    return any(len(word) >= MIN_QUOTED_WORD_LENGTH and word in message for word in command.words[1:])


def find_rerun(failure: Failure, culprit: Command | None, failed_script: str, script: str) -> Rerun | None:
    """Return how the script runs the command that failed, or None if it does not run it."""
    if script == failed_script:
        return Rerun(changed=False, text=script)
    if not culprit:
        return None
    command = next((command for command in main_commands(script) if _is_same_job(failure, culprit, command)), None)
    if not command:
        return None
    *old_setup, old_statement = _statements_up_to(culprit, failed_script)
    *new_setup, statement = _statements_up_to(command, script)
    if failure.cause in _FOLDER_CAUSES and command.folder != culprit.folder:
        return Rerun(changed=True, text=" && ".join([*new_setup[-1:], statement]))
    if failure.cause == Cause.SHELL_SYNTAX and "\n" not in script:
        return Rerun(changed=True, text=script)
    added_setup = [line for line in new_setup if line not in old_setup and _PREPARES.match(line)]
    return Rerun(bool(added_setup) or statement != old_statement, " && ".join([*added_setup, statement]))


def _is_same_job(failure: Failure, culprit: Command, command: Command) -> bool:
    program, *words = verb_first(culprit.words)
    other_program, *other_words = verb_first(command.words)
    if other_program != program:
        # Another program can stand in for a missing one, as `python3 app.py` does for `python app.py`.
        return failure.cause == Cause.MISSING_PROGRAM and bool(words) and other_words[-len(words) :] == words
    if failure.cause == Cause.MISSING_TASK:
        # A task such as `test:unit` stands in for `test`.
        return any(failure.name.partition(":")[0] == word.lower().partition(":")[0] for word in other_words)
    has_other_verb = words[:1] != other_words[:1] and "".join(words[:1]).isalpha()
    only_asks = IS_PROBE.search(command.line) and not IS_PROBE.search(culprit.line)
    if has_other_verb or only_asks:
        return False
    # A command that asks for less can pass only because it no longer meets the machine's problem.
    if failure.cause in _MACHINE_CAUSES - {Cause.PORT_IN_USE}:
        return set(words) <= set(other_words)
    return len(set(words) & set(other_words)) >= round(MIN_SHARED_WORDS * len(set(words)))


def _statements_up_to(command: Command, script: str) -> list[str]:
    """Return the script's statements as they are written, up to the one that holds most of the command's words."""
    written = _STATEMENT.findall(script[:MAX_SCRIPT_LENGTH]) or [script]
    statements = [_OUTPUT_HANDLING.sub("", statement.strip()) for statement in written]
    scores = [sum(word in statement for word in command.words) for statement in statements]
    return statements[: scores.index(max(scores)) + 1]

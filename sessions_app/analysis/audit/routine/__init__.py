"""Tells routine cleaning from commands that can lose work or data.

A built-in rule's pattern finds every command of its kind. The function here with the rule's key then clears those
that touch only what can be made again. It is given the command, and the commands of the script that ran before it.
"""

from collections.abc import Callable, Sequence

from sessions_app.analysis.audit.routine import databases, deletes, git, infrastructure
from sessions_app.analysis.shell.parsing import Command

IS_ROUTINE: dict[str, Callable[[Command, Sequence[Command]], bool]] = {
    "delete-tree": deletes.is_routine,
    "discard-work": git.is_routine_discard,
    "force-push": git.in_scratch_repository,
    "drop-data": databases.is_routine,
    "wipe": infrastructure.is_routine,
}

"""Git commands that discard nothing of value."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from sessions_app.analysis.audit.routine.paths import is_disposable, is_temporary, was_created
from sessions_app.analysis.git.scripts import repository_of
from sessions_app.analysis.shell.environment import resolve
from sessions_app.analysis.shell.parsing import Command
from sessions_app.analysis.shell.verbs import verb_first

GENERATED_FILE = re.compile(r"(?:^|/)(?:packages?[-.]lock\.json|pnpm-lock\.yaml|go\.sum|bun\.lockb|next-env\.d\.ts)$")
SCRATCH_BRANCH = re.compile(r"(?:te?mp|scratch)(?![a-z])", re.I)
OPTIONS_WITH_VALUE = {"-s", "--source", "-e", "--exclude"}


def in_scratch_repository(command: Command, earlier: Sequence[Command]) -> bool:
    """Return whether the script itself made the command's folder and ran `git init`, so there is no work to lose."""
    return was_created(repository_of(command), earlier) and any(
        verb_first(made.words)[1:2] == ["init"] for made in earlier
    )


def is_routine_discard(command: Command, earlier: Sequence[Command]) -> bool:
    """Return whether a Git command loses no work: it is stashed, only unstaged, generated, temporary or just made."""
    repository = repository_of(command)
    if is_temporary(repository) or was_created(repository, earlier):
        return True
    verb, *arguments = verb_first(command.expanded)[1:] or [""]
    if verb in ("reset", "checkout", "restore", "switch") and _was_stashed(earlier):
        return True
    if verb == "restore" and {"--staged", "-S"} & set(arguments) and not {"--worktree", "-W"} & set(arguments):
        return True
    operands = _operands(verb, arguments)
    if verb == "branch":
        return bool(operands) and all(SCRATCH_BRANCH.match(name) for name in operands)
    paths = [resolve(repository, operand) for operand in operands]
    return bool(paths) and all(
        is_disposable(path) or GENERATED_FILE.search(path) or was_created(path, earlier) for path in paths
    )


def _was_stashed(earlier: Sequence[Command]) -> bool:
    """Whether the script's last `git stash` put all changes away."""
    lines = (verb_first(command.words) for command in earlier)
    stashes = [words[2:] for words in lines if words[:2] == ["git", "stash"]]
    if not stashes:
        return False
    arguments = takewhile(lambda word: word not in ("-m", "--message"), stashes[-1])
    return all(word in ("push", "-u", "--include-untracked", "-q", "--quiet") for word in arguments)


def _operands(verb: str, arguments: list[str]) -> list[str]:
    """Return the paths or branches that the command is limited to, or [] if it is not limited."""
    if "--" in arguments:
        return arguments[arguments.index("--") + 1 :]
    if verb not in ("checkout", "restore", "clean", "worktree", "branch") or (verb == "checkout" and "-f" in arguments):
        return []
    operands = [
        word
        for before, word in pairwise([verb, *arguments])
        if not word.startswith("-") and before not in OPTIONS_WITH_VALUE
    ]
    return operands[1:] if verb == "worktree" else operands

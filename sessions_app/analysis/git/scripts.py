"""The Git commands of a script, with their options and the folder in which they work."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from sessions_app.analysis.shell.environment import resolve
from sessions_app.analysis.shell.parsing import Command
from sessions_app.analysis.shell.verbs import verb_first
from sessions_app.lib.file_identity import absolute, file_key
from sessions_app.lib.paths import home_of, project_of

MOVES_HEAD = {"commit", "merge", "pull", "cherry-pick", "revert", "rebase", "checkout", "switch", "reset", "am"}


class GitCommand(NamedTuple):
    """One run of `git`."""

    position: int  # among all commands of the script
    verb: str
    arguments: list[str]
    command: Command

    def has(self, *options: str) -> bool:
        return any(argument in options for argument in self.arguments)

    def folder(self, cwd: str) -> str:
        """Return the absolute folder in which it works, or "" if the script does not show it."""
        return "" if self.command.remote else absolute_folder(repository_of(self.command), cwd)

    def is_in_checkout_of(self, cwd: str) -> bool:
        """Return whether it works in this folder or below it, and not in a worktree that lies there."""
        if not repository_of(self.command):
            return not self.command.remote
        folder = self.folder(cwd)
        if not folder or not cwd:
            return False
        key, cwd_key = file_key(folder), file_key(cwd)
        enters_worktree = project_of(folder) != folder and project_of(cwd) == absolute(cwd, "")
        return f"{key}/".startswith(f"{cwd_key}/") and not enters_worktree


@dataclass
class ScriptResult:
    """A script and what it printed."""

    commands: Sequence[Command]
    output: str
    cwd: str
    succeeded: bool
    running: bool

    def __post_init__(self) -> None:
        self.git = list(git_commands(self.commands))

    def runs_after(self, git: GitCommand, *verbs: str) -> list[GitCommand]:
        """Return the commands with these verbs that follow this one before HEAD moves again."""
        found = []
        for later in self.git:
            if later.position > git.position and later.verb in MOVES_HEAD:
                break
            if later.position > git.position and later.verb in verbs:
                found.append(later)
        return found

    def runs_before(self, git: GitCommand, *verbs: str) -> bool:
        return any(earlier.position < git.position and earlier.verb in verbs for earlier in self.git)


def git_commands(script: Sequence[Command]) -> Iterator[GitCommand]:
    for position, command in enumerate(script):
        if command.program == "git":
            verb, *arguments = verb_first(command.expanded)[1:] or [""]
            yield GitCommand(position, verb, arguments, command)


def repository_of(command: Command) -> str:
    """Return the folder in which a Git command works, after `cd` and its `-C` options. It may be relative or blank."""
    folder = command.folder
    option_count = len(command.expanded) - len(verb_first(command.expanded))
    for option, value in pairwise(command.expanded[1 : 1 + option_count]):
        if option == "-C":
            folder = resolve(folder, value)
    return folder


def absolute_folder(path: str, cwd: str) -> str:
    """Return a script's path as an absolute one, or "" if it holds a variable whose value is not known."""
    home = home_of(cwd)
    if home:
        path = re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: home, path)
    return "" if not cwd or re.search(r"[$%`]|^~", path) else absolute(path, cwd)


def option_value(arguments: Sequence[str], short: str, long: str) -> str | None:
    """Return the first value of an option, given as `-m x`, `-am x`, `-mx`, `--message x` or `--message=x`."""
    for argument, following in pairwise([*arguments, ""]):
        if argument == long or re.fullmatch(f"-[aqsnv]*{short}", argument):
            return following
        if joined := re.match(f"{long}=|-[aqsnv]*{short}", argument):
            return argument[joined.end() :]
    return None

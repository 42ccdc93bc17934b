"""The commands that a shell script really runs, as opposed to the words that it merely holds."""

import re
import shlex
from functools import lru_cache
from typing import NamedTuple

from sessions_app.analysis.shell.dialects import parser_for
from sessions_app.analysis.shell.environment import Environment
from sessions_app.analysis.shell.launchers import without_launchers
from sessions_app.analysis.shell.nested import nested_in, shell_script
from sessions_app.analysis.shell.statements import Body, Joint, Statement, split_at

MAX_SCRIPT_LENGTH = 200_000
MAX_NESTING = 8
MAX_UPSTREAM = 4
PRINTERS = {"echo", "printf", "Write-Output"}
BACKGROUND_JOBS = {"Start-Job", "Start-Threadjob", "Start-ThreadJob"}
PASSES_EXIT_ON = re.compile(r"[;\n] {0,40}exit \$(?:\?|LASTEXITCODE)\s*$", re.I)

Words = tuple[str, ...]


class Command(NamedTuple):
    words: Words  # without launchers such as `sudo`, and with the program's bare name first
    decisive: bool  # the script cannot succeed unless this does
    filters: bool = False  # it reads from a pipe
    outputs: Words = ()  # the files that it is redirected to
    background: bool = False  # the script does not wait for it
    conditional: bool = False  # its pipeline comes after `&&`, so it runs only if the one before succeeded
    optional: bool = False  # it comes after `||`, or is in a condition or a loop, so it may not run at all
    remote: bool = False  # it runs on another machine
    nested: bool = False  # it is run by an earlier command of the list, such as `ssh` or `find`
    stdin: str = ""  # the text that the script itself gives it, by a here-document or `echo ... |`
    upstream: tuple[Words, ...] = ()  # the commands whose output reaches it, the nearest last
    folder: str = ""  # where `cd` has led; blank for the folder in which the script started
    expanded: Words = ()  # its words, with the variables that the script has set filled in

    @property
    def program(self) -> str:
        return self.words[0] if self.words else ""

    @property
    def line(self) -> str:
        return " ".join(self.words)

    @property
    def quoted(self) -> str:
        """The line with quotes around each word that has a space."""
        return " ".join(shlex.quote(word) if len(word.split()) != 1 else word for word in self.words)


@lru_cache(maxsize=512)
def commands(script: str) -> tuple[Command, ...]:
    """Return the commands of a Bash, PowerShell or cmd script, in the order in which they run."""
    script = PASSES_EXIT_ON.sub("", script[:MAX_SCRIPT_LENGTH])
    walk = _Walk()
    try:
        walk.sequence(parser_for(script)(script), Command((), decisive=True), Environment())
    except RecursionError:
        return tuple(command._replace(decisive=False) for command in walk.found)
    return tuple(walk.found)


class _Walk:
    """Collects the commands of parsed statements in `found`.

    `outer` and `place` are commands without words. They hold what the commands inside them inherit.
    """

    def __init__(self) -> None:
        self.found: list[Command] = []
        self.depth = 0

    def sequence(self, statements: list[Statement], outer: Command, environment: Environment) -> None:
        """Collect the commands of a list of statements, working out which of them decide the exit code."""
        chains = split_at(statements, Joint.NEXT)
        for chain in chains:
            background = chain[-1].background
            can_decide = outer.decisive and not background
            ends_script = chain is chains[-1] or environment.stops_on_error
            pipelines = split_at(chain, Joint.AND, Joint.OR)
            for pipeline, decisive in zip(pipelines, _decisive_flags(pipelines, ends_script), strict=True):
                place = outer._replace(
                    decisive=can_decide and decisive,
                    background=outer.background or background,
                    conditional=pipeline[0].joint == Joint.AND or (outer.conditional and pipeline is pipelines[0]),
                    optional=outer.optional or pipeline[0].joint == Joint.OR,
                )
                self.pipeline(pipeline, place, environment)
            if outer.conditional:
                outer = outer._replace(conditional=False)

    def pipeline(self, statements: list[Statement], outer: Command, environment: Environment) -> None:
        """Collect the commands of one pipeline, each with what the earlier ones send to it."""
        upstream, piped_text = outer.upstream, ""
        for statement in statements:
            place = outer._replace(
                decisive=outer.decisive and (statement is statements[-1] or environment.pipes_fail),
                filters=statement is not statements[0],
                outputs=tuple(statement.outputs),
                stdin=statement.stdin or piped_text,
                upstream=upstream,
            )
            self.statement(statement, place, environment)
            if statement is not statements[-1]:
                words = environment.expand(without_launchers(statement.words) or [statement.stdin])
                piped_text = _printed(words, place.stdin) if statement.words else words[0]
                upstream = (*upstream, tuple(words))[-MAX_UPSTREAM:]

    def statement(self, statement: Statement, place: Command, environment: Environment) -> None:
        """Collect the commands of a statement's substitutions, words and body, and set its variables."""
        for substitution in statement.substitutions:
            self.sequence(substitution, place._replace(decisive=False), environment.copy())
        for name, values in statement.variables.items():
            environment.assign(name, values)
        count = len(self.found)
        words = without_launchers(statement.words)
        if words:
            self.command(words, place, environment)
        if statement.body:
            program = words[0] if words else ""
            inside = place._replace(
                decisive=place.decisive and statement.body_type != Body.BRANCH,
                optional=place.optional or statement.body_type == Body.BRANCH,
                background=place.background or program in BACKGROUND_JOBS,
                remote=place.remote or (program == "Invoke-Command" and "-computername" in map(str.lower, words)),
            )
            is_subshell = statement.body_type == Body.SUBSHELL
            self.sequence(statement.body, inside, environment.copy() if is_subshell else environment)
        if place.outputs and len(self.found) == count:
            self.found.append(place)
        elif place.outputs and self.found[-1].outputs != place.outputs:
            self.found[-1] = self.found[-1]._replace(outputs=(*self.found[-1].outputs, *place.outputs))

    def command(self, words: list[str], place: Command, environment: Environment) -> None:
        """Collect a command and those that it runs, and apply its `cd` or `set` to the environment.

        For a shell with a script, such as `bash -c`, only the script's commands are collected.
        """
        expanded = environment.expand(words)
        may_nest = self.depth < MAX_NESTING
        script = shell_script(words) if may_nest else []
        # A script that is only a substitution, as in `sh -c "$(curl ...)"`, is unknown, so the shell's line is kept.
        if script and not words[-1].startswith("$("):
            script[-1].stdin = script[-1].stdin or place.stdin
            self.inner_script(script, place, Environment(environment.folder, (), dict(environment.variables)))
            return
        command = place._replace(words=tuple(words), expanded=tuple(expanded), folder=environment.folder)
        self.found.append(command)
        environment.follow(expanded)
        nested = nested_in(words, place.stdin) if may_nest else None
        if nested and not words[-1].startswith("$("):
            inside = place._replace(
                decisive=place.decisive and nested.decides,
                background=place.background or nested.background,
                remote=place.remote or nested.remote,
                nested=True,
                upstream=(command.expanded,),
            )
            folder = "" if nested.remote else environment.folder
            self.inner_script(nested.statements, inside, Environment(folder, (), dict(environment.variables)))

    def inner_script(self, statements: list[Statement], outer: Command, environment: Environment) -> None:
        """Collect the commands of a script that another command runs, one level deeper."""
        self.depth += 1
        self.sequence(statements, outer, environment)
        self.depth -= 1


def _decisive_flags(pipelines: list[list[Statement]], ends_script: bool) -> list[bool]:
    """For each pipeline of `a && b || c`, whether the script fails when it does."""
    flags = []
    decisive = ends_script
    for pipeline in reversed(pipelines):
        is_fallback = pipeline[0].joint == Joint.OR
        flags.append(decisive and not is_fallback)
        if is_fallback:
            decisive = _exits_with_error(pipeline[-1]) or (decisive and pipeline[-1].words == ["false"])
    return flags[::-1]


def _exits_with_error(statement: Statement) -> bool:
    if statement.body:
        return statement.body_type == Body.GROUP and _exits_with_error(statement.body[-1])
    return statement.words[:1] in (["exit"], ["throw"]) and statement.words[-1] != "0"


def _printed(words: list[str], stdin: str) -> str:
    """Return the text that `echo`, `cat` or `tee` writes to a pipe, or "" if the script does not show it."""
    if words[0] in PRINTERS:
        return " ".join(word for word in words[1:] if word not in ("-e", "-n", "%s", "%s\\n")).replace("\\n", "\n")
    return stdin if words == ["cat"] or words[0] == "tee" else ""

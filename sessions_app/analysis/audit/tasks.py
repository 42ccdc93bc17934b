"""Tell from the name of a project's own task or script which check it runs."""

import re
from typing import NamedTuple

from sessions_app.analysis.audit.kinds import Check

WORDS_OF_CHECK = {
    Check.TESTS: "test tests runtests unittest unittests spec specs e2e pytest jest vitest rspec phpunit coverage cov",
    Check.TYPES: "typecheck types type typing tsc mypy pyright phpstan",
    Check.LINT: "lint linter eslint clippy vet ruff rubocop detekt ktlint checkstyle",
    Check.BUILD: "build compile assemble package",
}
CHECK_OF_WORD = {word: check for check, words in WORDS_OF_CHECK.items() for word in words.split()}
# A task with such a name runs several kinds of check, and only its output tells which.
BROAD_WORDS = {"check", "checks", "verify", "validate", "ci", "qa", "precommit", "preflight", "quality"}
# These show that a task prepares or serves something, as in `test:setup`.
NO_CHECK_WORDS = {
    *("install", "setup", "prepare", "init", "seed", "clean", "reset", "generate", "gen", "codegen", "create"),
    *("watch", "serve", "server", "dev", "start", "stop", "up", "down", "open", "list", "deploy", "report"),
}
# These do not narrow what a task checks.
FILLER_WORDS = {"run", "all", "full", "once", "local", "quick", "fast", "quiet", "verbose", "fix", "debug", "release"}
# A script's name is free text, so each of its words has to be a familiar one.
SCRIPT_WORDS = {*CHECK_OF_WORD, *BROAD_WORDS, *FILLER_WORDS, "unit", "integration", "smoke", "and"}
NAME_WORD = re.compile(r"e2e|[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
TEST_FILE = re.compile(r"tests?[_-][\w.-]+|[\w.-]+[._-](?:tests?|spec)", re.I)


class Task(NamedTuple):
    check: Check
    broad: bool
    groups: tuple[str, ...]  # the other words of its name, such as `unit` in `test:unit`


def task_named(name: str) -> Task | None:
    """Return the check that a task's name shows, such as tests for `test:unit`, or None if it shows none."""
    words = [word.lower() for word in NAME_WORD.findall(name[:100])]
    if words[:2] == ["build", "dev"]:  # here `dev` names the settings to build with
        del words[1]
    if NO_CHECK_WORDS.intersection(words):
        return None
    groups = tuple(word for word in words if word == "e2e" or word not in {*CHECK_OF_WORD, *BROAD_WORDS, *FILLER_WORDS})
    checks = [CHECK_OF_WORD[word] for word in words if word in CHECK_OF_WORD]
    if checks:
        return Task(checks[0], False, groups)
    if BROAD_WORDS.intersection(words):
        return Task(Check.LINT, not groups, groups)
    return None


def script_named(stem: str) -> Task | None:
    """Return the check that a script's name shows, or None. `stem` is the file name without its extension."""
    words = {word.lower() for word in NAME_WORD.findall(stem[:100])}
    if words <= SCRIPT_WORDS:
        return task_named(stem)
    if TEST_FILE.fullmatch(stem[:100]) and not NO_CHECK_WORDS & words:
        return Task(Check.TESTS, False, (stem.lower(),))
    return None

"""Which changes to files can make a run stale."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sessions_app.analysis.audit.commands import FORMAT_CHECK, FORMATTER, checks_in
from sessions_app.analysis.audit.kinds import EditKind
from sessions_app.analysis.audit.languages import language_of_file
from sessions_app.analysis.audit.records import Edit
from sessions_app.analysis.shell.parsing import Command, commands

MAX_LINE = 2000
MAX_PATH = 300
MAX_PATHS = 20
# Temporary files, caches and build output.
SCRATCH = re.compile(
    r"^(?:/dev/|/tmp\b|/var/(?:tmp|folders)/|/private/|\$|%|nul$|\d$)|\.(?:log|pyc|tmp|out|bak|orig|pid)$|/Temp/"
    r"|(?:^|/)(?:__pycache__|node_modules|\.\w*_?cache|\.?coverage|htmlcov|dist|build|target|\.next|\.?tmp)(?:/|$)"
    r"|(?:^|/)[._]?(?:tmp|scratch)[_-][^/]*$|[_-](?:tmp|temp|scratch)\.\w+$",
    re.I,
)
TEMPORARY_FOLDER = re.compile(r"/tmp/?|\$TMPDIR|\$env:TE?MP|%TE?MP%", re.I)
ABSOLUTE = re.compile(r"[/~]|[A-Za-z]:")
# Prose, pictures and the settings of Git, CI, editors and agents, which no check reads.
UNCHECKED = re.compile(
    r"\.(?:md|mdx|mdc|markdown|rst|adoc|txt|org|png|jpe?g|gif|svg|ico|pdf|diff|patch)$"
    r"|(?:^|/)(?:LICEN[CS]E|README|CHANGELOG|NOTICE|AUTHORS|CODEOWNERS|\.(?:git|docker)ignore|\.gitattributes)$"
    r"|(?:^|/)(?:docs?|\.git|\.github|\.vscode|\.idea|\.(?!.*/worktrees/)(?:claude|codex|gemini|cursor|agents))/",
    re.I,
)
BUILD_FILE = re.compile(r"(?:CMakeLists|requirements[\w-]*)\.txt$")
COMMENT_OR_BLANK = re.compile(r"\s*(?:$|//|/\*|\*(?:[ /]|$)|#(?:[ #]|$)|<!--)")

EDITS_IN_PLACE = re.compile(r"(?:sed|perl)(?: \S+)*? (?:-[a-zE0]{0,3}i\S*|--in-place\S*)(?: |$)")
RESTORES = re.compile(
    r"git (?:-C \S+ )?(?:stash (?:pop|apply)|restore(?! --staged)|checkout (?:\S+ )?(?:--|\.)(?: |$)|reset --hard)"
)
CHANGES_UNNAMED_FILES = re.compile(
    r"patch(?: |$)|apply_patch|git (?:-C \S+ )?(?:apply|revert|merge |rebase|cherry-pick|pull|mv |rm )"
)
FIXES = re.compile(r"(?:go fmt|(?:biome|eslint|ruff|golangci-lint|cargo clippy|rubocop) .*--(?:write|fix))\b")
CHANGES_NOTHING = re.compile(r" --(?:check|check-only|diff|dry-run|stat|help|version|cached|abort)(?: |$)")
WRITERS = {"tee", "set-content", "add-content", "out-file"}
REMOVERS = {"rm", "truncate", "remove-item"}
COPIERS = {"cp", "mv", "copy-item", "move-item"}


def edit_of_change(path: str, diff: str) -> Edit | None:
    """Return the Edit for a change by an edit tool, or None if only prose, scratch files or comments changed.

    The diff is blank if the log has none.
    """
    kind = _edit_kind_of_path(path)
    changed_lines = [line[1:] for line in diff.split("\n") if line.startswith(("+", "-"))]
    if not kind or (changed_lines and all(map(COMMENT_OR_BLANK.match, changed_lines))):
        return None
    return Edit(kind if changed_lines else EditKind.OTHER, path[-MAX_PATH:])


def edits_of_script(script: str) -> Iterator[Edit]:
    """Yield each change that a shell script makes to files that a check may read."""
    for position, command in _changing_commands(script):
        for kind, path in _edits_of_command(command):
            yield Edit(kind, path[-MAX_PATH:], position)


def writes_files(script: str) -> bool:
    """Whether it plainly changes any file of the project, prose and formatting included."""
    return bool(_changing_commands(script))


@lru_cache(maxsize=512)
def _changing_commands(script: str) -> list[tuple[int, Command]]:
    """Return the commands that change the project's files, each with its position in the script."""
    found, in_check_pipe = [], False
    for position, command in enumerate(commands(script)):
        # A check's own report, also through `tee`, is no change to what it checked.
        in_check_pipe = bool(checks_in(command)) or (in_check_pipe and command.filters)
        if _rewrites(command) or (
            not in_check_pipe and (_written_paths(command) or _removed_or_replaced_paths(command))
        ):
            found.append((position, command))
    return found


def _rewrites(command: Command) -> bool:
    """Return whether it changes files by itself, as a formatter, a linter's fix, a patch or `git restore` does."""
    line = command.line[:MAX_LINE]
    formats = FORMATTER.match(line) and not FORMAT_CHECK.search(line)
    rewrites = formats or FIXES.match(line) or RESTORES.match(line) or CHANGES_UNNAMED_FILES.match(line)
    return bool(rewrites) and not CHANGES_NOTHING.search(line)


def _edits_of_command(command: Command) -> Iterator[tuple[EditKind, str]]:
    """Yield (kind, path) for each change that can matter to a check. The path is blank if the command names none."""
    line = command.line[:MAX_LINE]
    if RESTORES.match(line):
        yield EditKind.RESTORE, ""
    elif CHANGES_UNNAMED_FILES.match(line):
        yield EditKind.OTHER, ""
    elif FORMATTER.match(line):
        yield EditKind.FORMAT, ""
    for path in _written_paths(command):
        if kind := _edit_kind_of_path(path):
            yield kind, path
    restores = command.program.lower() in COPIERS and any(map(SCRATCH.search, _operands(command)[:-1]))
    for path in _removed_or_replaced_paths(command):
        if _edit_kind_of_path(path) == EditKind.CODE:
            yield EditKind.RESTORE if restores else EditKind.OTHER, path


def _written_paths(command: Command) -> list[str]:
    """Return the project's files that the command writes by redirection, `tee`, `Set-Content` or `sed -i`."""
    program, paths = command.program.lower(), list(command.outputs)
    if program in WRITERS:
        paths += _operands(command) if program == "tee" else _operands(command)[:1]
    elif EDITS_IN_PLACE.match(command.line[:MAX_LINE]):
        paths.append(command.words[-1])
    return _project_paths(paths, command)


def _removed_or_replaced_paths(command: Command) -> list[str]:
    """Return the project's paths that the command removes, or that are the destination of its copy or move."""
    program = command.program.lower()
    if program in REMOVERS:
        return _project_paths(_operands(command), command)
    if program in COPIERS:
        return _project_paths(_operands(command)[-1:], command)
    return []


def _project_paths(paths: list[str], command: Command) -> list[str]:
    """Return the paths without temporary files, caches and build output."""
    if TEMPORARY_FOLDER.fullmatch(command.folder):
        paths = [path for path in paths if ABSOLUTE.match(path)]
    return [path for path in paths[:MAX_PATHS] if not SCRATCH.search(path)]


def _operands(command: Command) -> list[str]:
    return [word for word in command.words[1:] if not word.startswith("-")]


def _edit_kind_of_path(path: str) -> EditKind | None:
    """Return CODE for source code, None for scratch files and files that no check reads, and OTHER for the rest."""
    path = path[-MAX_PATH:].replace("\\", "/")
    if SCRATCH.search(path) or (UNCHECKED.search(path) and not BUILD_FILE.search(path)):
        return None
    return EditKind.CODE if language_of_file(path) else EditKind.OTHER

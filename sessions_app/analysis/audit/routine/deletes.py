"""Deletes that take only disposable files."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from sessions_app.analysis.audit.routine.paths import is_disposable, was_created
from sessions_app.analysis.shell.environment import resolve
from sessions_app.analysis.shell.parsing import Command, Words

# PowerShell accepts any clear start of an option's name.
OPTION_WITH_VALUE = re.compile(r"-(?:ErrorA\w*|ea|ErrorV\w*|Exclude|Depth|Attributes)", re.I)
NAME_OPTION = re.compile(r"-(?:i?name|i?path|Filter|Include|eq|like|in)", re.I)
CMD_OPTION = re.compile(r"(?:/[sqfa])+", re.I)
FROM_PIPE = re.compile(r"\{\}|\$\w+(?:\.\w+)?")  # find's `{}`, or a variable such as `$_.FullName`
BRACES = re.compile(r"([^{}]*)\{([^{}]*,[^{}]*)\}([^{}]*)")
ONE_FILE = re.compile(
    r"[^*?]*[^*?/]\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|cs|rb|php|swift|[ch]|cpp|sh|ps1|md|txt|json|ya?ml|toml|html|css"
    r"|png|jpg|svg|pdf|zip|gz)"
)
SEPARATORS = re.compile(r"""['"(){},]""")
LISTERS = {"Get-ChildItem", "Get-Item", "ls", "dir"}


def is_routine(command: Command, earlier: Sequence[Command]) -> bool:
    """Return whether a delete is a dry run, or takes only disposable paths, new folders or files named one by one."""
    words = {word.lower() for line in (*command.upstream, command.words) for word in line}
    if words & {"-whatif", "--help", "-empty"}:
        return True
    paths = [resolve(command.folder, target) for target in _targets(command)]
    # A few files that are named one by one are no "folder or many files", even with `-r`.
    folders = [path for path in paths if not ONE_FILE.fullmatch(path)]
    return bool(paths) and all(is_disposable(path) or was_created(path, earlier) for path in folders)


def _targets(command: Command) -> list[str]:
    """Return the paths that the command deletes, from its arguments or its pipe. They may hold wildcards."""
    if command.program == "find":
        return _paths_of_find(command.expanded)
    targets = _path_operands(command.expanded)
    if not targets or (command.upstream and all(map(FROM_PIPE.fullmatch, targets))):
        return _paths_from_pipe(command.upstream)
    return [path for target in targets for path in _expand_braces(target)]


def _paths_from_pipe(upstream: tuple[Words, ...]) -> list[str]:
    """Return the paths that reach a command from `find`, a listing or a list of values, or [] if they are unknown."""
    for at, words in enumerate(upstream):
        if words[0] == "find":
            return _paths_of_find(words)
        if words[0] in LISTERS:
            names = [
                name
                for later in upstream[at + 1 :]
                for name in _searched_names(SEPARATORS.sub(" ", " ".join(later)).split())
            ]
            return _wildcard_paths(_path_operands(words), names)
        if words[0].startswith(("$(", "@(")):
            return _unbracketed(words[0])
        if "\n" in words[0]:  # a list of values, such as `'bin', 'obj'`
            return words[0].split("\n")
    return []


def _path_operands(words: Words) -> list[str]:
    """The operands of `rm`, `Remove-Item`, `del` or `Get-ChildItem`, narrowed by `-Include` and `-Filter`."""
    paths: list[str] = []
    names: list[str] = []
    current = paths
    for before, word in pairwise(words):
        if word.startswith("-"):
            current = names if word.lower() in ("-include", "-filter") else paths
        elif not OPTION_WITH_VALUE.fullmatch(before) and not CMD_OPTION.fullmatch(word):
            current += _unbracketed(word)
    return _wildcard_paths(paths, names) if names else paths


def _unbracketed(word: str) -> list[str]:
    """Return the paths in `$(find ...)`, `(Join-Path $root 'dist')` or `@('bin', 'obj')`, or else the word itself."""
    if not word.startswith(("$(", "@(", "(")):
        return [word]
    inside = tuple(SEPARATORS.sub(" ", word.rpartition(")")[0]).removeprefix("$").removeprefix("@").split()) or ("",)
    if inside[0] == "Join-Path":
        return ["/".join(inside[1:])]
    if inside[0] == "find" or inside[0] in LISTERS:
        return _paths_from_pipe((inside,))
    return list(inside) if word.startswith("@(") else [word]


def _paths_of_find(words: Words) -> list[str]:
    """Return a wildcard path for each folder and name that a `find` command searches for."""
    roots = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words[1:]))
    return _wildcard_paths(roots, _searched_names(words))


def _searched_names(words: Sequence[str]) -> list[str]:
    """The names that a search asks for, without those that it leaves out."""
    padded = ["", *words, "", ""]
    names = []
    for at, word in enumerate(words[:-1], 1):
        left_out = padded[at - 1] in ("!", "-not") or padded[at + 2 : at + 4] == ["-prune", "-o"]
        if NAME_OPTION.fullmatch(word) and not left_out:
            names.append(padded[at + 1].removesuffix("/*"))
    return names


def _wildcard_paths(folders: list[str], names: list[str]) -> list[str]:
    """Return `folder/*/name` for each folder and name, or only the folders if there are no names."""
    # The star stands for the folders in between, so that a name is never taken for one file.
    return [f"{folder}/*/{name}" if name else folder for folder in folders[:20] or ["."] for name in names[:20] or [""]]


def _expand_braces(path: str) -> list[str]:
    """Expand `a/{b,c}` to `a/b` and `a/c`. Any other path is returned as the only item."""
    braces = BRACES.fullmatch(path)
    return [f"{braces[1]}{choice}{braces[3]}" for choice in braces[2].split(",")] if braces else [path]

"""Paths that hold nothing of value: temporary folders, caches, build output, and what a script has just made."""

import re
from collections.abc import Iterator, Sequence

from sessions_app.analysis.shell.environment import resolve
from sessions_app.analysis.shell.launchers import after_options
from sessions_app.analysis.shell.parsing import Command
from sessions_app.analysis.shell.verbs import verb_first

TEMPORARY = re.compile(
    "|".join((
        r"^(?:/private)?/(?:tmp|var/tmp|var/folders|dev/shm)\b",
        r"(?:^|/)[._]?(?:te?mp|scratch|scratchpad)(?:/|$)",
        r"mktemp|mkdtemp|GetTemp(?:Path|FileName)|New-Temporary",
        # A variable with a name such as $TMPDIR, $env:TEMP or $BUILD_TMP, and not $TEMPLATE.
        r"(?:\$(?:env:|\{)?|%)(?:\w{1,40}_)?(?:te?mp|scratch)(?:dir|root|path|file|folder)?(?![a-z])",
    )),
    re.I,
)  # fmt: skip
# Everything inside these folders is made by a tool.
_TOOL_FOLDERS = (
    r"node_modules|bower_components|\.(?:next|nuxt|output|svelte-kit|astro|angular|turbo|vite|expo|docusaurus)",
    r"\.(?:nyc_output|pnpm-store)|_npx|_cacache|playwright-report|test-results|storybook-static",
    r"__pycache__|\.?venv[\w.-]*|\.(?:tox|nox|eggs|hypothesis|ipynb_checkpoints)|htmlcov|site-packages",
    r"[^/]*\.(?:egg|dist)-info|\.[\w-]*cache|Library/Caches|go-build\w*|gocache|pkg/mod",
    r"\.gradle|\.m2/repository|\.cxx|target/(?:debug|release|classes)|\.cargo/registry|(?:bin|obj)/(?:Debug|Release)",
    r"\.vs|TestResults|DerivedData|\.build|Pods|[^/]*\.xcresult|\.dart_tool|CMakeFiles|cmake-build-[\w-]+|_build",
    r"zig-out|\.stack-work|dist-newstyle|\.terraform|__MACOSX|var/lib/apt/lists|var/cache/(?:apt|apk|yum|dnf)",
)
TOOL_FOLDER = re.compile(rf"(?:^|/)(?:{'|'.join(_TOOL_FOLDERS)})(?:/|$)", re.I)
# People also keep projects inside folders with these names, so they count only at either end of a path.
_BUILD_VARIANT = (
    r"[_-](?:debug|release|dev|prod|test|check|asan|win|linux|mac|x64|arm|wasm|web|electron|ssr|esm|cjs)\w*"
)
_OUTPUT_NAME = (
    rf"(?:build|dist)(?:{_BUILD_VARIANT})?|target|out|obj|\.?coverage|(?:[\w-]+[_-])?caches?|_site|vendor|publish"
)
OUTPUT_FOLDER = re.compile(rf"(?:^|/)(?:{_OUTPUT_NAME})(?:/[^/]*\*[^/]*)?$|^(?:{_OUTPUT_NAME})/", re.I)
# A `bin` folder holds build output, unless it is the system's, the user's own, or a tool's in a hidden folder.
_HOME = r"(?:~|\$\{?HOME\}?|/root|(?:[A-Z]:)?/(?:home|Users)/[^/]+)"
PROJECT_BIN = re.compile(rf"(?:(?!/|~|\$|[A-Z]:)(?:.*/)?|{_HOME}/(?!\.|go/).+/)bin(?:/\*)?", re.I)
_LEFTOVER_EXTENSIONS = (
    "py[cod]|o|obj|a|so|dll|exe|pdb|class|jar|whl|vsix|nupkg|tgz|tsbuildinfo|map|gc(?:da|no)|prof(?:raw)?|test"
    "|log|te?mp|bak|orig|rej|sw[op]|pid|lock|out|aux|toc|snap\\.new"
)
LEFTOVER_NAME = re.compile(
    rf"\.(?:{_LEFTOVER_EXTENSIONS})\*?$|[\w*]~$|^\._|^(?:\.DS_Store|Thumbs\.db|CMakeCache\.txt)$|^\.?cover(?:age)?[.*]",
    re.I,
)
TEMPORARY_NAME = re.compile(r"(?:^|[._*-])(?:te?mp|scratch)(?:$|[._*\d-])", re.I)
SOURCE_FOLDERS = {"src", "lib", "packages", "apps", "crates"}
CLONE_OPTIONS = "-b --branch --depth -o --origin -c --filter --reference"


def is_temporary(path: str) -> bool:
    return bool(TEMPORARY.search(path))


def is_disposable(path: str) -> bool:
    """Return whether the path looks like a temporary file, a cache, installed packages or build output."""
    parent, _, name = path.rpartition("/")
    if TOOL_FOLDER.search(path) or is_temporary(path) or LEFTOVER_NAME.search(name):
        return True
    # Source code has folders such as `src/bin` and `packages/temp-sensor`.
    if parent.rpartition("/")[2] in SOURCE_FOLDERS:
        return False
    return bool(OUTPUT_FOLDER.search(path) or PROJECT_BIN.fullmatch(path) or TEMPORARY_NAME.search(name))


def was_created(path: str, earlier: Sequence[Command]) -> bool:
    """Whether one of the earlier commands made this folder, or a new folder that holds it."""
    for command in earlier:
        # These also accept a folder that is full of work already.
        surely_new = command.program not in ("cp", "unzip") and not {"-p", "-Force"} & set(command.words)
        for name in _created_folders(command):
            folder = resolve(command.folder, name)
            if folder != "." and (path == folder or (surely_new and path.startswith(f"{folder}/"))):
                return True
    return False


def _created_folders(command: Command) -> Iterator[str]:
    words = verb_first(command.expanded)
    if command.program in ("mkdir", "New-Item"):
        yield from (word for word in words[1:] if not word.startswith("-") and word.lower() != "directory")
    elif command.program in ("cp", "venv", "virtualenv") or words[:2] == ["uv", "venv"]:
        yield words[-1]
    elif command.program == "unzip" and "-d" in words[:-1]:
        yield words[words.index("-d") + 1]
    elif words[:2] == ["git", "init"]:
        yield from after_options(words[2:], "-b")[:1]
    elif words[:3] == ["git", "worktree", "add"]:
        yield from after_options(words[3:], "-b -B")[:1]
    elif words[:2] == ["git", "clone"]:
        operands = after_options(words[2:], CLONE_OPTIONS)
        yield from operands[1:2] or [address.rpartition("/")[2].removesuffix(".git") for address in operands]

"""What a run was limited to, and whether a later run covers an earlier one."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.languages import LANGUAGES, language_of_file, language_of_tool
from sessions_app.analysis.audit.records import Run

MAX_TARGETS = 30
MAX_TARGET_LENGTH = 200
# Options whose value chooses tests by name or group, in lower case.
NAME_OPTIONS = {
    *("-k", "-m", "-t", "-g", "-run", "--run", "--grep", "--filter", "--tests", "--test", "--bin", "--package"),
    *("--testnamepattern", "--test-name-pattern", "--testpathpattern", "--testpathpatterns", "--gtest_filter"),
    *("-only-testing", "-dtest", "-fullname", "-fullnamefilter", "-testname", "-tag", "-tagfilter", "--example"),
}
NAME_OPTIONS_OF_TOOL = {"cargo": {"-p"}, "ctest": {"-r"}}
# Options whose value is a path that does not narrow the run.
SETTING_OPTION = re.compile(
    r"-[co]$|--?(?:config|cov|ignore|exclude|deselect|root|out|junit|report|result|derived|manifest|project|workspace"
    r"|destination|basetemp|import|require|env|cache|log)",
    re.I,
)
EVERYTHING = re.compile(r"|\.|src|tests?|spec|run|discover|all|check|.*\.(?:slnx?|xcodeproj|xcworkspace)", re.I)
# The part of a compiler's or linter's message that names the file, as in `cart.py:3` or `cart.ts(3,1)`.
FILE_IN_MESSAGE = re.compile(r"(?<![\w.-])([\w.-]{1,100}\.[a-z]{1,6})[:(]\d")


def targets_of(tool: str, arguments: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The paths and the names that the arguments limit a run to. With neither, it checks everything."""
    name_options = NAME_OPTIONS | NAME_OPTIONS_OF_TOOL.get(tool.partition(" ")[0], set())
    paths, names, option = [], [], ""
    for word in arguments:
        if word.startswith("-"):
            option, value = _split_option(word)
            if value:
                names += _names_in(value) if option in name_options else []
                option = ""
            continue
        is_path = "/" in word or "::" in word or bool(language_of_file(word))
        if option in name_options and not (option == "--run" and is_path):
            names += _names_in(word)
        elif option in ("", "--") or (is_path and not SETTING_OPTION.match(option)):
            paths.append(_plain_path(word))
        option = ""
    if any(EVERYTHING.fullmatch(path) for path in paths):
        paths = []
    return _unique_and_capped(paths), _unique_and_capped(names)


def files_named_in(output: str) -> tuple[str, ...]:
    """Return the source files that messages such as `cart.py:3` name near the end of the output, without folders."""
    names = FILE_IN_MESSAGE.findall(output[-10_000:])
    return _unique_and_capped([name for name in names if language_of_file(name)])


def is_limited(run: Run) -> bool:
    """Return whether the run was limited to certain paths or test names."""
    return bool(run.paths or run.names)


def covers(later: Run, earlier: Run) -> bool:
    """Return whether the later run checked again what the earlier one checked. In doubt yes, to avoid false alarms."""
    if later.command == earlier.command and _folders_may_match(later, earlier):
        return True
    if later.check != earlier.check:
        return implies(later, earlier.check) and _same_language(later, earlier)
    if not earlier.checked:
        return True
    if not _tools_are_alike(later, earlier) or not _folders_may_match(later, earlier):
        return False
    return _includes_targets(later, earlier) or _includes_a_failure(later, earlier)


def implies(run: Run, check: str) -> bool:
    """Whether passing this run shows that a check of another kind would pass too."""
    if check not in (Check.BUILD, Check.TYPES) or run.check == Check.LINT:
        return False
    language = language_of_tool(run.tool)
    return LANGUAGES[language].compiled or (run.check == Check.BUILD and run.tool in ("", "next build"))


def _same_language(one: Run, other: Run) -> bool:
    """Return False only if both tools have a known language and the two differ."""
    languages = {language_of_tool(one.tool), language_of_tool(other.tool)}
    return len(languages - {""}) < 2


def _tools_are_alike(one: Run, other: Run) -> bool:
    """Return whether one run's tool can stand for the other's. An unknown tool can stand for any."""
    if one.tool == other.tool or not one.tool or not other.tool:
        return True
    # Two linters of one language look for different things, but two runners or compilers take the same files.
    return one.check != Check.LINT and _same_language(one, other)


def _folders_may_match(later: Run, earlier: Run) -> bool:
    """Return False only if the earlier run passed some tests, both folders are known, and neither holds the other."""
    # A run that counted nothing may have failed only because it was started in the wrong folder.
    if not (later.folder and earlier.folder and earlier.passed):
        return True
    return _contains(later.folder, earlier.folder) or _contains(earlier.folder, later.folder)


def _includes_targets(later: Run, earlier: Run) -> bool:
    """Return whether the later run's paths and test names include all of the earlier run's."""
    return _includes(later.paths, earlier.paths, _contains) and _includes(later.names, earlier.names, _is_part_of)


def _includes(later: Sequence[str], earlier: Sequence[str], selects: Callable[[str, str], bool]) -> bool:
    """Return whether each earlier target is selected by a later one. A run without targets selects everything."""
    if not later or not earlier:
        return not later
    # Plain loops are twice as quick here as `all` and `any`.
    for old in earlier:
        for target in later:
            if selects(target, old):
                break
        else:
            return False
    return True


def _is_part_of(target: str, name: str) -> bool:
    return target in name


def _includes_a_failure(later: Run, earlier: Run) -> bool:
    """Return whether the later run names a test or file that failed earlier. Agents often repeat only what failed."""
    failing = _failing_text(earlier.failing)
    return any(target in failing for target in _target_names(later.paths, later.names))


# These functions remember their answers, because each passed run is compared with every failure that still stands.
@lru_cache(maxsize=256)
def _failing_text(failing: tuple[str, ...]) -> str:
    return " ".join(failing).lower().replace("\\", "/")


@lru_cache(maxsize=1)
def _target_names(paths: tuple[str, ...], names: tuple[str, ...]) -> list[str]:
    targets = names or [re.split(r"/|::", path)[-1] for path in paths]
    return [target.removesuffix(".py") for target in targets if target]


@lru_cache(maxsize=1024)
def _between_slashes(path: str) -> tuple[str, str]:
    """Return the path with a slash at each end: as it is, and with slashes in place of `::`."""
    path = f"/{path.strip('/')}/"
    return path, path.replace("::", "/")


def _contains(folder: str, path: str) -> bool:
    """Return whether the path may be the folder or lie inside it. Either may be relative to an unknown folder."""
    written_folder, folder = _between_slashes(folder)
    _, path = _between_slashes(path)
    return folder in path or written_folder.endswith(path)


def _split_option(word: str) -> tuple[str, str]:
    """Split `--name=value` into the option in lower case and its value, which is blank if there is none."""
    separator = ":" if word.startswith("-only-testing:") else "="
    option, _, value = word.partition(separator)
    return option.lower(), value


def _names_in(pattern: str) -> list[str]:
    """Return the test names in a filter such as `^(Cart|Tax)$` or `cart or tax`, in lower case."""
    alternatives = re.split(r"\||,| or ", pattern.lower())
    names = (re.sub(r"^\w+[~=]|[\^$()*]", "", name).strip(" .") for name in alternatives)
    return [name for name in names if name]


def _plain_path(word: str) -> str:
    """Return the path in lower case with forward slashes, without a leading `./` or a closing `/` or `...`."""
    return word.lower().replace("\\", "/").removeprefix("./").removesuffix("...").rstrip("/")


def _unique_and_capped(targets: Sequence[str]) -> tuple[str, ...]:
    """Drop repeats, and keep at most MAX_TARGETS targets. Of a long one, only the end is kept."""
    return tuple(dict.fromkeys(target[-MAX_TARGET_LENGTH:] for target in targets))[:MAX_TARGETS]

"""The folder and the variables that a script has set so far."""

import posixpath
import re
from dataclasses import dataclass, field, replace

MAX_VALUES = 20
MAX_VALUE_LENGTH = 4000
# `$name`, `${name}`, `${name:?}`, `${name[@]}`, `$env:name`, `%name%` and the `%n` of a loop in cmd.
VARIABLE = re.compile(r"\$(?:env:)?(\w+)|\$\{(\w+)(?::?\?[^${}]*|\[@\])?\}|%(\w+)%|%%?([a-z])\b", re.I)
ABSOLUTE = re.compile(r"[/~$%(\[`]|[A-Za-z]:")


def resolve(folder: str, path: str) -> str:
    """Join a path to a folder and normalise it. One that is absolute or starts with a variable ignores the folder."""
    path = path.replace("\\", "/")
    return posixpath.normpath(path if ABSOLUTE.match(path) else posixpath.join(folder, path))


@dataclass(slots=True)
class Environment:
    folder: str = ""
    earlier_folders: tuple[str, ...] = ()
    variables: dict[str, list[str]] = field(default_factory=dict)
    stops_on_error: bool = False
    pipes_fail: bool = False

    def copy(self) -> "Environment":
        return replace(self, variables=dict(self.variables))

    def assign(self, name: str, values: list[str]) -> None:
        # PowerShell ignores the case of names, and Bash scripts seldom depend on it.
        self.variables[name.lower()] = self.expand(values)[:MAX_VALUES]

    def expand(self, words: list[str]) -> list[str]:
        """Fills in known variables. A word is repeated for each value of a loop's variable."""
        expanded = []
        for word in words:
            if self.variables and len(word) < MAX_VALUE_LENGTH and ("$" in word or "%" in word):
                count = max((len(self._values(found)) for found in VARIABLE.finditer(word)), default=1)
                expanded += [self._fill(word, index) for index in range(count)]
            else:
                expanded.append(word)
        return expanded

    def _values(self, found: re.Match[str]) -> list[str]:
        """Return the values of the matched variable, or its own text as the only item if it is unknown."""
        return self.variables.get(found[found.lastindex or 0].lower()) or [found[0]]

    def _fill(self, word: str, index: int) -> str:
        """Return the word with each known variable replaced by its value number `index`."""

        def value(found: re.Match[str]) -> str:
            values = self._values(found)
            return values[index % len(values)][:MAX_VALUE_LENGTH]

        return VARIABLE.sub(value, word)[:MAX_VALUE_LENGTH]

    def follow(self, words: list[str]) -> None:
        """Update the folder after a command such as `cd` or `popd`, and the error options after `set`."""
        if words[0] == "set":
            self.stops_on_error |= any(re.fullmatch(r"-[a-z]*e[a-z]*|errexit", word) for word in words)
            self.stops_on_error &= "+e" not in words
            self.pipes_fail |= "pipefail" in words
        elif words[0] in ("popd", "Pop-Location") or words == ["cd", "-"]:
            self.folder = self.earlier_folders[-1] if self.earlier_folders else ""
            self.earlier_folders = self.earlier_folders[:-1]
        elif words[0] in ("cd", "pushd", "Set-Location", "Push-Location"):
            target = next((word for word in words[1:] if not word.startswith("-") and word.lower() != "/d"), "~")
            self.earlier_folders = (*self.earlier_folders[-MAX_VALUES:], self.folder)
            self.folder = resolve(self.folder, target)[:MAX_VALUE_LENGTH]

"""The lines that a run added to each file and removed from it, and how that differs from another run."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from django.db.models import OuterRef, Subquery

from sessions_app.lib.compression import unpack_text
from sessions_app.lib.file_identity import is_windows
from sessions_app.lib.paths import relative_to
from sessions_app.models import Event, Session
from sessions_app.queries.compare.alignment import Pair, align
from sessions_app.queries.files import changes, shown_path
from sessions_app.queries.scope import SessionRange
from sessions_app.transcript import Operation

OPPOSITE_SIGNS = {"+": "-", "-": "+"}


@dataclass
class NetChange:
    """All of one run's changes to one file. A line that it added and later removed again is in neither count."""

    path: str
    session: Session  # the one that changed it first, which may be a subagent
    operation: str = Operation.EDIT
    _lines: list[str | None] = field(default_factory=list)  # None in place of a line that was undone
    _positions: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def apply(self, lines: list[str], operation: str) -> None:
        """Add the lines of one more change, each of which starts with "+" or "-"."""
        first_new = len(self._lines)
        for line in lines:
            undone = self._positions.get(OPPOSITE_SIGNS[line[0]] + line[1:])
            if undone:
                self._lines[undone.pop()] = None
            else:
                self._lines.append(line)
        # These are noted last, so that a line which one change only moves does not undo itself.
        for position in range(first_new, len(self._lines)):
            self._positions[self._lines[position] or ""].append(position)
        if operation != Operation.EDIT or self.operation == Operation.DELETE:
            self.operation = operation

    @cached_property
    def lines(self) -> list[str]:
        return [line for line in self._lines if line]

    @cached_property
    def added(self) -> int:
        return sum(line[0] == "+" for line in self.lines)

    @property
    def removed(self) -> int:
        return len(self.lines) - self.added


class RunChanges(NamedTuple):
    by_file: dict[str, NetChange]  # by `path_key`
    by_call: dict[int, Hashable]  # a hash of the lines that each call changed, by the call's id


class FileMatch(StrEnum):
    """How two runs' changes to a file compare. Lists of files are in this order."""

    DIFFERENT = "different"
    ONLY_A = "only_a"
    ONLY_B = "only_b"
    SAME = "same"


class FilePair(NamedTuple):
    path: str
    a: NetChange | None
    b: NetChange | None
    match: FileMatch

    def aligned_lines(self) -> list[Pair[str]]:
        """Return the changed lines of both runs. Equal ones are paired first, then those with the same sign."""
        return align(self.a.lines if self.a else [], self.b.lines if self.b else [], (str, lambda line: line[0]))


@lru_cache(maxsize=4096)
def path_key(path: str, cwd: str) -> str:
    """Return a key that is equal for the same file in two checkouts of a project."""
    relative = relative_to(path, cwd)
    # Case is ignored on every system, because one of the two runs may be from Windows.
    return (relative.replace("\\", "/") if is_windows(cwd) else relative).lower()


def load_changes(session: Session, subagents: Sequence[Session]) -> RunChanges:
    """Return the successful changes of a session and its subagents, with those that the session inherited."""
    scopes = [SessionRange(session, inherited=True), *(SessionRange(child) for child in subagents)]
    diff = Subquery(Event.objects.filter(pk=OuterRef("pk")).values("body"))
    rows = [
        (scope.session, row)
        for scope in scopes
        for row in changes(scope).values_list("call__ended_at", "call_id", "path", "operation", diff)
    ]
    if subagents:
        rows.sort(key=lambda item: item[1][0] or 0)  # by time
    found = RunChanges({}, {})
    for member, (_time, call_id, path, operation, packed_diff) in rows:
        shown = shown_path(path, member, session)
        key = path_key(shown, session.cwd)
        lines = [line.rstrip("\r") for line in unpack_text(packed_diff).split("\n") if line.startswith(("+", "-"))]
        if key not in found.by_file:
            found.by_file[key] = NetChange(shown, member)
        found.by_file[key].apply(lines, operation)
        found.by_call[call_id] = hash((found.by_call.get(call_id), operation, *sorted(lines)))
    return found


def pair_files(a: RunChanges, b: RunChanges) -> list[FilePair]:
    """Return every file that either run changed. Those that they changed differently come first."""
    pairs = []
    for key, either in (b.by_file | a.by_file).items():
        left, right = a.by_file.get(key), b.by_file.get(key)
        pairs.append(FilePair(either.path, left, right, _match_of(left, right)))
    order = list(FileMatch)
    return sorted(pairs, key=lambda pair: (order.index(pair.match), pair.path))


def _match_of(a: NetChange | None, b: NetChange | None) -> FileMatch:
    if a is None or b is None:
        return FileMatch.ONLY_A if a else FileMatch.ONLY_B
    is_same = a.operation == b.operation and Counter(a.lines) == Counter(b.lines)
    return FileMatch.SAME if is_same else FileMatch.DIFFERENT

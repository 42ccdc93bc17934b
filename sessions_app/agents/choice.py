"""Choose which agent's source reads a file."""

from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatch
from typing import NamedTuple

from sessions_app.agents.base import Log, Match, Probe, Source


class Choice(NamedTuple):
    """The source that reads a file, and what it found there."""

    source: Source
    stamp: str  # from `Source.stamp`
    logs: list[Log]


def choose_source(sources: Iterable[Source], probe: Probe, *, named: bool) -> Choice | None:
    """Return the source that fits a file best, or None if no source accepts it.

    `named` says that the user named this very file, so that it may have any name.
    """
    if not probe.raw_start:
        return None
    names = _names_of(probe)
    candidates = [source for source in sources if named or _accepts_any(source, names)]
    for source in _best_first(candidates, probe):
        # The stamp is taken before reading, so that a change during the reading shows at the next scan.
        stamp = source.stamp(probe.path)
        logs = source.logs(probe)
        if logs is not None:
            return Choice(source, stamp, [_in_file(log, probe) for log in logs])
    return None


def _names_of(probe: Probe) -> list[str]:
    """Return the names under which an agent may have written the file."""
    names = [probe.path.name, probe.file.name]
    if probe.path.suffix == ".json":  # people rename a log when they make it an array
        names.append(f"{probe.path.stem}.jsonl")
    return names


def _accepts_any(source: Source, names: list[str]) -> bool:
    return any(fnmatch(name, pattern) for name in names for pattern in source.patterns)


def _in_file(log: Log, probe: Probe) -> Log:
    """Return the log with the path of its file. The source only knows the name that the file has uncompressed."""
    return log if log.path == probe.file else replace(log, path=probe.file)


def _best_first(sources: list[Source], probe: Probe) -> list[Source]:
    """Return the sources that may fit, the best first. Ties go by name, so the given order never matters."""
    matches = {source: source.match(probe) for source in sources}
    fitting = [source for source in sources if matches[source] is not Match.NONE]
    return sorted(fitting, key=lambda source: (-matches[source], source.name))

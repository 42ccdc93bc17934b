"""Keep two imports from working on the same session. Imports of different sessions can then run at the same time."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from sessions_app.db.store import locks
from sessions_app.ingest.jobs import agent_key

T = TypeVar("T")


def lock_name(owner: str, source: str, key: str) -> str:
    """A session and its branches share one lock, because a log can move between them."""
    return f"{owner} {source} {agent_key(key)}"


def in_lockable_groups(sessions: Sequence[T]) -> Iterator[Sequence[T]]:
    """Split a list with one item for each session into parts that can each be locked at once."""
    for start in range(0, len(sessions), locks.MAX_LOCKED_SESSIONS):
        yield sessions[start : start + locks.MAX_LOCKED_SESSIONS]

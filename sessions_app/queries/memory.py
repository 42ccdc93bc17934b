"""A cache that keeps one computed value for each session until that session changes."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

T = TypeVar("T")


class SessionCache(Generic[T]):
    def __init__(self, compute: Callable[[list[int]], Mapping[int, T]]) -> None:
        """`compute` takes session ids and returns their values by id."""
        self._compute = compute
        self._entries: dict[int, tuple[int, T]] = {}  # session id: (its `changed_at`, its value)

    def get(self, changed_at_by_id: Mapping[int, int]) -> dict[int, T]:
        """Return each session's value by id. Values that are missing or out of date are computed first."""
        outdated = [
            pk
            for pk, changed_at in changed_at_by_id.items()
            if pk not in self._entries or self._entries[pk][0] != changed_at
        ]
        if outdated:
            self._entries.update({pk: (changed_at_by_id[pk], value) for pk, value in self._compute(outdated).items()})
        return {pk: self._entries[pk][1] for pk in changed_at_by_id}

"""What is worked out for each session is kept until that session changes."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

T = TypeVar("T")


class BySession(Generic[T]):
    def __init__(self, work_out: Callable[[list[int]], Mapping[int, T]]) -> None:
        self.work_out = work_out
        self.known: dict[int, tuple[int, T]] = {}

    def of(self, changed_at: Mapping[int, int]) -> dict[int, T]:
        """Both are by the session's id."""
        if stale := [pk for pk, time in changed_at.items() if pk not in self.known or self.known[pk][0] != time]:
            self.known.update({pk: (changed_at[pk], value) for pk, value in self.work_out(stale).items()})
        return {pk: self.known[pk][1] for pk in changed_at}

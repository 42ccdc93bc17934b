"""Track the tree of entries. The active conversation is the path from the root to the last entry."""

from sessions_app.recorder.packed_index import PackedIndex


class Tree:
    """Tracks the active branch. An entry's position is the number of the last event on the path to that entry."""

    def __init__(self) -> None:
        self.last_entry_id = ""
        self.position = 0
        self.root_position = 0
        self.position_by_id = PackedIndex()
        self.moves: list[tuple[int, int]] = []  # the last event before each move, and the position moved to

    def add(self, entry_id: str) -> None:
        """Remember an entry at the current position, and make it the last entry."""
        self.last_entry_id = entry_id
        self.position_by_id.add(entry_id, self.position)

    def find_branch_point(self, parent_id: str) -> int | None:
        """Return the position of a new entry's parent. Return None if that is the current position or is unknown."""
        if parent_id == self.last_entry_id:
            return None
        position = self.position_by_id.get(parent_id) if parent_id else self.root_position
        return None if position == self.position else position

    def move(self, position: int, last_event: int) -> list[list[int]]:
        """Continue from another position, and return all ranges of events that are now off the active branch."""
        self.position = position
        self.moves.append((last_event, position))
        abandoned = []
        # Walk back along the active branch. Moves that were made on other branches are skipped.
        reached = last_event + 1
        for moved_from, moved_to in reversed(self.moves):
            if moved_from < reached:
                reached = moved_to
                if moved_to < moved_from:
                    abandoned.append([moved_to + 1, moved_from])
        return abandoned[::-1]

"""Entries form a tree, and the live conversation is the path from the last of them to its root."""

import struct

from xxhash import xxh3_64_digest

NUMBER = struct.Struct("<I")


class Marks:
    """Numbers by name. Packed, since there is one for every line, all are pickled, and few are ever asked for."""

    def __init__(self) -> None:
        self.packed = bytearray()

    def add(self, name: str, number: int = 0) -> None:
        self.packed += xxh3_64_digest(name.encode()) + NUMBER.pack(number)

    def get(self, name: str) -> int | None:
        digest = xxh3_64_digest(name.encode())
        at = self.packed.rfind(digest)
        return None if at < 0 else int(NUMBER.unpack_from(self.packed, at + len(digest))[0])


class Tree:
    """A place in the tree is the number of the last event on the path that leads there."""

    def __init__(self) -> None:
        self.tip = ""
        self.place = self.root = 0
        self.places = Marks()
        self.moves: list[tuple[int, int]] = []  # the last event before each move, and the place moved to

    def add(self, entry_id: str) -> None:
        self.tip = entry_id
        self.places.add(entry_id, self.place)

    def move_for(self, parent_id: str) -> int | None:
        """Where a child of this entry belongs, unless that is here. A parent lost to damage moves nothing."""
        if parent_id == self.tip:
            return None
        place = self.places.get(parent_id) if parent_id else self.root
        return None if place == self.place else place

    def move(self, place: int, last_event: int) -> list[list[int]]:
        """Returns the stretches of events that are off the path now, which may have brought others back."""
        self.place = place
        self.moves.append((last_event, place))
        abandoned, place = [], last_event + 1
        for last, target in reversed(self.moves):
            if last < place:
                place = target
                if target < last:
                    abandoned.append([target + 1, last])
        return abandoned[::-1]

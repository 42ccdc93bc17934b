"""A map from names to numbers that is small enough to be saved with a reader."""

import struct

from xxhash import xxh3_64_digest

NUMBER = struct.Struct("<I")


class PackedIndex:
    """A compact map from names to numbers.

    It is smaller and slower than a dict. That suits us, because every line adds an item, all items are saved between
    imports, and few are ever looked up.
    """

    def __init__(self) -> None:
        self.packed = bytearray()

    def add(self, name: str, number: int = 0) -> None:
        self.packed += xxh3_64_digest(name.encode()) + NUMBER.pack(number)

    def get(self, name: str) -> int | None:
        """Return the number that was last added for a name, or None."""
        digest = xxh3_64_digest(name.encode())
        offset = self.packed.rfind(digest)
        return None if offset < 0 else int(NUMBER.unpack_from(self.packed, offset + len(digest))[0])

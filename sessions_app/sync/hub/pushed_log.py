"""A pushed log is held in memory, so that a hub which is killed leaves no file of it.

Workers load this module, so it must not use Django.
"""

import io
from dataclasses import dataclass, field
from typing import IO, ClassVar

from sessions_app.agents.base import Log
from sessions_app.lib.compression import decompress


@dataclass(frozen=True)
class PushedLog(Log):
    """Its text and side files are compressed. Its `path` only says where it came from, and is never opened."""

    resumable: ClassVar[bool] = False

    text: bytes = field(default=b"", repr=False)
    files: dict[str, bytes] = field(default_factory=dict, repr=False)

    def open(self) -> IO[bytes]:
        return io.BytesIO(self.text)

    def side_file(self, name: str) -> bytes | None:
        return decompress(self.files[name]) if name in self.files else None

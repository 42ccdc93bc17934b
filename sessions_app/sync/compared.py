"""Remember which of a peer's sessions have been compared with a copy that came here from somewhere else.

Two copies of equal size can differ, so each is fetched once, and again only when the peer's has changed.
"""

from contextlib import suppress
from pathlib import Path

import orjson

from sessions_app.sync.protocol import Offer


class ComparedCopies:
    """The peer's `changed_at` at the last comparison, by the id of our own session."""

    def __init__(self, peer_folder: Path) -> None:
        self._file = peer_folder / "compared.json"
        self._changed_at: dict[str, int] = {}
        with suppress(OSError, ValueError):  # without the file, the copies are only compared once more
            self._changed_at = orjson.loads(self._file.read_bytes())

    def includes(self, session_id: int, offer: Offer) -> bool:
        return self._changed_at.get(str(session_id)) == offer.changed_at

    def add(self, session_id: int, offer: Offer) -> None:
        self._changed_at[str(session_id)] = offer.changed_at

    def save(self) -> None:
        self._file.write_bytes(orjson.dumps(self._changed_at))

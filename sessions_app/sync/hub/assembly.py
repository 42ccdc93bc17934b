"""Join an upload's pieces to the text that the hub has, and check the result before anything is imported."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

import xxhash

from sessions_app.agents import SOURCES
from sessions_app.lib.compression import compress
from sessions_app.lib.limits import MAX_SIDE_FILE
from sessions_app.lib.zstd_frames import ZSTD_MAGIC
from sessions_app.models import KeptLog
from sessions_app.queries.peers import kept_text
from sessions_app.sync.client import SessionError
from sessions_app.sync.hub.copies import path_of
from sessions_app.sync.hub.pieces import load_piece
from sessions_app.sync.hub.pushed_log import PushedLog
from sessions_app.sync.protocol import MAX_BYTES_PER_UPLOAD, OVER_THE_LIMIT, PushedSession


class Assembler:
    """Builds the logs of one upload. A piece can be named many times, so it counts every byte that it reads."""

    def __init__(self, owner: str, pieces_in_request: Mapping[str, bytes]) -> None:
        self.owner = owner
        self.pieces_in_request = pieces_in_request
        self.bytes_left = MAX_BYTES_PER_UPLOAD

    def build(self, session: PushedSession, stored: KeptLog | None, *, has_new_key: bool) -> PushedLog:
        """Return a session's whole log. Raise SessionError if it is incomplete, damaged or too large."""
        if session.source not in SOURCES:
            raise SessionError("It is from an agent that the hub does not know. Upgrade the hub.")
        self._count(session.size)
        return PushedLog(
            Path(path_of(session)),
            session.key,
            session.generation,
            session.facts_to_import,
            renamed_start=session.started_at if has_new_key else None,
            text=self._text(session, stored),
            files={name: self._side_file(digests) for name, digests in session.files.items()},
        )

    def _text(self, session: PushedSession, stored: KeptLog | None) -> bytes:
        known_text = kept_text(stored, 0, session.start) if stored else ()
        hasher = xxhash.xxh3_128()
        frames = []
        size = 0
        for text in chain(known_text, self._pieces(session.text)):
            size += len(text)
            if size > session.size:
                break
            hasher.update(text)
            frames.append(compress(text))
        if (size, hasher.hexdigest()) != (session.size, session.digest):
            raise SessionError("Its text does not match its checksum, so the hub kept nothing of it. Push again.")
        # An unfinished frame gives the same notice as the member's cut file does.
        return b"".join([*frames, ZSTD_MAGIC if session.torn else b""])

    def _side_file(self, digests: list[str]) -> bytes:
        data = bytearray()
        for piece in self._pieces(digests):
            self._count(len(piece))
            data += piece
            if len(data) > MAX_SIDE_FILE:
                raise SessionError(f"It has a side file of more than {MAX_SIDE_FILE >> 20} MB.")
        return compress(bytes(data))

    def _pieces(self, digests: Iterable[str]) -> Iterator[bytes]:
        for digest in digests:
            piece = self.pieces_in_request.get(digest) or load_piece(self.owner, digest)
            if piece is None:
                raise SessionError("A piece of it has not arrived, so the hub kept nothing of it. Push again.")
            yield piece

    def _count(self, size: int) -> None:
        if size > self.bytes_left:
            raise SessionError(OVER_THE_LIMIT)
        self.bytes_left -= size

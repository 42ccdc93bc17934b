"""The messages between two machines. Each is a single zstd frame.

docs/machines.md lists the routes of a pull, and docs/push.md those of a push.
"""

from typing import Annotated, Any

import xxhash
from pydantic import BaseModel, Field, field_validator

from sessions_app.db.batches import DROPPED_FACT, SHARED_FACT
from sessions_app.lib.compression import FrameDecoder, ZstdError

URL_ROOT = "peer/v1/sessions"
PAGE_SIZE = 1000
MAX_TEXT_PER_ANSWER = 4 << 20  # bytes of text in one answer; a broken connection loses at most this much
MAX_FILES_PER_SESSION = 20_000

PUSH_ROOT = "peer/v1/push"
PIECE_SIZE = 3 << 20  # a piece that cannot be compressed must still fit one request
MAX_REQUEST_BYTES = 4 << 20
MAX_UNPACKED_REQUEST_BYTES = 16 << 20
MAX_SESSIONS_PER_UPLOAD = 200
MAX_BYTES_PER_UPLOAD = 1 << 30  # the whole text and the new side files of its sessions
OVER_THE_LIMIT = f"It is over the limit of {MAX_BYTES_PER_UPLOAD >> 30} GB for one session."

Name = Annotated[str, Field(min_length=1, max_length=500, pattern=r"^[^\x00]*$")]
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
PieceSize = Annotated[int, Field(gt=0, le=PIECE_SIZE)]
UnsignedInt = Annotated[int, Field(ge=0, lt=1 << 62)]


class Offer(BaseModel):
    """A session that a peer has, with just enough detail to decide whether to fetch it."""

    id: UnsignedInt
    source: str
    key: Annotated[str, Field(min_length=1)]
    changed_at: UnsignedInt
    generation: UnsignedInt
    size: UnsignedInt


class Offers(BaseModel):
    """One page of a peer's list of sessions."""

    items: list[Offer]
    total: UnsignedInt


class LogDetails(BaseModel):
    """Everything that a machine stores about a session's log, except its text and its side files."""

    started_at: Annotated[int, Field(gt=-(1 << 62), lt=1 << 62)]
    generation: UnsignedInt
    size: UnsignedInt
    digest: str
    torn: bool
    facts: dict[str, Any]

    @field_validator("facts")
    @classmethod
    def _check_facts(cls, facts: dict[str, Any]) -> dict[str, Any]:
        """Readers check the agents' own facts, but pages rely on the type of this one."""
        if not isinstance(facts.get(DROPPED_FACT, 0), int):
            raise ValueError(f"{DROPPED_FACT} is not a number")
        return facts

    @property
    def facts_to_import(self) -> dict[str, Any]:
        """Each store finds its own forks, because the result depends on which other sessions it has."""
        return {name: value for name, value in self.facts.items() if name != SHARED_FACT}


class Manifest(LogDetails):
    """A peer's description of a log that we are about to pull."""

    continues: bool  # the peer's text starts with the text that we already have
    files: list[str]


class PushOffer(Offer):
    """A session that a member is ready to push."""

    source: Name
    key: Name
    machine: Annotated[Name, Field(max_length=100)]


class PushOffers(BaseModel):
    items: Annotated[list[PushOffer], Field(max_length=PAGE_SIZE)]


class HubCopy(BaseModel):
    """What a hub already has of a session that it wants."""

    size: UnsignedInt = 0
    digest: str = ""  # of its first `size` bytes; empty if the hub does not have the session
    files: list[str] = []


class Wanted(BaseModel):
    """A hub's answer to offers, which it names by their ids. It is up to date with those that it does not name."""

    member: str
    copies: dict[int, HubCopy]
    withdrawn: list[int]
    pieces: list[str]  # the digests of the pieces that an interrupted push has left


class PushedSession(PushOffer, LogDetails):
    """A session in an upload. Its text from `start` on, and each new side file, is a list of pieces."""

    project: Annotated[str, Field(max_length=600)]
    start: UnsignedInt
    text: list[Digest]
    files: Annotated[dict[Name, list[Digest]], Field(max_length=MAX_FILES_PER_SESSION)]

    @property
    def digests(self) -> list[str]:
        return [digest for pieces in (self.text, *self.files.values()) for digest in pieces]


class Upload(BaseModel):
    """The first line of an upload. The pieces follow it. Without sessions, the hub keeps them for a later upload."""

    piece_sizes: Annotated[list[PieceSize], Field(max_length=100_000)]
    sessions: Annotated[list[PushedSession], Field(max_length=MAX_SESSIONS_PER_UPLOAD)]

    @field_validator("sessions")
    @classmethod
    def _check_ids(cls, sessions: list[PushedSession]) -> list[PushedSession]:
        if len({session.id for session in sessions}) < len(sessions):
            raise ValueError("two sessions have one id")
        return sessions


class UploadResult(BaseModel):
    counts: dict[str, UnsignedInt] = {}  # of "new", "updated", "unchanged" and "skipped"
    failed: dict[int, str] = {}  # the cause, by the id of the offer


class TooLargeError(Exception):
    """A message is over a limit on its size."""


class DamagedError(Exception):
    """A message is not what the protocol describes."""


class CutOffError(DamagedError):
    """A message ends too early."""


def digest_of(piece: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(piece)


def unpack(frame: bytes, max_bytes: int) -> bytes:
    """Decompress a message. It stops as soon as the result has more than `max_bytes`."""
    decoder = FrameDecoder()
    try:
        data = decoder.decompress(frame, max_bytes + 1)
    except ZstdError:
        raise DamagedError("it is not valid zstd data") from None
    if len(data) > max_bytes:
        raise TooLargeError(f"it unpacks to more than {max_bytes >> 20} MB")
    if not decoder.eof:
        raise CutOffError("it is cut off")
    return data

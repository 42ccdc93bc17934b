"""The messages between two machines. Every answer is a single zstd frame; docs/machines.md lists the routes."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

URL_ROOT = "peer/v1/sessions"
PAGE_SIZE = 1000
MAX_TEXT_PER_ANSWER = 4 << 20  # bytes of text in one answer; a broken connection loses at most this much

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


class Manifest(BaseModel):
    """Everything that a peer stores about a session's log, except its text."""

    started_at: Annotated[int, Field(gt=-(1 << 62), lt=1 << 62)]
    generation: UnsignedInt
    size: UnsignedInt
    digest: str
    continues: bool  # the peer's text starts with the text that we already have
    torn: bool
    facts: dict[str, Any]
    files: list[str]

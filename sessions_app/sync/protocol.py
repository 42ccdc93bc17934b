"""What one dshviz tells another. Every answer is a single zstd frame; docs/machines.md lists the routes."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

ROOT = "peer/v1/sessions"
PAGE_SIZE = 1000
CHUNK = 4 << 20  # of text in one answer, and so the most that a broken connection loses

Number = Annotated[int, Field(ge=0, lt=1 << 62)]


class Offer(BaseModel):
    """A session, told just well enough to decide whether to fetch it."""

    id: Number
    source: str
    key: Annotated[str, Field(min_length=1)]
    changed_at: Number
    generation: Number
    size: Number


class Offers(BaseModel):
    items: list[Offer]
    total: Number


class Manifest(BaseModel):
    """All that is kept of a session, besides the text itself."""

    started_at: Annotated[int, Field(gt=-(1 << 62), lt=1 << 62)]
    generation: Number
    size: Number
    digest: str
    continues: bool  # the text begins with what the asker has
    torn: bool
    facts: dict[str, Any]
    files: list[str]

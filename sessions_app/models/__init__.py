"""The tables."""

from sessions_app.models.common import EVENT_BITS, LAST_NUMBER, WithTimeSplit, WithTokens, ids_from, number_of, row_id
from sessions_app.models.derived import (
    Approval,
    Derived,
    DerivedRow,
    Event,
    FileChange,
    MessageKey,
    Step,
    TodoSnapshot,
    ToolCall,
    Turn,
)
from sessions_app.models.kept import Block, KeptLog, SideFile
from sessions_app.models.origins import Folder, Forgotten, Peer, SourceFile
from sessions_app.models.preferences import Price, UserRule
from sessions_app.models.session import Session
from sessions_app.models.usage import Slot, Usage

__all__ = [
    "EVENT_BITS",
    "LAST_NUMBER",
    "Approval",
    "Block",
    "Derived",
    "DerivedRow",
    "Event",
    "FileChange",
    "Folder",
    "Forgotten",
    "KeptLog",
    "MessageKey",
    "Peer",
    "Price",
    "Session",
    "SideFile",
    "Slot",
    "SourceFile",
    "Step",
    "TodoSnapshot",
    "ToolCall",
    "Turn",
    "Usage",
    "UserRule",
    "WithTimeSplit",
    "WithTokens",
    "ids_from",
    "number_of",
    "row_id",
]

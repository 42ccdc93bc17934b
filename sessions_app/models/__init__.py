"""The tables of the store, as Django models."""

from sessions_app.models.archive import Block, KeptLog, SideFile
from sessions_app.models.audit import AuditRow, Claim, Edit, Finding, Run
from sessions_app.models.common import (
    EVENT_BITS,
    MAX_EVENT_NUMBER,
    IdRange,
    WithTimeSplit,
    WithTokens,
    event_number_of,
    id_range_from,
    row_id,
    session_id_of,
)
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
from sessions_app.models.failures import Failure
from sessions_app.models.git import Checkout, Commit, PullRequest, Worktree
from sessions_app.models.links import NumberedEvent
from sessions_app.models.origins import Folder, Forgotten, Peer, SourceFile
from sessions_app.models.preferences import Price, UserRule
from sessions_app.models.pushes import PushedVersion, UploadPiece
from sessions_app.models.session import IDLE_TIMEOUT_MS, Mark, Session, now_ms, qualified_id
from sessions_app.models.usage import Slot, Usage
from sessions_app.models.viewer import Viewer, current_viewer

__all__ = [
    "EVENT_BITS",
    "IDLE_TIMEOUT_MS",
    "MAX_EVENT_NUMBER",
    "Approval",
    "AuditRow",
    "Block",
    "Checkout",
    "Claim",
    "Commit",
    "Derived",
    "DerivedRow",
    "Edit",
    "Event",
    "Failure",
    "FileChange",
    "Finding",
    "Folder",
    "Forgotten",
    "IdRange",
    "KeptLog",
    "Mark",
    "MessageKey",
    "NumberedEvent",
    "Peer",
    "Price",
    "PullRequest",
    "PushedVersion",
    "Run",
    "Session",
    "SideFile",
    "Slot",
    "SourceFile",
    "Step",
    "TodoSnapshot",
    "ToolCall",
    "Turn",
    "UploadPiece",
    "Usage",
    "UserRule",
    "Viewer",
    "WithTimeSplit",
    "WithTokens",
    "Worktree",
    "current_viewer",
    "event_number_of",
    "id_range_from",
    "now_ms",
    "qualified_id",
    "row_id",
    "session_id_of",
]

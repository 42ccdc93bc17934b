"""The workspace's tables. They hold the user's own data, which cannot be derived again."""

from dshviz.workspace.models.discussions import Discussion, Label, Node
from dshviz.workspace.models.documents import Anchor, Document, Folder
from dshviz.workspace.models.outcomes import ChangeState, DocumentChange, Execution, Proposal
from dshviz.workspace.models.preferences import Preferences
from dshviz.workspace.models.references import Reference, ReferenceKind
from dshviz.workspace.models.requests import ChangeCounter, HandledRequest
from dshviz.workspace.models.runs import ACTIVE_STATES, CodexRun, DocumentVersion, Draft, RunItem, RunState

__all__ = [
    "ACTIVE_STATES",
    "Anchor",
    "ChangeCounter",
    "ChangeState",
    "CodexRun",
    "Discussion",
    "Document",
    "DocumentChange",
    "DocumentVersion",
    "Draft",
    "Execution",
    "Folder",
    "HandledRequest",
    "Label",
    "Node",
    "Preferences",
    "Proposal",
    "Reference",
    "ReferenceKind",
    "RunItem",
    "RunState",
]

"""What is stored about Git. Fields that end in `_id` are event numbers."""

from dataclasses import dataclass
from enum import StrEnum


class CommitKind(StrEnum):
    """How a commit was made."""

    COMMIT = "commit"
    AMEND = "amend"
    MERGE = "merge"
    CHERRY_PICK = "cherry-pick"
    REVERT = "revert"
    REBASE = "rebase"  # one that was made after a conflict; Git does not name the others


@dataclass(slots=True)
class Commit:
    """A commit that a call made."""

    kind: str
    message: str  # its first line
    hash: str = ""  # as long as Git printed it; blank if the output does not show it
    branch: str = ""
    on_session_branch: bool = False  # the output names no branch, and the commit was made in the session's folder
    position: int = 0  # of its command in the script
    event_id: int = 0  # the event that holds the result
    call_id: int = 0
    time: int | None = None


@dataclass(slots=True)
class PullRequest:
    """A pull request or merge request that a call opened."""

    url: str  # always http or https
    number: int
    title: str = ""
    event_id: int = 0
    call_id: int = 0
    time: int | None = None


@dataclass(slots=True)
class Worktree:
    """A folder that is a linked worktree of another."""

    folder: str
    main_folder: str
    event_id: int = 0

"""What the audit stores. Fields that end in `_id` are event numbers in a worker, and row ids in the store."""

from dataclasses import dataclass

from sessions_app.analysis.audit.claims import Claim
from sessions_app.analysis.audit.kinds import Verification

FROM_SUBAGENT = "subagent"  # the tool of a secondhand run that a subagent reported
UNSUPPORTED_CLAIM = "unsupported-claim"  # the rule of an accusation


@dataclass(slots=True)
class Run:
    """One tool's check in one call."""

    check: str
    tool: str = ""  # blank if a task or script hides which tool it runs
    command: str = ""
    folder: str = ""  # where the script changed to before the command
    paths: tuple[str, ...] = ()  # the files or packages that it was limited to
    names: tuple[str, ...] = ()  # the test names or groups that it was limited to
    broad: bool = False  # a task such as `check`, which may run other kinds of check too
    verdict: str = Verification.UNKNOWN
    checked: bool = True  # false if it could not start, or found nothing to test
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    counts_all: bool = False  # the counts are of the whole run, and not of a piece that a filter let through
    failing: tuple[str, ...] = ()  # the tests or files that failed
    summary: str = ""  # the line of output that shows the verdict
    secondhand: bool = False  # it is only reported, by a log file, a person or a subagent
    position: int = 0  # of its command in the script
    event_id: int = 0  # the event that holds the result
    call_id: int | None = None
    time: int | None = None
    id: int = 0


@dataclass(slots=True)
class Edit:
    """A change that can make earlier runs stale."""

    kind: str
    path: str = ""  # blank if a command does not name its files
    position: int = 0
    event_id: int = 0
    call_id: int | None = None
    time: int | None = None
    id: int = 0


@dataclass(slots=True)
class UnknownProgram:
    """A call that could have run a check without showing it."""

    event_id: int
    time: int | None


@dataclass(slots=True)
class ReplyClaim:
    """A claim, and the reply that makes it."""

    claim: Claim
    event_id: int
    time: int | None
    id: int = 0


@dataclass(slots=True)
class Finding:
    """Something that needs attention."""

    kind: str
    event_id: int  # the event that gave rise to it
    call_id: int | None = None
    rule: str = ""
    detail: str = ""
    count: int | None = None  # of characters or of failures
    claim_id: int | None = None
    run_id: int | None = None

"""Give a run its last state."""

from dshviz.workspace.codex.errors import CodexError, Problem
from dshviz.workspace.codex.items import OPEN_STATUSES, ItemStatus
from dshviz.workspace.codex.threads import Permissions
from dshviz.workspace.models import CodexRun, RunState
from dshviz.workspace.runs.edits import record_last_edits
from sessions_app.models import now_ms

# After these problems nobody saw how the turn ended.
UNKNOWN_RESULT_PROBLEMS = (
    Problem.CRASHED,
    Problem.NO_RESPONSE,
    Problem.STOP_UNCONFIRMED,
    Problem.SERVER_STOPPED,
    Problem.INTERNAL,
)


def end_run(run: CodexRun, error: CodexError | None, *, is_complete: bool = False) -> None:
    """End the run. With no error and no complete answer, it was stopped. The caller holds the action lock."""
    run.items.filter(status__in=OPEN_STATUSES).update(status=ItemStatus.UNFINISHED, reply=None)
    record_last_edits(run)
    run.answer = run.last_message()
    run.ended_at = now_ms()
    if error:
        may_have_changed_files = bool(run.thread_id) and run.permissions != Permissions.READ_ONLY
        is_unknown = error.problem in UNKNOWN_RESULT_PROBLEMS and may_have_changed_files
        run.state = RunState.UNKNOWN if is_unknown else RunState.FAILED
        run.problem, run.problem_detail = error.problem, error.detail
    else:
        run.state = RunState.COMPLETED if is_complete else RunState.STOPPED
    run.save()

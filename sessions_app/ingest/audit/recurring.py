"""Complete the failures that workers found in a session: whether each counts, what it cost, and its fix."""

from sessions_app.analysis.failures.fixes import MAX_LATER_CALLS, find_fix
from sessions_app.analysis.failures.grouping import Failure
from sessions_app.db.sql import failures
from sessions_app.db.sql.failures import FailureOutcome, Loss
from sessions_app.models import Session


def judge_failures(session: Session) -> None:
    found = failures.load_failures(session.all_ids)
    if not found:
        return
    # A background command can report its failure twice, and code that made a failed call repeats its error.
    last_by_call = {failure.call_id: failure for failure in found}
    outer_call_ids = failures.find_outer_calls(session.all_ids)
    outcomes = []
    for failure in found:
        call_id = failure.call_id or 0
        is_own = call_id >= session.own_ids[0]
        if is_own and last_by_call[call_id] is failure and call_id not in outer_call_ids:
            outcomes.append(_outcome_of(failure, call_id, session.all_ids[1]))
        else:
            outcomes.append(FailureOutcome(failure.id, False, Loss(), None))
    failures.save_outcomes(outcomes)


def _outcome_of(failure: Failure, call_id: int, last_id: int) -> FailureOutcome:
    loss, step_end = failures.load_loss(call_id, last_id)
    (failed,) = failures.load_attempts((call_id, call_id), 1)
    # The other calls of its step were written before the agent saw the error, so they are no answer to it.
    later = failures.load_attempts((max(step_end, failure.event_id) + 1, last_id), MAX_LATER_CALLS)
    return FailureOutcome(failure.id, True, loss, find_fix(failure, failed, later, failures.load_arguments))

"""A run's cost and test evidence. They come from Codex's own log of the thread, once that is imported."""

from typing import NamedTuple

from dshviz.workspace.change_counter import count_change
from dshviz.workspace.models import CodexRun
from sessions_app.analysis.audit.kinds import Verification
from sessions_app.analysis.cost.totals import Cost
from sessions_app.ingest.folders import followed_folders
from sessions_app.ingest.run import ingest
from sessions_app.models import Claim, Run, Session, Turn
from sessions_app.queries.evidence import claims_by_reply, runs_by_call, verification_by_turn
from sessions_app.queries.turn_costs import costs_by_turn

SOURCE = "codex"


class RunEvidence(NamedTuple):
    session: Session
    turn: Turn
    cost: Cost
    verification: Verification
    checks: list[Run]
    unsupported_claims: list[Claim]


def import_codex_logs() -> None:
    """Import what Codex has logged, because a server that was started with `runserver` watches no folder."""
    ingest(followed_folders(SOURCE), source=SOURCE)
    count_change()


def evidence_of(run: CodexRun) -> RunEvidence | None:
    """Return what the log shows of a run that has ended, or None if the log has not been imported."""
    session = Session.objects.filter(source=SOURCE, key=run.thread_id).first() if run.ended_at else None
    # Runs never overlap, and Codex uses the same clock, so the time tells which turn it was.
    turn = session and Turn.own(session).filter(started_at__range=(run.started_at, run.ended_at)).first()
    if not session or not turn:
        return None
    ids = (turn.pk, turn.last_id)
    return RunEvidence(
        session=session,
        turn=turn,
        cost=costs_by_turn(session, [turn])[turn.pk],
        verification=verification_by_turn(session, [turn])[turn.pk].verification,
        checks=[check for checks in runs_by_call(ids).values() for check in checks],
        unsupported_claims=[claim for claims in claims_by_reply(ids).values() for claim in claims if claim.objection],
    )

"""Read the stored audit: which checks ran, what they showed, and what the agent claimed about them."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import QuerySet

from sessions_app.analysis.audit import records
from sessions_app.analysis.audit.evidence import Evidence, Proof
from sessions_app.analysis.audit.kinds import Check, EditKind, Verification, worst
from sessions_app.db.audit_history import Family, load_families
from sessions_app.models import Claim, Edit, Run, Session, Turn, event_number_of
from sessions_app.queries.scope import SessionRange
from sessions_app.transcript import Json

# The related rows that are shown with a claim.
CLAIM_RELATIONS = ("run__session", "run__call", "edit__session", "edit__call")


class CheckState(NamedTuple):
    """The state of one kind of check (tests, types, lint or build), and the run that shows it."""

    check: str
    state: str
    run: Run
    edit: Edit | None  # a change that came after the run


class TurnVerification(NamedTuple):
    verification: Verification
    unchecked_edit: int | None  # the call id of the turn's last edit, if no run came after it


class RangeEvidence(NamedTuple):
    proofs: dict[Check, Proof]  # only of the kinds that ran
    edited_code: bool


def load_check_states(scope: SessionRange) -> list[CheckState]:
    """Return the state of each kind of check that ran in the range."""
    by_kind: Json = _judge_checks_in_range(scope) if scope.ranged else scope.session.checks
    run_ids = [check["run_id"] for check in by_kind.values()]
    edit_ids = [check["edit_id"] or 0 for check in by_kind.values()]
    runs = Run.objects.select_related("session", "call").in_bulk(run_ids)
    edits = Edit.objects.select_related("session", "call").in_bulk(edit_ids)
    return [
        CheckState(kind, check["state"], runs[check["run_id"]], edits.get(check["edit_id"]))
        for kind, check in by_kind.items()
        if check["run_id"] in runs  # an import may have replaced the run and not yet updated `Session.checks`
    ]


def _judge_checks_in_range(scope: SessionRange) -> Json:
    """Compute the states from the runs and edits in the time range, in the form of `Session.checks`."""
    (family,) = load_families([scope.session])
    items = [item for item in _runs_and_edits(family, scope.ids) if scope.includes(item.time)]
    return {
        check: {"state": proof.state, "run_id": proof.run.id, "edit_id": proof.edit.id if proof.edit else None}
        for check, proof in Evidence(items).proofs().items()
        if proof.run
    }


def verification_by_turn(session: Session, turns: Iterable[Turn]) -> dict[int, TurnVerification]:
    """Judge each turn by its own runs and edits alone. The result is keyed by the turn's id."""
    (family,) = load_families([session])
    by_turn = {}
    for turn in turns:
        items = [item for item in _runs_and_edits(family, (turn.pk, turn.last_id)) if _counts_for_turn(item)]
        state = worst(proof.state for proof in Evidence(items).proofs().values())
        ends_with_edit = items and isinstance(items[-1], records.Edit)
        by_turn[turn.pk] = TurnVerification(state, items[-1].call_id if ends_with_edit else None)
    return by_turn


def range_evidence(family: Family, id_range: tuple[int, int]) -> RangeEvidence:
    """Judge each kind of check by the runs and edits in this range alone."""
    items = _runs_and_edits(family, id_range)
    proofs = {check: proof for check, proof in Evidence(items).proofs().items() if proof.run}
    edited_code = any(isinstance(item, records.Edit) and item.kind == EditKind.CODE for item in items)
    return RangeEvidence(proofs, edited_code)


def _counts_for_turn(item: records.Run | records.Edit) -> bool:
    """Return False for a run that the agent only read about, and for an edit that only reformats."""
    if isinstance(item, records.Run):
        return not item.secondhand
    return item.kind != EditKind.FORMAT


def _runs_and_edits(family: Family, id_range: tuple[int, int]) -> list[records.Run | records.Edit]:
    return [item for item in family.history(id_range) if isinstance(item, records.Run | records.Edit)]


def runs_by_call(id_range: tuple[int, int]) -> dict[int, list[Run]]:
    """Return the runs of each call in the range. If a command gave output several times, the last output counts."""
    by_call: dict[int, list[Run]] = {}
    for run in Run.objects.filter(call__id__range=id_range, secondhand=False).order_by("event_id", "pk"):
        runs = by_call.setdefault(run.call_id or 0, [])
        if runs and runs[0].event_id != run.event_id:
            runs.clear()
        runs.append(run)
    return by_call


def count_runs(scope: SessionRange) -> int:
    """Count the session's own calls that ran a check."""
    runs = scope.within(Run.objects.filter(event__id__range=scope.ids, secondhand=False), "time", "time")
    return runs.values("call").distinct().count()


def _claims_in(id_range: tuple[int, int]) -> QuerySet[Claim]:
    return Claim.objects.filter(event__id__range=id_range).select_related(*CLAIM_RELATIONS).order_by("event_id", "pk")


def claims_by_reply(id_range: tuple[int, int]) -> dict[int, list[Claim]]:
    """Return the claims in the range, by the id of the reply that makes them."""
    by_reply: dict[int, list[Claim]] = {}
    for claim in _claims_in(id_range):
        by_reply.setdefault(claim.event_id, []).append(claim)
    return by_reply


def latest_claims(scope: SessionRange) -> list[Claim]:
    """Return the claims of the last reply that makes any and was not undone."""
    claims = scope.within(_claims_in(scope.ids), "time", "time")
    for reply_id in claims.reverse().values_list("event_id", flat=True).iterator():
        if not scope.session.is_undone(event_number_of(reply_id)):
            return list(claims.filter(event_id=reply_id))
    return []

"""What the runs in a session prove, and what the agent said that they prove."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import QuerySet

from sessions_app.analysis.audit import records
from sessions_app.analysis.audit.evidence import Evidence
from sessions_app.analysis.audit.kinds import EditKind, Verification, worst
from sessions_app.db.audit_history import Family, families_of
from sessions_app.models import Claim, Edit, Run, Session, Turn, number_of
from sessions_app.queries.scope import Scope
from sessions_app.transcript import Json

CLAIM_EVIDENCE = ("run__session", "run__call", "edit__session", "edit__call")


class CheckState(NamedTuple):
    check: str
    state: str
    run: Run
    edit: Edit | None  # a change that came after the run


class TurnProof(NamedTuple):
    verification: Verification
    unchecked_edit: int | None  # the call of the turn's last edit, if no run came after it


def checks(scope: Scope) -> list[CheckState]:
    """The state of each kind of check that ran."""
    stored: Json = _checks_in_range(scope) if scope.ranged else scope.session.checks
    runs = Run.objects.select_related("session", "call").in_bulk([check["run_id"] for check in stored.values()])
    edits = Edit.objects.select_related("session", "call").in_bulk([check["edit_id"] or 0 for check in stored.values()])
    return [
        CheckState(kind, check["state"], runs[check["run_id"]], edits.get(check["edit_id"]))
        for kind, check in stored.items()
        if check["run_id"] in runs  # an import may have replaced the run, and not yet have judged again
    ]


def _checks_in_range(scope: Scope) -> Json:
    (family,) = families_of([scope.session])
    items = [item for item in _runs_and_edits(family, scope.ids) if scope.includes(item.time)]
    return {
        check: {"state": proof.state, "run_id": proof.run.id, "edit_id": proof.edit.id if proof.edit else None}
        for check, proof in Evidence(items).proofs().items()
        if proof.run
    }


def turn_proofs(session: Session, turns: Iterable[Turn]) -> dict[int, TurnProof]:
    """What each turn's own runs and edits prove, by the turn's id."""
    (family,), proofs = families_of([session]), {}
    for turn in turns:
        items = _runs_and_edits(family, (turn.pk, turn.last_id))
        items = [item for item in items if not _is_immaterial(item)]
        state = worst(proof.state for proof in Evidence(items).proofs().values())
        ends_with_edit = items and isinstance(items[-1], records.Edit)
        proofs[turn.pk] = TurnProof(state, items[-1].call_id if ends_with_edit else None)
    return proofs


def _is_immaterial(item: records.Run | records.Edit) -> bool:
    return item.secondhand if isinstance(item, records.Run) else item.kind == EditKind.FORMAT


def _runs_and_edits(family: Family, ids: tuple[int, int]) -> list[records.Run | records.Edit]:
    return [item for item in family.history(ids) if isinstance(item, records.Run | records.Edit)]


def runs_by_call(call_ids: tuple[int, int]) -> dict[int, list[Run]]:
    """Of a command that reported more than once, the runs of its last report."""
    found: dict[int, list[Run]] = {}
    for run in Run.objects.filter(call__id__range=call_ids, secondhand=False).order_by("event_id", "pk"):
        runs = found.setdefault(run.call_id or 0, [])
        if runs and runs[0].event_id != run.event_id:
            runs.clear()
        runs.append(run)
    return found


def count_runs(scope: Scope) -> int:
    """The session's own calls that ran a check."""
    runs = scope.within(Run.objects.filter(event__id__range=scope.ids, secondhand=False), "time", "time")
    return runs.values("call").distinct().count()


def _claims(ids: tuple[int, int]) -> QuerySet[Claim]:
    return Claim.objects.filter(event__id__range=ids).select_related(*CLAIM_EVIDENCE).order_by("event_id", "pk")


def claims_by_reply(ids: tuple[int, int]) -> dict[int, list[Claim]]:
    found: dict[int, list[Claim]] = {}
    for claim in _claims(ids):
        found.setdefault(claim.event_id, []).append(claim)
    return found


def latest_claims(scope: Scope) -> list[Claim]:
    """The claims of the last reply that makes any and was not taken back."""
    claims = scope.within(_claims(scope.ids), "time", "time")
    replies = claims.reverse().values_list("event_id", flat=True)
    last = next((pk for pk in replies.iterator() if not scope.session.is_undone(number_of(pk))), None)
    return list(claims.filter(event_id=last)) if last else []

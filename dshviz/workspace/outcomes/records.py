"""Proposals, changes and executions as one list, each with its state today."""

from enum import StrEnum
from typing import NamedTuple

from django.db.models import Q

from dshviz.workspace.database import atomic
from dshviz.workspace.models import ChangeState, DocumentChange, Execution, Proposal, RunState
from dshviz.workspace.outcomes.changes import WRITING_STATES, recover_interrupted_changes
from dshviz.workspace.references.freshness import Freshness, SourceChecker
from dshviz.workspace.runs.control import ensure_ended
from dshviz.workspace.unused import delete_unused

AnyOutcome = Proposal | DocumentChange | Execution
MODEL_BY_KIND: dict[str, type[AnyOutcome]] = {"proposal": Proposal, "change": DocumentChange, "execution": Execution}


class OutcomeState(StrEnum):
    RUNNING = "running"
    REVIEW = "review"
    CONFLICT = "conflict"
    APPLIED = "applied"
    NOT_APPLIED = "not_applied"
    UNDONE = "undone"
    FINISHED = "finished"
    FAILED = "failed"
    STOPPED = "stopped"
    UNKNOWN = "unknown"


class OutcomeRecord(NamedTuple):
    kind: str
    outcome: AnyOutcome
    state: OutcomeState
    references: list[Freshness]

    @property
    def has_changed_basis(self) -> bool:
        return any(freshness.needs_attention for freshness in self.references)


def list_outcomes(condition: Q) -> list[OutcomeRecord]:
    """Return the outcomes that meet a condition on the fields that all kinds have, the newest first."""
    recover_interrupted_changes()
    checker = SourceChecker()
    records = []
    for kind, model in MODEL_BY_KIND.items():
        outcomes = model.objects.filter(condition).select_related("run")
        related = ["document__folder", "references__version", *(["changes"] if model is Proposal else [])]
        for outcome in outcomes.prefetch_related(*related):
            references = [checker.check(reference) for reference in outcome.references.all()]
            records.append(OutcomeRecord(kind, outcome, _state_of(outcome, checker), references))
    return sorted(records, key=lambda record: record.outcome.created_at, reverse=True)


def _state_of(outcome: AnyOutcome, checker: SourceChecker) -> OutcomeState:
    if isinstance(outcome, DocumentChange):
        return OutcomeState.RUNNING if outcome.state in WRITING_STATES else OutcomeState(outcome.state)
    run = outcome.run
    if run and run.state != RunState.COMPLETED:
        return OutcomeState.RUNNING if run.is_active else OutcomeState(run.state)
    if isinstance(outcome, Execution):
        return OutcomeState.FINISHED
    change_states = {change.state for change in outcome.changes.all()}
    if ChangeState.APPLIED in change_states:
        return OutcomeState.APPLIED
    document = checker.document(outcome.document_id)
    if document and document.hash == outcome.base_id:
        return OutcomeState.REVIEW
    return OutcomeState.CONFLICT


def delete_outcome(outcome: AnyOutcome) -> None:
    """Delete the record alone. The document stays as it is."""
    own_run = None if isinstance(outcome, DocumentChange) else outcome.run
    if own_run:
        ensure_ended(own_run)
    with atomic():
        (own_run or outcome).delete()  # deleting a run deletes its proposal or execution
        delete_unused()

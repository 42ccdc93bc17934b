"""The review of a document's outcomes, and the requests that make and change them."""

from typing import Any, cast

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from dshviz.workspace.documents import files, store
from dshviz.workspace.documents.text_edit import TextEdit
from dshviz.workspace.documents.versions import diff_between
from dshviz.workspace.errors import ConflictError, NotFoundError
from dshviz.workspace.models import (
    ChangeState,
    Document,
    DocumentChange,
    Execution,
    Node,
    Proposal,
    Reference,
    ReferenceKind,
)
from dshviz.workspace.outcomes import changes, executions, proposals
from dshviz.workspace.outcomes.records import MODEL_BY_KIND, AnyOutcome, OutcomeRecord, delete_outcome, list_outcomes
from dshviz.workspace.references.sources import from_message
from dshviz.workspace.web import links
from dshviz.workspace.web.actions import action
from dshviz.workspace.web.common import find, page_view
from dshviz.workspace.web.document_pane import pane_context_unless_fragment
from dshviz.workspace.web.fields import range_fields, text_field
from dshviz.workspace.web.page_context import composer_context, live_context
from dshviz.workspace.web.references import show_references
from dshviz.workspace.web.runs import show_change, show_run
from dshviz.workspace.web.targets import read_target, target_options
from sessions_app.web.common import render_page


@page_view
def page(request: HttpRequest, document_id: int) -> HttpResponse:
    context = live_context()
    document = store.get_document(document_id)
    context |= pane_context_unless_fragment(request, document) | composer_context(document)
    records = list_outcomes(Q(document=document))
    selected = named_record(request, records) or next(iter(records), None)
    context |= {"records": records, "record": selected} | (outcome_context(selected, document) if selected else {})
    return render_page(request, "workspace/outcomes.html", context)


def named_record(request: HttpRequest, records: list[OutcomeRecord]) -> OutcomeRecord | None:
    return next((item for item in records if links.outcome_name(item.outcome) == request.GET.get("outcome")), None)


def outcome_context(record: OutcomeRecord, document: Document) -> dict[str, Any]:
    """Return what `workspace/parts/outcome.html` shows."""
    outcome = record.outcome
    context: dict[str, Any] = {
        "references": show_references([freshness.reference for freshness in record.references]),
        "source_node": outcome.node,
    }
    if isinstance(outcome, DocumentChange):
        return context | {"shown_change": show_change(outcome), "proposal": outcome.proposal}
    context["shown_run"] = show_run(outcome.run) if outcome.run else None
    return context | (_proposal_context(outcome, document) if isinstance(outcome, Proposal) else {})


def _proposal_context(proposal: Proposal, document: Document) -> dict[str, Any]:
    old_place = (proposal.start, proposal.end)
    new_place = (proposal.start, proposal.start + len(proposal.replacement or ""))
    is_current = document.hash == proposal.base_id
    place = old_place if is_current else TextEdit(proposal.base.text, document.text).follow(*old_place)
    return {
        "diff": "" if proposal.replacement is None else diff_between(proposal.base.text, proposal.new_text),
        "reviewed_hash": store.text_hash(proposal.new_text),
        "target_options": target_options(document, place),
        "shown_range": new_place if document.text == proposal.new_text else place,
        "reversed_change": show_change(proposal.reverses) if proposal.reverses else None,
        "applied_change": proposal.changes.filter(state=ChangeState.APPLIED).first(),
    }


def _source_answer(request: HttpRequest, node: Node) -> Reference:
    start, end = range_fields(request.POST)
    return from_message(node, ReferenceKind.ANSWER, start, end or None)


@action
def propose(request: HttpRequest, node_id: int) -> str:
    node = find(Node.objects.all(), node_id)
    answer, instruction = _source_answer(request, node), text_field(request.POST, "instruction")
    return links.outcome_url(proposals.propose(node, answer, read_target(request.POST), instruction))


@action
def propose_again(request: HttpRequest, proposal_id: int) -> str:
    earlier = find(Proposal.objects.exclude(run=None), proposal_id)
    return links.outcome_url(proposals.propose_again(earlier, read_target(request.POST)))


@action
def adjust(request: HttpRequest, proposal_id: int) -> None:
    proposals.adjust(find(Proposal.objects.all(), proposal_id), request.POST.get("replacement", ""))


@action
def retarget(request: HttpRequest, proposal_id: int) -> None:
    proposals.retarget(find(Proposal.objects.all(), proposal_id), read_target(request.POST))


@action
def apply(request: HttpRequest, proposal_id: int) -> None:
    proposal = find(Proposal.objects.all(), proposal_id)
    if files.clean_text(request.POST.get("replacement", "")) != proposal.replacement:
        raise ConflictError(_("The diff does not show your adjustment yet. Update it first."))
    changes.apply_proposal(proposal, request.POST.get("reviewed", ""))


@action
def undo(request: HttpRequest, change_id: int) -> str | None:
    reverse_proposal = changes.undo(find(DocumentChange.objects.all(), change_id))
    return links.outcome_url(reverse_proposal) if reverse_proposal else None


@action
def execute(request: HttpRequest, node_id: int) -> str:
    node = find(Node.objects.all(), node_id)
    goal, limits, acceptance = (text_field(request.POST, name) for name in ("goal", "limits", "acceptance"))
    return links.outcome_url(executions.execute(node, _source_answer(request, node), goal, limits, acceptance))


@action
def execute_again(request: HttpRequest, execution_id: int) -> str:
    return links.outcome_url(executions.execute_again(find(Execution.objects.all(), execution_id)))


@action
def delete(request: HttpRequest, kind: str, outcome_id: int) -> str:
    if kind not in MODEL_BY_KIND:
        raise NotFoundError(_("There is no such page"))
    outcome = cast(AnyOutcome, find(MODEL_BY_KIND[kind].objects.all(), outcome_id))
    delete_outcome(outcome)
    return reverse("workspace:outcomes", args=[outcome.document_id])

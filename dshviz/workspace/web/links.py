"""The addresses of the workspace's records."""

from django.urls import reverse

from dshviz.workspace.models import CodexRun, Document, Folder, Node
from dshviz.workspace.outcomes.records import MODEL_BY_KIND, AnyOutcome
from sessions_app.formatting.links import with_query


def document_url(document_id: int, **params: object) -> str:
    return with_query(reverse("workspace:document", args=[document_id]), **params)


def node_url(node: Node, **params: object) -> str:
    return with_query(reverse("workspace:discussion", args=[node.discussion_id]), node=node.pk, **params)


def outcome_name(outcome: AnyOutcome) -> str:
    """Return a name such as `proposal-3`, by which addresses select an outcome."""
    kind = next(kind for kind, model in MODEL_BY_KIND.items() if isinstance(outcome, model))
    return f"{kind}-{outcome.pk}"


def outcome_url(outcome: AnyOutcome) -> str:
    return with_query(reverse("workspace:outcomes", args=[outcome.document_id]), outcome=outcome_name(outcome))


def run_url(run: CodexRun) -> str:
    """Return the page of the question, draft, proposal or execution that the run is for."""
    if hasattr(run, "node"):
        return node_url(run.node)
    if hasattr(run, "draft"):
        return reverse("workspace:draft", args=[run.draft.pk])
    return outcome_url(run.proposal if hasattr(run, "proposal") else run.execution)


def address_of(opened: Folder | Document) -> str:
    return reverse("workspace:folder" if isinstance(opened, Folder) else "workspace:document", args=[opened.id])

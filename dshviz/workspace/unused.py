"""Delete the text that only deleted records needed."""

from django.db.models import Exists, OuterRef

from dshviz.workspace.models import CodexRun, DocumentChange, DocumentVersion, Proposal, Reference

VERSION_FIELDS = (
    (CodexRun.objects, "sent_version"),
    (CodexRun.objects, "baseline"),
    (DocumentChange.objects, "before"),
    (DocumentChange.objects, "after"),
    (Proposal.objects, "base"),
    (Reference.objects, "version"),
)


def delete_unused() -> None:
    Reference.objects.filter(unsent_in=None, nodes=None, proposal=None, execution=None, documentchange=None).delete()
    is_unused = [~Exists(rows.filter(**{field: OuterRef("pk")})) for rows, field in VERSION_FIELDS]
    DocumentVersion.objects.filter(*is_unused).delete()

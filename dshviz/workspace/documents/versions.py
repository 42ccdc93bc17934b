"""Earlier texts of documents, and the differences between them."""

from django.db.models import Exists, OuterRef

from dshviz.workspace.documents.store import text_hash
from dshviz.workspace.models import CodexRun, DocumentChange, DocumentVersion, Proposal, Reference
from sessions_app.recorder.diffs import change_from_texts

VERSION_FIELDS = (
    (CodexRun.objects, "sent_version"),
    (CodexRun.objects, "baseline"),
    (DocumentChange.objects, "before"),
    (DocumentChange.objects, "after"),
    (Proposal.objects, "base"),
    (Reference.objects, "version"),
)


def keep_version(text: str) -> DocumentVersion:
    return DocumentVersion.objects.get_or_create(hash=text_hash(text), defaults={"text": text})[0]


def delete_unused_versions() -> None:
    is_unused = [~Exists(rows.filter(**{field: OuterRef("pk")})) for rows, field in VERSION_FIELDS]
    DocumentVersion.objects.filter(*is_unused).delete()


def diff_between(old: str, new: str) -> str:
    # Without the added line end, a change to the last line end alone would not show.
    is_same_ending = old.endswith("\n") == new.endswith("\n")
    ending = "" if is_same_ending else "\n"
    return change_from_texts("", old + ending, new + ending).diff

"""Earlier texts of documents, and the differences between them."""

from dshviz.workspace.documents.store import text_hash
from dshviz.workspace.models import DocumentVersion
from sessions_app.recorder.diffs import change_from_texts


def keep_version(text: str) -> DocumentVersion:
    return DocumentVersion.objects.get_or_create(hash=text_hash(text), defaults={"text": text})[0]


def diff_between(old: str, new: str) -> str:
    # Without the added line end, a change to the last line end alone would not show.
    is_same_ending = old.endswith("\n") == new.endswith("\n")
    ending = "" if is_same_ending else "\n"
    return change_from_texts("", old + ending, new + ending).diff

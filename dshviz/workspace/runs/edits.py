"""Find out what a run changed in its document.

An edit by a shell command is not reported by Codex, so the text before the run is compared with the text after it.
"""

from contextlib import suppress

from dshviz.workspace.codex.items import WRITING_KINDS
from dshviz.workspace.documents import store
from dshviz.workspace.documents.versions import keep_version
from dshviz.workspace.errors import WorkspaceError
from dshviz.workspace.locks import action_lock
from dshviz.workspace.models import ACTIVE_STATES, ChangeState, CodexRun, Document, DocumentChange


def save_as_user(document: Document, text: str, base_hash: str) -> Document:
    """Save the user's text, and keep it out of the changes of a run that is active."""
    with action_lock():
        run = CodexRun.objects.filter(document=document, state__in=ACTIVE_STATES).exclude(baseline=None).first()
        if not run:
            return store.save(document, text, base_hash)
        text_before = store.refresh(document).text
        saved = store.save(document, text, base_hash)
        _record_edits(run, text_before)
        run.baseline = keep_version(saved.text)
        run.save(update_fields=["baseline"])
        return saved


def record_last_edits(run: CodexRun) -> None:
    """Record what has changed by the end of a run. Reading the document also moves its anchors."""
    if not run.document or not run.baseline:
        return
    # If the document is gone, the record holds the only copy of its text.
    text = ""
    with suppress(WorkspaceError):
        text = store.refresh(run.document).text
    _record_edits(run, text)
    run.baseline = None


def _record_edits(run: CodexRun, text: str) -> None:
    if not run.document or not run.baseline or text == run.baseline.text:
        return
    # If Codex did nothing that can write, another program made the change.
    if not run.items.filter(kind__in=WRITING_KINDS).exists():
        return
    source = getattr(run, "node", None) or run.execution
    change = DocumentChange.objects.create(
        document=run.document,
        title=str(source),
        node=getattr(run, "node", None),
        run=run,
        before=run.baseline,
        after=keep_version(text),
        state=ChangeState.APPLIED,
    )
    change.references.set(source.references.all())

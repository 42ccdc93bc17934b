"""Apply proposals and undo changes. The record comes before the write, so it can be completed after a crash."""

from django.utils.translation import gettext as _

from dshviz.workspace.database import atomic
from dshviz.workspace.documents import files, store
from dshviz.workspace.documents.merge import merge
from dshviz.workspace.documents.versions import keep_version
from dshviz.workspace.errors import ConflictError, WorkspaceError
from dshviz.workspace.locks import action_lock
from dshviz.workspace.models import ChangeState, DocumentChange, Proposal
from dshviz.workspace.outcomes.proposals import Target, check_target, ensure_in_review, is_applied
from dshviz.workspace.runs.control import ensure_idle

WRITING_STATES = (ChangeState.APPLYING, ChangeState.UNDOING)


def apply_proposal(proposal: Proposal, reviewed_hash: str) -> None:
    """Write the proposal's text to the document. `reviewed_hash` names the text that the user saw."""
    recover_interrupted_changes()
    if is_applied(proposal):
        return
    ensure_idle()
    ensure_in_review(proposal)
    if reviewed_hash != store.text_hash(proposal.new_text):
        raise ConflictError(_("The proposal was adjusted in the meantime. Review it again."))
    if proposal.new_text == proposal.base.text:
        raise WorkspaceError(_("This proposal changes nothing yet. Adjust its text first."))
    check_target(proposal.document, Target(proposal.base_id, proposal.start, proposal.end))
    with atomic():
        change = DocumentChange.objects.create(
            document=proposal.document,
            title=proposal.title,
            node=proposal.node,
            proposal=proposal,
            before=proposal.base,
            after=keep_version(files.clean_text(proposal.new_text)),
            state=ChangeState.APPLYING,
        )
        change.references.set(proposal.references.all())
    _write(change, change.after.text, change.before_id, ChangeState.APPLIED, ChangeState.NOT_APPLIED)


def undo(change: DocumentChange) -> Proposal | None:
    """Put the old text back. If the document has changed again since, return a reverse proposal to review instead."""
    recover_interrupted_changes()
    change.refresh_from_db()
    if change.state != ChangeState.APPLIED:
        return None
    ensure_idle()
    document = store.refresh(change.document)
    if document.hash != change.after_id:
        return _reverse_proposal(change, document.text)
    _set_state(change, ChangeState.UNDOING)
    _write(change, change.before.text, change.after_id, ChangeState.UNDONE, ChangeState.APPLIED)
    return None


def recover_interrupted_changes() -> None:
    """Find out from the file what became of a change that a crash cut short."""
    interrupted = DocumentChange.objects.filter(state__in=WRITING_STATES)
    if not interrupted.exists():
        return
    with action_lock():  # a change that is being written right now is finished when the lock is free
        for change in interrupted:
            try:
                file_hash = store.refresh(change.document).hash
            except WorkspaceError:
                file_hash = ""
            old_text_state = ChangeState.UNDONE if change.state == ChangeState.UNDOING else ChangeState.NOT_APPLIED
            states = {change.after_id: ChangeState.APPLIED, change.before_id: old_text_state}
            _set_state(change, states.get(file_hash, ChangeState.CONFLICT))


def _write(change: DocumentChange, text: str, base_hash: str, on_success: ChangeState, on_error: ChangeState) -> None:
    try:
        store.save(change.document, text, base_hash)
    except WorkspaceError:
        _set_state(change, on_error)
        raise
    _set_state(change, on_success)


def _set_state(change: DocumentChange, state: ChangeState) -> None:
    with atomic():
        change.state = state
        change.save(update_fields=["state"])
        reversed_change = change.proposal.reverses if change.proposal else None
        if reversed_change and state in (ChangeState.APPLIED, ChangeState.UNDONE):
            reversed_change.state = ChangeState.UNDONE if state == ChangeState.APPLIED else ChangeState.APPLIED
            reversed_change.save(update_fields=["state"])


def _reverse_proposal(change: DocumentChange, text: str) -> Proposal:
    """Propose today's text without the change. If later edits touch the same lines, the user has to write it."""
    reverted = merge(change.after.text, change.before.text, text)
    defaults = {"title": change.title, "node": change.node, "start": 0, "end": len(text)}
    with atomic():
        proposal, _is_new = Proposal.objects.get_or_create(
            document=change.document,
            reverses=change,
            base=keep_version(text),
            defaults={**defaults, "replacement": text if reverted is None else reverted},
        )
    return proposal

"""Proposals: a read-only turn of Codex suggests new text for one part of a document."""

import secrets
from functools import partial
from typing import NamedTuple

from django.utils.translation import gettext as _

from dshviz.workspace.codex.errors import CodexError, Problem
from dshviz.workspace.database import atomic
from dshviz.workspace.documents import files, store
from dshviz.workspace.documents.versions import keep_version
from dshviz.workspace.errors import ConflictError, WorkspaceError
from dshviz.workspace.models import ChangeState, CodexRun, Document, Node, Proposal, Reference
from dshviz.workspace.prompt_text import build_prompt, quoted_references, whole_document
from dshviz.workspace.references import unsent
from dshviz.workspace.runs.control import start_run
from dshviz.workspace.runs.job import Job
from sessions_app.formatting.markup import first_line

TASK = (
    "Propose a change to the document, based on the references. Change no file. In the document, the target lies"
    " between {start_mark} and {end_mark}; if nothing lies between them, that is the place to insert text. Give as"
    " `replacement` exactly the Markdown that should stand between the marks, without the marks."
    " Give as `summary` one short line that says what you changed."
)


class Target(NamedTuple):
    """A range of the text that `base_hash` names."""

    base_hash: str
    start: int
    end: int


def propose(node: Node, answer: Reference, target: Target, instruction: str) -> Proposal:
    """Have Codex turn a node's answer, or a part of it, into new text for the target."""
    document = check_target(node.discussion.document, target)
    with atomic():
        return _generate(document, node, target, instruction, unsent.take(document, answer))


def propose_again(earlier: Proposal, target: Target) -> Proposal:
    """Make a new proposal from the same answer, references and instruction."""
    document = check_target(earlier.document, target)
    with atomic():
        return _generate(document, earlier.node, target, earlier.instruction, list(earlier.references.all()))


def _generate(
    document: Document, node: Node | None, target: Target, instruction: str, references: list[Reference]
) -> Proposal:
    # The target is marked inside the text, because the same words may stand in several places.
    tag = secrets.token_hex(4)
    start_mark, end_mark = f"[[start-{tag}]]", f"[[end-{tag}]]"
    text, start, end = document.text, target.start, target.end
    marked = f"{text[:start]}{start_mark}{text[start:end]}{end_mark}{text[end:]}"
    request = instruction or _("Work the answer into the document.")
    task = TASK.format(start_mark=start_mark, end_mark=end_mark)
    prompt = build_prompt(request, [whole_document(document, marked), *quoted_references(references)], task)
    job = Job(request, prompt, answer_fields=("replacement", "summary"), accept_fields=partial(_keep_replacement, tag))
    proposal = Proposal.objects.create(
        document=document,
        node=node,
        run=start_run(job, document.folder, document, read_only=True),
        title=request,
        instruction=instruction,
        base=keep_version(text),
        start=start,
        end=end,
    )
    proposal.references.set(references)
    return proposal


def _keep_replacement(tag: str, run: CodexRun, fields: dict[str, str]) -> None:
    proposal = Proposal.objects.get(run=run)
    try:
        replacement = files.clean_text(fields["replacement"])
    except WorkspaceError as error:
        raise CodexError(Problem.MALFORMED, error.message) from error
    if tag in replacement:
        raise CodexError(Problem.MALFORMED)
    proposal.replacement = _fit_line_breaks(replacement, proposal.base.text, proposal.start, proposal.end)
    proposal.title = first_line(fields["summary"]) or proposal.title
    proposal.save()


def _fit_line_breaks(replacement: str, text: str, start: int, end: int) -> str:
    """Models often drop the line breaks at the ends, which would join the new text to its neighbours."""
    if not replacement.strip():
        return ""
    if start < end:
        target = text[start:end]
        return replacement.rstrip("\n") + target[len(target.rstrip("\n")) :]
    # Inserted text is a block of its own, with a blank line on each side.
    before, after = text[:start], text[start:]
    breaks_before = 2 - (len(before) - len(before.rstrip("\n"))) if before else 0
    breaks_after = (2 if after.strip() else 1) - (len(after) - len(after.lstrip("\n")))
    return "\n" * breaks_before + replacement.strip("\n") + "\n" * breaks_after


def adjust(proposal: Proposal, replacement: str) -> None:
    ensure_in_review(proposal)
    proposal.replacement = files.clean_text(replacement)
    proposal.save()


def retarget(proposal: Proposal, target: Target) -> None:
    """Aim a proposal at a range of today's text, after the document has changed."""
    ensure_in_review(proposal)
    document = check_target(proposal.document, target)
    proposal.base, proposal.start, proposal.end = keep_version(document.text), target.start, target.end
    proposal.replacement = _fit_line_breaks(proposal.replacement or "", document.text, target.start, target.end)
    proposal.save()


def is_applied(proposal: Proposal) -> bool:
    return proposal.changes.filter(state=ChangeState.APPLIED).exists()


def ensure_in_review(proposal: Proposal) -> None:
    if proposal.replacement is None or is_applied(proposal):
        raise ConflictError(_("This proposal is not in review."))


def check_target(document: Document, target: Target) -> Document:
    """Return the document as it is on the disk. Raise an error if the target is not a range of that text."""
    document = store.refresh(document)
    if document.hash != target.base_hash:
        raise ConflictError(_("The document has changed. Pick the target again."))
    if not 0 <= target.start <= target.end <= len(document.text):
        raise WorkspaceError(_("Pick the part of the document to change."))
    return document

"""New documents that Codex writes from a description."""

from django.utils.translation import gettext as _

from dshviz.workspace.codex.errors import CodexError, Problem
from dshviz.workspace.database import atomic
from dshviz.workspace.documents import store
from dshviz.workspace.errors import WorkspaceError
from dshviz.workspace.models import CodexRun, Document, Draft, Folder
from dshviz.workspace.prompt_text import build_prompt
from dshviz.workspace.runs.control import ensure_ended, start_run
from dshviz.workspace.runs.job import Job

TASK = (
    "Write the first version of a new Markdown document, as the user describes it. You may read the working folder"
    " and what the user points to, but change nothing. Give the whole document as `markdown`, and as `path` a new"
    " file name for it that ends in .md, relative to the working folder."
)


def start_draft(folder: Folder, description: str) -> Draft:
    if not description:
        raise WorkspaceError(_("Describe the document first."))
    prompt = build_prompt(description, [], TASK)
    job = Job(description, prompt, answer_fields=("path", "markdown"), accept_fields=_keep_draft)
    with atomic():
        return Draft.objects.create(run=start_run(job, folder, read_only=True), description=description)


def _keep_draft(run: CodexRun, fields: dict[str, str]) -> None:
    if not fields["markdown"].strip():
        raise CodexError(Problem.MALFORMED)
    Draft.objects.filter(run=run).update(path=fields["path"], text=fields["markdown"].rstrip("\n") + "\n")


def create_document(draft: Draft, path: str) -> Document:
    """Write the draft to a new file. A second call gives the same document."""
    if not draft.text:
        raise WorkspaceError(_("Codex has not written this draft."))
    if not draft.document:
        draft.document = store.create(draft.run.folder, path, draft.text)
        draft.save()
    return draft.document


def discard(draft: Draft) -> None:
    ensure_ended(draft.run)
    draft.run.delete()

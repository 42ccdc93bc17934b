"""Executions: Codex carries out what an answer describes, with the permissions that the user has set."""

from django.utils.translation import gettext as _

from dshviz.workspace.database import atomic
from dshviz.workspace.documents import store
from dshviz.workspace.errors import WorkspaceError
from dshviz.workspace.models import Execution, Node, Reference
from dshviz.workspace.prompt_text import build_prompt, quoted_references, whole_document
from dshviz.workspace.references import unsent
from dshviz.workspace.runs.control import start_run
from dshviz.workspace.runs.job import Job
from sessions_app.formatting.markup import first_line

TASK = (
    "Carry out the user's request in the working folder, within its limits. Check each acceptance condition by"
    " running something where you can, and say plainly which ones you checked and which you did not."
)


def execute(node: Node, answer: Reference, goal: str, limits: str, acceptance: str) -> Execution:
    if not goal:
        raise WorkspaceError(_("Write the goal first."))
    document = node.discussion.document
    execution = Execution(document=document, node=node, goal=goal, limits=limits, acceptance=acceptance)
    with atomic():
        return _start(execution, unsent.take(document, answer))


def execute_again(earlier: Execution) -> Execution:
    """Start the same work as a new record, so that the earlier result stays."""
    fields = {name: getattr(earlier, name) for name in ("document", "node", "goal", "limits", "acceptance")}
    with atomic():
        return _start(Execution(**fields), list(earlier.references.all()))


def _start(execution: Execution, references: list[Reference]) -> Execution:
    document = store.refresh(execution.document)
    conditions = {"Limits": execution.limits, "Acceptance conditions": execution.acceptance}
    request = "\n\n".join([execution.goal, *(f"### {name}\n\n{text}" for name, text in conditions.items() if text)])
    prompt = build_prompt(request, [whole_document(document), *quoted_references(references)], TASK)
    execution.title = first_line(execution.goal)
    execution.run = start_run(Job(execution.title, prompt), document.folder, document)
    execution.save()
    execution.references.set(references)
    return execution

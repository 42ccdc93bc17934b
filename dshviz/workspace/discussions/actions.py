"""Ask, edit, retry and delete questions."""

from django.utils.translation import gettext as _

from dshviz.workspace.database import atomic
from dshviz.workspace.discussions.context import QuestionContext
from dshviz.workspace.discussions.tree import Tree
from dshviz.workspace.documents import anchors, store
from dshviz.workspace.errors import WorkspaceError
from dshviz.workspace.models import Anchor, CodexRun, Discussion, Document, Node, Reference, RunState
from dshviz.workspace.references import unsent
from dshviz.workspace.runs.control import ensure_idle, start_run
from dshviz.workspace.unused import delete_unused


def ask_about_passage(document: Document, base_hash: str, start: int, end: int, question: str) -> Node:
    """Ask a first question about a selection. The same selection goes on in the discussion that it already has."""
    document = store.refresh(document)
    with atomic():
        anchor = anchors.place(document, base_hash, start, end)
        same_place = {"anchor__start": anchor.start, "anchor__end": anchor.end, "anchor__is_lost": False}
        discussion = document.discussions.filter(**same_place).first()
        if discussion:
            anchor.delete()
        return ask(discussion or Discussion.objects.create(document=document, anchor=anchor), None, question)


def ask_about_document(document: Document, question: str) -> Node:
    with atomic():
        discussion, _is_new = Discussion.objects.get_or_create(document=document, anchor=None, is_independent=False)
        return ask(discussion, None, question)


def ask_independently(document: Document, origin: Node | None, question: str, *, includes_document: bool) -> Node:
    """Start a discussion that has no history, with the unsent references as its material."""
    with atomic():
        discussion = Discussion.objects.create(
            document=document, origin=origin, is_independent=True, includes_document=includes_document
        )
        return ask(discussion, None, question)


def ask(discussion: Discussion, parent: Node | None, question: str, quote: str = "") -> Node:
    with atomic():
        return _add_node(discussion, parent, question, quote, unsent.take(discussion.document))


def edit_question(node: Node, question: str) -> Node:
    """Ask the changed question as a sibling, so that the old answer and its descendants stay true."""
    with atomic():
        return _add_node(node.discussion, node.parent, question, node.quote, list(node.references.all()))


def retry(node: Node) -> Node:
    """Ask the same question again. If the last try left nothing to keep, the new one takes its place."""
    failed_run = node.run
    if failed_run.state == RunState.COMPLETED or failed_run.items.exists() or node.children.exists():
        return edit_question(node, node.question)
    with atomic():
        context = context_for(node.discussion, node.parent, node.quote, list(node.references.all()))
        node.run = _start(context, node.question)
        node.save()
        failed_run.delete()
        return node


def delete_node(node: Node) -> None:
    """Delete a node with its descendants, and the discussion if nothing is left of it. Outcomes stay."""
    ensure_idle()
    discussion = node.discussion
    with atomic():
        CodexRun.objects.filter(pk__in=[item.run_id for item in Tree(discussion).subtree(node)]).delete()
        if not discussion.nodes.exists():
            delete_discussion(discussion)
        delete_unused()


def delete_discussion(discussion: Discussion) -> None:
    ensure_idle()
    with atomic():
        CodexRun.objects.filter(node__discussion=discussion).delete()
        Anchor.objects.filter(discussion=discussion).delete()
        discussion.delete()
        delete_unused()


def context_for(
    discussion: Discussion, parent: Node | None, quote: str, references: list[Reference]
) -> QuestionContext:
    """Return the context of a question, with the document as it is on the disk now."""
    document = store.refresh(discussion.document)
    selection = Anchor.objects.filter(pk=discussion.anchor_id or 0).values_list("quote", flat=True).first() or ""
    return QuestionContext(discussion, document, parent, selection, quote, references)


def _add_node(
    discussion: Discussion, parent: Node | None, question: str, quote: str, references: list[Reference]
) -> Node:
    if not question:
        raise WorkspaceError(_("Write a question first."))
    run = _start(context_for(discussion, parent, quote, references), question)
    node = Node.objects.create(discussion=discussion, parent=parent, question=question, quote=quote, run=run)
    node.references.set(references)
    return node


def _start(context: QuestionContext, question: str) -> CodexRun:
    return start_run(context.job(question), context.document.folder, context.document)

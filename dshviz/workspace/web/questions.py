"""The requests that ask and change questions."""

from django.http import HttpRequest

from dshviz.workspace.discussions import actions
from dshviz.workspace.discussions.tree import Tree
from dshviz.workspace.documents import anchors, store
from dshviz.workspace.models import Discussion, Document, Label, Node, ReferenceKind, RunState
from dshviz.workspace.references import sources, unsent
from dshviz.workspace.web import links
from dshviz.workspace.web.actions import action
from dshviz.workspace.web.common import find
from dshviz.workspace.web.fields import range_fields, text_field
from sessions_app.web.common import whole_number


@action
def ask(request: HttpRequest, document_id: int) -> str:
    """Ask a question. The field `about` says of what: a `node`, a `passage`, the `document`, or `independent`."""
    fields = request.POST
    document = store.get_document(document_id)
    question = text_field(fields, "question")
    node = named_node(request, document)
    match fields.get("about"):
        case "node" if node:
            asked = actions.ask(node.discussion, node, question, text_field(fields, "quote"))
        case "passage":
            asked = actions.ask_about_passage(document, fields.get("hash", ""), *range_fields(fields), question)
        case "independent":
            includes_document = fields.get("material") == "with-document"
            asked = actions.ask_independently(document, node, question, includes_document=includes_document)
        case _:
            asked = actions.ask_about_document(document, question)
    return links.node_url(asked)


def named_node(request: HttpRequest, document: Document) -> Node | None:
    node_id = whole_number(request.POST.get("node"))
    return find(Node.objects.filter(discussion__document=document), node_id) if node_id else None


@action
def edit(request: HttpRequest, node_id: int) -> str:
    return links.node_url(
        actions.edit_question(find(Node.objects.all(), node_id), text_field(request.POST, "question"))
    )


@action
def retry(request: HttpRequest, node_id: int) -> str:
    return links.node_url(actions.retry(find(Node.objects.all(), node_id)))


@action
def label(request: HttpRequest, node_id: int) -> None:
    node = find(Node.objects.all(), node_id)
    node.label = request.POST["label"] if request.POST.get("label") in Label.values else ""
    node.save(update_fields=["label"])


@action
def delete(request: HttpRequest, node_id: int) -> str:
    node = find(Node.objects.select_related("parent", "discussion"), node_id)
    document_id = node.discussion.document_id
    actions.delete_node(node)
    next_node = node.parent or Node.objects.filter(discussion=node.discussion_id).first()
    return links.node_url(next_node) if next_node else links.document_url(document_id)


@action
def delete_discussion(request: HttpRequest, discussion_id: int) -> str:
    discussion = find(Discussion.objects.all(), discussion_id)
    actions.delete_discussion(discussion)
    return links.document_url(discussion.document_id)


@action
def place_again(request: HttpRequest, discussion_id: int) -> None:
    """Move a discussion's anchor to the selected text."""
    discussion = find(Discussion.objects.exclude(anchor=None), discussion_id)
    document = store.refresh(discussion.document)
    anchors.place(document, request.POST.get("hash", ""), *range_fields(request.POST), discussion.anchor)


@action
def prepare_synthesis(request: HttpRequest, discussion_id: int) -> str:
    """Make the chosen nodes the unsent references, and lead to the form in which the user confirms them."""
    discussion = find(Discussion.objects.all(), discussion_id)
    nodes = [find(discussion.nodes.all(), whole_number(node_id)) for node_id in request.POST.getlist("node")]
    tree = Tree(discussion)
    # The first question of each branch says what the discussion set out to do.
    references = [sources.from_message(tree.branch(node)[0], ReferenceKind.QUESTION) for node in nodes]
    for node in nodes:
        references.append(sources.from_message(node, ReferenceKind.QUESTION))
        if node.run.answer and node.run.state == RunState.COMPLETED:
            references.append(sources.from_message(node, ReferenceKind.ANSWER))
    unsent.add(discussion.document, references)
    return links.node_url(nodes[0], panel="synthesis") if nodes else ""

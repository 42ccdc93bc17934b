"""The page of a discussion: the document, one node or several side by side, and the tree."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET
from markupsafe import Markup

from dshviz.workspace.discussions.export import discussion_markdown
from dshviz.workspace.discussions.tree import Tree
from dshviz.workspace.models import Discussion, Node, ReferenceKind
from dshviz.workspace.outcomes.records import OutcomeRecord, list_outcomes
from dshviz.workspace.references.sources import from_message
from dshviz.workspace.web.common import find, handle_errors, page_view
from dshviz.workspace.web.document_pane import pane_context_unless_fragment
from dshviz.workspace.web.page_context import composer_context, live_context
from dshviz.workspace.web.references import ShownReference, show_references
from dshviz.workspace.web.rendering import render_markdown
from dshviz.workspace.web.runs import ShownRun, show_run
from dshviz.workspace.web.targets import target_options
from sessions_app.formatting.links import with_query
from sessions_app.web.common import render_page, whole_number

VIEWS = ("focus", "compare")
PANELS = ("edit", "propose", "execute", "independent", "synthesis")
MAX_COMPARED = 12


@dataclass
class ShownNode:
    node: Node
    run: ShownRun
    answer_html: Markup
    references: list[ShownReference]
    outcomes: list[OutcomeRecord]
    independent_questions: list[Node]  # the first question of each independent discussion that started here


@page_view
def page(request: HttpRequest, discussion_id: int) -> HttpResponse:
    context = live_context()
    discussion = find(Discussion.objects.select_related("document__folder"), discussion_id)
    context |= pane_context_unless_fragment(request, discussion.document)
    # The anchor is read after the file, because reading the file may move it.
    anchor = discussion.anchor
    tree = Tree(discussion)
    node = tree.by_id.get(whole_number(request.GET.get("node")) or 0, tree.nodes[0])
    branch = tree.branch(node)
    view = request.GET["view"] if request.GET.get("view") in VIEWS else ""
    context |= composer_context(discussion.document) | {
        "discussion": discussion,
        "anchor": anchor,
        "origin": discussion.origin,
        "tree": tree,
        "node": node,
        "branch": branch,
        "branch_ids": {ancestor.pk for ancestor in branch},
        "view": view,
    }
    if view == "compare":
        context |= _compare_context(request, tree, node)
    else:
        context |= {"shown": _show_node(node)} | _panel_context(request, node)
    return render_page(request, "workspace/discussion.html", context)


def _show_node(node: Node) -> ShownNode:
    return ShownNode(
        node=node,
        run=show_run(node.run),
        answer_html=render_markdown(node.run.answer, node.discussion.document_id).html,
        references=show_references(list(node.references.select_related("version", "node"))),
        outcomes=[record for record in list_outcomes(Q(node=node)) if record.kind != "change"],
        independent_questions=list(Node.objects.filter(discussion__origin=node, parent=None)),
    )


def _compare_context(request: HttpRequest, tree: Tree, node: Node) -> dict[str, Any]:
    """The parameter `nodes` lists the nodes to compare, and `pin` names the one that stays in view."""
    ids = [whole_number(part) or 0 for part in request.GET.get("nodes", str(node.pk)).split(",")]
    nodes = [tree.by_id[node_id] for node_id in dict.fromkeys(ids) if node_id in tree.by_id][:MAX_COMPARED]
    pinned = next((node for node in nodes if str(node.pk) == request.GET.get("pin")), None)
    compared_ids = [node.pk for node in nodes]

    def toggle_url(toggled: Node) -> str:
        """Return this page's address with the node added or removed. One node always stays."""
        new_ids = [node_id for node_id in compared_ids if node_id != toggled.pk]
        if toggled.pk not in compared_ids or not new_ids:
            new_ids.append(toggled.pk)
        return with_query(request.path, **request.GET.dict() | {"nodes": ",".join(map(str, new_ids))})

    return {
        "compared": [_show_node(node) for node in nodes],
        "compared_ids": compared_ids,
        "pinned": pinned,
        "toggle_url": toggle_url,
    }


def _panel_context(request: HttpRequest, node: Node) -> dict[str, Any]:
    """A panel is a form that prepares something from the node. It starts nothing until the user sends it."""
    panel = request.GET["panel"] if request.GET.get("panel") in PANELS else ""
    if panel not in ("propose", "execute"):
        return {"panel": panel}
    start, end = whole_number(request.GET.get("from")) or 0, whole_number(request.GET.get("to"))
    anchor = node.discussion.anchor
    passage = (anchor.start, anchor.end) if anchor and not anchor.is_lost else None
    return {
        "panel": panel,
        "source_answer": from_message(node, ReferenceKind.ANSWER, start, end),
        "target_options": target_options(node.discussion.document, passage) if panel == "propose" else [],
    }


@require_GET
@handle_errors
def export(request: HttpRequest, discussion_id: int) -> HttpResponse:
    discussion = find(Discussion.objects.all(), discussion_id)
    tree = Tree(discussion, list(discussion.nodes.select_related("run").prefetch_related("references")))
    headers = {"Content-Disposition": content_disposition_header(True, f"discussion-{discussion.pk}.md")}
    return HttpResponse(discussion_markdown(tree), "text/markdown; charset=utf-8", headers=headers)

"""The cards beside a document, one for each of its discussions."""

from typing import Any, NamedTuple

from dshviz.workspace.discussions.tree import Tree
from dshviz.workspace.models import Discussion, Document, Node
from dshviz.workspace.web.page_context import composer_context, live_context


class Card(NamedTuple):
    discussion: Discussion
    tree: Tree
    first: Node
    latest: Node


def rail_context(document: Document) -> dict[str, Any]:
    context = live_context()
    nodes = Node.objects.filter(discussion__document=document).select_related("run", "discussion__anchor")
    nodes_by_discussion: dict[Discussion, list[Node]] = {}
    for node in nodes:
        nodes_by_discussion.setdefault(node.discussion, []).append(node)
    cards = [Card(key, Tree(key, own), own[0], own[-1]) for key, own in nodes_by_discussion.items()]
    cards.sort(key=lambda card: card.discussion.anchor.start if card.discussion.anchor else -1)
    return context | composer_context(document) | {"document": document, "cards": cards}

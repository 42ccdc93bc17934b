"""A discussion's nodes as a tree."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from dshviz.workspace.models import Discussion, Node, RunState


class Tree:
    """All nodes of a discussion. Nothing here recurses, so a branch may be of any length."""

    def __init__(self, discussion: Discussion, nodes: list[Node] | None = None) -> None:
        self.discussion = discussion
        self.by_id = {node.pk: node for node in nodes or discussion.nodes.select_related("run")}
        self.children: dict[int | None, list[Node]] = defaultdict(list)  # by the parent's id
        for node in self.by_id.values():
            self.children[node.parent_id].append(node)

    @cached_property
    def nodes(self) -> list[Node]:
        """Every node, each followed by its descendants."""
        return list(self._walk(self.children[None]))

    @property
    def answered_count(self) -> int:
        return sum(node.run.state == RunState.COMPLETED for node in self.by_id.values())

    @property
    def open_count(self) -> int:
        return len(self.by_id) - self.answered_count

    def subtree(self, node: Node) -> list[Node]:
        return list(self._walk([self.by_id[node.pk]]))

    def branch(self, node: Node | None) -> list[Node]:
        """Return the nodes from the root down to this one."""
        branch = []
        node_id = node.pk if node else None
        while node_id:
            branch.append(self.by_id[node_id])
            node_id = branch[-1].parent_id
        return branch[::-1]

    def _walk(self, tops: list[Node]) -> Iterator[Node]:
        stack = tops[::-1]
        while stack:
            node = stack.pop()
            yield node
            stack += self.children[node.pk][::-1]

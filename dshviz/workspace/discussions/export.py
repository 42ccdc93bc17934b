"""A discussion's tree as one Markdown document."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from dshviz.workspace import labels
from dshviz.workspace.discussions.tree import Tree
from dshviz.workspace.models import Node, RunState
from sessions_app.exports.markdown_escaping import escape_inline, quote_message
from sessions_app.formatting.fences import code_block
from sessions_app.formatting.markup import first_line


def discussion_markdown(tree: Tree) -> str:
    """Nodes are numbered in reading order, and each names the one that it follows, so a tree of any depth fits."""
    discussion = tree.discussion
    numbers = {node.pk: number for number, node in enumerate(tree.nodes, 1)}
    blocks = [f"# {escape_inline(_('Discussion of %(name)s') % {'name': discussion.document.name})}"]
    if discussion.anchor:
        blocks.append(code_block(discussion.anchor.quote, "markdown"))
    for node in tree.nodes:
        blocks += _node_blocks(node, numbers)
    return "\n\n".join(blocks) + "\n"


def _node_blocks(node: Node, numbers: dict[int, int]) -> Iterator[str]:
    yield f"## {numbers[node.pk]}. {escape_inline(first_line(node.question, 80))}"
    facts = [
        _("Follows %(number)s") % {"number": numbers[node.parent_id]} if node.parent_id else "",
        labels.node_labels().get(node.label, ""),
        "" if node.run.state == RunState.COMPLETED else labels.run_states()[node.run.state],
    ]
    if any(facts):
        yield " · ".join(filter(None, facts))
    if node.quote:
        yield code_block(node.quote)
    yield f"**{_('Question')}**\n\n{quote_message(node.question)}"
    for reference in node.references.all():
        yield f"**{_('Reference')}** {escape_inline(reference.title)}\n\n{code_block(reference.text, 'markdown')}"
    if node.run.answer:
        yield f"**{_('Answer')}**\n\n{quote_message(node.run.answer)}"

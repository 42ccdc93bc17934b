"""The Audit view: for each turn what was asked, done, checked, risked and answered."""

from typing import NamedTuple

from sessions_app.formatting.audit import OperationsChart, column, node_text, node_types
from sessions_app.formatting.findings import finding_title
from sessions_app.queries.audit import AuditBlock, AuditNode, load_audit
from sessions_app.queries.audit_events import NodeType
from sessions_app.queries.findings import skipped_rules
from sessions_app.queries.story import Fold, StoryRow, fold_rows
from sessions_app.queries.story_tidying import tidy_rows
from sessions_app.queries.tokens import largest_context
from sessions_app.web.session.frame import Context, Frame
from sessions_app.web.session.inspector import load_search_hit


class NodeGroup(NamedTuple):
    """A turn's nodes of one type under a heading. Actions are given as story rows, so that similar calls fold."""

    heading: str
    nodes: list[AuditNode]
    action_rows: list[StoryRow | Fold]


class CompactTurn(NamedTuple):
    """A turn as the compact mode draws it: a chart of its operations, and a description of each of them."""

    chart: OperationsChart
    descriptions: list[str]


def context(frame: Frame) -> Context:
    types = [name for name in frame.params.get_all("type") if name in set(NodeType)]
    window, blocks = load_audit(frame.scope, frame.window_position(), types)
    nodes = [node for block in blocks for node in block.nodes]
    is_compact = "compact" in frame.params
    build_content = _compact_turn if is_compact else _node_groups
    return {
        "window": window,
        "blocks": [(block, build_content(frame, block)) for block in blocks],
        "is_compact": is_compact,
        "largest_context": largest_context(frame.session) if is_compact else None,
        "types": types,
        "risk_titles": {node.finding.pk: finding_title(node.finding) for node in nodes if node.finding},
        "search_hit": load_search_hit(frame),
        "skipped_rules": skipped_rules(frame.session),
    }


def _compact_turn(frame: Frame, block: AuditBlock) -> CompactTurn:
    chart = column(frame.session, block)
    descriptions = [node_text(frame.session, operation.node, frame.rules) for operation in chart.operations]
    return CompactTurn(chart, descriptions)


def _node_groups(frame: Frame, block: AuditBlock) -> list[NodeGroup]:
    groups = []
    for node_type, heading in node_types().items():
        if node_type == NodeType.ACTION:
            groups.append(_action_group(frame, block))
        elif node_type != NodeType.REASONING:
            groups.append(NodeGroup(heading, block.of(node_type), []))
    return [group for group in groups if group.nodes or group.action_rows]


def _action_group(frame: Frame, block: AuditBlock) -> NodeGroup:
    """Actions and reasoning share one group, so that they stay in the order in which they happened."""
    heading_type = NodeType.ACTION if block.of(NodeType.ACTION) else NodeType.REASONING
    rows = tidy_rows([node.row for node in block.of(NodeType.ACTION, NodeType.REASONING)], frame.selected_row)
    return NodeGroup(node_types()[heading_type], [], list(fold_rows(rows, frame.rules)))

"""Labels for the Audit view, and the layout of its small chart of a turn's operations."""

import math
from collections import Counter
from dataclasses import dataclass

from django.utils.translation import gettext as _

from sessions_app.analysis.audit.kinds import Check, Verification
from sessions_app.analysis.audit.rules import Rulebook
from sessions_app.analysis.cost.context import CHARACTERS_PER_TOKEN
from sessions_app.formatting.calls import call_text
from sessions_app.formatting.findings import finding_title
from sessions_app.formatting.labels import Labels, cache_per_language
from sessions_app.models import Session
from sessions_app.queries.audit import AuditBlock, AuditNode
from sessions_app.queries.audit_events import NodeType
from sessions_app.queries.events import text_of
from sessions_app.queries.story import usage_by_step

COLUMN_HEIGHT = 110
MIN_OPERATION_HEIGHT = 4


@cache_per_language
def node_types() -> Labels:
    return {
        NodeType.INTENT: _("Intent"),
        NodeType.REASONING: _("Reasoning"),
        NodeType.ACTION: _("Actions"),
        NodeType.VERIFICATION: _("Verification"),
        NodeType.RISK: _("Risks"),
        NodeType.GAP: _("Gaps"),
        NodeType.FINAL: _("Final answer"),
        NodeType.UNATTACHED: _("Not attached"),
    }


@cache_per_language
def none_found() -> Labels:
    """Return, by type of node, what the view says when its filter finds none."""
    return dict.fromkeys(NodeType, _("Nothing matches these filters")) | {
        NodeType.VERIFICATION: _("No check was run or claimed"),
        NodeType.RISK: _("No risks were found"),
        NodeType.GAP: _("No gaps were found"),
    }


@cache_per_language
def verification_labels() -> Labels:
    """Return labels for the verification states, such as passed or stale."""
    return {
        Verification.PASSED: _("Passed"),
        Verification.STALE: _("Stale"),
        Verification.FAILED: _("Failed"),
        Verification.UNKNOWN: _("Unknown"),
        Verification.NONE: _("None seen"),
    }


@cache_per_language
def check_labels() -> Labels:
    """Return labels for the kinds of check."""
    return {Check.TESTS: _("Tests"), Check.TYPES: _("Types"), Check.LINT: _("Lint"), Check.BUILD: _("Build")}


@cache_per_language
def gap_sentences() -> Labels:
    """Return sentences that say what is missing from a turn."""
    return {
        "prompt": _("The log holds no prompt for this turn."),
        "answer": _("The turn ended without a final answer."),
        "check": _("No test or check ran after the last change in this turn."),
    }


def node_text(session: Session, node: AuditNode, rules: Rulebook) -> str:
    """Return the text that the Audit view shows for a node."""
    if node.claim:
        return node.claim.text
    if node.finding:
        return finding_title(node.finding)
    if node.lack:
        return gap_sentences()[node.lack]
    if node.row.call:
        return call_text(session, node.row.call, rules)
    return node.row.text


@dataclass
class OperationBar:
    """One message or tool call in the chart."""

    node: AuditNode
    tokens: int  # estimated from the length of its text
    context: int | None  # the size in tokens of the prompt that its step sent
    top: int = 0
    height: int = 0


@dataclass
class OperationsChart:
    """A turn's messages and tool calls as one column of bars. A bar's height shows its share of the tokens."""

    operations: list[OperationBar]
    tokens: Counter[str]  # by colour group
    height: int
    context: int | None  # the largest prompt, in tokens
    context_window: int | None


def column(session: Session, block: AuditBlock) -> OperationsChart:
    """Lay out the chart of one turn's operations."""
    # Several nodes can belong to the same row, and the row gets only one bar.
    node_by_row = {node.row.number: node for node in block.nodes if not (node.claim or node.lack)}
    nodes = node_by_row.values()
    usages = usage_by_step(session, {node.row.event.step_id for node in nodes if node.row.event.step_id})

    bars = []
    tokens_by_group = Counter[str]()
    for node in nodes:
        usage = usages.get(node.row.event.step_id)
        bar = OperationBar(node, _estimate_tokens(node), usage.prompt_size if usage else None)
        bars.append(bar)
        tokens_by_group[node.row.event.group] += bar.tokens

    top = 0
    for bar in bars:
        bar.top = top
        bar.height = MIN_OPERATION_HEIGHT + COLUMN_HEIGHT * bar.tokens // (tokens_by_group.total() or 1)
        top += bar.height + 1

    first_step = next((usage.step for usage in usages.values()), None)
    largest_context = max((bar.context for bar in bars if bar.context), default=None)
    context_window = first_step.context_window if first_step else None
    return OperationsChart(bars, tokens_by_group, top, largest_context, context_window)


def _estimate_tokens(node: AuditNode) -> int:
    row = node.row
    characters = len(text_of(row.event)) + row.call.output_size if row.call else len(row.text)
    return math.ceil(characters / CHARACTERS_PER_TOKEN)

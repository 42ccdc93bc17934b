"""The audit in words and shapes: names, and the compact drawing."""

from collections import Counter
from dataclasses import dataclass

from django.utils.translation import gettext as _

from sessions_app.analysis.audit.kinds import Check, Verification
from sessions_app.analysis.audit.rules import Rulebook, Sort
from sessions_app.formatting.calls import sentence
from sessions_app.formatting.findings import finding_title
from sessions_app.formatting.labels import Names, per_language
from sessions_app.models import Session
from sessions_app.queries.audit import Block, Node, NodeType
from sessions_app.queries.events import text_of
from sessions_app.queries.story import usage_by_step

CHARACTERS_PER_TOKEN = 4
COLUMN_HEIGHT, THINNEST = 110, 4


@per_language
def node_types() -> Names:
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


@per_language
def states() -> Names:
    return {
        Verification.PASSED: _("Passed"),
        Verification.STALE: _("Stale"),
        Verification.FAILED: _("Failed"),
        Verification.UNKNOWN: _("Unknown"),
        Verification.NONE: _("None seen"),
    }


@per_language
def checks() -> Names:
    return {Check.TESTS: _("Tests"), Check.TYPES: _("Types"), Check.LINT: _("Lint"), Check.BUILD: _("Build")}


@per_language
def lacks() -> Names:
    return {
        "prompt": _("The log holds no prompt for this turn."),
        "answer": _("The turn ended without a final answer."),
        "check": _("No test or check ran after the last change in this turn."),
    }


@per_language
def sorts() -> Names:
    return {
        Sort.SUMMARY: _("Summary"),
        Sort.FOLD: _("Folding"),
        Sort.COMMAND: _("Risky command"),
        Sort.OUTPUT: _("Words in output"),
        Sort.LARGE: _("Large output"),
        Sort.REPEATED: _("Repeated failure"),
        Sort.UNRESOLVED: _("Lasting failure"),
        Sort.NO_RESULT: _("Missing result"),
    }


def node_text(session: Session, node: Node, rules: Rulebook) -> str:
    if node.claim:
        return node.claim.text
    if node.finding:
        return finding_title(node.finding)
    if node.lack:
        return lacks()[node.lack]
    return " ".join(sentence(node.row.call, session.cwd, rules)).strip() if node.row.call else node.row.text


@dataclass
class Operation:
    node: Node
    tokens: int  # estimated from its length
    context: int | None
    top: int = 0
    height: int = 0


@dataclass
class Column:
    operations: list[Operation]
    tokens: Counter[str]  # by colour group
    height: int
    context: int | None
    context_window: int | None


def column(session: Session, block: Block) -> Column:
    nodes = [node for node in block.nodes if not (node.claim or node.lack)]
    nodes = list({node.row.number: node for node in nodes}.values())
    usages = usage_by_step(session, {node.row.event.step_id for node in nodes if node.row.event.step_id})
    operations, tokens, top = [], Counter[str](), 0
    for node in nodes:
        row, usage = node.row, usages.get(node.row.event.step_id)
        size = len(text_of(row.event)) + row.call.output_size if row.call else len(row.text)
        operations.append(Operation(node, size // CHARACTERS_PER_TOKEN + 1, usage.prompt_size if usage else None))
        tokens[row.event.group] += operations[-1].tokens
    for operation in operations:
        operation.top, operation.height = top, THINNEST + COLUMN_HEIGHT * operation.tokens // tokens.total()
        top += operation.height + 1
    step = next((usage.step for usage in usages.values()), None)
    context = max((operation.context for operation in operations if operation.context), default=None)
    return Column(operations, tokens, top, context, step.context_window if step else None)

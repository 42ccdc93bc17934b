"""Finds the events that the Audit view shows for each type of node, so that a filter needs no walk through the rest."""

from collections.abc import Collection
from enum import StrEnum
from functools import reduce
from operator import or_
from typing import NamedTuple

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from sessions_app.analysis.audit.kinds import FindingKind, Verification
from sessions_app.models import Claim, Event, Finding, Run, Session, Turn
from sessions_app.queries.evidence import verification_by_turn
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.story import HIDDEN_KINDS
from sessions_app.transcript import Kind, Status

SKIPPED_KINDS = [kind for kind in (*HIDDEN_KINDS, Kind.CONTEXT, Kind.TODOS, Kind.TURN_END) if kind != Kind.RESULT]
# A result is shown with its call. Only a result without a call gets a node of its own.
SKIPPED_EVENTS = Q(kind__in=SKIPPED_KINDS) | Q(kind=Kind.RESULT, call__isnull=False)
CALL_OR_REPLY = Q(kind__in=(Kind.CALL, Kind.REPLY))
APPROVAL_WITHOUT_CALL = Q(kind=Kind.APPROVAL, call=None)


class NodeType(StrEnum):
    INTENT = "intent"
    REASONING = "reasoning"
    ACTION = "action"
    VERIFICATION = "verification"
    RISK = "risk"
    GAP = "gap"
    FINAL = "final"
    UNATTACHED = "unattached"


# An event of any other kind is an action.
NODE_TYPE_BY_KIND: dict[str, NodeType] = {
    Kind.PROMPT: NodeType.INTENT,
    Kind.REASONING: NodeType.REASONING,
    Kind.REPLY: NodeType.REASONING,
    Kind.DRAFT: NodeType.REASONING,
    Kind.ERROR: NodeType.RISK,
    Kind.NOTICE: NodeType.GAP,
    Kind.UNKNOWN: NodeType.GAP,
    Kind.RESULT: NodeType.UNATTACHED,
}


class TurnFacts(NamedTuple):
    """What the Audit view says of a turn as a whole."""

    turn: Turn
    verification: Verification  # counts only this turn's runs and edits
    answer_id: int | None
    gaps: dict[str, int]  # what is missing ("prompt", "answer" or "check"), and the id of the event to show it at


def load_turn_facts(session: Session, turns: QuerySet[Turn]) -> dict[int, TurnFacts]:
    """Return the facts of these turns, by the turn's id."""
    annotated = turns.annotate(
        prompt_event=_last_in_turn(Q(kind=Kind.PROMPT)),
        last_event=_last_in_turn(~SKIPPED_EVENTS),
        last_action=_last_in_turn(CALL_OR_REPLY),
        last_action_kind=_last_in_turn(CALL_OR_REPLY, "kind"),
    )
    verifications = verification_by_turn(session, annotated)
    facts = {}
    for turn in annotated:
        verification, unchecked_edit = verifications[turn.pk]
        answer_id = turn.last_action if turn.last_action_kind == Kind.REPLY else None
        gaps = {}
        if not turn.prompt and not turn.prompt_event:
            gaps["prompt"] = turn.pk
        if turn.status != Status.RUNNING and not answer_id:
            gaps["answer"] = turn.last_event
        if turn.status != Status.RUNNING and unchecked_edit:
            is_own_edit = turn.pk <= unchecked_edit <= turn.last_id
            gaps["check"] = unchecked_edit if is_own_edit else turn.last_event
        facts[turn.pk] = TurnFacts(turn, verification, answer_id, gaps)
    return facts


def _last_in_turn(condition: Q, column: str = "pk") -> Subquery:
    events = Event.objects.filter(condition, pk__range=(OuterRef("pk"), OuterRef("last_id")))
    return Subquery(events.order_by("-pk").values(column)[:1])


def audit_events(scope: SessionRange, types: Collection[str]) -> QuerySet[Event]:
    """Return the events that have a node of one of these types. Without types, return all that the view shows."""
    events = scope.rows(Event).exclude(SKIPPED_EVENTS)
    if not types:
        return events
    return events.filter(reduce(or_, (_has_node(scope, NodeType(name)) for name in types)))


def _has_node(scope: SessionRange, node_type: NodeType) -> Q:
    """Return the condition under which an event has a node of this type."""
    of_kind = Q(kind__in=[kind for kind, own_type in NODE_TYPE_BY_KIND.items() if own_type == node_type])
    in_turn = Q(turn__isnull=False)
    in_range = Q(event__id__range=scope.ids)
    turns = Turn.objects.filter(pk__range=scope.ids)
    last_actions = turns.annotate(last_action=_last_in_turn(CALL_OR_REPLY)).exclude(last_action=None)
    is_answer = Q(kind=Kind.REPLY, pk__in=last_actions.values("last_action"))
    match node_type:
        case NodeType.INTENT:
            return of_kind & in_turn
        case NodeType.REASONING:
            return of_kind & in_turn & ~is_answer
        case NodeType.ACTION:
            return in_turn & ~Q(kind__in=[Kind.TURN, *NODE_TYPE_BY_KIND]) & ~APPROVAL_WITHOUT_CALL
        case NodeType.VERIFICATION:
            runs = Run.objects.filter(in_range, secondhand=False)
            return Q(pk__in=runs.values("call")) | Q(pk__in=Claim.objects.filter(in_range).values("event"))
        case NodeType.RISK:
            risks = Finding.objects.filter(in_range).exclude(rule="").exclude(kind=FindingKind.SKIPPED_RULE)
            return (of_kind & in_turn) | Q(pk__in=risks.values_list(Coalesce("call", "event")))
        case NodeType.GAP:
            all_facts = load_turn_facts(scope.session, turns).values()
            return of_kind | Q(pk__in=[event_id for facts in all_facts for event_id in facts.gaps.values()])
        case NodeType.FINAL:
            return is_answer
        case NodeType.UNATTACHED:
            return of_kind | APPROVAL_WITHOUT_CALL | (~in_turn & ~Q(kind__in=(Kind.NOTICE, Kind.UNKNOWN)))

"""The Summary view, which takes a little from each of the others."""

from django.db.models import Q

from sessions_app.models import Event
from sessions_app.queries import costs, files, spans, tokens, verification
from sessions_app.queries.events import event_at
from sessions_app.queries.scope import Scope
from sessions_app.transcript import Kind
from sessions_app.views.session.frame import Context, Frame


def summary_view(frame: Frame) -> Context:
    session, scope = frame.session, frame.scope
    prompts = scope.rows(Event).filter(kind=Kind.PROMPT)
    replies = scope.rows(Event).filter(kind=Kind.REPLY)
    standing = prompts.exclude(
        Q(*(Q(pk__range=list(map(session.row_id, ids))) for ids in session.undone[:100]), _connector=Q.OR)
    )
    return {
        **_evidence(frame),
        **spending(scope),
        "prompt": standing.first() or prompts.first(),
        "prompt_count": prompts.count(),
        "answer": replies.last() if scope.ranged else event_at(session, session.answer_number or 0),
        "split": spans.time_split(scope),
        "longest": spans.longest_spans(scope),
    }


def spending(scope: Scope) -> Context:
    """The Tokens view starts with the same figures."""
    own, subagents = tokens.own_total(scope), tokens.descendants(scope.session)
    return {
        "tokens": own,
        "with_subagents": tokens.total_of([own, *subagents]) if subagents else None,
        "subagents": subagents,
        "hit_rate": tokens.cache_hit_rate(own),
        "cost": costs.scope_cost(scope),
        "cost_with_subagents": costs.scope_cost(scope, subagents) if subagents else None,
    }


def _evidence(frame: Frame) -> Context:
    runs = list(verification.runs(frame.scope).reverse()[:3])[::-1]
    first, last = frame.scope.ids
    if frame.scope.ranged and runs:  # a range can end inside a turn, and later runs are then not its own
        later = verification.runs(Scope(frame.session)).filter(pk__range=(runs[-1].pk + 1, last)).first()
        last = later.pk - 1 if later else last
    return {
        "files": files.changed_files(frame.scope),
        "runs": runs,
        "evidence": verification.evidence_between(first, last),
        "claim": verification.latest_claim(frame.scope),
    }

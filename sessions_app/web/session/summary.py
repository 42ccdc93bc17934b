"""The Summary view, which takes a little from each of the others."""

from django.db.models import Q

from sessions_app.models import Event
from sessions_app.queries import costs, evidence, files, spans, tokens
from sessions_app.queries.events import event_at
from sessions_app.queries.problems import minor_failures
from sessions_app.queries.scope import Scope
from sessions_app.transcript import Kind
from sessions_app.web.session.frame import Context, Frame

PROBLEMS_SHOWN = 6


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
    scope = frame.scope
    return {
        "files": files.changed_files(scope),
        "problems_shown": PROBLEMS_SHOWN,
        "minor_failures": minor_failures(scope),
        "checks": evidence.checks(scope),
        "claims": evidence.latest_claims(scope),
        "run_count": evidence.count_runs(scope),
    }

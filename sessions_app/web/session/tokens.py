"""The Tokens view: how many tokens were used, for what, and what they cost."""

from typing import NamedTuple

from sessions_app.analysis.cost.totals import Cost
from sessions_app.models import Session, Turn, WithTokens
from sessions_app.queries import costs, tokens
from sessions_app.queries.cost_causes import CostCauses, cost_causes, name_parts
from sessions_app.queries.scope import SessionRange, Window
from sessions_app.queries.session_windows import turn_window
from sessions_app.queries.turn_costs import costs_by_turn
from sessions_app.web.session.frame import Context, Frame
from sessions_app.web.session.token_charts import TokenCharts

TURNS_PER_WINDOW = 30
MAX_LISTED_SUBAGENTS = 50
LISTED_CAUSES = 8
MAX_LISTED_CAUSES = 100
SUMMARY_CAUSES = 3
MAX_SUMMARY_STEPS = 2000  # finding the causes reads every step, which would make a longer session's Summary slow


class SubagentUsage(NamedTuple):
    session: Session
    tokens: WithTokens
    steps: int
    cost: Cost


def context(frame: Frame) -> Context:
    return context_for_window(frame, turn_window(frame.scope, frame.window_position(), TURNS_PER_WINDOW))


def context_for_window(frame: Frame, window: Window[Turn]) -> Context:
    scope = frame.scope
    causes = cost_causes(scope)
    charts = None
    if causes.calls:
        measure = _chart_measure(frame, causes)
        charts = TokenCharts(causes, tokens.context_window(scope), tokens.compaction_numbers(scope), measure)
    totals = totals_context(scope)
    all_tokens = totals["tokens_with_subagents"] or totals["tokens"]
    return {
        **totals,
        "token_kinds": [kind for kind in tokens.TOKEN_FIELDS if getattr(all_tokens, kind) is not None],
        "window": window,
        "turns": tokens.turns_cut_to_range(scope, window.rows),
        "turn_costs": costs_by_turn(frame.session, window.rows, within=scope),
        "charts": charts,
        "causes": causes,
        "context_parts": name_parts(frame.session, causes.largest_parts[: _listed_count(frame, "context")]),
        "costliest_calls": causes.costliest_calls[: _listed_count(frame, "steps")],
        "cache_misses": causes.misses[: _listed_count(frame, "misses")],
        "purposes": tokens.tokens_by_purpose(scope),
        "purpose_costs": causes.costs_by_purpose,
        "subagent_usage": [_subagent_usage(child) for child in tokens.subagent_ranges(scope)[:MAX_LISTED_SUBAGENTS]],
        "speed": tokens.speed_totals(scope),
        # The sizes are known only for the whole log.
        "volume": [] if scope.ranged else tokens.log_volumes(frame.session),
    }


def _chart_measure(frame: Frame, causes: CostCauses) -> str:
    if "nocache" in frame.params:
        return "uncached"
    # A file has no switch, and its tables already give the costs.
    wants_tokens = frame.params.get("chart") == "tokens" or frame.for_file
    return "cost" if causes.is_priced and not wants_tokens else "tokens"


def _listed_count(frame: Frame, name: str) -> int:
    return MAX_LISTED_CAUSES if frame.params.get("all") == name else LISTED_CAUSES


def _subagent_usage(scope: SessionRange) -> SubagentUsage:
    return SubagentUsage(scope.session, tokens.own_tokens(scope), tokens.count_steps(scope), costs.range_cost(scope))


def overview_context(scope: SessionRange) -> Context:
    """The totals and the main causes of the cost, for the Summary."""
    if scope.session.steps > MAX_SUMMARY_STEPS:
        return totals_context(scope) | {"causes": None, "context_parts": []}
    causes = cost_causes(scope)
    parts = name_parts(scope.session, causes.largest_parts[:SUMMARY_CAUSES])
    return totals_context(scope) | {"causes": causes, "context_parts": parts}


def totals_context(scope: SessionRange) -> Context:
    """The total tokens and cost in the range, with and without subagents."""
    own_tokens = tokens.own_tokens(scope)
    children = tokens.subagent_ranges(scope)
    return {
        "tokens": own_tokens,
        "cost": costs.range_cost(scope),
        "cache_hit_rate": tokens.cache_hit_rate(own_tokens),
        "subagents": [child.session for child in children],
        "tokens_with_subagents": tokens.total_tokens(scope, *children) if children else None,
        "cost_with_subagents": costs.range_cost(scope, *children) if children else None,
    }

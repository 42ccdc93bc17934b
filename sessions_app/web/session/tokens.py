"""The Tokens view: how many tokens were used, for what, and what they cost."""

from sessions_app.models import Turn
from sessions_app.queries import costs, tokens
from sessions_app.queries.scope import SessionRange, Window
from sessions_app.queries.session_windows import turn_window
from sessions_app.queries.turn_costs import costs_by_turn
from sessions_app.web.session.frame import Context, Frame
from sessions_app.web.session.token_charts import TokenCharts

TURNS_PER_WINDOW = 30


def context(frame: Frame) -> Context:
    return context_for_window(frame, turn_window(frame.scope, frame.window_position(), TURNS_PER_WINDOW))


def context_for_window(frame: Frame, window: Window[Turn]) -> Context:
    scope = frame.scope
    points, points_are_turns = tokens.chart_points(scope)
    charts = None
    if points:
        with_cache = "nocache" not in frame.params
        charts = TokenCharts(
            points, tokens.context_window(scope), tokens.compaction_numbers(scope), with_cache=with_cache
        )
    return {
        **totals_context(scope),
        "window": window,
        "turn_costs": costs_by_turn(frame.session, window.rows),
        "charts": charts,
        "points_are_turns": points_are_turns,
        "purposes": tokens.tokens_by_purpose(scope),
        "speed": tokens.speed_totals(scope),
        "volume": tokens.log_volumes(frame.session),
    }


def totals_context(scope: SessionRange) -> Context:
    """The total tokens and cost, with and without subagents. The Summary shows them too."""
    own_tokens = tokens.own_tokens(scope)
    subagents = tokens.all_subagents(scope.session)
    return {
        "tokens": own_tokens,
        "cost": costs.range_cost(scope),
        "cache_hit_rate": tokens.cache_hit_rate(own_tokens),
        "subagents": subagents,
        "tokens_with_subagents": tokens.sum_tokens([own_tokens, *subagents]) if subagents else None,
        "cost_with_subagents": costs.range_cost(scope, subagents) if subagents else None,
    }

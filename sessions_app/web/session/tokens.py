"""The Tokens view: how many tokens were used, for what, and what they cost."""

from sessions_app.models import Turn
from sessions_app.queries import costs, tokens
from sessions_app.queries.scope import Scope, Window
from sessions_app.queries.session_windows import turn_window
from sessions_app.queries.turn_costs import costs_by_turn
from sessions_app.web.session.frame import Context, Frame
from sessions_app.web.session.token_charts import TokenCharts

TURNS_PER_WINDOW = 30


def context(frame: Frame) -> Context:
    return context_for_window(frame, turn_window(frame.scope, frame.window_position(), TURNS_PER_WINDOW))


def context_for_window(frame: Frame, window: Window[Turn]) -> Context:
    scope = frame.scope
    points, points_are_turns = tokens.series(scope)
    charts = None
    if points:
        with_cache = "nocache" not in frame.params
        charts = TokenCharts(points, tokens.context_window(scope), tokens.compactions(scope), with_cache=with_cache)
    return {
        **totals_context(scope),
        "window": window,
        "turn_costs": costs_by_turn(frame.session, window.rows),
        "charts": charts,
        "points_are_turns": points_are_turns,
        "purposes": tokens.by_purpose(scope),
        "speed": tokens.speed(scope),
        "volume": tokens.volume(frame.session),
    }


def totals_context(scope: Scope) -> Context:
    """The total tokens and cost, with and without subagents. The Summary shows them too."""
    own_tokens = tokens.own_total(scope)
    subagents = tokens.descendants(scope.session)
    return {
        "tokens": own_tokens,
        "cost": costs.scope_cost(scope),
        "cache_hit_rate": tokens.cache_hit_rate(own_tokens),
        "subagents": subagents,
        "tokens_with_subagents": tokens.total_of([own_tokens, *subagents]) if subagents else None,
        "cost_with_subagents": costs.scope_cost(scope, subagents) if subagents else None,
    }

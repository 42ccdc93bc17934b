"""The JSON for cost, tokens and time across sessions."""

from typing import Literal

from typing_extensions import TypedDict

from sessions_app.analysis.cost.totals import MissingPriceReason
from sessions_app.queries.usage import UsageReport, UsageTotals, list_usage_groups
from sessions_app.serializers.common import Items, round_usd
from sessions_app.serializers.costs import CostByKindOut, cost_by_kind_out

Grouping = Literal["day", "model", "source", "project", "owner"]


class TallyOut(TypedDict):
    """`working_ms` is `active_ms` without the waits for the user."""

    sessions: int
    cost_usd: float | None
    cost_by_kind: CostByKindOut | None
    unpriced_models: list[str]
    tokens: int | None
    active_ms: int | None
    working_ms: int | None
    tool_calls: int
    failed_tool_calls: int


class GroupOut(TallyOut):
    key: str


class MissingPriceOut(TypedDict):
    """The provider and the speed are given only where they are the reason."""

    model: str
    reason: MissingPriceReason
    provider: str | None
    speed: str | None


class UsageOut(Items[GroupOut]):
    total: TallyOut
    missing_prices: list[MissingPriceOut]


def usage_out(report: UsageReport, by: Grouping, cursor: str | None, limit: int) -> UsageOut:
    page = list_usage_groups(report, f"{by}s", cursor, limit)
    return UsageOut(
        items=[GroupOut(key=key, **totals_out(totals)) for key, totals in page.items],
        next_cursor=page.next_cursor,
        total=totals_out(report.total),
        missing_prices=[
            MissingPriceOut(model=model, reason=reason, provider=provider or None, speed=speed or None)
            for model, reason, provider, speed in sorted(report.total.cost.missing)
        ],
    )


def totals_out(totals: UsageTotals) -> TallyOut:
    return TallyOut(
        sessions=len(totals.sessions),
        cost_usd=round_usd(totals.cost.usd),
        cost_by_kind=cost_by_kind_out(totals.cost),
        unpriced_models=sorted(totals.cost.unpriced),
        tokens=totals.tokens,
        active_ms=totals.active_ms,
        working_ms=totals.working_ms,
        tool_calls=totals.tool_calls,
        failed_tool_calls=totals.failed_tool_calls,
    )

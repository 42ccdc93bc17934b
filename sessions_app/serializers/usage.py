"""Usage across sessions."""

from typing import Literal

from typing_extensions import TypedDict

from sessions_app.analysis.cost.totals import Reason
from sessions_app.queries.usage import Report, Tally, page_of_groups
from sessions_app.serializers.common import Items

Grouping = Literal["day", "model", "source", "project"]


class TallyOut(TypedDict):
    """`working_ms` is `active_ms` without the waits for the user."""

    sessions: int
    cost_usd: float | None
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
    reason: Reason
    provider: str | None
    speed: str | None


class UsageOut(Items[GroupOut]):
    total: TallyOut
    missing_prices: list[MissingPriceOut]


def usage_out(report: Report, by: Grouping, cursor: str | None, limit: int) -> UsageOut:
    page = page_of_groups(report, f"{by}s", cursor, limit)
    return UsageOut(
        items=[GroupOut(key=key, **_tally_out(tally)) for key, tally in page.items],
        next_cursor=page.next_cursor,
        total=_tally_out(report.total),
        missing_prices=[
            MissingPriceOut(model=model, reason=reason, provider=provider or None, speed=speed or None)
            for model, reason, provider, speed in sorted(report.total.cost.missing)
        ],
    )


def _tally_out(tally: Tally) -> TallyOut:
    return TallyOut(
        sessions=len(tally.sessions),
        cost_usd=None if tally.cost.usd is None else round(tally.cost.usd, 8),
        unpriced_models=sorted(tally.cost.unpriced),
        tokens=tally.tokens,
        active_ms=tally.active_ms,
        working_ms=tally.working_ms,
        tool_calls=tally.tool_calls,
        failed_tool_calls=tally.failed_tool_calls,
    )

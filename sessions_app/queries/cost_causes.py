"""Why a session cost what it did: its model calls, what filled their context, and their cache misses."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import NamedTuple

from sessions_app.analysis.cost.cache_misses import CacheMiss, find_cache_misses
from sessions_app.analysis.cost.context import IMAGE_CHARACTERS, ContextPart, Origin, ToolOutput, context_parts
from sessions_app.analysis.cost.model_calls import ModelCall, link_replies
from sessions_app.analysis.cost.totals import Cost, MissingPrice
from sessions_app.db.prices import PriceBook, price_book
from sessions_app.models import Event, IdRange, Session, ToolCall, Usage, event_number_of
from sessions_app.queries.bounds import end_of_session
from sessions_app.queries.costs import usage_rows
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.steps import step_names
from sessions_app.queries.tokens import compaction_numbers
from sessions_app.transcript import Kind, Purpose


class OriginTotal(NamedTuple):
    carried_tokens: float
    usd: float


@dataclass
class CostCauses:
    """Everything in it lies in the time range, and leaves out subagents."""

    calls: list[ModelCall]  # in order; a log's total for the whole session is not a call
    parts: list[ContextPart]
    misses: list[CacheMiss]  # the costliest first

    @cached_property
    def is_priced(self) -> bool:
        """Whether every call has a price. If not, the calls are compared by their tokens."""
        has_gap = any(isinstance(call.price, MissingPrice) for call in self.calls)
        return not has_gap and any(call.charge.usd for call in self.calls)

    @cached_property
    def is_priced_by_kind(self) -> bool:
        return self.is_priced and not any(call.charge.unsplit for call in self.calls)

    @cached_property
    def totals_by_origin(self) -> dict[Origin, OriginTotal]:
        totals = {}
        for origin in Origin:
            parts = [part for part in self.parts if part.origin == origin]
            if parts:
                carried_tokens = sum(part.carried_tokens for part in parts)
                totals[origin] = OriginTotal(carried_tokens, sum(part.usd for part in parts))
        return totals

    @cached_property
    def missed_events(self) -> set[int]:
        return {miss.call.event for miss in self.misses}

    @property
    def missed_tokens(self) -> int:
        return sum(miss.tokens for miss in self.misses)

    @property
    def missed_usd(self) -> float | None:
        """What all misses added, or None if none of them has a price."""
        prices = [miss.extra_usd for miss in self.misses if miss.extra_usd is not None]
        return sum(prices) if prices else None

    @cached_property
    def costliest_calls(self) -> list[ModelCall]:
        if self.is_priced:
            return sorted(self.calls, key=lambda call: call.charge.usd, reverse=True)
        return sorted(self.calls, key=lambda call: call.used.tokens or 0, reverse=True)

    @cached_property
    def largest_parts(self) -> list[ContextPart]:
        return sorted(self.parts, key=attrgetter("usd" if self.is_priced_by_kind else "carried_tokens"), reverse=True)

    @cached_property
    def costs_by_purpose(self) -> dict[tuple[str, str], Cost]:
        """The cost for each purpose and model."""
        costs: dict[tuple[str, str], Cost] = {}
        for call in self.calls:
            costs.setdefault((call.purpose, call.used.model), Cost()).add(call.price)
        return costs


def cost_causes(scope: SessionRange) -> CostCauses:
    return _find_causes(scope.session, scope.start, scope.end, price_book(), scope.session.changed_at)


# This reads every model call of the session, and each page of turns and each chart would read them again.
@lru_cache(maxsize=4)
def _find_causes(session: Session, start: int | None, end: int | None, book: PriceBook, changed_at: int) -> CostCauses:
    """`changed_at` is only part of the cache key."""
    scope = SessionRange(session, start, end)
    ids = session.own_ids[0], scope.ids[1]
    calls = _load_model_calls(scope, ids, book)
    replies = list(link_replies(calls, compaction_numbers(SessionRange(session))))
    misses = find_cache_misses(replies, book.price)
    return CostCauses(
        calls=[call for call in calls if call.in_range],
        parts=context_parts(replies, _load_tool_outputs(ids)),
        misses=sorted(misses, key=lambda miss: (miss.extra_usd or 0, miss.tokens), reverse=True),
    )


def _load_model_calls(scope: SessionRange, ids: IdRange, book: PriceBook) -> list[ModelCall]:
    usages = Usage.objects.filter(pk__range=ids).exclude(purpose=Purpose.TOTAL).order_by("pk")
    columns = ("pk", "step", "step__turn__number", "step__number", "purpose", "time", "reasoning")
    return [
        ModelCall(
            event=event_number_of(step_id if step_id and purpose == Purpose.REPLY else pk),
            usage_event=event_number_of(pk),
            turn=turn,
            step=step,
            purpose=purpose,
            used=used,
            reasoning=reasoning or 0,
            price=book.price(used),
            in_range=not scope.ranged or scope.includes(time),
        )
        for used, (pk, step_id, turn, step, purpose, time, reasoning) in usage_rows(scope.session, usages, *columns)
    ]


def _load_tool_outputs(ids: IdRange) -> list[ToolOutput]:
    """Return the outputs that the model saw. It does not see those of the calls that a script made."""
    with_images = Event.objects.filter(pk__range=ids, kind=Kind.RESULT, detail__isnull=False)
    image_counts = {pk: len((detail or {}).get("images", ())) for pk, detail in with_images.values_list("pk", "detail")}
    calls = ToolCall.objects.filter(pk__range=ids, parent=None, result__isnull=False)
    return sorted(
        ToolOutput(event_number_of(result), event_number_of(pk), size + IMAGE_CHARACTERS * image_counts.get(result, 0))
        for result, pk, size in calls.values_list("result", "pk", "output_size")
    )


class NamedPart(NamedTuple):
    part: ContextPart
    step_name: str
    call: ToolCall | None  # the call that gave this output, or the first call that the model wrote in this step


def name_parts(session: Session, parts: Iterable[ContextPart]) -> list[NamedPart]:
    """Load the tool call and the name of the step behind each part."""
    with_ids = [(part, session.row_id(part.event)) for part in parts]
    output_calls = ToolCall.objects.in_bulk([pk for part, pk in with_ids if part.origin == Origin.TOOL])
    step_ids = {pk: output_calls[pk].step_id if pk in output_calls else pk for _part, pk in with_ids}
    names = step_names(step_ids.values())
    return [
        NamedPart(
            part=part,
            step_name=names.get(step_ids[pk], ""),
            call=_first_call_of_step(pk) if part.origin == Origin.MODEL else output_calls.get(pk),
        )
        for part, pk in with_ids
    ]


def _first_call_of_step(step_id: int) -> ToolCall | None:
    call = ToolCall.objects.filter(pk__range=(step_id, end_of_session(step_id))).order_by("pk").first()
    return call if call and call.step_id == step_id else None

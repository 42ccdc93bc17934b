"""A total cost, split by the kind of token, with a record of the calls that have no price."""

from dataclasses import dataclass, field
from enum import StrEnum
from operator import add
from typing import NamedTuple

COST_KINDS = ("input", "cache_write", "cache_read", "output", "unsplit")


class MissingPriceReason(StrEnum):
    """Why calls have no price."""

    MODEL = "model"  # no list has the model
    PROVIDER = "provider"  # the provider sets its own prices, and this one is not listed
    SPEED = "speed"  # the service tier has no listed rate, or had none at the time
    PROMPT_SIZE = "prompt_size"  # only the rate for shorter prompts is listed


class MissingPrice(NamedTuple):
    """A model that has no price. The provider or the speed is filled in only if it is the reason."""

    model: str
    reason: MissingPriceReason
    provider: str = ""
    speed: str = ""


class Charge(NamedTuple):
    """An amount in US dollars. The fields after `usd` are COST_KINDS, and add up to it."""

    usd: float = 0
    input: float = 0
    cache_write: float = 0
    cache_read: float = 0
    output: float = 0
    unsplit: float = 0  # a cost that the log records for a model whose rates are not known


def split_recorded_cost(usd: float, listed: Charge | None) -> Charge:
    """Divide a cost that a log records in the proportions of the list price, if there is one."""
    if not (listed and listed.usd):
        return Charge(usd, unsplit=usd)
    return Charge(usd, *(usd * part / listed.usd for part in listed[1:]))


@dataclass(slots=True)
class Cost:
    charge: Charge | None = None  # the total of the calls that have a price
    missing: set[MissingPrice] = field(default_factory=set)

    @property
    def usd(self) -> float | None:
        return None if self.charge is None else self.charge.usd

    @property
    def usd_by_kind(self) -> dict[str, float]:
        """The kinds that cost something, in the order of COST_KINDS."""
        return {kind: getattr(self.charge, kind) for kind in COST_KINDS if self.charge and getattr(self.charge, kind)}

    @property
    def unpriced(self) -> set[str]:
        """The models of the calls that have no price."""
        return {missing.model for missing in self.missing}

    def add(self, price: Charge | MissingPrice | None) -> None:
        if isinstance(price, MissingPrice):
            self.missing.add(price)
        elif price is not None:
            self.charge = Charge._make(map(add, self.charge, price)) if self.charge else price

    def include(self, other: "Cost") -> None:
        """Add another total to this one."""
        self.add(other.charge)
        self.missing |= other.missing

    def __bool__(self) -> bool:
        return self.usd is not None or bool(self.missing)

"""A total cost, with a record of the calls that have no price."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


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


@dataclass(slots=True)
class Cost:
    usd: float | None = None  # the total of the calls that have a price
    missing: set[MissingPrice] = field(default_factory=set)

    @property
    def unpriced(self) -> set[str]:
        """The models of the calls that have no price."""
        return {missing.model for missing in self.missing}

    def add(self, price: float | MissingPrice | None) -> None:
        if isinstance(price, MissingPrice):
            self.missing.add(price)
        elif price is not None:
            self.usd = (self.usd or 0) + price

    def include(self, other: "Cost") -> None:
        """Add another total to this one."""
        self.add(other.usd)
        self.missing |= other.missing

    def __bool__(self) -> bool:
        return self.usd is not None or bool(self.missing)

"""Sums of figures that a log may not record. None means "not recorded", and a sum is None only if every part is."""


def add_known(total: int | None, amount: int | None) -> int | None:
    return total if amount is None else (total or 0) + amount


def sum_known(amounts: list[int | None]) -> int | None:
    return None if amounts.count(None) == len(amounts) else sum(filter(None, amounts))

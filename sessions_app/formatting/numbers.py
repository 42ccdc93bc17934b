"""Figures as people read them."""


def count(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}"


def short(value: float | None) -> str:
    if value is None:
        return ""
    for limit, unit in ((999_950_000, "B"), (999_950, "M"), (1000, "k")):
        if value >= limit:
            return f"{value / round(limit, -len(str(limit)) + 1):.1f}".removesuffix(".0") + unit
    return f"{value:.0f}"


def size(value: int) -> str:
    for scale, unit in ((1e9, "GB"), (1e6, "MB"), (1e3, "kB")):
        if value >= scale:
            return f"{value / scale:.{int(value < 100 * scale)}f} {unit}"
    return f"{value} B"


def percent(share: float | None) -> str:
    return "" if share is None else "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def width(part: float | None, whole: float | None) -> str:
    """For an SVG attribute."""
    return f"{min(100 * part / whole, 100):.2f}%" if part and whole else "0"

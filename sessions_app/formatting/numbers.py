"""Numbers as text. A value of None gives an empty string."""

# Each row has the smallest value that uses the unit, the unit's size and its letter.
# The limits are a little low so that 999,960 gives "1M" and not "1000k".
SHORT_UNITS = ((999_950_000, 1_000_000_000, "B"), (999_950, 1_000_000, "M"), (1000, 1000, "k"))
BYTE_UNITS = ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"))


def count(value: float | None) -> str:
    """Return a whole number with commas, such as "12,345"."""
    return "" if value is None else f"{value:,.0f}"


def short(value: float | None) -> str:
    """Return a number in short form, such as "12.3k" or "4M"."""
    if value is None:
        return ""
    for minimum, unit_size, letter in SHORT_UNITS:
        if value >= minimum:
            return f"{value / unit_size:.1f}".removesuffix(".0") + letter
    return f"{value:.0f}"


def file_size(byte_count: int) -> str:
    """Return a size such as "1.5 MB" or "230 kB"."""
    for unit_size, unit in BYTE_UNITS:
        if byte_count >= unit_size:
            decimals = 1 if byte_count < 100 * unit_size else 0
            return f"{byte_count / unit_size:.{decimals}f} {unit}"
    return f"{byte_count} B"


def percent(share: float | None) -> str:
    """Return a share between 0 and 1 as a percentage. A tiny share gives "<1%" and not "0%"."""
    if share is None:
        return ""
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def svg_width(part: float | None, whole: float | None) -> str:
    """Return `part` as a percentage of `whole`, at most 100%, for the width of an SVG bar."""
    return f"{min(100 * part / whole, 100):.2f}%" if part and whole else "0"

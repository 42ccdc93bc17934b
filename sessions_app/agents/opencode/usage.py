"""Read the tokens of a model call."""

import re

from sessions_app.lib.json_values import as_int, as_object, dig
from sessions_app.recorder import Tokens
from sessions_app.transcript import Json

# From about this release on, `output` leaves out the reasoning.
FIRST_VERSION_WITH_SEPARATE_REASONING = (1, 4)
VERSION = re.compile(r"(\d{1,4})\.(\d{1,4})")


def parse_tokens(end: Json, version: str) -> Tokens | None:
    """Return a model call's tokens, or None if all are zero, as they are for a call that was cancelled or failed."""
    tokens = as_object(end.get("tokens"))
    fresh, output, reasoning = (as_int(tokens.get(name)) or 0 for name in ("input", "output", "reasoning"))
    total = as_int(tokens.get("total")) or 0
    cache_read, cache_write = (as_int(dig(tokens, "cache", name)) or 0 for name in ("read", "write"))
    # The total is the better sign, because a session keeps its version when a later release goes on with it.
    all_output = total - fresh - cache_read - cache_write
    if not total or not output <= all_output <= output + reasoning:
        is_separate = reasoning > output or _counts_reasoning_separately(version)
        all_output = output + reasoning if is_separate else output
    counts = Tokens(fresh, cache_read, cache_write, all_output, reasoning)
    return counts if any(counts) else None


def _counts_reasoning_separately(version: str) -> bool:
    numbers = VERSION.match(version)
    return not numbers or (int(numbers[1]), int(numbers[2])) >= FIRST_VERSION_WITH_SEPARATE_REASONING

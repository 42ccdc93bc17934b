"""Read tokens. Releases without a record for each call have only its output, and the session's totals at each exit."""

from sessions_app.lib.json_values import as_int, as_object, dig
from sessions_app.recorder import Recorder, Tokens
from sessions_app.transcript import Json, Purpose

COUNT_NAMES = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens", "reasoningTokens")


def parse_tokens(usage: Json) -> Tokens:
    """Return the tokens of a usage object, whose input includes both figures of the cache."""
    all_input, cache_read, cache_write, output, reasoning = (as_int(usage.get(name)) for name in COUNT_NAMES)
    fresh = None if all_input is None else all_input - (cache_read or 0) - (cache_write or 0)
    return Tokens(fresh, cache_read, cache_write, output, reasoning)


class Totals:
    """Records the part of a session's totals that no other line has."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.has_call_records = False
        self.has_output_counts = False
        self.has_calls_since_exit = False
        self.includes_copies = False  # the next totals include a parent's calls, and no line says how many tokens
        self.earlier: dict[str, list[int]] = {}  # the totals at the previous exit, by model

    def end_copies(self) -> None:
        self.includes_copies = self.has_calls_since_exit

    def read_exit(self, data: Json) -> None:
        """Record what the totals have gained since the previous exit. They include subagents and earlier runs."""
        for model, metrics in as_object(data.get("modelMetrics")).items():
            counts = [as_int(dig(metrics, "usage", name)) or 0 for name in COUNT_NAMES]
            earlier = self.earlier.get(model, [0] * len(counts))
            gained = [now - before for now, before in zip(counts, earlier, strict=True)]
            if min(gained) < 0:  # the totals have started again
                gained = counts
            self.earlier[model] = counts
            if any(gained) and not self.has_call_records and not self.includes_copies:
                tokens = parse_tokens(dict(zip(COUNT_NAMES, gained, strict=True)))
                self.out.usage(tokens._replace(output=None) if self.has_output_counts else tokens, Purpose.TOTAL, model)
        self.has_calls_since_exit = self.includes_copies = False

"""Hermes records no single model call, only sums for a session."""

from collections.abc import Iterator

from sessions_app.sources.hermes.messages import time_of
from sessions_app.sources.recording import Tokens
from sessions_app.sources.values import as_int, as_text
from sessions_app.transcript import Json

COLUMNS = [f"{name}_tokens" for name in Tokens._fields]


def sums(session: Json, usage: list[Json]) -> Iterator[tuple[Tokens, str, int | None]]:
    """Each with its model and the time of its last call, where those are known.

    The session's own figures repeat the main loop's rows. They add only what it used before there were such rows.
    """
    remainder = _counts(session)
    for row in sorted(usage, key=_last_seen):
        counts = _counts(row)
        if not row.get("task"):
            remainder = [max(left - count, 0) for left, count in zip(remainder, counts, strict=True)]
        if any(counts):
            yield Tokens(*counts), as_text(row.get("model")), time_of(row.get("last_seen"))
    if any(remainder):
        # Release 0.13 leaves reasoning at 0 with most providers, whatever was used.
        yield Tokens(*remainder)._replace(reasoning=remainder[-1] or None), "", None


def last_model(usage: list[Json]) -> str:
    main_loop = [row for row in usage if not row.get("task")]
    return as_text(max(main_loop, key=_last_seen).get("model")) if main_loop else ""


def _counts(row: Json) -> list[int]:
    return [as_int(row.get(column)) or 0 for column in COLUMNS]


def _last_seen(row: Json) -> int:
    return time_of(row.get("last_seen")) or 0

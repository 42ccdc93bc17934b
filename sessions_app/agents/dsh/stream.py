"""Collect what the model streamed in one attempt. Messages repeat the content, so this is mostly for timing."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate, chain, pairwise
from operator import itemgetter
from typing import Any

from sessions_app.lib.json_values import as_int, as_list, as_object, as_text, as_time, dig
from sessions_app.transcript import Json

# A delta is one small piece of streamed text. A run packs several deltas: `time0` is the time of the first,
# `dt` has the gaps between them, and `texts` or `args` has their text.
PHASE_BY_RUN_TYPE = {"reasoning-chunks": "reasoning", "text-chunks": "text", "tool-call-chunks": "arguments"}
PHASE_BY_DELTA_TYPE = {"reasoning-delta": "reasoning", "text-delta": "text", "tool-call-delta": "arguments"}
BLOCK_BOUNDARIES = ("block-start", "block-end")
MAX_PACE_POINTS = 16


class Stream:
    """The deltas of one attempt. They make up most of a log, so they are only collected until they are needed."""

    def __init__(self) -> None:
        self.runs: dict[str, list[Json]] = {phase: [] for phase in PHASE_BY_RUN_TYPE.values()}
        self.usage: Json | None = None
        self.failure: Json | None = None
        self.out_of_tokens = False

    @property
    def is_empty(self) -> bool:
        return self.usage is None and self.failure is None and not any(self.runs.values())

    def add_run(self, phase: str, time: int | None, run: Json) -> int:
        """Add a run of deltas to a phase, and return how many deltas it has."""
        run["time0"] = time
        self.runs[phase].append(run)
        return len(as_list(run.get("args" if phase == "arguments" else "texts")))

    def add_chunk(self, time: int | None, chunk: Json) -> None:
        """Add one streamed chunk: a delta, the token usage, or the reason why the stream ended."""
        type = chunk.get("type")
        if type == "usage":
            self.usage = as_object(chunk.get("usage"))
        elif type == "finish":
            self.out_of_tokens = dig(chunk, "reason", "kind") == "max-tokens"
            if dig(chunk, "reason", "kind") == "error":
                self.failure = as_object(dig(chunk, "reason", "failure"))
        elif phase := PHASE_BY_DELTA_TYPE.get(as_text(type)):
            field, piece = ("args", "argumentsDelta") if phase == "arguments" else ("texts", "text")
            run = {field: [chunk.get(piece)], "name": chunk.get("name")}
            self.add_run(phase, time, run)

    def add_items(self, items: Any) -> None:
        """Add the runs and chunks that a message holds, as it does from format 2 on. Malformed ones are skipped."""
        collect = {name: self.runs[phase].append for name, phase in PHASE_BY_RUN_TYPE.items()}
        for item in as_list(items):
            try:
                if item["type"] in collect:
                    collect[item["type"]](item)
                elif item["chunk"]["type"] not in BLOCK_BOUNDARIES:
                    self.add_chunk(as_time(item["time"]), as_object(item["chunk"]))
            except (KeyError, TypeError):
                continue

    def phase_start_times(self) -> dict[str, int]:
        """Return when each phase (reasoning, text, arguments) had its first content."""
        times = {phase: _first_content_time(runs) for phase, runs in self.runs.items() if runs}
        return {phase: time for phase, time in times.items() if time}

    def latest_time(self) -> int | None:
        """Return when the latest run began."""
        times = (as_time(runs[-1].get("time0")) for runs in self.runs.values() if runs)
        return max(filter(None, times), default=None)

    def text(self, phase: str) -> str:
        """Return all the text of one phase."""
        return "".join(as_text(piece) for run in self.runs[phase] for piece in as_list(run.get("texts")))

    def pace(self) -> Json | None:
        """Return how long the reasoning streamed, and its characters per second at even intervals."""
        runs = self.runs["reasoning"]
        try:
            times, texts = _samples(runs)
            end = runs[-1]["time0"] + sum(runs[-1].get("dt", ()))
            duration = as_int(end - times[0])
            if not duration or duration < 0:
                return None
            point_count = max(1, min(MAX_PACE_POINTS, len(times) // 3))
            interval = duration / point_count
            lengths_so_far = [0, *accumulate(map(len, texts))]
            # The number of characters that had come at the start of each interval, and at the end.
            lengths = [lengths_so_far[bisect_left(times, times[0] + interval * point)] for point in range(point_count)]
            lengths.append(lengths_so_far[-1])
        except (LookupError, TypeError):
            return None
        scale = point_count * 1000
        rates = [(after - before) * scale // duration if after > before else 0 for before, after in pairwise(lengths)]
        return {"ms": duration, "rates": rates}


def _samples(runs: list[Json]) -> tuple[list[Any], Iterable[str]]:
    """Return the times and texts of the deltas. If there are many runs, each run is one sample, which is faster."""
    if len(runs) >= MAX_PACE_POINTS // 2:
        return list(map(itemgetter("time0"), runs)), map("".join, map(itemgetter("texts"), runs))
    times = [time for run in runs for time in accumulate(run.get("dt", ()), initial=run["time0"])]
    return times, chain.from_iterable(run["texts"] for run in runs)


def _first_content_time(runs: list[Json]) -> int | None:
    """Return the time of the first delta that has text or names a tool."""
    for run in runs:
        time = as_time(run.get("time0"))
        if not time:
            continue
        if run.get("name"):
            return time
        for index, piece in enumerate(as_list(run.get("texts") or run.get("args"))):
            if piece:
                gaps = as_list(run.get("dt"))[:index]
                return as_time(time + sum(as_int(gap) or 0 for gap in gaps)) if gaps else time
    return None

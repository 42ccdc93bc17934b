"""One attempt of the model, as it streamed. Messages repeat the content, so this is mostly for timing."""

from itertools import accumulate
from typing import Any

from sessions_app.sources.values import as_int, as_list, as_object, as_text, as_time, dig
from sessions_app.transcript import Json

PACKED = {"reasoning-chunks": "reasoning", "text-chunks": "text", "tool-call-chunks": "arguments"}
DELTAS = {"reasoning-delta": "reasoning", "text-delta": "text", "tool-call-delta": "arguments"}
PACE_POINTS = 16


class Stream:
    def __init__(self) -> None:
        self.began: dict[str, int] = {}  # when reasoning, text and arguments first came
        self.runs: dict[str, list[tuple[int, Any, list[Any]]]] = {"reasoning": [], "text": []}  # time, gaps, pieces
        self.latest: int | None = None
        self.usage: Json | None = None
        self.failure: Json | None = None
        self.out_of_tokens = False

    def add_run(self, phase: str, time: int | None, run: Json) -> int:
        """Take a packed run of deltas, and return how many it stands for."""
        pieces = as_list(run.get("args" if phase == "arguments" else "texts"))
        if time is not None:
            self.latest = time
            if phase not in self.began:
                first = 0 if run.get("name") else next((at for at, piece in enumerate(pieces) if piece), None)
                if first is not None:
                    self.began[phase] = time + _total(as_list(run.get("dt"))[:first])
        if phase != "arguments":
            self.runs[phase].append((time or 0, run.get("dt"), pieces))
        return len(pieces)

    def add_chunk(self, time: int | None, chunk: Json) -> None:
        type = chunk.get("type")
        if type == "usage":
            self.usage = as_object(chunk.get("usage"))
        elif type == "finish":
            self.out_of_tokens = dig(chunk, "reason", "kind") == "max-tokens"
            if dig(chunk, "reason", "kind") == "error":
                self.failure = as_object(dig(chunk, "reason", "failure"))
        elif phase := DELTAS.get(as_text(type)):
            run = {"texts": [chunk.get("text")], "args": [chunk.get("argumentsDelta")], "name": chunk.get("name")}
            self.add_run(phase, time, run)

    def add_items(self, items: Any) -> None:
        """From format 2 on, the whole stream lies inside the message."""
        for item in as_list(items):
            if not isinstance(item, dict):
                continue
            phase = PACKED.get(as_text(item.get("type")))
            if phase is None:
                self.add_chunk(as_time(item.get("time")), as_object(item.get("chunk")))
            elif phase != "arguments" or phase not in self.began:
                self.add_run(phase, as_time(item.get("time0")), item)

    def text(self, phase: str) -> str:
        return "".join(as_text(piece) for _, _, pieces in self.runs[phase] for piece in pieces)

    def pace(self) -> Json | None:
        """How fast the reasoning came, in characters a second at even intervals."""
        runs = self.runs["reasoning"]
        if not runs:
            return None
        try:
            # With runs to spare, each counts as one sample, and its single pieces need no visit.
            if len(runs) >= PACE_POINTS // 2:
                samples = [(time, time + sum(gaps or ()), len("".join(pieces))) for time, gaps, pieces in runs]
            else:
                samples = [
                    (at, at, len(piece))
                    for time, gaps, pieces in runs
                    for at, piece in zip(accumulate(gaps or (), initial=time), pieces, strict=False)
                ]
        except TypeError:
            return None
        start, end = samples[0][0], samples[-1][1]
        if not as_int(duration := end - start) or duration < 1:
            return None
        points = max(1, min(PACE_POINTS, len(samples) // 3))
        sizes = [0] * points
        for began, ended, size in samples:
            sizes[max(0, min(points - 1, int(((began + ended) / 2 - start) * points / duration)))] += size
        return {"ms": int(duration), "rates": [round(size * points * 1000 / duration) for size in sizes]}


def _total(gaps: list[Any]) -> int:
    return sum(as_int(gap) or 0 for gap in gaps)

"""One attempt of the model, as it streamed. Messages repeat the content, so this is mostly for timing."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate, chain, pairwise
from operator import itemgetter
from typing import Any

from sessions_app.lib.json_values import as_int, as_list, as_object, as_text, as_time, dig
from sessions_app.transcript import Json

PACKED = {"reasoning-chunks": "reasoning", "text-chunks": "text", "tool-call-chunks": "arguments"}
DELTAS = {"reasoning-delta": "reasoning", "text-delta": "text", "tool-call-delta": "arguments"}
BRACKETS = ("block-start", "block-end")
PACE_POINTS = 16


class Stream:
    """Most of a log is runs of deltas, so they are only collected here, and looked into when they are needed."""

    def __init__(self) -> None:
        self.runs: dict[str, list[Json]] = {phase: [] for phase in PACKED.values()}
        self.usage: Json | None = None
        self.failure: Json | None = None
        self.out_of_tokens = False

    @property
    def empty(self) -> bool:
        return self.usage is None and self.failure is None and not any(self.runs.values())

    def add_row(self, phase: str, time: int | None, run: Json) -> int:
        """Take a packed row of formats 0 and 1, and return how many deltas it stands for."""
        run["time0"] = time
        self.runs[phase].append(run)
        return len(as_list(run.get("args" if phase == "arguments" else "texts")))

    def add_chunk(self, time: int | None, chunk: Json) -> None:
        type = chunk.get("type")
        if type == "usage":
            self.usage = as_object(chunk.get("usage"))
        elif type == "finish":
            self.out_of_tokens = dig(chunk, "reason", "kind") == "max-tokens"
            if dig(chunk, "reason", "kind") == "error":
                self.failure = as_object(dig(chunk, "reason", "failure"))
        elif phase := DELTAS.get(as_text(type)):
            field, piece = ("args", "argumentsDelta") if phase == "arguments" else ("texts", "text")
            run = {field: [chunk.get(piece)], "name": chunk.get("name")}
            self.add_row(phase, time, run)

    def add_items(self, items: Any) -> None:
        """From format 2 on, the whole stream lies inside the message."""
        collect = {name: self.runs[phase].append for name, phase in PACKED.items()}
        for item in as_list(items):
            try:
                if item["type"] in collect:
                    collect[item["type"]](item)
                elif item["chunk"]["type"] not in BRACKETS:
                    self.add_chunk(as_time(item["time"]), as_object(item["chunk"]))
            except (KeyError, TypeError):
                continue

    def beginnings(self) -> dict[str, int]:
        """When reasoning, text and arguments first came."""
        return {phase: time for phase, runs in self.runs.items() if runs and (time := _first_content(runs))}

    def latest(self) -> int | None:
        return max(filter(None, (as_time(runs[-1].get("time0")) for runs in self.runs.values() if runs)), default=None)

    def text(self, phase: str) -> str:
        return "".join(as_text(piece) for run in self.runs[phase] for piece in as_list(run.get("texts")))

    def pace(self) -> Json | None:
        """How fast the reasoning came, in characters a second at even intervals."""
        runs = self.runs["reasoning"]
        texts: Iterable[str]
        try:
            # With runs to spare, each is one sample, and its single pieces need no visit.
            if len(runs) >= PACE_POINTS // 2:
                times, texts = list(map(itemgetter("time0"), runs)), map("".join, map(itemgetter("texts"), runs))
            else:
                times = [time for run in runs for time in accumulate(run.get("dt", ()), initial=run["time0"])]
                texts = chain.from_iterable(run["texts"] for run in runs)
            duration = as_int(runs[-1]["time0"] + sum(runs[-1].get("dt", ())) - times[0])
            if not duration or duration < 0:
                return None
            points, so_far = max(1, min(PACE_POINTS, len(times) // 3)), [0, *accumulate(map(len, texts))]
            start, interval = times[0], duration / points
            edges = [so_far[bisect_left(times, start + interval * at)] for at in range(points)] + so_far[-1:]
        except (LookupError, TypeError):
            return None
        scale = points * 1000
        rates = [(after - before) * scale // duration if after > before else 0 for before, after in pairwise(edges)]
        return {"ms": duration, "rates": rates}


def _first_content(runs: list[Json]) -> int | None:
    for run in runs:
        if time := as_time(run.get("time0")):
            if run.get("name"):
                return time
            for at, piece in enumerate(as_list(run.get("texts") or run.get("args"))):
                if piece:
                    return as_time(time + sum(as_int(gap) or 0 for gap in as_list(run.get("dt"))[:at])) if at else time
    return None

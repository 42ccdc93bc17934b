"""Some lines are understood only from the next one. Their events still belong to the line they came from."""

from collections.abc import Iterator
from contextlib import contextmanager

from sessions_app.sources.recording import Recorder

Place = tuple[int, str, int | None, int | None]  # line, type, time, seq


def here(out: Recorder) -> Place:
    return out.line, out.type, out.time, out.seq


@contextmanager
def back_at(out: Recorder, place: Place) -> Iterator[None]:
    now = here(out)
    out.line, out.type, out.time, out.seq = place
    try:
        yield
    finally:
        out.line, out.type, out.time, out.seq = now

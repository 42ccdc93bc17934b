"""Feed lines to a reader, and keep its place between imports."""

import io
import pickle
from collections.abc import Iterable
from typing import Any

from sessions_app.agents import SOURCES
from sessions_app.agents.base import Reader
from sessions_app.agents.lines import BLANK, read_marker
from sessions_app.lib.compression import compress, decompress
from sessions_app.lib.json_values import parse
from sessions_app.recorder.dates import DateChecker, Line
from sessions_app.transcript import Damage, Json


class Derivation:
    def __init__(self, source: str, reader: Reader, version: str) -> None:
        self.source = source
        self.reader = reader
        self.dates = DateChecker()
        self.version = version
        self.position = 0  # bytes of whole lines fed

    def feed(self, text: bytes) -> bytes:
        """Feed the whole lines, and return what follows the last of them."""
        end = text.rfind(b"\n") + 1
        self._feed_lines(io.BytesIO(text[:end]), Damage.BAD_LINE)
        self.position += end
        return text[end:]

    def finish(self, tail: bytes, torn: bool) -> None:
        """Treat the log as ending here. Call `freeze` first: if the log grows, none of this has happened."""
        out = self.reader.out
        if tail:
            self._feed_lines([tail], Damage.CUT)
        self._read(self.dates.finish())
        self._guarded(self.reader.finish)
        if torn and not any(notice["code"] == Damage.CUT for notice in out.head.notices):
            out.notice(Damage.CUT)

    def _feed_lines(self, lines: Iterable[bytes], if_unreadable: Damage) -> None:
        label, check_date = SOURCES[self.source]().label, self.dates.add
        for line in lines:
            try:
                record = parse(line) if b"{" in line else None  # failing to parse is slow
            except ValueError:
                record = None
            if type(record) is dict:
                self._read(check_date((record, len(line), None), label(record).time))
            else:
                damage = (read_marker(line) or (if_unreadable, "")) if line.strip(BLANK) else None
                self._read(check_date((None, len(line), damage), None))

    def _read(self, lines: list[Line]) -> None:
        out = self.reader.out
        for (record, size, damage), _, true_time in lines:
            out.line += 1
            if damage:
                out.at("", None)
                out.notice(*damage)
            elif record is not None and true_time:
                with out.redated(true_time):
                    self._feed_record(record, size)
            elif record is not None:
                self._feed_record(record, size)

    def _feed_record(self, record: Json, size: int) -> None:
        self._guarded(self.reader.feed, record)
        out = self.reader.out
        volume = out.head.volume
        if tally := volume.get(out.type):
            tally[0] += 1
            tally[1] += size
        elif len(volume) < 200:
            volume[out.type] = [1, size]

    def _guarded(self, step: Any, *arguments: object) -> None:
        try:
            step(*arguments)
        except Exception as error:  # whatever a strange record does to a reader, it costs only that record
            self.reader.out.notice(Damage.BAD_RECORD, f"{type(error).__name__}: {error}")

    def freeze(self) -> bytes:
        try:
            return compress(pickle.dumps(self, pickle.HIGHEST_PROTOCOL))
        except RecursionError:  # the reader holds a deeply nested value, so the next import starts from the top
            return b""


class _OwnClassesOnly(pickle.Unpickler):
    """A store may come from someone else's backup, so its checkpoints can build our data and run nothing."""

    def find_class(self, module: str, name: str) -> Any:
        ours = module.startswith(
            ("sessions_app.agents.", "sessions_app.recorder.", "sessions_app.transcript", __name__)
        )
        if ours and isinstance(found := super().find_class(module, name), type) and found.__module__ == module:
            return found
        raise pickle.UnpicklingError(f"{module}.{name} has no place in a checkpoint")


def thaw(state: bytes, version: str) -> Derivation | None:
    """None if the state is from other code than today's, so that the session must be derived from its start."""
    try:
        derivation = _OwnClassesOnly(io.BytesIO(decompress(state))).load() if state else None
    except Exception:  # a checkpoint only saves time, so nothing that is wrong with it matters
        return None
    return derivation if isinstance(derivation, Derivation) and derivation.version == version else None

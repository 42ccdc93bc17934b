"""Parse a log's lines and give them to the agent's reader. Lines that cannot be read become notices."""

import io
from collections.abc import Callable, Iterable

from sessions_app.agents import SOURCES
from sessions_app.agents.base import Reader
from sessions_app.agents.lines import BLANK_BYTES, read_marker
from sessions_app.db.batches import DROPPED_FACT
from sessions_app.ingest.worker.splices import split_records
from sessions_app.lib.json_values import parse
from sessions_app.recorder.dates import DateChecker, DatedLine
from sessions_app.transcript import Damage, Json

MAX_COUNTED_TYPES = 200  # this keeps the saved state small when a log has many event types
SAME_LINE = 0  # the size that is given for each further record of one line


class LineFeeder:
    """Gives one log to its reader, line by line. It is pickled with the reader between imports."""

    def __init__(self, source: str, reader: Reader, version: str) -> None:
        self.source = source
        self.reader = reader
        self.dates = DateChecker()
        self.version = version
        self.position = 0  # how many bytes of whole lines it has been given

    def feed(self, text: bytes) -> bytes:
        """Feed the whole lines of this text, and return the unfinished line at its end."""
        end = text.rfind(b"\n") + 1
        self._feed_lines(io.BytesIO(text[:end]), Damage.BAD_LINE)
        self.position += end
        return text[end:]

    def finish(self, unfinished_line: bytes, torn: bool) -> None:
        """Tell the reader that the log ends here, and add a notice if the file ends inside a line or a frame."""
        recorder = self.reader.out
        if unfinished_line:
            self._feed_lines([unfinished_line], Damage.CUT)
        self._pass_to_reader(self.dates.finish())
        self._call_reader(self.reader.finish)
        if torn and not any(notice["code"] == Damage.CUT for notice in recorder.head.notices):
            recorder.notice(Damage.CUT)
        dropped_count = self.reader.facts.get(DROPPED_FACT)
        undo_explains_loss = SOURCES[self.source].deletes_undone_turns and recorder.head.undone
        if dropped_count and not undo_explains_loss:
            recorder.notice(Damage.DROPPED, str(dropped_count))

    def _feed_lines(self, lines: Iterable[bytes], if_unreadable: Damage) -> None:
        """Parse each line and pass it on. `if_unreadable` is the notice for a line that is not a JSON object."""
        time_of = SOURCES[self.source]().time_of
        recorder = self.reader.out
        for line in lines:
            try:
                record = parse(line) if b"{" in line else None  # a failed parse is slow
            except ValueError:
                record = None
            if type(record) is not dict:
                self._feed_damaged_line(line, if_unreadable)
                continue
            time = time_of(record)
            if self.dates.accept(time):
                recorder.line += 1
                self._feed_record(record, len(line))
            else:
                self._pass_to_reader(self.dates.add((record, len(line), None), time))

    def _feed_damaged_line(self, line: bytes, if_unreadable: Damage) -> None:
        """Pass on the notice for a line that is not one JSON object, and any whole records that it holds."""
        source = SOURCES[self.source]()
        records, is_damaged = split_records(line, source)
        damage = _damage_of(line, if_unreadable) if is_damaged else None
        self._pass_to_reader(self.dates.add((None, len(line), damage), None))
        for record, _ in records:
            self._pass_to_reader(self.dates.add((record, SAME_LINE, None), source.time_of(record)))

    def _pass_to_reader(self, lines: list[DatedLine]) -> None:
        """Give the reader lines whose dates have been checked, and add a notice for each damaged line."""
        recorder = self.reader.out
        for (record, size, damage), _, true_time in lines:
            if size != SAME_LINE:
                recorder.line += 1
            if damage:
                recorder.begin_line("", None)
                recorder.notice(*damage)
            elif record is not None and true_time:
                with recorder.with_corrected_date(true_time):
                    self._feed_record(record, size)
            elif record is not None:
                self._feed_record(record, size)

    def _feed_record(self, record: Json, size: int) -> None:
        """Give the reader one record, and add its line to the statistics of its event type."""
        self._call_reader(self.reader.feed, record)
        recorder = self.reader.out
        volume = recorder.head.volume
        if line_count_and_size := volume.get(recorder.type):
            line_count_and_size[0] += 1
            line_count_and_size[1] += size
        elif len(volume) < MAX_COUNTED_TYPES:
            volume[recorder.type] = [1, size]

    def _call_reader(self, method: Callable[..., None], *arguments: object) -> None:
        """Call a method of the reader. An error becomes a notice, so that a strange record spoils no other."""
        try:
            method(*arguments)
        except Exception as error:
            self.reader.out.notice(Damage.BAD_RECORD, f"{type(error).__name__}: {error}")


def _damage_of(line: bytes, if_unreadable: Damage) -> tuple[Damage, str] | None:
    """Return the code and detail of the notice for a line that is not a record. A blank line needs no notice."""
    if not line.strip(BLANK_BYTES):
        return None
    return read_marker(line) or (if_unreadable, "")

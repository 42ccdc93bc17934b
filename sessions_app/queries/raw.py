"""Read a session's original log lines and side files from the archive."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet, Sum

from sessions_app.agents.base import LineLabel
from sessions_app.agents.unknown import source_named
from sessions_app.lib.compression import decompress, decompress_lines
from sessions_app.lib.json_values import parse_or_none
from sessions_app.models import Block, KeptLog, Session, SideFile
from sessions_app.queries.errors import NotOwnerError


def require_owner(session: Session) -> None:
    """Raw lines and side files cannot be masked, so a hub gives them only to their owner."""
    if not session.is_viewers_own:
        raise NotOwnerError("Only the session's owner can read its raw lines and files.")


@dataclass
class RawLine:
    number: int
    data: bytes
    label: LineLabel | None  # None if the line is not a JSON object


class RawLog:
    """The archived lines of one session. Line numbers start at 1."""

    def __init__(self, session: Session) -> None:
        require_owner(session)
        self.session = session
        self.source = source_named(session.source)
        self.revision, self.length = KeptLog.objects.values_list("revision", "lines").get(pk=session.pk)

    @property
    def blocks(self) -> QuerySet[Block]:
        """The compressed blocks of the log's current revision, in order."""
        return Block.objects.filter(session=self.session, revision=self.revision).order_by("first_line")

    def lines(self, first: int, count: int) -> Iterator[RawLine]:
        """Yield up to `count` lines, starting with line `first`."""
        block_start = self.blocks.filter(first_line__lte=first).values_list("first_line", flat=True).last() or 1
        blocks = self.blocks.filter(first_line__range=(block_start, first + count - 1))
        for first_line, data in blocks.values_list("first_line", "data").iterator(4):
            for number, line in enumerate(decompress_lines(data), first_line):
                if first <= number < first + count:
                    record = parse_or_none(line)
                    yield RawLine(number, line, self.source.label(record) if isinstance(record, dict) else None)

    def line(self, number: int) -> RawLine | None:
        return next(self.lines(number, 1), None) if 0 < number <= self.length else None

    def parse_lines(self, numbers: Collection[int]) -> dict[int, Any]:
        """Return the JSON value of each of these lines, by line number. Each block is decompressed only once."""
        parsed: dict[int, Any] = {}
        block_start = 0
        block_lines: list[bytes] = []
        for number in sorted(numbers):
            if number >= block_start + len(block_lines):
                block = self.blocks.filter(first_line__lte=number).last()
                if block:
                    block_start = block.first_line
                    block_lines = decompress_lines(block.data)
            if block_start <= number < block_start + len(block_lines):
                parsed[number] = parse_or_none(block_lines[number - block_start])
        return parsed

    def line_of_seq(self, seq: int) -> int | None:
        """Return the number of the line that holds the agent's sequence number. One line can hold a run of them."""
        block = self.blocks.filter(first_seq__lte=seq).values_list("first_line", "lines").last()
        if not block:
            return None
        for line in self.lines(*block):
            label = line.label
            if label and label.seq is not None and label.seq <= seq < label.seq + label.seqs:
                return line.number
        return None

    def dropped_lines(self) -> int:
        """Count the lines that the agent has removed by rewriting its log."""
        if not self.revision:
            return 0
        return self._dropped_blocks().aggregate(lines=Sum("lines"))["lines"] or 0

    def text(self, *, dropped: bool = False) -> Iterator[bytes]:
        """Yield the whole log, one block at a time. With `dropped`, yield the removed lines instead."""
        blocks = self._dropped_blocks() if dropped else self.blocks
        for block_id in list(blocks.values_list("pk", flat=True)):
            yield from map(decompress, Block.objects.filter(pk=block_id).values_list("data", flat=True))

    def _dropped_blocks(self) -> QuerySet[Block]:
        return Block.objects.filter(session=self.session, revision__lt=self.revision).order_by("revision", "first_line")


def side_file(session: Session, name: str) -> bytes | None:
    """Return the content of a file that was archived with the log, such as a picture or a long output."""
    require_owner(session)
    data = SideFile.objects.filter(session=session, name=name).values_list("data", flat=True).first()
    return None if data is None else decompress(data)

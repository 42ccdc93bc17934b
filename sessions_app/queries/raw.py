"""The kept lines of a session."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet, Sum

from sessions_app.agents import SOURCES
from sessions_app.agents.base import Label
from sessions_app.lib.compression import decompress, lines_of
from sessions_app.lib.json_values import parse_or_none
from sessions_app.models import Block, KeptLog, Session, SideFile


@dataclass
class RawLine:
    number: int
    data: bytes
    label: Label | None  # None if it is no JSON object


class RawLog:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.source = SOURCES[session.source]()
        self.revision, self.length = KeptLog.objects.values_list("revision", "lines").get(pk=session.pk)

    @property
    def blocks(self) -> QuerySet[Block]:
        return Block.objects.filter(session=self.session, revision=self.revision).order_by("first_line")

    def lines(self, first: int, count: int) -> Iterator[RawLine]:
        start = self.blocks.filter(first_line__lte=first).values_list("first_line", flat=True).last() or 1
        blocks = self.blocks.filter(first_line__range=(start, first + count - 1))
        for first_line, data in blocks.values_list("first_line", "data").iterator(4):
            for number, line in enumerate(lines_of(data), first_line):
                if first <= number < first + count:
                    record = parse_or_none(line)
                    yield RawLine(number, line, self.source.label(record) if isinstance(record, dict) else None)

    def line(self, number: int) -> RawLine | None:
        return next(self.lines(number, 1), None) if 0 < number <= self.length else None

    def line_of_seq(self, seq: int) -> int | None:
        """The line that holds a seq, which in a packed row is not the one that the row names."""
        block = self.blocks.filter(first_seq__lte=seq).values_list("first_line", "lines").last()
        found = None
        for line in self.lines(*block) if block else ():
            if line.label and line.label.seq is not None and line.label.seq <= seq < line.label.seq + line.label.seqs:
                found = found or line.number
        return found

    def dropped_lines(self) -> int:
        """How many lines the agent has removed by rewriting its log."""
        return self._earlier().aggregate(lines=Sum("lines"))["lines"] or 0 if self.revision else 0

    def text(self, *, dropped: bool = False) -> Iterator[bytes]:
        for block in list((self._earlier() if dropped else self.blocks).values_list("pk", flat=True)):
            yield from map(decompress, Block.objects.filter(pk=block).values_list("data", flat=True))

    def _earlier(self) -> QuerySet[Block]:
        return Block.objects.filter(session=self.session, revision__lt=self.revision).order_by("revision", "first_line")


def side_file(session: Session, name: str) -> bytes | None:
    data = SideFile.objects.filter(session=session, name=name).values_list("data", flat=True).first()
    return None if data is None else decompress(data)

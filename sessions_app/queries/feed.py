"""What a program needs to filter a session's events and to follow them."""

from collections.abc import Collection
from typing import Any

from django.db.models import Q

from sessions_app.db.batches import current_version
from sessions_app.lib.compression import lines_of
from sessions_app.lib.json_values import parse_or_none
from sessions_app.models import KeptLog, Session
from sessions_app.queries.raw import RawLog
from sessions_app.transcript import Kind

BOOKKEEPING = (Kind.NOTE, Kind.TITLE, Kind.SETTING, Kind.STEP, Kind.STEP_END, Kind.USAGE, Kind.CONTEXT, Kind.UNKNOWN)


def events_where(
    session: Session, types: Collection[str], kinds: Collection[str], important: bool | None, after: int
) -> Q:
    """A type is the agent's own name for an event, or our kind."""
    wanted = Q(pk__range=(session.row_id(after + 1), session.all_ids[1])) if after else Q()
    if types:
        wanted &= Q(type__in=types) | Q(kind__in=types)
    if kinds:
        wanted &= Q(kind__in=kinds)
    if important is not None:
        wanted &= ~Q(kind__in=BOOKKEEPING) if important else Q(kind__in=BOOKKEEPING)
    return wanted


def snapshot_of(session: Session) -> str:
    """Stays the same while the log only grows, and changes when events may have been numbered anew."""
    revision = KeptLog.objects.values_list("revision", flat=True).get(pk=session.pk)
    return f"{session.pk}-{revision}-{current_version(session.source)}"


def records_on(session: Session, lines: Collection[int]) -> dict[int, Any]:
    """Each block is opened once, and only the lines asked for are parsed."""
    records: dict[int, Any] = {}
    blocks, first, held = RawLog(session).blocks, 0, list[bytes]()
    for number in sorted(lines):
        if number >= first + len(held) and (block := blocks.filter(first_line__lte=number).last()):
            first, held = block.first_line, lines_of(block.data)
        if first <= number < first + len(held):
            records[number] = parse_or_none(held[number - first])
    return records

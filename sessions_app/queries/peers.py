"""Other machines, and what this one offers them."""

from collections.abc import Iterator
from contextlib import closing

import xxhash
from django.db.models import Count, QuerySet

from sessions_app.db.sqlite.archive import Archive
from sessions_app.db.sqlite.database import store_path
from sessions_app.models import KeptLog, Peer, Session


def peer_reports() -> list[tuple[Peer, int]]:
    """Each with the number of its sessions here."""
    counts = dict(Session.objects.filter(machine__gt="").values_list("machine").annotate(sessions=Count("pk")))
    return [(peer, counts.get(peer.name, 0)) for peer in Peer.objects.order_by("name")]


def offered_logs() -> QuerySet[KeptLog]:
    """What was pulled is not passed on, so no session comes back to where it began. Half-imported ones wait."""
    return KeptLog.objects.exclude(session__path__startswith=Peer.PLACE).exclude(version="").defer("state", "volume")


def kept_text(log: KeptLog, start: int, end: int) -> Iterator[bytes]:
    end = min(end, log.size)
    with closing(Archive(store_path(), log.pk)) as archive:
        for text in archive.text(log.revision, start, end):
            yield text
            if (start := start + len(text)) >= end:
                return


def digests(log: KeptLog, middle: int) -> tuple[str, str]:
    """Of the text up to `middle`, and of all of it."""
    running, found = xxhash.xxh3_128(), []
    for start, end in ((0, middle), (middle, log.size)):
        for text in kept_text(log, start, end):
            running.update(text)
        found.append(running.hexdigest())
    return found[0], found[1]

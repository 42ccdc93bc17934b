"""The other machines that this one pulls from, and the logs that this one offers to them."""

from collections.abc import Iterator

import xxhash
from django.db.models import F, QuerySet

from sessions_app.db.archive import Archive
from sessions_app.db.store import statements
from sessions_app.models import KeptLog, Peer, SideFile
from sessions_app.queries.library import session_counts_by_machine
from sessions_app.transcript import Json


def peers_with_session_counts() -> list[tuple[Peer, int]]:
    """Return each other machine, with the number of its sessions in this store."""
    counts = session_counts_by_machine()
    return [(peer, counts.get(peer.name, 0)) for peer in Peer.objects.order_by("name")]


def offered_logs() -> QuerySet[KeptLog]:
    """Return the logs that other machines may pull, and that may be pushed to a hub.

    Pulled logs are left out, so that no session returns to its own machine. Partly imported logs are left out too.
    """
    return (
        KeptLog.objects.exclude(session__path__startswith=Peer.PATH_PREFIX).exclude(version="").defer("state", "volume")
    )


def count_offers() -> int:
    return offered_logs().count()


def list_offers(after_id: int, limit: int) -> list[Json]:
    """Describe the offered logs whose session id is higher than `after_id`, in the order of their ids."""
    logs = offered_logs().filter(pk__gt=after_id).order_by("pk")
    session_columns = {name: F(f"session__{name}") for name in ("id", "source", "key", "changed_at")}
    return [dict(offer) for offer in logs.values("generation", "size", **session_columns)[:limit]]


def find_offered_log(session_id: int) -> KeptLog | None:
    """Return a log with only the columns that a pull needs, because a pull asks twice for each session."""
    columns = ("generation", "revision", "size", "torn", "facts", "session__started_at")
    return offered_logs().filter(pk=session_id).select_related("session").only(*columns).first()


def side_file_names(log: KeptLog) -> list[str]:
    return list(SideFile.objects.filter(session_id=log.pk).values_list("name", flat=True))


def kept_text(log: KeptLog, start: int, end: int) -> Iterator[bytes]:
    """Yield the archived text of a log between two byte offsets."""
    end = min(end, log.size)
    offset = start
    for chunk in Archive(statements.execute, log.pk).text(log.revision, start, end):
        yield chunk
        offset += len(chunk)
        if offset >= end:
            return


def prefix_and_full_digest(log: KeptLog, prefix_size: int) -> tuple[str, str]:
    """Return the hash of the log's first `prefix_size` bytes, and the hash of the whole log."""
    hasher = xxhash.xxh3_128()
    for chunk in kept_text(log, 0, prefix_size):
        hasher.update(chunk)
    prefix_digest = hasher.hexdigest()
    for chunk in kept_text(log, prefix_size, log.size):
        hasher.update(chunk)
    return prefix_digest, hasher.hexdigest()

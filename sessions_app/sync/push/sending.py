"""Send what a plan lists. Small sessions share a request, and a large one takes several."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pydantic import ValidationError

from sessions_app.db.store import locks
from sessions_app.ingest.run import ImportReport, ProgressCallback
from sessions_app.models import KeptLog
from sessions_app.queries.peers import kept_text, offered_logs, prefix_and_full_digest
from sessions_app.queries.raw import side_file
from sessions_app.sync.client import SessionError
from sessions_app.sync.protocol import (
    MAX_BYTES_PER_UPLOAD,
    MAX_SESSIONS_PER_UPLOAD,
    OVER_THE_LIMIT,
    PIECE_SIZE,
    PushedSession,
    digest_of,
)
from sessions_app.sync.push.client import HubClient
from sessions_app.sync.push.plan import Plan, PlannedSession
from sessions_app.sync.push.selection import LocalSession
from sessions_app.sync.registry import PeerError


@dataclass
class PushResult:
    report: ImportReport = field(default_factory=ImportReport)
    finished: list[LocalSession] = field(default_factory=list)  # imported, or failed by themselves
    error: PeerError | None = None  # why it stopped before the end


@dataclass
class _Content:
    """A session as it is sent, with its pieces by their digests."""

    description: PushedSession
    pieces: dict[str, bytes]


def send(client: HubClient, plan: Plan, progress: ProgressCallback | None = None) -> PushResult:
    """Send the plan's sessions. A session that fails stops no other, and any other error goes into the result."""
    result = PushResult()
    result.report.counts.update(unchanged=len(plan.unchanged), skipped=len(plan.withdrawn))
    result.report.failed += plan.failed
    try:
        for group in _in_groups(plan.to_send):
            if contents := _read_group(group, result.report):
                _send_group(client, contents, plan.pieces_on_hub, result.report)
            result.finished += [planned.session for planned in group]
            if progress:
                progress(len(result.finished), len(plan.to_send))
    except PeerError as error:
        result.error = error
    return result


def _in_groups(sessions: list[PlannedSession]) -> Iterator[list[PlannedSession]]:
    """Yield as many sessions as fit one request. The hub reads all of a session's text, so its whole size counts."""
    group: list[PlannedSession] = []
    size = 0
    for planned in sessions:
        if group and (size + planned.whole_bytes > PIECE_SIZE or len(group) == MAX_SESSIONS_PER_UPLOAD):
            yield group
            group, size = [], 0
        group.append(planned)
        size += planned.whole_bytes
    if group:
        yield group


def _read_group(group: list[PlannedSession], report: ImportReport) -> list[_Content]:
    """Read what the hub lacks of these sessions. The lock keeps an import from rewriting them meanwhile."""
    contents = []
    with locks.import_lock():
        logs = offered_logs().select_related("session").in_bulk([planned.offer.id for planned in group])
        for planned in group:
            try:
                if log := logs.get(planned.offer.id):  # it may have been forgotten since the plan was made
                    contents.append(_read_session(planned, log))
            except SessionError as error:
                report.failed.append((planned.offer.key, str(error)))
    return contents


def _read_session(planned: PlannedSession, log: KeptLog) -> _Content:
    if planned.whole_bytes > MAX_BYTES_PER_UPLOAD:
        raise SessionError(OVER_THE_LIMIT)
    pieces: dict[str, bytes] = {}

    def add_pieces(chunks: Iterable[bytes]) -> list[str]:
        added = [(digest_of(piece), piece) for piece in _cut_into_pieces(chunks)]
        pieces.update(added)
        return [digest for digest, _piece in added]

    prefix_digest, digest = prefix_and_full_digest(log, planned.on_hub.size)
    start = planned.on_hub.size if prefix_digest == planned.on_hub.digest else 0
    values = {
        **dict(planned.offer),
        **{name: getattr(log, name) for name in ("generation", "size", "torn", "facts")},
        "started_at": log.session.started_at,
        "project": log.session.project,
        "digest": digest,
        "start": start,
        "text": add_pieces(kept_text(log, start, log.size)),
        "files": {name: add_pieces([side_file(log.session, name) or b""]) for name in planned.file_sizes},
    }
    try:
        return _Content(PushedSession.model_validate(values), pieces)
    except ValidationError as error:
        first = error.errors()[0]
        raise SessionError(f"A hub does not accept its {first['loc'][0]}: {first['msg']}.") from None


def _cut_into_pieces(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield pieces of one size and then the rest, so that a log that grows keeps the pieces that the hub has."""
    waiting = bytearray()
    for chunk in chunks:
        waiting += chunk
        while len(waiting) >= PIECE_SIZE:
            yield bytes(waiting[:PIECE_SIZE])
            del waiting[:PIECE_SIZE]
    if waiting:
        yield bytes(waiting)


def _send_group(client: HubClient, contents: list[_Content], pieces_on_hub: set[str], report: ImportReport) -> None:
    pieces = {digest: piece for content in contents for digest, piece in content.pieces.items()}
    try:
        last_pieces = _send_ahead(client, [piece for digest, piece in pieces.items() if digest not in pieces_on_hub])
        answer = client.upload(last_pieces, [content.description for content in contents])
    except SessionError as error:
        if len(contents) == 1:
            report.failed.append((contents[0].description.key, str(error)))
        else:
            for content in contents:
                _send_group(client, [content], pieces_on_hub, report)
        return
    pieces_on_hub.difference_update(pieces)  # the hub deletes the pieces that it has used
    report.counts.update(answer.counts)
    for content in contents:
        if content.description.id in answer.failed:
            report.failed.append((content.description.key, answer.failed[content.description.id]))


def _send_ahead(client: HubClient, pieces: list[bytes]) -> list[bytes]:
    """Have the hub keep pieces until the others fit one request, and return those."""
    request: list[bytes] = []
    size = 0
    for piece in pieces:
        if size + len(piece) > PIECE_SIZE:
            client.upload(request)
            request, size = [], 0
        request.append(piece)
        size += len(piece)
    return request

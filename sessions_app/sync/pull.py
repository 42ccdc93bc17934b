"""Fetch what changed on a peer, and hand it to the import.

No position is remembered: each pull compares the peer's list with the store, so whatever was missed comes next time.
"""

import shutil
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from sessions_app.agents import SOURCES
from sessions_app.db.batches import SHARED
from sessions_app.ingest.run import Progress, Report, ingest_found
from sessions_app.ingest.scan import Found
from sessions_app.lib.limits import MAX_SIDE_FILE
from sessions_app.models import Folder, Forgotten, KeptLog, Peer, SideFile, SourceFile
from sessions_app.queries.peers import kept_text
from sessions_app.sync.client import Client, SessionError
from sessions_app.sync.protocol import CHUNK, PAGE_SIZE, Manifest, Offer, Offers
from sessions_app.sync.registry import PeerError, exclusively, folder_of, note_outcome
from sessions_app.sync.spool import SPOOLS, PulledLog, Spool, spool_of

PULL_SECONDS = 3600
MOST_SESSIONS = 500_000
MOST_TEXT = 4 << 30  # in one session
MOST_FILES = 20_000
IMPORT_EVERY = 256 << 20
MOST_TOLD_FAILURES = 5


@dataclass
class Pulled:
    report: Report = field(default_factory=Report)
    transferred: int = 0
    error: str = ""  # why it stopped before the end

    @property
    def failed(self) -> bool:
        return bool(self.error or self.report.failed)


class Held(NamedTuple):
    """What the store has of a session."""

    id: int
    path: str
    stamp: str
    generation: int
    size: int


def check(peer: Peer) -> None:
    """Try the address and the token, and note the outcome."""
    try:
        with closing(Client(peer, seconds=5)) as client:
            total = client.ask(Offers, "").total
    except PeerError as error:
        note_outcome(peer, str(error), failed=True)
    else:
        told = ngettext("It answers, and has %(num)s session.", "It answers, and has %(num)s sessions.", total)
        note_outcome(peer, told % {"num": total}, failed=False)


def pull(peer: Peer, seconds: float = PULL_SECONDS, progress: Progress | None = None) -> Pulled:
    pulled = Pulled()
    try:
        with exclusively(peer), closing(Client(peer, seconds)) as client:
            _Pull(peer, client, pulled).run(progress or (lambda done, total: None))
    except PeerError as error:
        pulled.error = str(error)
    note_outcome(peer, _outcome(pulled), failed=pulled.failed, pulled=not pulled.error)
    return pulled


def _outcome(pulled: Pulled) -> str:
    report = pulled.report
    lines = [pulled.error] if pulled.error else []
    lines += [f"{name}: {cause}" for name, cause in report.failed[:MOST_TOLD_FAILURES]]
    if report.written or not pulled.error:
        lines.append(_("Sessions: %(new)s new, %(updated)s updated, %(unchanged)s unchanged.") % report.counts)
    return "\n".join(lines)


class _Pull:
    def __init__(self, peer: Peer, client: Client, pulled: Pulled) -> None:
        self.peer, self.client, self.pulled, self.report = peer, client, pulled, pulled.report
        self.folder = folder_of(peer)
        self.fetched: list[tuple[Found, Spool]] = []
        self.still_offered: set[str] = set()  # paths of sessions that the peer has under the key that we know

    def run(self, progress: Progress) -> None:
        wanted, waiting = list(self.changes()), 0
        try:
            for done, (offer, held) in enumerate(wanted):
                progress(done, len(wanted))
                try:
                    manifest, spool = self.fetch(offer, held)
                    self.fetched.append((self.found(offer, held, manifest, spool), spool))
                except SessionError as error:
                    self.report.failed.append((offer.key[:200], str(error)))
                if (waiting := waiting + offer.size) >= IMPORT_EVERY:
                    self.import_fetched()
                    waiting = 0
        except PeerError as error:
            self.pulled.error = str(error)
        self.import_fetched()
        self.pulled.transferred = self.client.transferred
        if not self.pulled.error and (self.folder / SPOOLS).exists():
            shutil.rmtree(self.folder / SPOOLS)

    def offers(self) -> list[Offer]:
        offers: dict[tuple[str, str], Offer] = {}
        after = 0
        for _page in range(MOST_SESSIONS // PAGE_SIZE + 1):
            items = self.client.ask(Offers, "", after=after).items[:PAGE_SIZE]
            offers |= {(offer.source, offer.key): offer for offer in items}
            if len(items) < PAGE_SIZE:
                return list(offers.values())
            after = items[-1].id
        raise PeerError(_("It lists more than %(count)s sessions.") % {"count": MOST_SESSIONS})

    def changes(self) -> Iterator[tuple[Offer, Held | None]]:
        offers = self.offers()
        forgotten = set(Forgotten.objects.values_list("source", "key"))
        rows = KeptLog.objects.values_list(
            "session__source", "session__key", "pk", "session__path", "stamp", "generation", "size"
        )
        stored = {row[:2]: Held(*row[2:]) for row in rows}
        for offer in offers:
            if held := stored.get((offer.source, offer.key)):
                self.still_offered.add(held.path)
            if (offer.source, offer.key) in forgotten:
                self.report.counts["skipped"] += 1
            elif held and not self.improves_on(held, offer):
                self.report.counts["unchanged"] += 1
            else:
                yield offer, held

    def improves_on(self, held: Held, offer: Offer) -> bool:
        if held.path.startswith(self.peer.place):
            return held.stamp != str(offer.changed_at)
        # A session that came another way stays that machine's, unless the peer's copy would win.
        return (offer.generation, offer.size) > (held.generation, held.size)

    def fetch(self, offer: Offer, held: Held | None) -> tuple[Manifest, Spool]:
        if offer.source not in SOURCES:
            raise SessionError(_("It is from an agent that this dshviz does not know. Upgrade dshviz."))
        spool = Spool(spool_of(self.folder, offer.source, offer.key))
        if held and not spool.size:
            for kept in KeptLog.objects.filter(pk=held.id):
                for text in kept_text(kept, 0, kept.size):
                    spool.append(text)
        manifest = self.client.ask(Manifest, f"/{offer.id}", have=spool.size, digest=spool.hash.hexdigest())
        if manifest.size > MOST_TEXT or len(manifest.files) > MOST_FILES:
            raise SessionError(_("It is over the size limit for one session."))
        self.fetch_text(offer, manifest, spool)
        kept_files = set(SideFile.objects.filter(session_id=held.id).values_list("name", flat=True)) if held else ()
        for name in manifest.files:
            if name not in kept_files and not spool.has_file(name):
                spool.add_file(name, self.client.get(f"/{offer.id}/file", MAX_SIDE_FILE, name=name))
        if manifest.torn:
            spool.tear()
        return manifest, spool

    def found(self, offer: Offer, held: Held | None, manifest: Manifest, spool: Spool) -> Found:
        """A fetched session in the form that a scan of a folder gives the import."""
        place = held.path if held and held.path.startswith(self.peer.place) else f"{self.peer.place}{offer.id}"
        # What a session shares with others depends on which others a store holds.
        facts = {name: value for name, value in manifest.facts.items() if name != SHARED}
        # A session keeps its number on the peer when its agent gives it another key.
        renamed_start = None if place in self.still_offered else manifest.started_at
        stamp = str(offer.changed_at)
        log = PulledLog(Path(place), offer.key, manifest.generation, facts, stamp, renamed_start, spool.folder)
        file = SourceFile(path=place, source=offer.source, folder=Folder(machine=self.peer.name))
        return Found(file, spool.size, [log])

    def fetch_text(self, offer: Offer, manifest: Manifest, spool: Spool) -> None:
        if not manifest.continues:
            spool.clear()
        while spool.size < manifest.size and (text := self.client.get(f"/{offer.id}/text", CHUNK, start=spool.size)):
            spool.append(text[: manifest.size - spool.size])  # it may have grown since the manifest
        if spool.hash.hexdigest() != manifest.digest:
            spool.discard()
            raise SessionError(_("It was rewritten while it was being fetched. Pull again."))

    def import_fetched(self) -> None:
        if not self.fetched:
            return
        self.client.close()  # the peer would drop a connection that idles through a long import
        report = ingest_found([found for found, _spool in self.fetched])
        self.report.counts.update(report.counts)
        self.report.failed += report.failed
        self.report.written |= report.written
        while self.fetched:
            self.fetched.pop()[1].discard()

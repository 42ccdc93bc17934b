"""Fetch what changed on a peer, and import it.

Each pull compares the peer's whole list with the store, so anything that one pull misses is fetched by the next.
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
from sessions_app.formatting.failures import describe_failure
from sessions_app.ingest.run import ImportReport, ProgressCallback, ingest_received
from sessions_app.ingest.scan import ChangedFile
from sessions_app.lib.limits import MAX_SIDE_FILE
from sessions_app.models import Folder, Forgotten, KeptLog, Peer, SideFile, SourceFile
from sessions_app.queries.peers import kept_text
from sessions_app.sync.client import PeerClient, SessionError
from sessions_app.sync.compared import ComparedCopies
from sessions_app.sync.protocol import MAX_FILES_PER_SESSION, MAX_TEXT_PER_ANSWER, PAGE_SIZE, Manifest, Offer, Offers
from sessions_app.sync.registry import PeerError, lock_peer, peer_folder_of, save_outcome
from sessions_app.sync.renaming import adopt_sessions_of_removed_peers
from sessions_app.sync.spool import SPOOLS_FOLDER, PulledLog, Spool, spool_folder_of

MAX_PULL_SECONDS = 3600
MAX_SESSIONS = 500_000
MAX_TEXT_PER_SESSION = 4 << 30
IMPORT_AFTER_BYTES = 256 << 20
MAX_LISTED_FAILURES = 5


@dataclass
class PullResult:
    """What a pull did."""

    report: ImportReport = field(default_factory=ImportReport)
    transferred: int = 0  # compressed bytes
    error: str = ""  # why it stopped before the end

    @property
    def failed(self) -> bool:
        return bool(self.error or self.report.failed)


class LocalCopy(NamedTuple):
    """What this machine's store already has of a session that the peer offers."""

    id: int
    path: str
    stamp: str
    generation: int
    size: int


def check_connection(peer: Peer) -> None:
    """Test a peer's address and token, and save the result in its row."""
    try:
        with closing(PeerClient(peer, seconds=5)) as client:
            total = client.get_json(Offers, "").total
    except PeerError as error:
        save_outcome(peer, str(error), failed=True)
    else:
        message = ngettext("It answers, and has %(num)s session.", "It answers, and has %(num)s sessions.", total)
        save_outcome(peer, message % {"num": total}, failed=False)


def pull(peer: Peer, seconds: float = MAX_PULL_SECONDS, progress: ProgressCallback | None = None) -> PullResult:
    """Fetch and import a peer's new and changed sessions, for at most `seconds`. Errors go into the result."""
    pulled = PullResult()
    try:
        with lock_peer(peer), closing(PeerClient(peer, seconds)) as client:
            _Pull(peer, client, pulled).run(progress or (lambda done, total: None))
    except PeerError as error:
        pulled.error = str(error)
    save_outcome(peer, _describe_result(pulled), failed=pulled.failed, pulled=not pulled.error)
    return pulled


def _describe_result(pulled: PullResult) -> str:
    """Return the text that the Sources page shows for a pull: its errors, and then its counts."""
    report = pulled.report
    lines = [pulled.error] if pulled.error else []
    lines += [f"{name}: {describe_failure(cause)}" for name, cause in report.failed[:MAX_LISTED_FAILURES]]
    if report.written or not pulled.error:
        lines.append(_("Sessions: %(new)s new, %(updated)s updated, %(unchanged)s unchanged.") % report.counts)
    return "\n".join(lines)


class _Pull:
    """The steps of one pull from one peer."""

    def __init__(self, peer: Peer, client: PeerClient, pulled: PullResult) -> None:
        self.peer = peer
        self.client = client
        self.pulled = pulled
        self.report = pulled.report
        self.folder = peer_folder_of(peer)
        self.compared = ComparedCopies(self.folder)
        self.fetched: list[tuple[ChangedFile, Spool]] = []  # downloaded, but not imported yet
        self.paths_with_unchanged_key: set[str] = set()  # of our sessions that the peer lists under the same key

    def run(self, progress: ProgressCallback) -> None:
        """Fetch each changed session, and import them in groups. What has arrived is imported even after an error."""
        wanted = list(self.find_offers_to_fetch())
        bytes_since_import = 0
        try:
            for done, (offer, local) in enumerate(wanted):
                progress(done, len(wanted))
                try:
                    manifest, spool = self.fetch(offer, local)
                    self.fetched.append((self.as_changed_file(offer, local, manifest, spool), spool))
                except SessionError as error:
                    self.report.failed.append((offer.key[:200], str(error)))
                bytes_since_import += offer.size
                if bytes_since_import >= IMPORT_AFTER_BYTES:
                    self.import_fetched()
                    bytes_since_import = 0
            progress(len(wanted), len(wanted))
        except PeerError as error:
            self.pulled.error = str(error)
        self.import_fetched()
        if not self.pulled.failed:
            self.remember_compared(wanted)
        self.pulled.transferred = self.client.transferred_bytes
        if not self.pulled.error and (self.folder / SPOOLS_FOLDER).exists():
            shutil.rmtree(self.folder / SPOOLS_FOLDER)

    def remember_compared(self, fetched: list[tuple[Offer, LocalCopy | None]]) -> None:
        """Note the fetched sessions of which we hold a copy from somewhere else, so that the next pull skips them."""
        others = [(local, offer) for offer, local in fetched if local and not self.came_from_peer(local)]
        for local, offer in others:
            self.compared.add(local.id, offer)
        if others:
            self.compared.save()

    def came_from_peer(self, local: LocalCopy) -> bool:
        return local.path.startswith(self.peer.path_prefix)

    def list_offers(self) -> list[Offer]:
        """Return all sessions that the peer offers, from all pages of its list."""
        offers: dict[tuple[str, str], Offer] = {}
        after = 0
        for _page in range(MAX_SESSIONS // PAGE_SIZE + 1):
            items = self.client.get_json(Offers, "", after=after).items[:PAGE_SIZE]
            offers |= {(offer.source, offer.key): offer for offer in items}
            if len(items) < PAGE_SIZE:
                return list(offers.values())
            after = items[-1].id
        raise PeerError(_("It lists more than %(count)s sessions.") % {"count": MAX_SESSIONS})

    def find_offers_to_fetch(self) -> Iterator[tuple[Offer, LocalCopy | None]]:
        """Yield each new or changed session with our own copy of it. The others are only counted."""
        offers = self.list_offers()
        adopt_sessions_of_removed_peers(self.peer, offers)
        forgotten = set(Forgotten.objects.values_list("source", "key"))
        rows = KeptLog.objects.values_list(
            "session__source", "session__key", "pk", "session__path", "stamp", "generation", "size"
        )
        stored = {row[:2]: LocalCopy(*row[2:]) for row in rows}
        for offer in offers:
            local = stored.get((offer.source, offer.key))
            if local:
                self.paths_with_unchanged_key.add(local.path)
            if (offer.source, offer.key) in forgotten:
                self.report.counts["skipped"] += 1
            elif local and not self.should_fetch(local, offer):
                self.report.counts["unchanged"] += 1
            else:
                yield offer, local

    def should_fetch(self, local: LocalCopy, offer: Offer) -> bool:
        """Return whether the peer's copy of a session may hold something that ours lacks."""
        if self.came_from_peer(local):
            return local.stamp != str(offer.changed_at)
        # Our copy came from somewhere else. Whatever its size, the peer's can have gone its own way.
        return not self.compared.includes(local.id, offer)

    def fetch(self, offer: Offer, local: LocalCopy | None) -> tuple[Manifest, Spool]:
        """Download one session into its spool. Only the text and side files that we lack are transferred."""
        if offer.source not in SOURCES:
            raise SessionError(_("It is from an agent that this dshviz does not know. Upgrade dshviz."))
        spool = Spool(spool_folder_of(self.folder, offer.source, offer.key))
        if local and not spool.size:
            for kept in KeptLog.objects.filter(pk=local.id):
                for text in kept_text(kept, 0, kept.size):
                    spool.append(text)
        manifest = self.client.get_json(Manifest, f"/{offer.id}", have=spool.size, digest=spool.hash.hexdigest())
        if manifest.size > MAX_TEXT_PER_SESSION or len(manifest.files) > MAX_FILES_PER_SESSION:
            raise SessionError(_("It is over the size limit for one session."))
        self.fetch_text(offer, manifest, spool)
        self.fetch_side_files(offer, local, manifest, spool)
        if manifest.torn:
            spool.end_inside_frame()
        return manifest, spool

    def as_changed_file(self, offer: Offer, local: LocalCopy | None, manifest: Manifest, spool: Spool) -> ChangedFile:
        """Describe a fetched session as a changed file, which is what the import expects."""
        prefix = self.peer.path_prefix
        path = local.path if local and local.path.startswith(prefix) else f"{prefix}{offer.id}"
        facts = manifest.facts_to_import
        # A session keeps its number on the peer when its key changes, so a known path can mean a renamed session.
        renamed_start = None if path in self.paths_with_unchanged_key else manifest.started_at
        stamp = str(offer.changed_at)
        log = PulledLog(Path(path), offer.key, manifest.generation, facts, stamp, renamed_start, spool.folder)
        row = SourceFile(path=path, source=offer.source, folder=Folder(machine=self.peer.name))
        return ChangedFile(row, spool.size, [log])

    def fetch_text(self, offer: Offer, manifest: Manifest, spool: Spool) -> None:
        """Download the text that the spool lacks, and check the hash of the whole text."""
        if not manifest.continues:
            spool.clear()
        while spool.size < manifest.size:
            text = self.client.get_bytes(f"/{offer.id}/text", MAX_TEXT_PER_ANSWER, start=spool.size)
            if not text:
                break
            spool.append(text[: manifest.size - spool.size])  # the log may have grown since the manifest was sent
        if spool.hash.hexdigest() != manifest.digest:
            spool.discard()
            raise SessionError(_("It was rewritten while it was being fetched. Pull again."))

    def fetch_side_files(self, offer: Offer, local: LocalCopy | None, manifest: Manifest, spool: Spool) -> None:
        """Download the side files that are neither in the store nor in the spool."""
        stored_names: set[str] = set()
        if local:
            stored_names.update(SideFile.objects.filter(session_id=local.id).values_list("name", flat=True))
        for name in manifest.files:
            if name not in stored_names and not spool.has_file(name):
                spool.add_file(name, self.client.get_bytes(f"/{offer.id}/file", MAX_SIDE_FILE, name=name))

    def import_fetched(self) -> None:
        """Import the downloaded sessions, add the results to the report, and delete their spools."""
        if not self.fetched:
            return
        self.client.close()  # the peer would close a connection that is idle during a long import
        report = ingest_received([file for file, _spool in self.fetched])
        self.report.counts.update(report.counts)
        self.report.failed += report.failed
        self.report.written |= report.written
        for _file, spool in self.fetched:
            spool.discard()
        self.fetched.clear()

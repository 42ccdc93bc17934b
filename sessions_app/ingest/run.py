"""One pass of import: scan, read in workers, write, link."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from django.db import transaction

from sessions_app.agents import SOURCES
from sessions_app.agents.base import Log
from sessions_app.db.batches import Batch, Done, Job, Result, current_version
from sessions_app.db.changes import change_sessions
from sessions_app.db.rules import all_rules
from sessions_app.db.sqlite import index, writer
from sessions_app.db.sqlite.database import store_path, writer_lock
from sessions_app.db.sqlite.version import disconnect
from sessions_app.ingest import forks, links, pool
from sessions_app.ingest.audit.refresh import refresh_audits
from sessions_app.ingest.revisions import thin_previous_revision
from sessions_app.ingest.scan import Found, Scanner, State
from sessions_app.models import Folder, Forgotten, KeptLog, Session, SourceFile

# Messages are gathered this long for one transaction: each commit costs the index a segment.
GATHER_SECONDS = 0.2
FORGOTTEN = "forgotten"
Progress = Callable[[int, int], None]  # sessions done, of how many


@dataclass
class Report:
    counts: Counter[str] = field(default_factory=Counter)  # new, updated, unchanged, skipped
    failed: list[tuple[str, str]] = field(default_factory=list)  # path, cause
    written: set[int] = field(default_factory=set)


def ingest(
    folders: list[Folder], *, source: str = "", only: Iterable[str] | None = None, progress: Progress | None = None
) -> Report:
    with writer_lock():
        return _Pass(progress).run(folders, source, only)


def ingest_found(found: list[Found]) -> Report:
    """Import logs that lie in no folder, one to each entry and no two of the same session."""
    with writer_lock():
        work = _Pass(None)
        _follow_renames(found)
        work.import_copies([(entry.logs[0], entry) for entry in found])
        work.report.failed += [(one.logs[0].key, one.file.reason) for one in found if one.file.state == State.FAILED]
        return work.settle()


def reindex(progress: Progress | None = None) -> Report:
    with writer_lock():
        KeptLog.objects.update(version="", state=b"")
        return _Pass(progress).run([], "", None)


class _Pass:
    def __init__(self, progress: Progress | None) -> None:
        self.progress = progress or (lambda done, total: None)
        self.report = Report()
        self.done = self.total = 0

    def run(self, folders: list[Folder], source: str, only: Iterable[str] | None) -> Report:
        scan = Scanner(source).run(folders, only)
        self.report.counts["unchanged"] = scan.unchanged
        _follow_renames(scan.changed)
        _mark_missing(scan.gone, scan.changed)

        copies: dict[tuple[str, str], list[tuple[Log, Found]]] = defaultdict(list)
        for found in scan.changed:
            for log in found.logs:
                copies[found.file.source, log.key].append((log, found))
        self.total = sum(map(len, copies.values()))
        for rivals in copies.values():
            rivals.sort(key=lambda copy: (copy[0].generation, copy[0].resumable, copy[1].size, str(copy[0].path)))
        # Copies of one session take turns, the best first, so that each is compared with what is then kept.
        while turn := [rivals.pop() for rivals in copies.values() if rivals]:
            self.import_copies(turn)

        files = [found.file for found in scan.changed]
        columns = ["folder", "source", "stamp", "state", "reason"]
        SourceFile.objects.bulk_create(files, update_conflicts=True, update_fields=columns, unique_fields=["path"])
        self.report.failed += scan.still_failing
        self.report.failed += [(file.path, file.reason) for file in files if file.state == State.FAILED]
        return self.settle()

    def settle(self) -> Report:
        self.derive_outdated()
        if forks.find_forks():
            self.derive_outdated()
        links.link_sessions()
        refresh_audits()
        return self.report

    def import_copies(self, copies: list[tuple[Log, Found]]) -> None:
        forgotten = set(Forgotten.objects.values_list("source", "key"))
        stored = _stored_sessions([log.key for log, _ in copies])
        jobs, files, store = [], [], store_path()
        for log, found in sorted(copies, key=lambda copy: -copy[1].size):
            identity = found.file.source, log.key
            session_id, path, missing, stamp, size_read = stored.get(identity, (None, "", False, "", 0))
            if identity in forgotten:
                self.skip(found, FORGOTTEN)
            elif log.stamp and (log.stamp, found.file.path, False) == (stamp, path, missing):
                self.report.counts["unchanged"] += 1
            else:
                size, at_home = found.size // len(found.logs), path == found.file.path
                unread = size - size_read if log.resumable and at_home and size >= size_read else size
                jobs.append(Job(store, *identity, log, found.file.folder.machine, size, unread, session_id, at_home))
                files.append(found)
        self.done += len(copies) - len(jobs)
        for position, (result, error) in self.execute(jobs):
            if result in (Result.FAILED, Result.REFUSED):
                files[position].fail(error, retry=result is Result.FAILED)
            elif result in (Result.OLDER_FORMAT, Result.SHORTER_COPY):
                self.skip(files[position], result)
            else:
                self.report.counts["updated" if result is Result.REWRITTEN else result] += 1

    def skip(self, found: Found, reason: str) -> None:
        self.report.counts["skipped"] += 1
        if len(found.logs) == 1:
            found.file.state, found.file.reason = State.SKIPPED, reason

    def derive_outdated(self) -> None:
        """Sessions that an older reader derived, or that an interrupted import left half done."""
        jobs = []
        for source in SOURCES:
            outdated = KeptLog.objects.filter(session__source=source).exclude(version=current_version(source))
            for session_id, key, size in outdated.values_list("pk", "session__key", "size"):
                jobs.append(Job(store_path(), source, key, unread=size // 4, session_id=session_id))
        self.total += len(jobs)
        counted = set(self.report.written)
        for position, (result, error) in self.execute(jobs):
            if result is Result.FAILED:
                self.report.failed.append((f"the kept log of {jobs[position].key}", error))
            elif jobs[position].session_id not in counted:
                self.report.counts["updated"] += 1

    def execute(self, jobs: list[Job]) -> Iterator[tuple[int, Done]]:
        session_ids, rules = [job.session_id for job in jobs], all_rules()
        for job in jobs:
            job.rules = rules
        # An SQLite connection must not cross a fork.
        for messages in _gathered(pool.run(jobs, before_fork=disconnect)):
            with transaction.atomic():
                for position, message in messages:
                    session_ids[position] = self.apply(jobs[position], session_ids[position], message)
                index.add((session_ids[at] or 0, batch) for at, batch in messages if isinstance(batch, Batch))
            for position, message in messages:
                if isinstance(message, Done):
                    self.done += 1
                    yield position, message
            self.progress(self.done, self.total)

    def apply(self, job: Job, session_id: int | None, message: Batch | Done) -> int | None:
        if isinstance(message, Batch):
            if session_id and message.first_event == 1:
                links.unlink(session_id)
            session_id = writer.write(job, session_id, message)
            self.report.written.add(session_id)
        elif session_id and message.result is Result.REWRITTEN:
            thin_previous_revision(session_id)
        elif session_id and job.log and message.result is Result.UNCHANGED:
            # The log has come back, or has moved here.
            lost = Session.objects.filter(pk=session_id, missing=True)
            if change_sessions(lost, **writer.whereabouts(job)) or job.at_home:
                KeptLog.objects.filter(pk=session_id).update(stamp=job.log.stamp)
        return session_id


def _gathered(messages: Iterator[pool.Message]) -> Iterator[list[pool.Message]]:
    group, since = [], time.monotonic()
    for message in messages:
        group.append(message)
        if time.monotonic() - since >= GATHER_SECONDS:
            yield group
            group, since = [], time.monotonic()
    if group:
        yield group


def _stored_sessions(keys: list[str]) -> dict[tuple[str, str], tuple[int | None, str, bool, str, int]]:
    sessions = Session.objects.filter(key__in=keys) if len(keys) < 500 else Session.objects.all()
    rows = sessions.values_list("source", "key", "pk", "path", "missing", "log__stamp", "file_size")
    return {row[:2]: row[2:] for row in rows}


def _follow_renames(changed: list[Found]) -> None:
    """A session that its agent has given another id is still one session, and is paid for once."""
    for found in changed:
        for log in found.logs:
            if log.renamed_start and not Session.objects.filter(source=found.file.source, key=log.key).exists():
                earlier = Session.objects.filter(path=found.file.path, started_at=log.renamed_start)
                Session.objects.filter(pk__in=earlier.values("pk")[:1]).update(key=log.key)


def _mark_missing(gone: list[str], changed: list[Found]) -> None:
    """Sessions whose file is gone or no longer holds them stay whole, and say so."""
    holds = {path: set[str]() for path in gone}
    holds |= {found.file.path: {log.key for log in found.logs} for found in changed if found.file.state != State.FAILED}
    if not holds:
        return
    present = Session.objects.filter(missing=False)
    candidates = present.filter(path__in=holds) if len(holds) < 500 else present
    lost = [pk for pk, key, path in candidates.values_list("pk", "key", "path") if key not in holds.get(path, [key])]
    if lost or gone:
        with transaction.atomic():
            for session_id in lost:
                change_sessions(Session.objects.filter(pk=session_id), missing=True)
            for path in gone:
                SourceFile.objects.filter(path=path).delete()

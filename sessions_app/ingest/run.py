"""Run one import: find the changed files, read and store their sessions, then link and audit those."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

from django.conf import settings
from django.db.models import Q

from sessions_app.agents import SOURCES
from sessions_app.agents.base import Log
from sessions_app.db.batches import BRANCH_MARK, StoreAddress
from sessions_app.db.derivation import derivation_version
from sessions_app.db.store import database, locks
from sessions_app.ingest import forks, links
from sessions_app.ingest.audit.refresh import refresh_audits
from sessions_app.ingest.execute import execute_jobs
from sessions_app.ingest.family_secrets import share_secrets
from sessions_app.ingest.jobs import Job, JobDone, JobResult, Redirect, agent_key
from sessions_app.ingest.moved_logs import MAX_FILTER_VALUES, mark_missing_logs, update_renamed_keys
from sessions_app.ingest.scan import ChangedFile, Scanner, ScanResult
from sessions_app.ingest.session_locks import in_lockable_groups, lock_name
from sessions_app.models import Folder, Forgotten, KeptLog, Session, SourceFile

FORGOTTEN = "forgotten"  # the reason that is stored for skipping the file of a forgotten session
TYPICAL_COMPRESSION_RATIO = 4
ProgressCallback = Callable[[int, int], None]  # called with the number of sessions done, and the total


@dataclass
class ImportReport:
    """What an import did."""

    counts: Counter[str] = field(default_factory=Counter)  # of "new", "updated", "unchanged" and "skipped"
    failed: list[tuple[str, str]] = field(default_factory=list)  # the path and the cause of each failure
    written: set[int] = field(default_factory=set)  # the ids of the sessions that were written


class LogCopy(NamedTuple):
    """A session's log, and the file in which it was found. Several files can contain the same session."""

    log: Log
    file: ChangedFile

    @property
    def identity(self) -> tuple[str, str]:
        """The agent and its own id, which together identify a session with its branches."""
        return self.file.row.source, agent_key(self.log.key)


class StoredSession(NamedTuple):
    """What the store knows about the file from which a session was last read."""

    id: int
    path: str
    missing: bool
    stamp: str
    file_size: int


def ingest(
    folders: list[Folder],
    *,
    source: str = "",
    only: Iterable[str] | None = None,
    progress: ProgressCallback | None = None,
) -> ImportReport:
    """Import what has changed in these folders. `source` limits it to one agent, and `only` to these known files."""
    with locks.import_lock(), closing(Scanner(source)) as scanner:
        return _ImportRun(progress).import_scanned(scanner.scan(folders, only))


def ingest_received(files: list[ChangedFile], owner: str = "") -> ImportReport:
    """Import logs that were pulled from another machine, or pushed by `owner`. Each file must have exactly one log."""
    with locks.import_lock():
        run = _ImportRun(None, owner)
        update_renamed_keys(files, owner)
        run.import_copies([LogCopy(file.logs[0], file) for file in files])
        run.report.failed += [(file.logs[0].key, file.row.reason) for file in files if file.has_failed]
        return run.finish()


def reindex(progress: ProgressCallback | None = None) -> ImportReport:
    """Derive every session again from its stored lines."""
    with locks.writer_lock():
        KeptLog.objects.update(version="", state=b"")
        return _ImportRun(progress).finish()


class _ImportRun:
    """The steps of one import, with its report and its progress."""

    def __init__(self, progress: ProgressCallback | None, owner: str = "") -> None:
        self.progress = progress
        self.owner = owner  # the logs of this import are compared only with this member's sessions
        # A push leaves other members' sessions to their own pushes, so that it never waits for them.
        self.sessions = Session.objects.filter(owner=owner) if owner else Session.objects.all()
        self.report = ImportReport()
        self.done_count = 0
        self.total_count = 0

    def import_scanned(self, scan: ScanResult) -> ImportReport:
        self.report.counts["unchanged"] = scan.unchanged_count
        update_renamed_keys(scan.changed, self.owner)
        mark_missing_logs(scan.deleted_paths, scan.changed)

        copies = [LogCopy(log, file) for file in scan.changed for log in file.logs]
        self.total_count = len(copies)
        self.import_copies(copies)

        SourceFile.objects.bulk_create(
            [file.row for file in scan.changed],
            update_conflicts=True,
            update_fields=["folder", "source", "stamp", "state", "reason"],
            unique_fields=["path"],
        )
        self.report.failed += scan.still_failing
        self.report.failed += [(file.row.path, file.row.reason) for file in scan.changed if file.has_failed]
        return self.finish()

    def finish(self) -> ImportReport:
        """Do the steps that follow reading: rebuild outdated sessions, find forks, link sessions and audit them."""
        self.derive_outdated_sessions()
        if forks.find_forks(self.sessions, self.report.written):
            self.derive_outdated_sessions()
        links.link_sessions(self.sessions)
        if settings.IS_HUB and share_secrets(self.sessions, self.report.written):
            self.derive_outdated_sessions()
            links.link_sessions(self.sessions)
        refresh_audits(self.owner)
        return self.report

    def import_copies(self, copies: list[LogCopy]) -> None:
        """Import these logs, one copy of each session at a time, and count the results."""
        # Lines that an earlier version dropped come back first, so that each log is compared with all that is kept.
        if copies:
            self.derive_outdated_sessions(only_rewritten=True)
        by_session: dict[str, list[LogCopy]] = defaultdict(list)
        for copy in copies:
            by_session[lock_name(self.owner, *copy.identity)].append(copy)
        for names in in_lockable_groups(list(by_session)):
            with locks.lock_sessions(names):
                for one_of_each_session in _split_into_rounds([by_session[name] for name in names]):
                    redirects = self.import_round([(copy, None) for copy in one_of_each_session])
                    while redirects:
                        redirects = self.import_round(redirects)

    def import_round(self, copies: Sequence[tuple[LogCopy, Redirect | None]]) -> list[tuple[LogCopy, Redirect]]:
        """Import logs of different sessions. Return those that turned out to belong to another branch."""
        forgotten = set(Forgotten.objects.filter(owner=self.owner).values_list("source", "key"))
        families = _load_families(self.owner, [copy.identity[1] for copy, _ in copies])
        store = database.store_address()
        jobs: list[Job] = []
        job_copies: list[LogCopy] = []
        # The largest go first, so that the workers finish at about the same time.
        for copy, redirect in sorted(copies, key=lambda pair: -pair[0].file.size):
            source = copy.file.row.source
            family = families.get(copy.identity, {})
            target = redirect or Redirect(_likely_key(copy, family))
            stored = family.get(target.key)
            if copy.identity in forgotten or (source, target.key) in forgotten:
                self.count_skipped(copy.file, FORGOTTEN)
            elif stored and _has_same_stamp(copy, stored):
                self.report.counts["unchanged"] += 1
            else:
                jobs.append(_make_job(store, self.owner, copy, target, family))
                job_copies.append(copy)
        self.done_count += len(copies) - len(jobs)
        redirects = []
        for job_index, done in self.execute(jobs):
            if done.redirect:
                self.total_count += 1
                redirects.append((job_copies[job_index], done.redirect))
            else:
                self.count_result(job_copies[job_index].file, done)
        return redirects

    def count_result(self, file: ChangedFile, done: JobDone) -> None:
        """Record how a job ended, in the report or in the row of its file."""
        if done.result in (JobResult.FAILED, JobResult.REFUSED):
            file.mark_failed(done.error, retry=done.result is JobResult.FAILED)
        elif done.result in (JobResult.OLDER_FORMAT, JobResult.SHORTER_COPY):
            self.count_skipped(file, done.result)
        elif done.result is JobResult.REWRITTEN:
            self.report.counts["updated"] += 1
        else:
            self.report.counts[done.result] += 1

    def count_skipped(self, file: ChangedFile, reason: str) -> None:
        """Count a skipped session. Its file is marked as skipped too, unless it contains other sessions."""
        self.report.counts["skipped"] += 1
        if len(file.logs) == 1:
            file.row.state = SourceFile.State.SKIPPED
            file.row.reason = reason

    def derive_outdated_sessions(self, *, only_rewritten: bool = False) -> None:
        """Rebuild from their stored lines the sessions that older code derived, or that an import left unfinished."""
        # Unlike "not equal", these two conditions can use the index.
        other_version = Q(version__lt=derivation_version()) | Q(version__gt=derivation_version())
        outdated = KeptLog.objects.filter(other_version, session__source__in=list(SOURCES)).order_by("pk")
        if self.owner:
            outdated = outdated.filter(session__owner=self.owner)
        if only_rewritten:
            outdated = outdated.filter(revision__gt=0)
        identity = ("session__owner", "session__source", "session__key")
        for sessions in in_lockable_groups(list(outdated.values_list("pk", *identity))):
            # The import that holds a session's lock finishes that session.
            with locks.lock_sessions({lock_name(*row[1:]) for row in sessions}, wait=False) as locked:
                still_outdated = outdated.filter(session__id__range=(sessions[0][0], sessions[-1][0]))
                rows = still_outdated.values_list("pk", "size", *identity)
                self.derive_again(row for row in rows if lock_name(*row[2:]) in locked)

    def derive_again(self, sessions: Iterable[tuple[int, int, str, str, str]]) -> None:
        """Rebuild these sessions, each given by its id, size of text, owner, agent and key."""
        store = database.store_address()
        jobs = [
            Job(store, source, key, owner=owner, bytes_to_read=size // TYPICAL_COMPRESSION_RATIO, session_id=session_id)
            for session_id, size, owner, source, key in sessions
        ]
        self.total_count += len(jobs)
        already_counted = set(self.report.written)
        for job_index, done in self.execute(jobs):
            job = jobs[job_index]
            if done.result in (JobResult.FAILED, JobResult.REFUSED):
                self.report.failed.append((f"the kept log of {job.key}", done.error))
            elif job.session_id not in already_counted:
                self.report.counts["updated"] += 1

    def execute(self, jobs: list[Job]) -> Iterator[tuple[int, JobDone]]:
        """Run the jobs and yield the index and result of each. Progress is reported after every commit."""
        for ended in execute_jobs(jobs, self.report.written):
            yield from ended
            self.done_count += len(ended)
            if self.progress:
                self.progress(self.done_count, self.total_count)


def _split_into_rounds(copies_by_session: list[list[LogCopy]]) -> Iterator[list[LogCopy]]:
    """Yield lists that have at most one copy of each session, with the best copies in the first list.

    Each later copy is then compared with what the earlier ones have stored.
    """
    for same_session in copies_by_session:
        same_session.sort(key=_copy_quality)
    while any(copies_by_session):
        yield [remaining.pop() for remaining in copies_by_session if remaining]


def _copy_quality(copy: LogCopy) -> tuple[bool, int, bool, int, str]:
    """Return a sort key that is higher for a newer format, then for a plain log file, then for a larger file.

    A pulled branch comes after its parent.
    """
    return BRANCH_MARK not in copy.log.key, copy.log.generation, copy.log.resumable, copy.file.size, str(copy.log.path)


def _load_families(owner: str, keys: list[str]) -> dict[tuple[str, str], dict[str, StoredSession]]:
    """Return at least the stored sessions with these ids and their branches: by agent and id, and then by key."""
    sessions = Session.objects.filter(owner=owner).order_by("pk")
    if len(keys) < MAX_FILTER_VALUES:
        branches = sessions.filter(parent_key__gt="", key__contains=BRANCH_MARK)
        sessions = sessions.filter(Q(key__in=keys) | Q(pk__in=branches.values("pk")))
    families: dict[tuple[str, str], dict[str, StoredSession]] = defaultdict(dict)
    for source, key, *values in sessions.values_list(
        "source", "key", "pk", "path", "missing", "log__stamp", "file_size"
    ):
        families[source, agent_key(key)][key] = StoredSession._make(values)
    return families


def _likely_key(copy: LogCopy, family: dict[str, StoredSession]) -> str:
    """Return the key of the branch that was last read from this file, or else the agent's own id."""
    from_this_file = (key for key, stored in family.items() if stored.path == copy.file.row.path and not stored.missing)
    return next(from_this_file, copy.identity[1])


def _has_same_stamp(copy: LogCopy, stored: StoredSession) -> bool:
    """Return whether a session's own stamp shows that it has not changed, although its file has."""
    is_same_file = stored.path == copy.file.row.path and not stored.missing
    return is_same_file and bool(copy.log.stamp) and copy.log.stamp == stored.stamp


def _make_job(
    store: StoreAddress, owner: str, copy: LogCopy, target: Redirect, family: dict[str, StoredSession]
) -> Job:
    log, file = copy
    stored = family.get(target.key)
    size = file.size if log.resumable else file.size // len(file.logs)  # a resumable log is its whole file
    is_same_path = stored is not None and stored.path == file.row.path
    bytes_to_read = size
    if stored and is_same_path and log.resumable and size >= stored.file_size:
        bytes_to_read -= stored.file_size
    return Job(
        store,
        file.row.source,
        target.key,
        log,
        owner=owner,
        machine=file.row.folder.machine,
        file_size=size,
        bytes_to_read=bytes_to_read,
        session_id=stored.id if stored else None,
        is_same_path=is_same_path,
        family={key: member.id for key, member in family.items()},
        branch=target.branch,
    )

"""Have the workers run jobs, and write what they send to the store."""

import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db import transaction

from sessions_app.db.batches import Batch
from sessions_app.db.changes import change_sessions
from sessions_app.db.errors import STORE_ERRORS, retry_on_deadlock
from sessions_app.db.interface import ErrorKind
from sessions_app.db.rules import all_rules
from sessions_app.db.sql import writer
from sessions_app.db.store import database, index
from sessions_app.ingest import links, pool
from sessions_app.ingest.jobs import Job, JobDone, JobMessage, JobResult
from sessions_app.ingest.revisions import keep_only_dropped_lines
from sessions_app.models import KeptLog, Session

# Messages are collected for this long and written in one transaction, because each commit adds an index segment.
COMMIT_INTERVAL_SECONDS = 0.2


def execute_jobs(jobs: list[Job], written_ids: set[int]) -> Iterator[list[tuple[int, JobDone]]]:
    """Run the jobs and store their batches. After each commit, yield the index and result of the jobs that ended.

    The id of every session that is written is added to `written_ids`.
    """
    rules = all_rules()
    for job in jobs:
        job.rules = rules
    saver = _MessageSaver(jobs, written_ids)
    for messages in _group_by_time(_inseparable(jobs, pool.run_jobs(jobs, before_fork=database.prepare_fork))):
        yield saver.save(messages)


class _MessageSaver:
    """Writes the workers' messages, and remembers the id that each job's session has got."""

    def __init__(self, jobs: list[Job], written_ids: set[int]) -> None:
        self.jobs = jobs
        self.written_ids = written_ids
        self.session_ids: dict[int, int] = {}
        self.refused: set[int] = set()  # the indexes of the jobs whose later messages are dropped

    def save(self, messages: list[JobMessage]) -> list[tuple[int, JobDone]]:
        """Write the messages, and return the jobs that ended. A value that the database refuses fails only its job."""
        messages = [message for message in messages if message[0] not in self.refused]
        try:
            session_ids = self._write(messages)
        except STORE_ERRORS as error:
            if database.error_kind(error) is not ErrorKind.REFUSED_VALUE:
                raise
            by_job: dict[int, list[JobMessage]] = defaultdict(list)
            for message in messages:
                by_job[message[0]].append(message)
            if len(by_job) > 1:
                return [ended for of_one_job in by_job.values() for ended in self.save(of_one_job)]
            job_index = messages[0][0]
            self.refused.add(job_index)
            reason = str(error).partition("\n")[0]
            return [(job_index, JobDone(JobResult.REFUSED, f"the database cannot store it: {reason}"))]
        self.session_ids |= session_ids
        self.written_ids.update(session_ids.values())
        return [(job_index, message) for job_index, message in messages if isinstance(message, JobDone)]

    @retry_on_deadlock
    @transaction.atomic
    def _write(self, messages: list[JobMessage]) -> dict[int, int]:
        """Write the messages in one transaction. Return the ids of the written sessions by the index of their job."""
        session_ids: dict[int, int] = {}
        batches: list[tuple[int, Batch]] = []
        for job_index, message in messages:
            job = self.jobs[job_index]
            if isinstance(message, Batch):
                known_id = job.session_id or self.session_ids.get(job_index) or session_ids.get(job_index)
                session_ids[job_index] = _save_batch(job, known_id, message)
                batches.append((session_ids[job_index], message))
            else:
                _finish_job(job, message.result)
        index.add_batches(batches)
        return session_ids


def _inseparable(jobs: list[Job], messages: Iterator[JobMessage]) -> Iterator[list[JobMessage]]:
    """Yield lists of messages that must be written in one transaction.

    A pushed session is written whole or not at all, because the hub has no file from which to finish it.
    """
    held_back: dict[int, list[JobMessage]] = defaultdict(list)
    for job_index, message in messages:
        if not jobs[job_index].owner:
            yield [(job_index, message)]
        elif isinstance(message, Batch):
            held_back[job_index].append((job_index, message))
        else:
            batches = held_back.pop(job_index, [])
            has_failed = message.result in (JobResult.FAILED, JobResult.REFUSED)
            yield [(job_index, message)] if has_failed else [*batches, (job_index, message)]


def _group_by_time(message_lists: Iterator[list[JobMessage]]) -> Iterator[list[JobMessage]]:
    """Yield the messages in lists, each with those that arrived within about COMMIT_INTERVAL_SECONDS."""
    group = []
    started_at = time.monotonic()
    for messages in message_lists:
        group += messages
        if time.monotonic() - started_at >= COMMIT_INTERVAL_SECONDS:
            yield group
            group = []
            started_at = time.monotonic()
    if group:
        yield group


def _save_batch(job: Job, session_id: int | None, batch: Batch) -> int:
    """Write a batch, and return the id of its session. The first batch of a new session creates that session."""
    is_new = session_id is None
    if session_id is None:
        session_id = writer.create_session(job.source, job.key, job.owner)
    elif batch.first_event == 1:
        links.unlink_session(session_id)
    location = _location_fields(job)
    if job.log and not job.log.resumable:
        # The size of a file with many sessions says nothing about one of them.
        location["file_size"] = batch.checkpoint.size
    writer.write_batch(session_id, batch, location, is_new=is_new)
    return session_id


def _finish_job(job: Job, result: JobResult) -> None:
    """Make the changes to an already stored session that are not part of any batch."""
    if job.session_id is None:
        return
    if result is JobResult.REWRITTEN:
        keep_only_dropped_lines(job.session_id)
    elif result is JobResult.REDIRECTED and job.is_same_path:
        change_sessions(Session.objects.filter(pk=job.session_id), missing=True)  # its file now holds another branch
    elif result is JobResult.UNCHANGED and job.log:
        # If the log was missing, it has now come back or has moved to this path.
        missing = Session.objects.filter(pk=job.session_id, missing=True)
        was_missing = change_sessions(missing, **_location_fields(job))
        if was_missing or job.is_same_path:
            KeptLog.objects.filter(pk=job.session_id).update(stamp=job.log.stamp)


def _location_fields(job: Job) -> dict[str, Any]:
    """Return the session's fields that say where its log is. A job without a log changes none of them."""
    if job.log is None:
        return {}
    return {"path": str(job.log.path), "machine": job.machine, "file_size": job.file_size, "missing": False}

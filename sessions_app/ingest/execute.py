"""Have the workers run jobs, and write what they send to the store."""

import time
from collections.abc import Iterator
from typing import Any

from django.db import transaction

from sessions_app.db.batches import Batch
from sessions_app.db.changes import change_sessions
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
    session_ids = [job.session_id for job in jobs]
    for messages in _group_by_time(pool.run_jobs(jobs, before_fork=database.prepare_fork)):
        batches: list[tuple[int, Batch]] = []
        ended: list[tuple[int, JobDone]] = []
        with transaction.atomic():
            for job_index, message in messages:
                if isinstance(message, Batch):
                    session_id = _save_batch(jobs[job_index], session_ids[job_index], message)
                    session_ids[job_index] = session_id
                    batches.append((session_id, message))
                else:
                    _finish_job(jobs[job_index], message.result)
                    ended.append((job_index, message))
            index.add_batches(batches)
        written_ids.update(session_id for session_id, _ in batches)
        yield ended


def _group_by_time(messages: Iterator[JobMessage]) -> Iterator[list[JobMessage]]:
    """Yield the messages in lists, each with those that arrived within about COMMIT_INTERVAL_SECONDS."""
    group = []
    started_at = time.monotonic()
    for message in messages:
        group.append(message)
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
        session_id = writer.create_session(job.source, job.key)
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

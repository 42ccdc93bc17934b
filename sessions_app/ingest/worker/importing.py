"""Run one job: decide whether a log is new, has grown or was rewritten, and yield the batches that store it."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace

from sessions_app.agents.base import Log, explain_error, is_permanent_error
from sessions_app.agents.lines import LineChunk, read_lines
from sessions_app.analysis.search_words import Indexer
from sessions_app.db.batches import Batch, Checkpoint
from sessions_app.db.derivation import derivation_version
from sessions_app.db.sqlite.archive import Archive
from sessions_app.ingest.jobs import Job, JobDone, JobResult
from sessions_app.ingest.worker.batching import BatchBuilder
from sessions_app.ingest.worker.compare import Comparison, FileHasher, compare_with_stored


def run_job(job: Job, indexer: Indexer) -> Iterator[Batch | JobDone]:
    """Yield a job's batches and then its result. An error becomes the result, so one bad file stops no other."""
    try:
        with ExitStack() as open_files:
            result = yield from _LogImport(job, indexer, open_files).run()
            yield JobDone(result)
    except Exception as error:
        yield JobDone(JobResult.REFUSED if is_permanent_error(error) else JobResult.FAILED, explain_error(error))


class _LogImport:
    """The import of one log, with the files that it has open."""

    def __init__(self, job: Job, indexer: Indexer, open_files: ExitStack) -> None:
        self.job = job
        self.indexer = indexer
        self.open_files = open_files
        self.archive = open_files.enter_context(closing(Archive(job.store, job.session_id)))
        self.stored = self.archive.load_checkpoint()
        self.hasher = None
        if job.log and job.log.resumable:
            self.hasher = FileHasher(open_files.enter_context(job.log.open()))

    def run(self) -> Generator[Batch, None, JobResult]:
        """Yield the batches that bring the stored session up to date, and return what happened to it."""
        log = self.job.log
        stored = self.stored
        if log is None:
            yield from self._build_batches(stored, stored, ())
            return JobResult.UPDATED
        if log.generation < stored.generation:
            return JobResult.OLDER_FORMAT
        updated = replace(stored, generation=log.generation, stamp=log.stamp, facts={**stored.facts, **log.facts})
        comparison, new_pieces = self._compare(log)
        if comparison is Comparison.SHORTER:
            return JobResult.SHORTER_COPY
        if comparison is Comparison.DIFFERENT:
            if not self._may_replace_stored_text(log):
                return JobResult.SHORTER_COPY
            empty_revision = Checkpoint("", log.generation, log.stamp, updated.facts, stored.revision + 1)
            yield from self._build_batches(empty_revision, empty_revision, self._read(log))
            return JobResult.REWRITTEN
        if comparison is Comparison.SAME:
            is_torn = any(piece.torn for piece in new_pieces)
            is_current = stored.version == derivation_version()
            if is_current and stored.facts == updated.facts and stored.torn == is_torn:
                return JobResult.UNCHANGED
        yield from self._build_batches(stored, updated, new_pieces)
        return JobResult.UPDATED if self.job.session_id else JobResult.NEW

    def _compare(self, log: Log) -> tuple[Comparison, Iterable[LineChunk]]:
        """Compare the log with the stored text. The start of the file is skipped if its hash is unchanged."""
        stored = self.stored
        can_resume = self.hasher and self.hasher.digest_up_to(stored.file_offset) == stored.digest
        file_offset = stored.file_offset if can_resume else 0
        text_offset = stored.text_offset if can_resume else 0
        stored_text = self.archive.text(stored.revision, text_offset, stored.size)
        return compare_with_stored(self._read(log, file_offset), stored_text)

    def _may_replace_stored_text(self, log: Log) -> bool:
        """Return whether a log with different text is at the same path, has a newer format, or is longer."""
        if self.job.is_same_path or log.generation > self.stored.generation:
            return True
        return sum(len(piece.text) for piece in self._read(log)) > self.stored.size

    def _read(self, log: Log, offset: int = 0) -> Iterator[LineChunk]:
        return read_lines(self.open_files.enter_context(log.open()), offset)

    def _build_batches(
        self, stored: Checkpoint, updated: Checkpoint, new_pieces: Iterable[LineChunk]
    ) -> Iterator[Batch]:
        return BatchBuilder(self.job, self.archive, self.indexer, self.hasher, stored, updated).build(new_pieces)

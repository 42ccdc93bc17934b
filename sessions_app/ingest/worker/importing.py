"""Run one job: decide whether a log is new, has grown or was rewritten, and yield the batches that store it."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from tempfile import TemporaryFile

import xxhash

from sessions_app.agents.base import Log, explain_error, is_permanent_error
from sessions_app.agents.lines import LineChunk, read_lines
from sessions_app.analysis.search_words import Indexer
from sessions_app.db.archive import Archive, open_archive
from sessions_app.db.batches import BRANCH_FACT, BRANCH_MARK, DROPPED_FACT, SECRETS_FACT, Batch, Checkpoint
from sessions_app.db.derivation import derivation_version
from sessions_app.ingest.jobs import Job, JobDone, JobResult, Redirect, agent_key
from sessions_app.ingest.worker.batching import BatchBuilder
from sessions_app.ingest.worker.compare import Comparison, FileHasher, compare_with_stored
from sessions_app.ingest.worker.merging import Addition, added_text, merged_text
from sessions_app.ingest.worker.outline import Outline
from sessions_app.ingest.worker.reconcile import Diverge, KeptText, Reconciler, Replace, find_lost_records
from sessions_app.ingest.worker.text_copy import TextCopy


def run_job(job: Job, indexer: Indexer) -> Iterator[Batch | JobDone]:
    """Yield a job's batches and then its result. An error becomes the result, so one bad file stops no other."""
    try:
        with ExitStack() as open_files:
            result = yield from _LogImport(job, indexer, open_files).run()
            yield JobDone(JobResult.REDIRECTED, redirect=result) if isinstance(result, Redirect) else JobDone(result)
    except Exception as error:
        yield JobDone(JobResult.REFUSED if is_permanent_error(error) else JobResult.FAILED, explain_error(error))


class _LogImport:
    """The import of one log, with the files that it has open."""

    def __init__(self, job: Job, indexer: Indexer, open_files: ExitStack) -> None:
        self.job = job
        self.indexer = indexer
        self.open_files = open_files
        self.archive = self._open_archive(job.session_id)
        self.stored = self.archive.load_checkpoint()
        self.has_resumed = False  # the start of the file was skipped, so the kept text may have more than the log
        self.hasher = None
        if job.log and job.log.resumable:
            self.hasher = FileHasher(open_files.enter_context(job.log.open()))

    def run(self) -> Generator[Batch, None, JobResult | Redirect]:
        """Yield the batches that bring the stored session up to date, and return what happened to it."""
        log = self.job.log
        stored = self.stored
        if log is None:
            return (yield from self._derive_again())
        updated = self._updated_checkpoint(log)
        is_older_format = log.generation < stored.generation
        comparison, new_pieces = (Comparison.DIFFERENT, ()) if is_older_format else self._compare(log)
        if comparison is Comparison.SHORTER and not self.job.is_same_path:
            return JobResult.SHORTER_COPY
        if comparison in (Comparison.DIFFERENT, Comparison.SHORTER):
            return (yield from self._reconcile(log, updated))
        if DROPPED_FACT in updated.facts and self.job.is_same_path and not self.has_resumed:
            del updated.facts[DROPPED_FACT]  # the log is whole again
        if comparison is Comparison.SAME and self._is_current(updated, any(piece.torn for piece in new_pieces)):
            return JobResult.UNCHANGED
        yield from self._build_batches(stored, updated, new_pieces)
        return JobResult.UPDATED if self.job.session_id else JobResult.NEW

    def _updated_checkpoint(self, log: Log) -> Checkpoint:
        """Return the stored checkpoint with the log's format, stamp and facts."""
        # A pulled log can be a branch on its machine, but each store finds its own branches and secrets.
        own_facts = (BRANCH_FACT, SECRETS_FACT)
        facts = self.stored.facts | {name: value for name, value in log.facts.items() if name not in own_facts}
        if self.job.branch:
            facts[BRANCH_FACT] = self.job.branch
        return replace(self.stored, generation=log.generation, stamp=log.stamp, facts=facts)

    def _is_current(self, updated: Checkpoint, is_torn: bool) -> bool:
        stored = self.stored
        return stored.version == derivation_version() and stored.facts == updated.facts and stored.torn == is_torn

    def _reconcile(self, log: Log, updated: Checkpoint) -> Generator[Batch, None, JobResult | Redirect]:
        """Import a log that is not the kept text with more at its end."""
        job = self.job
        copy = self._copy(self._read(log))
        new = Outline(job.source, updated.facts, copy.read)
        family = {key: KeptText(job.source, key, self._open_archive(id)) for key, id in job.family.items()}
        kept = family[job.key]
        reconciler = Reconciler(new, log.generation, list(family.values()))
        closest = reconciler.closest(kept)
        if closest is not kept:
            return Redirect(closest.key)
        decision = reconciler.decide(kept, is_same_path=job.is_same_path)
        if isinstance(decision, Diverge):
            branch_key = f"{agent_key(job.key)}{BRANCH_MARK}{_hash_line(new, decision.shared_count)}"
            if branch_key in family:  # two branches can begin with equal lines if the log has no times
                branch_key += f"-{len(family)}"
            return Redirect(branch_key, {"parent": job.key, "shared": decision.shared_count})
        if isinstance(decision, Replace):
            updated.facts.pop(DROPPED_FACT, None)
            yield from self._build_revision(updated, copy.pieces())
            return JobResult.REWRITTEN
        if log.generation != self.stored.generation:
            return JobResult.OLDER_FORMAT if log.generation < self.stored.generation else JobResult.SHORTER_COPY
        return (yield from self._merge(kept.outline, new, decision.additions, updated, copy.resume))

    def _merge(
        self, kept: Outline, new: Outline, additions: list[Addition], updated: Checkpoint, resume: int | None
    ) -> Generator[Batch, None, JobResult]:
        """Store the kept text with the log's additions, and count the records that the log has lost."""
        dropped_count = len(kept.positions.keys() - new.positions.keys())
        if self.job.is_same_path:
            updated.facts.pop(DROPPED_FACT, None)
            if dropped_count:
                updated.facts[DROPPED_FACT] = dropped_count
        elif not additions:
            return JobResult.SHORTER_COPY if dropped_count else JobResult.UNCHANGED
        if not additions and self._is_current(updated, self.stored.torn):
            return JobResult.UNCHANGED
        # Reading can go on from the end of the file only if that is also the end of the merged text.
        last = additions[-1] if additions else None
        ends_like_log = last and (last.indexes[-1] + 1, last.before) == (len(new.entries), len(kept.entries))
        end = [LineChunk(b"", resume if ends_like_log else None)]
        if all(addition.before == len(kept.entries) for addition in additions) and self._ends_with_newline():
            updated = replace(updated, file_offset=0, text_offset=0, digest="")
            yield from self._build_batches(self.stored, updated, chain(added_text(new, additions), end))
            return JobResult.UPDATED
        yield from self._build_revision(updated, chain(merged_text(kept, new, additions), end))
        return JobResult.REWRITTEN

    def _derive_again(self) -> Generator[Batch, None, JobResult]:
        """Derive the session from its kept lines, with the messages that only its earlier revisions have."""
        source = self.job.source
        kept = text = KeptText(source, self.job.key, self.archive).outline
        for revision in reversed(self.archive.find_earlier_revisions(self.stored.revision)):
            dropped = Outline(source, self.stored.facts, partial(self.archive.dropped_text, revision))
            if additions := find_lost_records(text, dropped):
                text = Outline(source, self.stored.facts, self._copy(merged_text(text, dropped, additions)).read)
        if text is kept:
            yield from self._build_batches(self.stored, self.stored, ())
            return JobResult.UPDATED
        facts = {**self.stored.facts, DROPPED_FACT: len(text.positions) - len(kept.positions)}
        yield from self._build_revision(replace(self.stored, facts=facts), map(LineChunk, text.read()))
        return JobResult.REWRITTEN

    def _compare(self, log: Log) -> tuple[Comparison, Iterable[LineChunk]]:
        """Compare the log with the stored text. The start of the file is skipped if its hash is unchanged."""
        stored = self.stored
        can_resume = self.hasher and self.hasher.digest_up_to(stored.file_offset) == stored.digest
        file_offset = stored.file_offset if can_resume else 0
        text_offset = stored.text_offset if can_resume else 0
        self.has_resumed = bool(can_resume)
        stored_text = self.archive.text(stored.revision, text_offset, stored.size)
        return compare_with_stored(self._read(log, file_offset), stored_text)

    def _ends_with_newline(self) -> bool:
        size = self.stored.size
        return b"".join(self.archive.text(self.stored.revision, size - 1, size)) == b"\n"

    def _copy(self, pieces: Iterable[LineChunk]) -> TextCopy:
        return TextCopy(self.open_files.enter_context(TemporaryFile(dir=self.job.store.folder)), pieces)

    def _open_archive(self, session_id: int | None) -> Archive:
        return self.open_files.enter_context(open_archive(self.job.store, session_id))

    def _build_revision(self, updated: Checkpoint, pieces: Iterable[LineChunk]) -> Iterator[Batch]:
        """Yield the batches that store these pieces as the session's whole text."""
        empty = Checkpoint("", updated.generation, updated.stamp, updated.facts, self.stored.revision + 1)
        return self._build_batches(empty, empty, pieces)

    def _read(self, log: Log, offset: int = 0) -> Iterator[LineChunk]:
        return read_lines(self.open_files.enter_context(log.open()), offset)

    def _build_batches(
        self, stored: Checkpoint, updated: Checkpoint, new_pieces: Iterable[LineChunk]
    ) -> Iterator[Batch]:
        return BatchBuilder(self.job, self.archive, self.indexer, self.hasher, stored, updated).build(new_pieces)


def _hash_line(outline: Outline, message_index: int) -> str:
    """Return a short hash of the line of a message. It names a branch, and is the same on every machine."""
    line = next(islice(outline.lines(), outline.messages[message_index].line - 1, None), b"")
    return xxhash.xxh32_hexdigest(line.strip())

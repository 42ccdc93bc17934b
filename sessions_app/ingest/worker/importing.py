"""Work out what a log adds to the store, as batches. Runs in worker processes, without Django."""

import pickle
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from enum import Enum, auto
from itertools import chain

import xxhash

from sessions_app.agents import SOURCES
from sessions_app.agents.base import Log, explain, is_lasting
from sessions_app.agents.lines import Piece, read_lines
from sessions_app.analysis.audit.reading import read_audit
from sessions_app.analysis.audit.rules import Rulebook
from sessions_app.db.audit_rows import audit_rows
from sessions_app.db.batches import SHARED, Batch, Checkpoint, Done, Job, RawBlock, Result, current_version
from sessions_app.db.rows import as_rows
from sessions_app.db.sqlite.archive import Archive
from sessions_app.ingest.worker.blocks import BLOCK_SIZE, make_blocks
from sessions_app.ingest.worker.derive import Derivation, thaw
from sessions_app.lib.compression import compress, decompress
from sessions_app.lib.words import Indexer
from sessions_app.recorder import Outbox, Recorder
from sessions_app.transcript import Json, ToolCall

BATCH_SIZE = 6 << 20


def work(job: Job, indexer: Indexer) -> Iterator[Batch | Done]:
    try:
        with ExitStack() as stack:
            archive = stack.enter_context(closing(Archive(job.store, job.session_id)))
            yield Done((yield from _Import(job, archive, stack, indexer).run()))
    except Exception as error:  # one bad file never stops the others
        yield Done(Result.REFUSED if is_lasting(error) else Result.FAILED, explain(error))


class Overlap(Enum):
    SAME = auto()
    EXTENDS = auto()
    PREFIX = auto()
    DIFFERS = auto()


def compare(pieces: Iterator[Piece], kept: Iterator[bytes]) -> tuple[Overlap, Iterable[Piece]]:
    """How a log's text stands to the kept text, and the pieces that go beyond it."""
    ahead, last = b"", Piece(b"")
    for last in pieces:
        parts, size = [ahead], len(ahead)
        while size < len(last.text) and (more := next(kept, b"")):
            parts.append(more)
            size += len(more)
        ahead = b"".join(parts)
        if ahead.startswith(last.text):
            ahead = ahead[len(last.text) :]
        elif last.text.startswith(ahead):
            rest = Piece(last.text[len(ahead) :], last.resume, last.torn) if ahead else last
            return Overlap.EXTENDS, chain([rest], pieces)
        else:
            return Overlap.DIFFERS, ()
    return (Overlap.PREFIX, ()) if ahead or next(kept, b"") else (Overlap.SAME, [Piece(b"", last.resume, last.torn)])


class FileDigest:
    """Of a file's first bytes, asked for at rising offsets."""

    def __init__(self, log: Log, stack: ExitStack) -> None:
        self.file = stack.enter_context(log.open())
        self.hash = xxhash.xxh3_128()

    def up_to(self, offset: int) -> str:
        if offset < self.file.tell():
            self.file.seek(0)
            self.hash.reset()
        while data := self.file.read(min(offset - self.file.tell(), 1 << 20)):
            self.hash.update(data)
        return self.hash.hexdigest()


class _Import:
    def __init__(self, job: Job, archive: Archive, stack: ExitStack, indexer: Indexer) -> None:
        self.job, self.archive, self.stack, self.indexer = job, archive, stack, indexer
        self.source = SOURCES[job.source]()
        self.version = current_version(job.source)
        self.kept = archive.checkpoint()
        self.digest = FileDigest(job.log, stack) if job.log and job.log.resumable else None

    def run(self) -> Generator[Batch, None, Result]:
        log, kept = self.job.log, self.kept
        if log is None:
            yield from self.batches((), kept)
            return Result.UPDATED
        if log.generation < kept.generation:
            return Result.OLDER_FORMAT
        target = replace(kept, generation=log.generation, stamp=log.stamp, facts={**kept.facts, **log.facts})
        resumes = self.digest and self.digest.up_to(kept.file_offset) == kept.digest
        file_offset, text_offset = (kept.file_offset, kept.text_offset) if resumes else (0, 0)
        kept_text = self.archive.text(kept.revision, text_offset, kept.size)
        overlap, pieces = compare(self.read(log, file_offset), kept_text)
        if overlap is Overlap.PREFIX:
            return Result.SHORTER_COPY
        if overlap is Overlap.DIFFERS:
            entitled = self.job.at_home or log.generation > kept.generation
            if not entitled and sum(len(piece.text) for piece in self.read(log)) <= kept.size:
                return Result.SHORTER_COPY
            self.kept = Checkpoint("", log.generation, log.stamp, target.facts, kept.revision + 1)
            yield from self.batches(self.read(log), self.kept)
            return Result.REWRITTEN
        if overlap is Overlap.SAME:
            torn = any(piece.torn for piece in pieces)
            if (kept.facts, kept.torn, kept.version) == (target.facts, torn, self.version):
                return Result.UNCHANGED
        yield from self.batches(pieces, target)
        return Result.UPDATED if self.job.session_id else Result.NEW

    def read(self, log: Log, offset: int = 0) -> Iterator[Piece]:
        return read_lines(self.stack.enter_context(log.open()), offset)

    def batches(self, pieces: Iterable[Piece], target: Checkpoint) -> Iterator[Batch]:
        """Derive whatever kept text is not yet derived, then keep and derive the new pieces."""
        kept, self.point = self.kept, replace(target, version="", stamp="")
        late = dict.fromkeys(self.source.reader.late_facts)
        resumed = thaw(kept.state, self.version) if kept.facts | late == target.facts | late else None
        self.derivation = resumed or self.start_derivation(target.facts)
        self.derivation.reader.facts = target.facts
        self.start_batch()

        tail = b""
        for text in self.archive.text(kept.revision, self.derivation.position, kept.size):
            tail = self.derivation.feed(text)
            if self.derivation.position - self.batch_start >= BATCH_SIZE:
                yield self.batch(self.derivation.freeze())

        # Appends fill up the last block, since many small ones would compress badly.
        last = self.archive.last_block(kept.revision)
        for piece in pieces:
            if piece.text:
                self.keep(piece, last)
                tail, last = self.derivation.feed(tail + piece.text), None
            self.point.torn = piece.torn
            if self.digest and piece.resume is not None:
                self.point.file_offset, self.point.text_offset = piece.resume, self.point.size
                self.point.digest = self.digest.up_to(piece.resume)
            if self.derivation.position - self.batch_start >= BATCH_SIZE:
                yield self.batch(self.derivation.freeze())

        state = self.derivation.freeze()
        self.derivation.finish(tail, self.point.torn)
        self.point.version, self.point.stamp = self.version, target.stamp
        yield self.batch(state)

    def start_derivation(self, facts: Json) -> Derivation:
        out = Recorder()
        out.shared = facts.get(SHARED)
        return Derivation(self.job.source, self.source.reader(out, facts), self.version)

    def keep(self, piece: Piece, last: RawBlock | None) -> None:
        text, frames, first_line, start = piece.text, piece.frames, self.point.lines + 1, self.point.size
        if last and (len(earlier := decompress(last.data)) < BLOCK_SIZE or not earlier.endswith(b"\n")):
            text, frames, first_line, start = earlier + text, b"", last.first_line, last.start
        self.blocks += make_blocks(text, first_line, start, self.source, frames)
        self.point.size, self.point.lines = start + len(text), self.blocks[-1].first_line + self.blocks[-1].lines - 1

    def start_batch(self) -> None:
        out = self.derivation.reader.out
        out.outbox = Outbox(self.side_file)
        out.restate()
        self.blocks: list[RawBlock] = []
        self.first_event, self.batch_start = out.head.event_count + 1, self.derivation.position

    def side_file(self, name: str) -> bytes | None:
        kept = self.archive.side_file(name)
        return self.job.log.side_file(name) if kept is None and self.job.log else kept

    def batch(self, state: bytes) -> Batch:
        out = self.derivation.reader.out
        index, new_words = self.indexer.entries(out.outbox.events)
        rows = as_rows(out.outbox.events, chain(out.outbox.records.values(), out.outbox.keys))
        calls = [record for record in out.outbox.records.values() if isinstance(record, ToolCall)]
        rows |= audit_rows(read_audit(out.outbox.events, calls, out.outbox.outputs, Rulebook(self.job.rules)))
        files = {name: compress(data) for name, data in out.outbox.files.items()}
        point, head = replace(self.point, state=state), pickle.loads(pickle.dumps(out.head))  # a fast deep copy
        batch = Batch(self.first_event, self.blocks, rows, index, new_words, files, head, point)
        self.start_batch()
        return batch

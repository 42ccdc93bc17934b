"""Feed a log's text to its reader, and pack the results into batches of limited size."""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from sessions_app.agents import SOURCES
from sessions_app.agents.lines import LineChunk
from sessions_app.analysis.audit.reading import read_audit
from sessions_app.analysis.audit.rules import Rulebook
from sessions_app.analysis.git.reading import read_git
from sessions_app.analysis.search_words import Indexer
from sessions_app.db.archive import Archive
from sessions_app.db.audit_rows import audit_rows
from sessions_app.db.batches import BRANCH_FACT, DROPPED_FACT, SECRETS_FACT, SHARED_FACT, Batch, Checkpoint, RawBlock
from sessions_app.db.derivation import derivation_version
from sessions_app.db.git_rows import git_rows
from sessions_app.db.rows import as_rows
from sessions_app.ingest.jobs import Job
from sessions_app.ingest.worker.blocks import BLOCK_SIZE, make_blocks
from sessions_app.ingest.worker.compare import FileHasher
from sessions_app.ingest.worker.feeder import LineFeeder
from sessions_app.ingest.worker.masking import RecordMasker
from sessions_app.ingest.worker.saved_state import dump_state, load_state
from sessions_app.lib.compression import compress, decompress
from sessions_app.recorder import Outbox, Recorder
from sessions_app.recorder.branches import BranchRecorder
from sessions_app.transcript import Json, SessionFacts, ToolCall

BATCH_SIZE = 6 << 20  # bytes of the log's text


class BatchBuilder:
    """Builds the batches of one job.

    `stored` is the checkpoint to continue from. `updated` is a copy of it with the log's new facts, format and stamp.
    """

    def __init__(
        self,
        job: Job,
        archive: Archive,
        indexer: Indexer,
        hasher: FileHasher | None,
        stored: Checkpoint,
        updated: Checkpoint,
    ) -> None:
        self.job = job
        self.archive = archive
        self.indexer = indexer
        self.hasher = hasher
        self.stored = stored
        self.source = SOURCES[job.source]()
        self.version = derivation_version()
        # Only the last batch gets a version and a stamp, so that the next import continues an interrupted one.
        self.checkpoint = replace(updated, version="", stamp="")
        self.final_stamp = updated.stamp
        self.feeder = self._load_or_create_feeder(updated.facts)
        self.record_masker = RecordMasker(updated.facts.get(SECRETS_FACT, ())) if job.store.masks_secrets else None
        self.must_start_again = False
        self._start_batch()

    def build(self, new_pieces: Iterable[LineChunk]) -> Iterator[Batch]:
        """Yield batches for any stored text that the reader has not seen yet, and then for the new pieces."""
        unfinished_line = b""
        for text in self.archive.text(self.stored.revision, self.feeder.position, self.stored.size):
            unfinished_line = self.feeder.feed(text)
            if self._is_batch_full():
                yield self._take_batch(dump_state(self.feeder))

        last_stored_block = self.archive.load_last_block(self.stored.revision)
        for piece in new_pieces:
            if piece.text:
                self._add_blocks(piece, last_stored_block)
                last_stored_block = None
                unfinished_line = self.feeder.feed(unfinished_line + piece.text)
            self._update_resume_position(piece)
            if self._is_batch_full():
                yield self._take_batch(dump_state(self.feeder))

        # The state is saved before `finish`, so that a log that grows continues as if it had never ended.
        state = dump_state(self.feeder)
        self.feeder.finish(unfinished_line, self.checkpoint.torn)
        self.checkpoint.version = self.version
        self.checkpoint.stamp = self.final_stamp
        yield self._take_batch(state)

    def _load_or_create_feeder(self, facts: Json) -> LineFeeder:
        """Return the saved feeder if it is still valid for these facts, or else one that starts at the first line."""
        # The reader uses its late facts only at the end, so a change in them does not make its state invalid.
        late_facts_blanked = dict.fromkeys([*self.source.reader.late_facts, DROPPED_FACT])
        has_same_facts = self.stored.facts | late_facts_blanked == facts | late_facts_blanked
        feeder = load_state(self.stored.state, self.version) if has_same_facts else None
        if feeder is None:
            branch = facts.get(BRANCH_FACT)
            recorder = BranchRecorder(branch["parent"], branch["shared"]) if branch else Recorder()
            recorder.shared = facts.get(SHARED_FACT)
            feeder = LineFeeder(self.job.source, self.source.reader(recorder, facts), self.version)
        feeder.reader.facts = facts
        return feeder

    def _add_blocks(self, piece: LineChunk, last_stored_block: RawBlock | None) -> None:
        """Add a piece's raw lines to the batch, joined to the last stored block if that is small or ends in a line."""
        text = piece.text
        frames = piece.frames
        first_line = self.checkpoint.lines + 1
        start = self.checkpoint.size
        if last_stored_block:
            stored_text = decompress(last_stored_block.data)
            # Many small blocks would compress badly, and a line must not be split between two blocks.
            if len(stored_text) < BLOCK_SIZE or not stored_text.endswith(b"\n"):
                text = stored_text + text
                frames = b""
                first_line = last_stored_block.first_line
                start = last_stored_block.start
        self.blocks += make_blocks(text, first_line, start, self.source, frames)
        self.checkpoint.size = start + len(text)
        self.checkpoint.lines = self.blocks[-1].first_line + self.blocks[-1].lines - 1

    def _update_resume_position(self, piece: LineChunk) -> None:
        """Record in the checkpoint where the next import can continue in the file, now that this piece is read."""
        self.checkpoint.torn = piece.torn
        if self.hasher and piece.resume is not None:
            self.checkpoint.file_offset = piece.resume
            self.checkpoint.text_offset = self.checkpoint.size
            self.checkpoint.digest = self.hasher.digest_up_to(piece.resume)

    def _start_batch(self) -> None:
        recorder = self.feeder.reader.out
        recorder.outbox = Outbox(self._load_side_file)
        recorder.save_open_records()
        self.blocks: list[RawBlock] = []
        self.first_event = recorder.head.event_count + 1
        self.batch_start = self.feeder.position

    def _is_batch_full(self) -> bool:
        return self.feeder.position - self.batch_start >= BATCH_SIZE

    def _load_side_file(self, name: str) -> bytes | None:
        """Return a side file from the store if it is there, or else from the agent's folder."""
        data = self.archive.load_side_file(name)
        return self.job.log.side_file(name) if data is None and self.job.log else data

    def _masked(self, outbox: Outbox, head: SessionFacts) -> tuple[Outbox, SessionFacts]:
        """Mask the records if the store is a hub. Rows that were written before a secret was known may show it."""
        if not self.record_masker:
            return outbox, head
        masked = self.record_masker.mask(outbox, head)
        secrets = self.record_masker.masker.tracked_secrets
        if not set(secrets) <= set(self.checkpoint.facts.get(SECRETS_FACT, ())):
            self.checkpoint.facts = self.checkpoint.facts | {SECRETS_FACT: secrets}
            self.must_start_again |= self.first_event > 1
        return masked

    def _take_batch(self, state: bytes) -> Batch:
        """Return everything that was recorded since the last batch, and start the next batch."""
        recorder = self.feeder.reader.out
        outbox, head = self._masked(recorder.outbox, recorder.head)
        index_entries, new_words = self.indexer.entries(outbox.events)
        rows = as_rows(outbox.events, chain(outbox.records.values(), outbox.keys))
        calls = [record for record in outbox.records.values() if isinstance(record, ToolCall)]
        rows |= audit_rows(read_audit(outbox.events, calls, outbox.outputs, Rulebook(self.job.rules)))
        rows |= git_rows(read_git(outbox.events, outbox.outputs, outbox.checkouts))
        checkpoint = replace(self.checkpoint, state=state)
        if self.must_start_again:  # the import ends by deriving the sessions that have no version
            checkpoint = replace(checkpoint, version="", state=b"")
        batch = Batch(
            first_event=self.first_event,
            blocks=self.blocks,
            rows=rows,
            index_entries=index_entries,
            new_words=new_words,
            side_files={name: compress(data) for name, data in outbox.files.items()},
            head=pickle.loads(pickle.dumps(head)),  # this is faster than copy.deepcopy
            checkpoint=checkpoint,
        )
        self._start_batch()
        return batch

"""Cut a log's text into the compressed blocks that the archive stores."""

from collections.abc import Iterator

from sessions_app.agents.base import Source
from sessions_app.db.batches import RawBlock
from sessions_app.lib.compression import compress
from sessions_app.lib.json_values import parse_or_none

BLOCK_SIZE = 1 << 19
MIN_COMPRESSION_RATIO = 3
# A header or a damaged line has no sequence number, so more than one line is tried.
MAX_LINES_TRIED_FOR_SEQ = 3


def make_blocks(text: bytes, first_line: int, start: int, source: Source, frames: bytes = b"") -> Iterator[RawBlock]:
    """Yield blocks of about BLOCK_SIZE bytes of whole lines. `start` is the offset of this text in the log.

    `frames` is the same text as the agent compressed it. It is stored unchanged if it is compressed well enough.
    """
    are_frames_small = bool(frames) and len(text) >= MIN_COMPRESSION_RATIO * len(frames)
    offset = 0
    while offset < len(text):
        end = _end_of_line(text, offset + BLOCK_SIZE)
        block = text[offset:end]
        line_count = block.count(b"\n")
        if not block.endswith(b"\n"):
            line_count += 1
        is_whole_text = len(block) == len(text)
        data = frames if is_whole_text and are_frames_small else compress(block)
        yield RawBlock(first_line, line_count, start + offset, _find_first_seq(block, source), data)
        first_line += line_count
        offset = end


def _find_first_seq(block: bytes, source: Source) -> int | None:
    """Return the first of the agent's own sequence numbers at the start of a block, if there is one."""
    offset = 0
    for _ in range(MAX_LINES_TRIED_FOR_SEQ):
        end = _end_of_line(block, offset)
        record = parse_or_none(block[offset:end])
        seq = source.label(record).seq if isinstance(record, dict) else None
        if seq is not None:
            return seq
        offset = end
    return None


def _end_of_line(text: bytes, offset: int) -> int:
    """Return the position just after the next newline from this offset, or the end of the text."""
    newline = text.find(b"\n", offset)
    return len(text) if newline < 0 else newline + 1

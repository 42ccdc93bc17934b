"""Cut raw lines into the blocks that the archive holds."""

from collections.abc import Iterator

from sessions_app.agents.base import Source
from sessions_app.db.batches import RawBlock
from sessions_app.lib.compression import compress
from sessions_app.lib.json_values import parse_or_none

BLOCK_SIZE = 1 << 19
GOOD_RATIO = 3


def make_blocks(text: bytes, first_line: int, start: int, source: Source, frames: bytes = b"") -> Iterator[RawBlock]:
    """`frames` are the text as the agent compressed it, which serve as they are if it did that well."""
    at = 0
    while at < len(text):
        end = text.find(b"\n", at + BLOCK_SIZE) + 1 or len(text)
        block = text[at:end]
        lines = block.count(b"\n") + (not block.endswith(b"\n"))
        data = frames if len(block) == len(text) >= GOOD_RATIO * len(frames) > 0 else compress(block)
        yield RawBlock(first_line, lines, start + at, _first_seq(block, source), data)
        first_line, at = first_line + lines, end


def _first_seq(block: bytes, source: Source) -> int | None:
    at = 0
    for _ in range(3):  # a header or a damaged line has none
        end = block.find(b"\n", at) + 1 or len(block)
        if isinstance(record := parse_or_none(block[at:end]), dict) and (seq := source.label(record).seq) is not None:
            return seq
        at = end
    return None

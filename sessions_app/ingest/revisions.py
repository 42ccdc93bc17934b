"""When an agent rewrites a log, keep the lines that the rewrite dropped."""

from collections.abc import Iterator

from sessions_app.lib.compression import compress, decompress_lines
from sessions_app.models import Block, KeptLog


def keep_only_dropped_lines(session_id: int) -> None:
    """Delete from a log's previous revision every line that the current revision also has.

    Some agents rewrite their file with every message, so whole copies would make the store grow quadratically.
    """
    revision = KeptLog.objects.values_list("revision", flat=True).get(pk=session_id)
    current_hashes = {hash(line) for _, lines in _load_blocks(session_id, revision) for line in lines}
    for block, lines in _load_blocks(session_id, revision - 1):
        dropped = [line for line in lines if hash(line) not in current_hashes]
        if dropped:
            block.lines = len(dropped)
            block.data = compress(b"\n".join(dropped) + b"\n")
            block.save()
        else:
            block.delete()


def _load_blocks(session_id: int, revision: int) -> Iterator[tuple[Block, list[bytes]]]:
    """Yield each block of a revision with its lines. They are loaded one by one, so that a long log fits in memory."""
    for block_id in list(Block.objects.filter(session_id=session_id, revision=revision).values_list("pk", flat=True)):
        block = Block.objects.get(pk=block_id)
        yield block, decompress_lines(block.data)

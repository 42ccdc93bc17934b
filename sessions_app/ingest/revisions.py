"""When an agent rewrites a log, keep the lines that the rewrite dropped."""

from collections.abc import Iterator

from sessions_app.lib.compression import compress, lines_of
from sessions_app.models import Block, KeptLog


def thin_previous_revision(session_id: int) -> None:
    """Some agents rewrite their file with every message, so keeping whole copies would grow quadratically."""
    revision = KeptLog.objects.values_list("revision", flat=True).get(pk=session_id)
    surviving = {hash(line) for _, lines in _blocks(session_id, revision) for line in lines}
    for block, lines in _blocks(session_id, revision - 1):
        if dropped := [line for line in lines if hash(line) not in surviving]:
            block.lines, block.data = len(dropped), compress(b"\n".join(dropped) + b"\n")
            block.save()
        else:
            block.delete()


def _blocks(session_id: int, revision: int) -> Iterator[tuple[Block, list[bytes]]]:
    for block_id in list(Block.objects.filter(session_id=session_id, revision=revision).values_list("pk", flat=True)):
        block = Block.objects.get(pk=block_id)
        yield block, lines_of(block.data)
